//! How a person says what to do about a saved script's earlier run.

/// The same for `/codemode run` and `codemode-mcp run`.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub struct RunFlags {
    /// Finish the failed run of this script, without repeating what it did
    #[arg(long, conflicts_with = "fresh")]
    pub resume: bool,
    /// Start from the beginning, though a failed run has had effects
    #[arg(long)]
    pub fresh: bool,
    /// Resume, and make these recorded calls anew, as in 3,5-9
    #[arg(long, value_name = "CALLS", conflicts_with = "fresh")]
    pub redo: Option<String>,
    /// Resume, and take these recorded calls as done
    #[arg(long, value_name = "CALLS", conflicts_with = "fresh")]
    pub done: Option<String>,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
}

impl RunFlags {
    /// Whether any of them means a resume.
    pub fn resumes(&self) -> bool {
        self.resume || self.redo.is_some() || self.done.is_some()
    }
}
