//! The text of `/codemode`, from what the plugin has found.

use std::collections::{BTreeMap, BTreeSet};

use super::channel::Json;
use super::price::{self, about};
use super::totals::{self, Totals};
use crate::catalog::names;
use crate::exposure::Mode;
use crate::exposure::plan::Plan;
use crate::limits::{CHARS_PER_TOKEN, Limits};
use crate::protocol;
use crate::protocol::Probe;
use crate::text::counted;

/// The width of the labels' column.
pub const LABEL_COLUMNS: usize = 13;
const TOOLS_NAMED: usize = 12;

crate::channel! {
    /// An MCP server of the session.
    pub struct ServerState {
        /// As the user wrote it.
        pub name: String,
        /// The host's word for its connection.
        pub state: String,
    }

    /// What a tool's definition weighs in a request.
    pub struct Definition {
        /// The tool.
        pub name: String,
        /// Its size as JSON.
        pub chars: u32,
        /// The plugin keeps it from the model.
        pub is_withheld: bool,
        /// The host would have left it to tool search.
        pub is_deferred_anyway: bool,
    }

    /// All that `/codemode` reports.
    #[cfg_attr(test, ts(optional_fields))]
    pub struct Facts {
        /// Whether to name every tool.
        pub shows_all: bool,
        /// What keeps scripts from running. Weak confinement and ignored settings do not.
        pub faults: Vec<String>,
        pub has_own_tool: bool,
        /// What is wrong, and breaks nothing.
        pub warnings: Vec<String>,
        /// The plugin's version.
        pub plugin_version: String,
        /// Claude Code's version.
        pub claude_code_version: String,
        /// Where this binary is.
        pub binary: String,
        /// How long a test script took, as a person reads it. Absent if it failed.
        #[cfg_attr(test, ts(skip))]
        pub test_script: Option<String>,
        /// Absent if the probe failed.
        #[cfg_attr(test, ts(skip))]
        pub probe: Option<Probe>,
        /// The user's limits.
        #[cfg_attr(test, ts(type = "Settings['limits']"))]
        pub limits: Limits,
        /// The other settings, by name.
        pub settings: Vec<(String, String)>,
        /// Where each tool goes.
        pub plan: Plan,
        /// The servers that Claude Code knows of.
        pub servers: Vec<ServerState>,
        /// Each connected tool but the plugin's own.
        pub tools: Vec<Definition>,
        /// Whether Claude Code can defer a tool.
        pub has_tool_search: bool,
        /// The conversation's, as the transcript has them.
        pub totals: Option<Json>,
        /// How many replies the model has given in it.
        pub requests: u32,
        /// What the plugin adds to a request.
        pub prompt_chars: u32,
    }
}

fn confinement(Probe { landlock, seccomp, attempts, escapes }: &Probe) -> String {
    let layers = match (landlock, seccomp) {
        (true, true) => "Landlock and seccomp",
        (true, false) => "Landlock",
        (false, true) => "seccomp",
        (false, false) => "none from the system",
    };
    let blocked = format!("{layers}, {} of {} probes blocked", attempts.len() - escapes.len(), attempts.len());
    match escapes.as_slice() {
        [] => blocked,
        _ => format!("{blocked}. Only the JavaScript engine keeps a script from these: {}", escapes.join(", ")),
    }
}

impl Facts {
    /// The verdict on one line, and then a labelled row for each fact.
    pub fn text(&self) -> String {
        let Limits { timeout_seconds, heap_mib, max_calls, max_output_chars, .. } = self.limits;
        let time = timeout_seconds
            .map_or(format!("{} s of computing", crate::limits::COMPUTING_MS / 1000), |seconds| format!("{seconds} s"));
        let calls = counted(max_calls as usize, "call");
        let (binary, protocol) = (env!("CARGO_PKG_VERSION"), protocol::VERSION);
        let versions = format!(
            "plugin {}, binary {binary}, protocol {protocol}, Claude Code {}",
            self.plugin_version, self.claude_code_version
        );
        let test_script = self.test_script.as_ref().map(|time| format!("ran in {time}, with a call over the socket"));
        let sections = [
            ("Broken", self.faults.clone()),
            ("Warnings", self.warnings.clone()),
            ("Versions", vec![versions]),
            ("Binary", vec![self.binary.clone()]),
            ("Test script", vec![test_script.unwrap_or("failed".into())]),
            ("Confinement", vec![self.probe.as_ref().map_or("unknown".into(), confinement)]),
            (
                "Limits",
                vec![format!("{time}, {heap_mib} MiB of heap, {calls}, {max_output_chars} characters of output")],
            ),
            ("Settings", self.setting_lines()),
            ("MCP servers", self.server_lines()),
            ("Cost", self.cost_lines()),
        ];
        let mut text = match (self.faults.len(), self.warnings.len()) {
            (0, 0) => "ready".to_owned(),
            (0, warnings) => format!("ready, with {}", counted(warnings, "warning")),
            _ => "not working".to_owned(),
        };
        for (mut label, entries) in sections {
            for line in entries.iter().flat_map(|entry| entry.lines()) {
                text += &format!("\n{:LABEL_COLUMNS$}{line}", std::mem::take(&mut label));
            }
        }
        text
    }

    fn named(&self, names: &[String]) -> String {
        if self.shows_all || names.len() <= TOOLS_NAMED + 1 {
            return names.join(", ");
        }
        format!("{} and {} more (/codemode all)", names[..TOOLS_NAMED].join(", "), names.len() - TOOLS_NAMED)
    }

    fn setting_lines(&self) -> Vec<String> {
        let settings: Vec<_> = self.settings.iter().map(|(name, value)| format!("{name} {value}")).collect();
        let label =
            |name: &String| names::split(name).map_or(name.clone(), |(server, tool)| format!("{server}.{tool}"));
        let denied: Vec<_> = self.plan.script_denied.iter().map(label).collect();
        let denied = (!denied.is_empty()).then(|| format!("denied to scripts: {}", self.named(&denied)));
        [settings.join(", ")].into_iter().chain(denied).collect()
    }

    /// Each server's tools by mode, with the entry that decided it.
    fn server_lines(&self) -> Vec<String> {
        let mut groups = BTreeMap::<&str, BTreeMap<String, Vec<String>>>::new();
        for Definition { name, .. } in &self.tools {
            // A server's own name may hold `__`, so the longest one that fits is taken.
            let known = self.servers.iter().filter_map(|server| {
                Some((
                    &*server.name,
                    name.strip_prefix(&format!("mcp__{}__", crate::claude_code::tools::spelled(&server.name)))?,
                ))
            });
            let Some((server, tool)) = known.min_by_key(|(_, tool)| tool.len()).or_else(|| names::split(name)) else {
                continue;
            };
            let decision = self.plan.placements.get(name).map_or("as Claude Code places them".into(), |placement| {
                let mode = format!("{:?}", placement.mode);
                format!("{}, by mcp{mode} {:?}", mode.to_lowercase(), placement.entry)
            });
            groups.entry(server).or_default().entry(decision).or_default().push(tool.to_owned());
        }
        let all: BTreeSet<&str> =
            self.servers.iter().map(|server| &*server.name).chain(groups.keys().copied()).collect();
        let mut lines = Vec::new();
        for name in all {
            let own = groups.remove(name).unwrap_or_default();
            let trouble = self.servers.iter().find(|server| server.name == name && server.state != "connected");
            let state = trouble.map(|server| format!(" ({})", server.state)).unwrap_or_default();
            lines.push(format!("{name}: {}{state}", counted(own.values().map(Vec::len).sum(), "tool")));
            lines.extend(own.iter().map(|(decision, tools)| format!("  {decision}: {}", self.named(tools))));
        }
        if lines.is_empty() { vec!["none".into()] } else { lines }
    }

    /// A definition that tool search would have deferred anyway is no saving, and making it direct is a cost.
    fn kept_out(&self, tool: &Definition) -> i64 {
        let would_be_sent = !(self.has_tool_search && tool.is_deferred_anyway);
        let is_sent = !tool.is_withheld
            && match self.plan.placements.get(&tool.name).map(|placement| placement.mode) {
                None => would_be_sent,
                Some(Mode::Direct) => true,
                Some(Mode::Hidden) => false,
                Some(_) => !self.has_tool_search,
            };
        (i64::from(would_be_sent) - i64::from(is_sent)) * i64::from(tool.chars)
    }

    fn cost_lines(&self) -> Vec<String> {
        let Totals {
            scripts, calls, saved_price, saved_chars, model_calls, model_price, verdicts, verdict_price, ..
        } = Totals::read(self.totals.clone().map(|Json(kept)| kept).unwrap_or_default());
        let standing = |what: &str, saved_chars: i64| {
            let (tokens, requests) = (saved_chars as f64 / CHARS_PER_TOKEN as f64, self.requests);
            let size = format!("{} {}", about(tokens), if saved_chars < 0 { "more" } else { "less" });
            (price::of_standing(tokens, requests), format!("{what}, {size} in each request"))
        };
        let own = format!(
            "{} in place of {}",
            counted(scripts, "script"),
            counted(calls.saturating_sub(model_calls), "direct call")
        );
        let mut parts = vec![(saved_price as f64 + model_price as f64 + verdict_price as f64, own)];
        let definitions = self.tools.iter().map(|tool| self.kept_out(tool)).sum();
        parts.extend((definitions != 0).then(|| standing("tool definitions", definitions)));
        parts.push(standing("codemode's own prompt", -i64::from(self.prompt_chars)));
        parts.extend((model_calls > 0).then(|| (-(model_price as f64), counted(model_calls, "model call"))));
        parts.extend((verdicts > 0).then(|| (-(verdict_price as f64), counted(verdicts, "auto mode check"))));
        let net = price::less_or_more(parts.iter().map(|(saved, _)| saved).sum());
        let line = |(saved, what): (f64, String)| match saved.round() {
            0.0 => format!("  no cost so far: {what}"),
            _ => format!("  {} {}: {what}", about(saved), if saved < 0.0 { "more" } else { "less" }),
        };
        let mut lines = vec![format!("This conversation {net} than without codemode, at input price")];
        lines.extend(parts.into_iter().map(line));
        if saved_chars != 0 {
            lines.push(format!("  not priced, from an earlier version: {}", totals::unpriced(saved_chars as f64)));
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn facts(changes: Value) -> Facts {
        let mut healthy = json!({
            "showsAll": false, "hasOwnTool": true, "faults": [], "warnings": [], "pluginVersion": "1", "claudeCodeVersion": "2", "binary": "/bin/codemode",
            "limits": { "timeoutSeconds": 1, "heapMib": 8, "maxCalls": 1, "maxOutputChars": 200 },
            "settings": [], "plan": Plan::default(), "servers": [], "tools": [], "hasToolSearch": true,
            "requests": 0, "promptChars": 0,
        });
        healthy.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        serde_json::from_value(healthy).unwrap()
    }

    fn tool(name: &str, is_withheld: bool, is_deferred_anyway: bool) -> Definition {
        Definition { name: name.into(), chars: 100, is_withheld, is_deferred_anyway }
    }

    #[test]
    fn missing_confinement_is_reported_and_is_not_broken() {
        let probe = json!({ "landlock": false, "seccomp": false, "attempts": ["exec", "read"], "escapes": ["exec"] });
        let text = facts(json!({ "probe": probe })).text();
        assert!(
            text.starts_with("ready\n") && text.contains("none from the system, 1 of 2 probes blocked. "),
            "{text}"
        );
        assert!(
            facts(json!({ "faults": ["Too\nold."] }))
                .text()
                .starts_with("not working\nBroken       Too\n             old.\n")
        );
    }

    #[test]
    fn the_prompt_and_the_definitions_are_paid_for_in_every_request() {
        let totals = json!({ "version": 2, "scripts": 1, "calls": 2, "savedPrice": 150 });
        let tools = [tool("Read", true, false)];
        let text = facts(json!({ "totals": totals, "tools": tools, "promptChars": 4100, "requests": 11 })).text();
        // 1,000 tokens in all: once new, and ten times from the cache.
        assert!(text.contains("This conversation cost ≈2.1k tokens more than without codemode"), "{text}");
    }

    #[test]
    fn what_tool_search_would_have_deferred_is_no_saving_and_a_direct_tool_is_a_cost() {
        for (mode, is_withheld, with_and_without_search) in [
            ("hidden", false, [0, 100]),
            ("codemode", true, [0, 100]),
            ("deferred", false, [0, 0]),
            ("direct", false, [-100, 0]),
        ] {
            let mut plan = json!(Plan::default());
            plan["placements"]["t"] = json!({ "mode": mode, "entry": "t" });
            let kept_out = |search| {
                facts(json!({ "plan": plan, "hasToolSearch": search })).kept_out(&tool("t", is_withheld, true))
            };
            assert_eq!([true, false].map(kept_out), with_and_without_search, "{mode}");
        }
    }

    #[test]
    fn a_server_is_listed_under_its_own_name_and_a_long_list_is_cut_unless_all_is_asked_for() {
        let tools: Vec<_> = (0..20).map(|at| tool(&format!("mcp__my__lab__t{at}"), false, true)).collect();
        let servers = json!([{ "name": "my__lab", "state": "connected" }]);
        let text = |shows_all| facts(json!({ "tools": tools, "servers": servers, "showsAll": shows_all })).text();
        assert!(
            text(false).contains("my__lab: 20 tools\n") && text(false).contains("t11 and 8 more"),
            "{}",
            text(false)
        );
        assert!(text(true).contains(": t0, t1, ") && text(true).contains("t18, t19"));
    }
}
