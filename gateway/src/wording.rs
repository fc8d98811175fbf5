//! The text that a model reads before and around its scripts.

use codemode_protocol::limits::{FOREGROUND_MS, Limits, MAX_TIMEOUT_MS};
use codemode_shared::saved::Saved;
use rmcp::model::Tool;
use serde_json::json;

/// The words in each marker that stands for a credential in what a server sent back.
pub const HIDDEN: &str = "credential hidden by codemode-mcp";
pub const STILL_CONNECTING: &str = "it is still connecting; try again shortly";
pub use codemode_host::relay::{CANCELLED, NOT_MADE};
pub const SAID_NO: &str = "The user declined it.";
pub const NOT_WAITING: &str = "The script that asked is no longer waiting, and this request ran nothing. \
    Its earlier calls may have taken effect.";
pub const MCP_ONLY: &str = "There is no such tool here: scripts have MCP tools only, and no shell or files.";
pub const NO_HITS: &str = "No tool matches. Try other words, or an empty query to list tools.";
pub const DEFAULT_HITS: usize = 8;
pub const MOST_HITS: usize = 50;
/// Claude Code cuts a server's instructions at 2,048 characters.
pub const USED_BEFORE_BYTES: usize = 1_950;
/// With this much on saved scripts, `execute` stays within the 2,048 characters that some clients show.
const SAVED_BYTES: usize = 1_000;
/// Keeps the three tools under 3 KB however many servers there are.
const SERVER_LIST_BYTES: usize = 500;

pub fn withheld(tool: &str) -> String {
    format!(
        "{tool} is refused by --read-only, because its server does not mark it read-only. \
         The user can let it through with --allow {tool}."
    )
}

pub fn declined(tool: &str) -> String {
    format!("The user declined {tool}, so the script was stopped. Wait for them to say how to proceed.")
}

pub fn asked_too_often(times: usize) -> String {
    format!(
        "The script was stopped, since this client can be asked only {times} times in one request. Resume it to go on."
    )
}

pub fn cannot_ask(tool: &str, why: &str) -> String {
    format!("{tool} needs the user's approval (--ask or --ask-unless-read-only), and they could not be asked: {why}.")
}

pub fn instructions(server: &str, text: &str) -> String {
    format!("// Server {server} says: {text}")
}

pub fn server_is_cut(server: &str, count: usize, tools: &str) -> String {
    format!(
        "// Cut here, since it is too long. Describe one tool as {server}.<tool>, or search with server: \"{server}\".\n\
         // Its {count} tools: {tools}"
    )
}

pub fn tool_is_cut(tool: &str) -> String {
    format!("// Cut here, since it is too long. In a script, describeTool({tool:?}) gives all of it as text to filter.")
}

pub fn whole_is_in(path: &str) -> String {
    format!("[The whole is in {path} ]")
}

pub fn not_utf8(tool: &str) -> String {
    format!("[A result of {tool} has U+FFFD in place of bytes that are not UTF-8, so it is not the exact text.]")
}

pub fn had_credential(tool: &str) -> String {
    format!("[A result of {tool} has a marker in place of a credential, so it is not the exact text.]")
}

pub const NOT_KEPT: &str =
    "What the script stored is not kept. For a store that lasts, run it as a saved script, by its name.";

pub fn longer_text(tool: &str) -> String {
    format!("[{tool} has more text than structured content. Its data has that as .text, which is not printed with it.]")
}

pub fn some_withheld(count: usize) -> String {
    format!("Tools left out by --read-only: {count}.")
}

/// Gives nothing for no signatures.
pub fn used_before(signatures: &str) -> Option<String> {
    (!signatures.is_empty())
        .then(|| format!("Tools that scripts have used before; call them with execute:\n{signatures}"))
}

/// The end of `execute`'s description. It is empty for a client without sampling and a user without saved scripts.
pub fn ask_and_saved(can_ask: bool, scripts: &[Saved]) -> String {
    let ask = "\n- await ask(prompt, {choices?, schema?}) has a small model judge or extract from text.";
    let mut listing = String::new();
    for script in scripts {
        if listing.len() + script.line.len() > SAVED_BYTES {
            listing += "\nObject.keys(scripts) has more.";
            break;
        }
        listing += &format!("\n{}", script.line);
    }
    let heading = if scripts.is_empty() { "" } else { "\nSaved scripts, to await in a script:" };
    [if can_ask { ask } else { "" }, heading, &listing].concat()
}

pub fn unavailable(server: &str, why: &str) -> String {
    format!("Server {server} is not available: {why}")
}

fn server_list(servers: &[String]) -> String {
    let mut bytes = 0;
    let fits = |name: &&String| {
        bytes += name.len() + ", ".len();
        bytes <= SERVER_LIST_BYTES
    };
    let mut shown: Vec<_> = servers.iter().take_while(fits).cloned().collect();
    if shown.len() < servers.len() {
        shown.push(format!("and {} more", servers.len() - shown.len()));
    }
    if shown.is_empty() { "none".to_owned() } else { shown.join(", ") }
}

pub fn tools(servers: &[String], limits: &Limits, only_reads: bool) -> Vec<Tool> {
    let search =
        format!("Find MCP tools to call with execute; gives their signatures. Servers: {}.", server_list(servers));
    let execute = format!(
        "Run a JavaScript or TypeScript script (an async function body) that calls MCP tools. Only what it prints or \
         returns reaches you, so chain, loop and filter in the script. Get signatures from search or describe first.\n\
         - await mcp.server.tool(args) gives data: structured content (with .text), parsed JSON, {{ content }} for media, else text. \
         tools.mcp__server__tool(args) gives text. A failed call throws ToolError. In Promise.all, reads overlap \
         and changes take turns; await parallel(items, fn, {{ limit }}) overlaps those too.\n\
         - mcp.server.resources.list(), .read(uri), .templates(); mcp.server.prompts.list(), .get(name, args).\n\
         - console.log(v) prints; image(block) shows a picture; store(key, v) and load(key) keep JSON between scripts.\n\
         - No files, network, imports or shell. Limits: {} s, {} characters of output.",
        limits.timeout_seconds.unwrap_or(FOREGROUND_MS / 1000),
        limits.max_output_chars
    );
    let with_result =
        json!({ "type": "object", "properties": { "id": { "type": "integer" }, "result": { "type": "string" } } });
    let call_numbers = |purpose, more: Option<_>| {
        let forms: Vec<_> =
            [json!({ "type": "integer" }), json!({ "type": "string" })].into_iter().chain(more).collect();
        let items = json!({ "anyOf": forms });
        json!({ "type": "array", "items": items, "description": format!("Recorded call numbers {purpose}") })
    };
    // Claude Code would otherwise hide these behind its own tool search, which costs a turn.
    let never_deferred = json!({ "anthropic/alwaysLoad": true });
    let tools = json!([
        {
            "name": "search",
            "description": search,
            "inputSchema": {
                "type": "object",
                "properties": {
                    "query": { "type": "string", "description": "What the tool should do; empty lists tools" },
                    "server": { "type": "string" },
                    "limit": { "type": "integer", "minimum": 1, "maximum": MOST_HITS, "default": DEFAULT_HITS },
                },
                "required": ["query"],
            },
            "annotations": { "readOnlyHint": true },
            "_meta": never_deferred,
        },
        {
            "name": "describe",
            "description": "Show the full TypeScript declaration of one tool, or of all of a server's tools.",
            "inputSchema": {
                "type": "object",
                "properties": { "target": { "type": "string", "description": "server, server.tool or a global; commas between several" } },
                "required": ["target"],
            },
            "annotations": { "readOnlyHint": true },
            "_meta": never_deferred,
        },
        {
            "name": "execute",
            "description": execute,
            "inputSchema": {
                "type": "object",
                "properties": {
                    "code": { "type": "string" },
                    "timeout_ms": { "type": "integer", "minimum": 1, "maximum": MAX_TIMEOUT_MS },
                    "resume": {
                        "anyOf": [{ "type": "boolean" }, { "type": "string" }],
                        "description": "true, or a failed run's id: calls with the same tool and arguments as its done ones are replayed, not repeated",
                    },
                    "redo": call_numbers("to make again", None),
                    "done": call_numbers("to take as done", Some(with_result)),
                },
                "required": ["code"],
            },
            "annotations": { "readOnlyHint": only_reads },
            "_meta": never_deferred,
        },
    ]);
    serde_json::from_value(tools).expect("these are valid tools")
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: Limits =
        Limits { timeout_seconds: Some(120), heap_mib: 256, max_calls: 10_000, max_output_chars: 40_000 };

    #[test]
    fn what_the_model_reads() {
        let tools = tools(&["docs".into(), "hub".into()], &LIMITS, false);
        let shown = tools.iter().map(|tool| {
            format!("{} {}\n{}", tool.name, json!(*tool.input_schema), tool.description.as_deref().unwrap())
        });
        let notes = [
            withheld("hub.create"),
            declined("hub.create"),
            asked_too_often(9),
            cannot_ask("hub.create", "the client does not offer elicitation"),
            instructions("hub", "Dates are in UTC."),
            server_is_cut("hub", 2, "create, list"),
            tool_is_cut("hub.create"),
            whole_is_in("/tmp/output.txt"),
            not_utf8("mcp__hub__read"),
            longer_text("mcp__hub__read"),
            had_credential("mcp__hub__read"),
            NOT_MADE.into(),
            NOT_WAITING.into(),
            some_withheld(2),
            unavailable("hub", STILL_CONNECTING),
            NO_HITS.into(),
            CANCELLED.into(),
            MCP_ONLY.into(),
        ];
        insta::assert_snapshot!(shown.chain(notes).collect::<Vec<_>>().join("\n\n"));
    }

    #[test]
    fn the_tools_stay_under_3_kb_with_any_number_of_servers() {
        let servers: Vec<_> = (0..500).map(|at| format!("server_{at}")).collect();
        let listed = json!(tools(&servers, &LIMITS, true)).to_string();
        assert!(listed.len() < 3000 && listed.contains("server_0, server_1") && listed.contains(" more."), "{listed}");
    }
}
