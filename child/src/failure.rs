//! Why a script did not succeed.

use crate::limits::{self, MIB};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Kind {
    #[error("SyntaxError: {0}")]
    Syntax(String),
    #[error("A script cannot import {0}.")]
    Import(String),
    #[error("Bad `// @options` line: {0}")]
    Options(String),
    /// The functions that may be meant as the entry point.
    #[error("Nothing ran: the script never calls {}, and it is unclear what should run.", .0.join(" or "))]
    Entry(Vec<String>),
    /// An exception, as `Name: message`.
    #[error("{0}")]
    Thrown(String),
    #[error("{0}")]
    Unhandled(String),
    #[error("The script awaits a promise that can never settle: no call or timer is pending.")]
    Stalled,
    #[error("The script passed its time limit of {} s.", f64::from(*.0) / 1000.0)]
    Timeout(u32),
    #[error("The script ran out of memory: the heap limit is {0} MiB.")]
    Heap(u32),
    #[error("The script passed the limit of {0} tool calls.")]
    Calls(u32),
    #[error("The script passed the output limit of {} MiB.", limits::OUTPUT_BYTES / MIB)]
    Output,
    #[error("The script passed the limit of {} pending timers.", limits::TIMERS)]
    Timers,
    #[error("The script passes the source limit of {} MiB.", limits::SOURCE_BYTES / MIB)]
    SourceSize,
    #[error("The script passes the nesting limit of {0} levels.")]
    Nesting(usize),
    /// The host ended the run, for the reason given.
    #[error("{0}")]
    Stopped(String),
    /// A resumed script came to a call that it must not make unasked.
    #[error("{0}")]
    Resume(String),
    #[error("codemode itself failed: {0}")]
    Internal(String),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{kind}")]
pub struct Failure {
    pub kind: Kind,
    /// Where in the script as it was written.
    pub at: Option<Position>,
    /// What the engine saw that may explain it.
    pub clue: String,
    /// Present if `at` is in a saved script.
    pub file: Option<Box<SavedFile>>,
}

/// A saved script, as it was when it ran.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedFile {
    /// Absolute.
    pub path: String,
    /// All of its text.
    pub code: String,
}

/// Both count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub fn of(source: &str, offset: usize) -> Self {
        let before = &source[..source.floor_char_boundary(offset)];
        Self {
            line: before.matches('\n').count() + 1,
            column: before.chars().rev().take_while(|&c| c != '\n').count() + 1,
        }
    }
}

impl Kind {
    pub fn at(self, source: &str, offset: usize) -> Failure {
        Failure { at: Some(Position::of(source, offset)), ..self.into() }
    }
}

impl From<Kind> for Failure {
    fn from(kind: Kind) -> Self {
        Self { kind, at: None, clue: String::new(), file: None }
    }
}
