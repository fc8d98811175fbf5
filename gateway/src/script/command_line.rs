//! A script that `run` was given. Its flags say whether to resume, where a model's tool call would.

use codemode_host::nightly::{self, Job};
use codemode_host::record::{Journal, Opening};
use codemode_protocol::flags::RunFlags;
use codemode_protocol::{Record, Report};
use sha2::{Digest, Sha256};

pub enum CommandLine {
    /// A saved script, by its name.
    Job(Job),
    /// A file or standard input, of which only the records last.
    File { name: String, words: Vec<String>, flags: RunFlags },
}

impl CommandLine {
    pub fn job(&self) -> Option<&Job> {
        if let Self::Job(job) = self { Some(job) } else { None }
    }

    pub fn open_journal(&self, opening: Opening) -> Result<(Journal, Option<Record>), String> {
        let (name, words, flags) = match self {
            Self::Job(job) => return job.open_journal(opening),
            Self::File { name, words, flags } => (name, words, flags),
        };
        // Neither another file nor a model's script may come to these records.
        let owner = format!("{:x}", Sha256::digest(serde_json::json!([opening.owner, name, words]).to_string()));
        nightly::open_by_flags(Opening { owner, ..opening }, name, flags, false)
    }

    pub fn conclude(&self, report: &mut Report) {
        match self {
            Self::Job(job) => job.conclude(report),
            Self::File { .. } if report.ok => {}
            Self::File { .. } => nightly::advise_flags(report),
        }
    }
}
