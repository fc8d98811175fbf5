//! The gateway as an MCP server.

use std::sync::Arc;

use codemode::limits::MAX_TIMEOUT_MS;
use codemode::protocol::Image;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, JsonObject, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::lookup::{Lookup, LookupError};
use crate::script::{Runner, Script};
use crate::servers::Servers;
use crate::wording;

#[derive(Clone)]
pub struct Gateway {
    pub servers: Arc<Servers>,
    pub runner: Arc<Runner>,
    /// The requests being answered, so that shutting down can wait for their children.
    pub requests: TaskTracker,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Search {
    #[serde(default)]
    query: String,
    server: Option<String>,
    limit: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Describe {
    target: String,
}

/// These are error results, not protocol errors, so that the model reads them and can try again.
#[derive(Debug, thiserror::Error)]
enum Mistake {
    #[error("The arguments are not valid: {0}")]
    Arguments(#[from] serde_json::Error),
    #[error("timeout_ms must be from 1 to {MAX_TIMEOUT_MS}.")]
    Timeout,
    #[error(transparent)]
    Lookup(#[from] LookupError),
    #[error("{}", wording::CANCELLED)]
    Cancelled,
}

fn arguments<T: DeserializeOwned>(given: Option<JsonObject>) -> Result<T, Mistake> {
    Ok(serde_json::from_value(given.unwrap_or_default().into())?)
}

impl Gateway {
    /// A missing server explains a miss or a failure, and is noise beside anything else.
    fn with_problems(&self, text: String) -> String {
        let unsaid: Vec<_> = self.servers.problems().into_iter().filter(|problem| !text.contains(problem)).collect();
        if unsaid.is_empty() { text } else { format!("{text}\n\n{}", unsaid.join("\n")) }
    }

    fn failure(&self, text: String) -> CallToolResult {
        CallToolResult::error(vec![ContentBlock::text(self.with_problems(text))])
    }

    async fn lookup(&self) -> Lookup {
        Lookup::new(&self.servers.toolbox().await, self.runner.shapes())
    }

    async fn search(&self, given: Option<JsonObject>) -> Result<CallToolResult, Mistake> {
        let Search { query, server, limit } = arguments(given)?;
        let limit = limit.unwrap_or(wording::DEFAULT_HITS).clamp(1, wording::MOST_HITS);
        let hits = self.lookup().await.search(&query, server.as_deref(), limit)?;
        Ok(CallToolResult::success(vec![ContentBlock::text(self.with_problems(hits))]))
    }

    async fn describe(&self, given: Option<JsonObject>) -> Result<CallToolResult, Mistake> {
        let Describe { target } = arguments(given)?;
        Ok(CallToolResult::success(vec![ContentBlock::text(self.lookup().await.describe(&target)?)]))
    }

    async fn execute(
        &self,
        given: Option<JsonObject>,
        cancelled: &CancellationToken,
    ) -> Result<CallToolResult, Mistake> {
        let script: Script = arguments(given)?;
        if script.timeout_ms.is_some_and(|ms| !(1..=MAX_TIMEOUT_MS).contains(&ms)) {
            return Err(Mistake::Timeout);
        }
        let toolbox = cancelled.run_until_cancelled(self.servers.toolbox()).await.ok_or(Mistake::Cancelled)?;
        let report = self.requests.track_future(self.runner.run(script, &toolbox, cancelled)).await;
        let runner = Arc::clone(&self.runner);
        self.requests.spawn(async move {
            // Spawning blocks this thread for a moment, so the answer goes out first.
            tokio::time::sleep(std::time::Duration::from_millis(1)).await;
            runner.warm_up();
        });
        let mut result = match report.ok {
            true if report.text.is_empty() && !report.images.is_empty() => CallToolResult::success(Vec::new()),
            true => CallToolResult::success(vec![ContentBlock::text(report.text)]),
            false => self.failure(report.text),
        };
        result
            .content
            .extend(report.images.into_iter().map(|Image { data, mime_type }| ContentBlock::image(data, mime_type)));
        Ok(result)
    }
}

impl ServerHandler for Gateway {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(crate::NAME, env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(wording::tools(
            &self.servers.names(),
            &self.runner.limits,
            self.servers.only_read(),
        )))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let outcome = match &*request.name {
            "search" => self.search(request.arguments).await,
            "describe" => self.describe(request.arguments).await,
            "execute" => self.execute(request.arguments, &context.ct).await,
            other => return Err(ErrorData::invalid_params(format!("There is no tool named {other:?}."), None)),
        };
        Ok(outcome.unwrap_or_else(|mistake| self.failure(mistake.to_string())).into())
    }
}
