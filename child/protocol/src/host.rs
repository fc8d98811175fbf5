//! What a host says of itself and its tools, so that nothing in the child has to know which host it serves.

use std::collections::BTreeMap;

use crate::wire;

wire! {
    /// The program that runs a script and makes its calls.
    pub struct Host {
        /// What the user changes to raise each limit.
        pub limit_names: LimitNames,
        /// The longest result that the host shows whole, in characters.
        pub result_chars: Option<u32>,
        /// A tool that is absent may change anything, and each of its arguments matters.
        pub tools: BTreeMap<String, ToolTraits>,
    }

    /// Each completes the sentence "Raise …".
    pub struct LimitNames {
        /// For the time limit.
        pub timeout_seconds: String,
        /// For the memory limit.
        pub heap_mib: String,
        /// For the limit on calls.
        pub max_calls: String,
    }

    /// What is known of a tool before it is called.
    #[derive(Default)]
    pub struct ToolTraits {
        /// Absent for a tool that may change anything.
        pub effect: Option<Effect>,
        /// Arguments that do not change what a call does, such as a time limit.
        pub ignored: Option<Vec<String>>,
        /// The argument that names the one file that a call reads or changes.
        pub file: Option<String>,
        /// The argument that holds a shell command.
        pub command: Option<String>,
    }

    /// What every call of a tool does to the world.
    #[derive(Copy, PartialEq, Eq)]
    pub enum Effect {
        /// Nothing.
        Reads,
        /// Nothing, but it costs money and its answer does not go out of date, so a resume always replays it.
        Computes,
        /// It replaces the whole of its file, so a second call does not add to the first.
        Overwrites,
    }
}

impl Host {
    /// A host whose limits are flags on its command line, and which has no tools of its own.
    pub fn command_line() -> Self {
        let [timeout_seconds, heap_mib, max_calls] =
            ["--timeout-seconds", "--heap-mib", "--max-calls"].map(str::to_owned);
        Self {
            limit_names: LimitNames { timeout_seconds, heap_mib, max_calls },
            result_chars: None,
            tools: BTreeMap::new(),
        }
    }

    /// Whether scripts can run commands here.
    pub fn has_shell(&self) -> bool {
        self.tools.values().any(|traits| traits.command.is_some())
    }

    /// Whether no call of `tool` changes anything.
    pub fn only_reads(&self, tool: &str) -> bool {
        matches!(self.tools.get(tool).and_then(|traits| traits.effect), Some(Effect::Reads | Effect::Computes))
    }

    /// A host with settings, files and a shell, as Claude Code is.
    #[doc(hidden)]
    pub fn example() -> Self {
        let host = serde_json::json!({
            "limitNames": {
                "timeoutSeconds": "the timeoutSeconds setting",
                "heapMib": "the heapMib setting",
                "maxCalls": "the maxCalls setting",
            },
            "tools": {
                "Read": { "effect": "reads", "file": "file_path" },
                "Write": { "effect": "overwrites", "file": "file_path" },
                "Edit": { "file": "file_path" },
                "Bash": { "command": "command", "ignored": ["timeout", "description"] },
                "Ask": { "effect": "computes" },
            },
        });
        serde_json::from_value(host).unwrap()
    }
}
