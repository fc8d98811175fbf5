//! What a config turns off from outside a server's entry.

use serde_json::Value;

use super::file::members;
use super::filter::{Pattern, Rules, plain};

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// Whether the user said No to this server of a project's `.mcp.json`. Their own server of that name stays on.
pub fn rejects(settings: &Value, server: &str) -> bool {
    texts(&settings["disabledMcpjsonServers"]).any(|name| plain(name) == plain(server))
}

/// The setting that turns the whole server off, if one does.
pub fn turning_off(settings: &Value, server: &str) -> Option<&'static str> {
    // Gemini CLI compares names without regard to case.
    let id = server.trim().to_lowercase();
    let names_it = |list| texts(list).any(|name| name.trim().to_lowercase() == id);
    let (allowed, excluded) = (&settings["mcp"]["allowed"], &settings["mcp"]["excluded"]);
    let verdicts = [
        ("disabledMcpServers", texts(&settings["disabledMcpServers"]).any(|name| name == server)),
        ("mcp.allowed", allowed.is_array() && !names_it(allowed)),
        ("mcp.excluded", names_it(excluded)),
        ("gemini mcp disable", settings["enablement"][&id]["enabled"] == false),
    ];
    verdicts.into_iter().find_map(|(setting, is_off)| is_off.then_some(setting))
}

/// OpenCode's `tools`, then its `permission`, then version 2's `permissions`.
fn of_opencode(settings: &Value, server: &str) -> Rules {
    let mut verdicts = serde_json::Map::new();
    for (name, is_on) in members(&settings["tools"]).filter(|(_, is_on)| is_on.is_boolean()) {
        verdicts.insert(name.clone(), is_on.clone());
    }
    let permission = &settings["permission"];
    verdicts.extend(permission.as_str().map(|action| ("*".to_owned(), (action != "deny").into())));
    for (name, rule) in members(permission) {
        let action = rule.as_str().or(rule["*"].as_str());
        verdicts.extend(action.map(|action| (name.clone(), (action != "deny").into())));
    }
    let newer = settings["permissions"].as_array().into_iter().flatten().filter(|rule| rule["resource"] == "*");
    let newer = newer.filter_map(|rule| Some((rule["action"].as_str()?, rule["effect"] != "deny")));
    let prefix = format!("{}_", plain(server));
    // A rule for a built-in tool or another server is no exception to one for this server.
    let may_apply = |name: &str| {
        let start = name.split(['*', '?']).next().unwrap_or_default();
        start.starts_with(&prefix) || (start != name && prefix.starts_with(start))
    };
    let all = verdicts.iter().map(|(name, is_on)| (name.as_str(), is_on == true)).chain(newer);
    let list = all.filter(|(name, _)| may_apply(name)).map(|(name, is_on)| (Pattern::wild(name), is_on)).collect();
    Rules { prefix: Some(prefix), list }
}

/// Claude Code's deny rules. One for certain arguments, as in `tool(table:users)`, turns the whole tool off.
fn of_claude_code(settings: &Value, server: &str) -> Rules {
    let whole = format!("mcp__{}", plain(server));
    let prefix = format!("{whole}__");
    let denied =
        texts(&settings["permissions"]["deny"]).map(|rule| rule.split_once('(').map_or(rule, |(tool, _)| tool).trim());
    let list = denied.map(|rule| (Pattern::wild(if rule == whole { "*" } else { rule }), false)).collect();
    Rules { prefix: Some(prefix), list }
}

pub fn tool_rules(settings: &Value, server: &str) -> [Rules; 2] {
    [of_opencode(settings, server), of_claude_code(settings, server)]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::filter::ToolFilter;
    use super::*;

    #[test]
    fn rules_outside_the_entry_turn_tools_off() {
        for (settings, kept, keeps_none) in [
            (json!({ "tools": { "my_hub_a_b": false, "other_*": false, "exclude": ["c"] } }), [false, true], false),
            (json!({ "tools": { "my_hub*": false, "bash": true } }), [false, false], true),
            (json!({ "tools": { "my_*": false, "my_hub_?": true } }), [false, true], false),
            (json!({ "tools": { "my_hub_c": false }, "permission": { "my_hub_c": "ask" } }), [true, true], false),
            (json!({ "permission": { "my_hub_c": { "*": "deny" } } }), [true, false], false),
            (json!({ "permission": "deny" }), [false, false], true),
            (json!({ "permissions": [{ "action": "*_c", "resource": "*", "effect": "deny" }] }), [true, false], false),
            (json!({ "permissions": { "deny": ["Bash", "mcp__my_hub__c", "mcp__my"] } }), [true, false], false),
            (json!({ "permissions": { "deny": ["mcp__my_hub__c(table:users)", "Bash(*)"] } }), [true, false], false),
            (json!({ "permissions": { "deny": ["*a_b*"] } }), [false, true], false),
            (json!({ "permissions": { "deny": ["*"] } }), [false, false], true),
            (json!({ "permissions": { "deny": ["mcp__my_hub"] } }), [false, false], true),
        ] {
            let mut filter = ToolFilter::default();
            filter.narrow(tool_rules(&settings, "my.hub"));
            let found = (["a.b", "c"].map(|tool| filter.keeps(tool)), filter.keeps_none());
            assert_eq!(found, (kept, keeps_none), "{settings}");
        }
    }
}
