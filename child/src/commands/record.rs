//! `codemode record`: keeps one run's journal for the plugin, in a process that runs no script.
//!
//! It reads one [`Step`] a line. It answers the opening, the closing and each step of undo with one line.

use std::io::{self, BufRead};
use std::process::ExitCode;

use super::{Outcome, print_json};
use crate::protocol::{self, Record};
use crate::record::{Ending, Journal, Line, Opening};
use crate::undo::{Undo, UndoStep};
use crate::wire::wire;

wire! {
    /// One line from the plugin.
    pub enum Step {
        /// The first.
        Open(Opening),
        /// Any number of these.
        Write(Line),
        /// Any number of these too. The answer is `{"Ok": …}` or `{"Err": "why"}`.
        Undo {
            /// The folder for the copies of this session.
            folder: String,
            /// What to do.
            step: UndoStep,
        },
        /// The last.
        Close(Ending),
    }

    /// The answer to the opening.
    pub enum Opened {
        /// The script may run.
        Ready {
            /// The record's id.
            id: String,
            /// For the child, if the script is resumed.
            #[cfg_attr(test, ts(type = "unknown"))]
            record: Option<Record>,
        },
        /// Why it may not.
        Refused(String),
    }
}

pub(super) fn main() -> Outcome {
    // When Claude Code exits it signals its children, and lines may still be in the pipe. The pipe's end ends this.
    for signal in [libc::SIGTERM, libc::SIGHUP, libc::SIGINT] {
        // SAFETY: ignoring a signal installs no handler.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
    let mut steps = io::stdin().lock().split(b'\n').map(|line| io::Result::Ok(protocol::parse::<Step>(&line?)?));
    let Some(Step::Open(opening)) = steps.next().transpose()? else { return Err("no run was opened".into()) };
    let (mut journal, record) = match Journal::open(opening) {
        Ok(opened) => opened,
        Err(refusal) => return print_json(&Opened::Refused(refusal.to_string())),
    };
    print_json(&Opened::Ready { id: journal.id(), record })?;
    let (mut undo, mut ending) = (None, None);
    for step in steps {
        match step? {
            Step::Write(line) => journal.write(&line),
            Step::Undo { folder, step } => {
                let undo = undo.get_or_insert_with(|| Undo::new(folder.as_ref(), &journal));
                // A host that has gone reads no answer, and the lines that it left still count.
                let _ = print_json(&undo.step(step, &mut journal).map_err(|error| error.to_string()));
            }
            Step::Close(how) => {
                ending = Some(how);
                break;
            }
            Step::Open(_) => return Err("a second run was opened".into()),
        }
    }
    undo.iter_mut().for_each(|undo| undo.close(&mut journal));
    ending.map_or(Ok(ExitCode::SUCCESS), |ending| print_json(&journal.close(ending)))
}
