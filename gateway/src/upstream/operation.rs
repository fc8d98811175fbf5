//! What a script can ask of a server, as MCP requests.

use rmcp::model::{CallToolRequestParams, GetPromptRequestParams, JsonObject, ReadResourceRequestParams};
use rmcp::{Peer, RoleClient, ServiceError};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::answer::CallError;
use super::tool_cache::Tool;

#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    CallTool(String),
    ListResources,
    ReadResource,
    ListTemplates,
    ListPrompts,
    GetPrompt,
}

/// The names under which the child passes on `server.resources.…` and `server.prompts.…`.
pub const PSEUDO_TOOLS: [(&str, Operation); 5] = [
    ("resources/list", Operation::ListResources),
    ("resources/read", Operation::ReadResource),
    ("resources/templates", Operation::ListTemplates),
    ("prompts/list", Operation::ListPrompts),
    ("prompts/get", Operation::GetPrompt),
];

/// Only the named fields pass, so that a script cannot set the protocol's own.
fn params<T: DeserializeOwned>(mut input: JsonObject, fields: &[&str]) -> Result<T, CallError> {
    input.retain(|key, value| fields.contains(&key.as_str()) && !value.is_null());
    serde_json::from_value(input.into()).map_err(CallError::Input)
}

impl Operation {
    /// Lists come whole, every page joined. Dropping the future cancels the request at the server.
    pub async fn perform(&self, peer: &Peer<RoleClient>, input: JsonObject) -> Result<Value, CallError> {
        let offers = peer.peer_info().map(|info| info.capabilities.clone()).unwrap_or_default();
        Ok(match self {
            Self::CallTool(name) => {
                match peer.call_tool_once(CallToolRequestParams::new(name.clone()).with_arguments(input)).await? {
                    rmcp::model::CallToolResponse::Complete(result) => json!(result),
                    _ => return Err(ServiceError::UnexpectedResponse.into()),
                }
            }
            Self::ListResources | Self::ListTemplates if offers.resources.is_none() => json!([]),
            Self::ListPrompts if offers.prompts.is_none() => json!([]),
            Self::ListResources => json!(peer.list_all_resources().await?),
            Self::ListTemplates => json!(peer.list_all_resource_templates().await?),
            Self::ListPrompts => json!(peer.list_all_prompts().await?),
            Self::ReadResource => {
                let result = peer.read_resource(params::<ReadResourceRequestParams>(input, &["uri"])?).await?;
                json!({ "contents": result.contents })
            }
            Self::GetPrompt => {
                let result = peer.get_prompt(params::<GetPromptRequestParams>(input, &["name", "arguments"])?).await?;
                json!({ "description": result.description.unwrap_or_default(), "messages": result.messages })
            }
        })
    }
}

pub async fn list_tools(peer: &Peer<RoleClient>) -> Result<Vec<Tool>, ServiceError> {
    let listed = match peer.list_all_tools().await {
        // Some servers have tools without saying so, which is why all are asked.
        Err(ServiceError::McpError(_)) if peer.peer_info().is_some_and(|info| info.capabilities.tools.is_none()) => {
            Vec::new()
        }
        listed => listed?,
    };
    let own = |tool: rmcp::model::Tool| Tool {
        name: tool.name.into_owned(),
        description: tool.description.map(String::from).or(tool.title).unwrap_or_default(),
        input: json!(*tool.input_schema),
        output: tool.output_schema.map(|schema| json!(*schema)),
        read_only: tool.annotations.is_some_and(|hints| hints.read_only_hint == Some(true)),
        needs_task: false,
    };
    Ok(listed.into_iter().map(own).collect())
}
