//! The MCP servers that a script cannot call yet, or at all.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::Value;
use tokio::time::{sleep, timeout};

use super::call::NestedCall;
use super::channel::StateKey;
use super::link::Hooks;
use super::queries::other_plugins;
use super::run::Run;
use crate::catalog::names::server_of;
use crate::claude_code::mcp_log::{self, WHY_CLOSED};
use crate::claude_code::plugin_files::may_have_module;
use crate::claude_code::{failed, items, plain};
use crate::pattern;
use crate::protocol::{Answer, CallState};

/// Claude Code gives up on a server after 30 s, unless the user has set more.
const PATIENCE: Duration = Duration::from_secs(60);
/// Claude Code writes its logs once a second.
const LOG_PATIENCE: Duration = Duration::from_secs(3);
const PAUSE: Duration = Duration::from_millis(50);

/// A script may spell a name's other characters in several ways.
fn letters(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

/// Gives whether tools that have only just joined may be called. Claude Code asks plugins whether they withhold a tool only
/// before a request, so all others must be `bystanders`, which have no hook for that. One that comes with its folder had
/// no hooks module, and may gain one unseen, since a plugin is shown only the modules that load after its own.
pub async fn await_needed(hooks: &Hooks, code: &str, bystanders: &[(String, Option<String>)]) -> bool {
    let may_need_any = || {
        pattern!(r"\bmcp\[[^'\x22]|[=(] ?mcp([);\n]|$)|searchTools|describe[TN]|ALL_TOOLS|(^|[^.\w])scripts[.\[]")
            .is_match(code)
    };
    let is_awaited = |server: &Value| {
        let name = letters(&plain(&server["name"]));
        server["state"] == "pending"
            && ((!name.is_empty() && ["mcp", "api"].iter().any(|way| letters(code).contains(&format!("{way}{name}"))))
                || may_need_any())
    };
    // From outside, since an event sees the state as it was at its start.
    let hooks = hooks.outside();
    let connected = async {
        while items(&hooks.state(StateKey::Servers).await).iter().any(is_awaited) {
            sleep(PAUSE).await;
        }
    };
    // A call to one that takes longer says so.
    let _ = timeout(PATIENCE, connected).await;
    let as_seen = bystanders
        .iter()
        .filter(|(name, root)| !root.as_ref().is_some_and(|root| may_have_module(name, root.as_ref())));
    // Two plugins of one name cannot be told apart.
    let mut left: HashSet<_> = as_seen.map(|(name, _)| name).collect();
    other_plugins(&hooks).await.is_some_and(|others| others.iter().all(|name| left.remove(name)))
}

/// Says what has become of a server, where Claude Code's own answer leaves that open.
pub async fn explain(call: &NestedCall, answer: &mut Answer) {
    if answer.state == CallState::Unknown
        && let Some(start) = answer.text.strip_suffix(WHY_CLOSED)
        && let Some(why) = why_closed(call).await
    {
        answer.text = [start, why].concat();
    } else if call.tool() == "ListMcpResourcesTool"
        && answer.text == "[]"
        && let Some(server) = call.order.input["server"].as_str()
        && let Some(why) = absence(&call.run, server).await
    {
        *answer = failed(why);
    }
}

async fn why_closed(call: &NestedCall) -> Option<&'static str> {
    let (run, server) = (&call.run, letters(server_of(call.tool())?));
    let home = run.hooks.outside().place().await.ok()?.home;
    let logged = async {
        loop {
            // In a session's first second, the server has no folder of logs yet.
            let folders = mcp_log::folders(home.as_ref(), |name| letters(name) == server);
            let why = mcp_log::why_closed(&folders, &run.script.session_id, call.started_on);
            if why.is_some() || run.cancel.is_cancelled() {
                return why;
            }
            sleep(PAUSE).await;
        }
    };
    timeout(LOG_PATIENCE, logged).await.ok()?
}

pub async fn absence(run: &Run, spelt: &str) -> Option<String> {
    let servers = run.hooks.outside().state(StateKey::Servers).await;
    let server = items(&servers).iter().find(|server| letters(&plain(&server["name"])) == letters(spelt))?;
    let why = match server["state"].as_str()? {
        "pending" => "is still connecting. Try again later",
        "failed" => "is down. The user can see why, and reconnect it, with /mcp",
        "needs-auth" => "needs the user to sign in, with /mcp",
        "disabled" => "is turned off. The user can turn it on with /mcp",
        _ if run
            .script
            .unoffered
            .iter()
            .any(|tool| server_of(tool).is_some_and(|name| letters(name) == letters(spelt))) =>
        {
            "has only just connected, and another plugin has yet to say if it withholds its tools. Send the script again"
        }
        _ => return None,
    };
    Some(format!("The MCP server {} {why}.", server["name"]))
}
