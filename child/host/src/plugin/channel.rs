//! The one channel between the hooks module and the host: a line of JSON for each message, on stdin and stdout.
//!
//! The hooks send a [`Request`] for each event that needs a decision. The host has them carry out an [`Action`] for all
//! that needs Claude Code's plugin API. Each has an id if it wants a reply. `hooks/protocol-types.d.ts` is generated
//! from this file.

use std::collections::BTreeMap;

use serde_json::Value;

use super::status::Facts;
#[cfg(test)]
use super::totals::Eviction;
use crate::claude_code::Ran;
#[cfg(test)]
use crate::claude_code::permission::Verdict;
#[cfg(test)]
use crate::exposure::plan::Plan;
use crate::exposure::plan::PlanRequest;
use crate::limits::Limits;
use crate::record::ResumeArguments;

/// Defines an enum, and in tests a TypeScript type that gives the reply to each of its variants.
macro_rules! with_replies {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident($body:ty) -> $reply:ty,)* }) => {
        crate::channel! { $(#[$meta])* pub enum $name { $($(#[$doc])* $variant($body),)* } }

        #[cfg(test)]
        impl $name {
            pub fn replies(config: &ts_rs::Config) -> Vec<(&'static str, String)> {
                vec![$((stringify!($variant), <$reply as ts_rs::TS>::name(config))),*]
            }
        }
    };
}

crate::channel! {
    pub enum ToHost {
        Request { id: Option<u32>, request: Box<Request> },
        Reply { id: u32, value: Json },
        Error { id: u32, message: String },
    }

    pub enum ToHooks {
        /// `within` is the request whose hook is to carry it out. Without one, it belongs to no event.
        Action { id: Option<u32>, within: Option<u32>, action: Action },
        Reply { id: u32, value: Json },
        Error { id: u32, message: String },
    }
}

/// A value that Claude Code's declarations describe.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "unknown"))]
pub struct Json(pub Value);

with_replies! {
    /// What the hooks want of the host.
    Request {
        /// Runs a script to its end.
        Script(Box<Script>) -> Ended,
        /// Replied to once no MCP server that this script may need is still connecting, with whether tools
        /// that the model has not been offered yet may be called. The names are of plugins that withhold none.
        AwaitServers((String, Vec<(String, Option<String>)>)) -> bool,
        /// The person has pressed Esc at the script of this request.
        Interrupt(u32) -> (),
        /// Whether any dialog is open.
        Dialog(bool) -> (),
        /// The conversation, or else this subagent, has ended.
        Forget(Option<String>) -> (),
        /// A direct call is about to change this file, or else to run a command.
        Foreign(Option<String>) -> (),
        /// A call needs no dialog.
        Cleared(Cleared) -> (),
        /// At `tool.check`, for a call that would prompt. Replied to with whether a grant covers it.
        Check(CallEvent) -> bool,
        /// At `tool.judge`.
        Judge(CallEvent) -> Verdict,
        /// At PermissionRequest. Replied to with why the call is refused, if it is held for codemode's dialog.
        Permission(CallEvent) -> Option<String>,
        /// At `tool.run`. Replied to with what stands in place of the result.
        Run(CallEvent) -> Option<Replacement>,
        /// What this agent is told in place of Claude Code's note that a file has changed on disk.
        ChangeNote((Option<String>, String)) -> Option<String>,
        Plan(PlanRequest) -> Plan,
        /// Adds a script's row to the totals.
        Keep(Keeping) -> Eviction,
        /// The summary of a row that was kept without one.
        Summary(Json) -> String,
        /// The saved scripts, for the prompt.
        SavedListing(()) -> String,
        /// Serves `/codemode scripts` and `save`. For `run` it gives the script that makes the call.
        Saved(Vec<String>) -> String,
        /// The text of `/codemode`, and whether it names a fault.
        Status(Facts) -> (String, bool),
    }
}

with_replies! {
    /// What the host wants of the hooks.
    Action {
        /// Makes a call as an agent's own.
        Call(Sending) -> Sent,
        /// Ends the call or the completion with this key.
        Cut(u32) -> (),
        /// Passes the request's event on to Claude Code.
        Next(()) -> Json,
        /// The request is taking long, so its hook must stop its own clock.
        Hold(()) -> (),
        /// Claude Code's verdict on a tool and its input. Nothing runs.
        Check((String, Json)) -> Verdict,
        /// Puts a question and its answers to the person.
        Choose((String, Vec<String>)) -> String,
        Complete((u32, Json)) -> Json,
        /// Replied to with the notice that the task of the call with this key has ended.
        AwaitTask(u32) -> String,
        StopTask(String) -> (),
        Setting(String) -> Json,
        State(StateKey) -> State,
        /// Names the store's state, if the transcript is still at this version.
        SetStore((String, u32)) -> bool,
        Place(()) -> Place,
        Agents(()) -> Json,
        Usage(()) -> Usage,
        /// Shows how the script with this tool use id stands.
        Progress((String, Json)) -> (),
        /// So many scripts are now in the background. The count outlasts the host and the hooks, for news of their death.
        Moved(usize) -> Json,
        /// The script with this tool use id has ended in the background. The model is woken with the text, if any.
        Finish((String, Json, Option<String>)) -> (),
        Catalog(CatalogWish) -> Json,
        ShapesFile(()) -> String,
        /// How many messages this agent has, the files that it has called a tool on, and those that the user has mentioned.
        SeenFiles(Option<String>) -> (u32, Vec<String>),
        /// The code of the last script that succeeded.
        LastScript(()) -> Option<String>,
    }
}

crate::channel! {
    /// The user's settings that bear on a run.
    pub struct Settings {
        #[cfg_attr(test, ts(type = "{ timeoutSeconds?: number } & Record<'heapMib' | 'maxCalls' | 'maxOutputChars', number>"))]
        pub limits: Limits,
        pub approve_once: bool,
        pub max_model_calls: u32,
        #[cfg_attr(test, ts(type = "number"))]
        pub max_model_tokens: u64,
        /// In lower case.
        pub ask_models: Vec<String>,
    }

    /// Why a script cannot call a tool.
    pub enum Withheld {
        Steers,
        ScriptDenied,
    }

    /// Who has started a script.
    #[derive(Copy, PartialEq)]
    pub enum Starter {
        Model,
        /// The model, and auto mode's classifier has passed it.
        Judged,
        /// A person, with `/codemode run`. No turn is running.
        Person,
        /// A person, with a command that runs no script, such as `/codemode undo`. The code is its words.
        Command,
    }

    #[cfg_attr(test, ts(optional_fields))]
    pub struct Script {
        pub code: String,
        /// The child's. The host's own may have been removed since it started.
        pub binary: String,
        /// Tools that have joined since the last request, and so cannot be called yet.
        pub unoffered: Vec<String>,
        #[cfg_attr(test, ts(type = "object"))]
        pub resume: ResumeArguments,
        pub starter: Starter,
        /// As the model sent it.
        pub background: Option<Json>,
        /// What follows `/codemode run`.
        pub words: Option<String>,
        /// A person is at the session, so the model can be woken.
        pub is_interactive: Option<bool>,
        pub tool_use_id: String,
        /// Absent for the main conversation.
        pub agent_id: Option<String>,
        /// `person`, or `host` for a program that stands for one. Absent if nobody can be asked.
        pub approver: Option<String>,
        pub session_id: String,
        pub root: String,
        pub cwd: String,
        /// The plugin's own.
        pub data_folder: String,
        /// The model can Read a file here with no prompt.
        pub results_folder: String,
        pub callable: Vec<String>,
        /// Tools that a script may well name, each with why it cannot call it.
        #[cfg_attr(test, ts(type = "Record<string, Withheld>"))]
        pub refused: BTreeMap<String, Withheld>,
        /// The user's, as written.
        pub deny_rules: Json,
        pub settings: Settings,
        pub can_stop_tasks: bool,
        pub has_rule_on_background: bool,
        pub is_dialog_open: bool,
    }

    pub struct Ended {
        /// The tool's result.
        pub result: Json,
        /// What is drawn of the run from now on. Absent if it goes on in the background.
        pub row: Option<Json>,
    }

    /// One try at a call.
    #[cfg_attr(test, ts(optional_fields))]
    pub struct Sending {
        /// Events name the call by this.
        pub key: u32,
        pub tool: String,
        #[cfg_attr(test, ts(type = "Record<string, unknown>"))]
        pub input: Value,
        pub agent_id: Option<String>,
        /// The host must hear of it before it runs. Otherwise it hears only of a result that may be cut.
        pub is_guided: bool,
        /// The script waits for its end, even if Claude Code moves it to the background.
        pub is_awaited: bool,
        /// Other calls wait until it is [`Request::Cleared`].
        pub has_gate: bool,
    }

    /// How it went.
    #[derive(Default)]
    #[serde(default)]
    #[cfg_attr(test, ts(optional_fields))]
    pub struct Sent {
        #[cfg_attr(test, ts(type = "object"))]
        pub ran: Ran,
        /// Why Claude Code gave no result at all.
        pub thrown: Option<String>,
        /// `tool.run` has passed it on. Only commands and file tools come by there.
        pub has_run: Option<bool>,
        pub is_read_only: Option<bool>,
        /// A file tool's file, made absolute.
        pub path: Option<String>,
    }

    pub struct Cleared {
        pub key: u32,
        pub is_by_rule: bool,
    }

    #[cfg_attr(test, ts(optional_fields))]
    pub struct CallEvent {
        /// The call, or each that it could be if a hook has rewritten it.
        pub keys: Vec<u32>,
        /// As Claude Code has it now.
        pub input: Json,
        /// The rest of the event: at `tool.check` the verdict, and at PermissionRequest the request.
        pub detail: Option<Json>,
        pub is_read_only: Option<bool>,
        /// It is known to be this plugin's own call, and the one that `keys` names.
        pub is_certain: bool,
        /// A file tool's file, made absolute.
        pub path: Option<String>,
    }

    pub enum Replacement {
        Deny(String),
        Result(Json),
        /// In place of a result that has not come. Claude Code then ends the tool.
        Early(Json),
    }

    #[derive(Copy)]
    pub enum StateKey {
        Rules,
        Plugins,
        Servers,
        History,
        Store,
    }

    #[cfg_attr(test, ts(optional_fields))]
    pub struct State {
        pub value: Option<Json>,
        pub version: u32,
    }

    pub struct Place {
        pub root: String,
        pub cwd: String,
        pub home: String,
        pub rows: usize,
        pub columns: usize,
    }

    #[cfg_attr(test, ts(optional_fields))]
    pub struct Usage {
        /// The size of the main conversation.
        pub tokens: Option<u32>,
        pub usd: Option<f64>,
        pub budget_usd: Option<f64>,
        pub small_model: Option<String>,
    }

    pub struct CatalogWish {
        pub names: Vec<String>,
        /// Those whose schemas a call needs, so that they are waited for.
        pub needed: Vec<String>,
        /// Whether to learn those anew.
        pub fresh: bool,
        /// Whether all schemas, the learned shapes and the servers' instructions are wanted.
        pub is_full: bool,
    }

    pub struct Keeping {
        /// As the transcript has them.
        pub totals: Option<Json>,
        pub id: String,
        pub row: Json,
    }
}

#[cfg(test)]
mod tests {
    use ts_rs::{Config, TS};

    use super::*;
    use crate::claude_code::description::RESULT_CHARS;
    use crate::exposure;
    use crate::limits::{CHARS_PER_TOKEN, MAX_TIMEOUT_MS};
    use crate::plugin::status;

    macro_rules! declarations {
        ($($name:ty),*) => { [$(format!("export {}\n", <$name>::decl(&Config::default()))),*].join("\n") };
    }

    fn replies(name: &str, variants: Vec<(&str, String)>) -> String {
        let member =
            |(variant, reply): (&str, String)| format!("  {}{}: {reply}\n", variant[..1].to_lowercase(), &variant[1..]);
        format!("\nexport type {name} = {{\n{}}}\n", variants.into_iter().map(member).collect::<String>())
    }

    /// It leaves what each file should hold beside it, for scripts/protocol.sh.
    #[test]
    fn the_hooks_module_has_the_same_protocol() {
        let constants = [
            ("PROTOCOL_VERSION", crate::protocol::VERSION as usize),
            ("MAX_TIMEOUT_MS", MAX_TIMEOUT_MS as usize),
            ("RESULT_CHARS", RESULT_CHARS as usize),
            ("LABEL_COLUMNS", status::LABEL_COLUMNS),
            ("CHARS_PER_TOKEN", CHARS_PER_TOKEN),
        ];
        let values = format!(
            "export type * from './protocol-types.d.ts'\n\nexport const VERSION = '{}'\n{}",
            env!("CARGO_PKG_VERSION"),
            constants.map(|(name, value)| format!("export const {name} = {value}\n")).concat(),
        );
        let types = declarations!(
            ToHost,
            ToHooks,
            Json,
            Request,
            Action,
            Settings,
            Withheld,
            Starter,
            Script,
            Ended,
            Sending,
            Sent,
            Verdict,
            Cleared,
            CallEvent,
            Replacement,
            StateKey,
            State,
            Place,
            Usage,
            CatalogWish,
            Keeping,
            Eviction,
            status::ServerState,
            status::Definition,
            Facts,
            exposure::Lists,
            exposure::Mode,
            exposure::Placement,
            PlanRequest,
            Plan
        ) + &replies("RequestReplies", Request::replies(&Config::default()))
            + &replies("ActionReplies", Action::replies(&Config::default()));
        let heading =
            "// Generated from child/host/src/plugin/channel.rs by scripts/protocol.sh. Internal; do not edit.";
        // The types have a file of their own, which Claude Code need not read when it starts.
        let files = [("protocol.ts", values), ("protocol-types.d.ts", types.replace(" \n", "\n"))];
        let stale = files.map(|(file, text)| {
            let (path, generated) =
                (format!("{}/../../hooks/{file}", env!("CARGO_MANIFEST_DIR")), format!("{heading}\n\n{text}"));
            let is_stale = std::fs::read_to_string(&path).ok().as_ref() != Some(&generated);
            is_stale.then(|| std::fs::write(format!("{path}.new"), generated).unwrap()).is_some()
        });
        assert_eq!(stale, [false; 2], "run scripts/protocol.sh");
    }
}
