//! Finds the log that an undo or a redo is about.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::ignored::IGNORED;
use super::log::{Change, Gap, Heading, Line, Log, listed};
use super::plan::{Plan, is_of_folder};
use super::version::{Version, changed_at};
use super::watch::{KILLED, LAST_SIGN_MS, Watch};
use super::{Folders, first_format, last_copies, wording};
use crate::claude_code::tools::SHELL;
use crate::record;
use crate::text::quoted;

#[derive(Clone, PartialEq)]
pub enum Target {
    /// By the id of its record.
    Run(String),
    /// The latest script of which any change remains.
    LastScript,
    /// The latest undo.
    LastUndo,
}

pub enum Choice {
    Plan(Box<Plan>),
    /// There is nothing to put back, as this says.
    Nothing(String),
}

/// Accounts for whatever was going on when a host was killed.
fn recovered(mut log: Log) -> io::Result<Log> {
    let ended = |change: &Change| {
        let is_late = changed_at(&change.real) > change.at + LAST_SIGN_MS;
        let doubt = change.doubt.clone().or(is_late.then(|| KILLED.to_owned()));
        Line::Change(Change { after: Version::at(&change.real), is_open: false, doubt, ..change.clone() })
    };
    log.write(Vec::from_iter(log.changes.values().filter(|change| change.is_open).map(ended)))?;
    Watch::recover(&mut log).map(|()| log)
}

impl Folders {
    pub(super) fn record_of(&self, id: &str) -> Option<PathBuf> {
        listed(&self.records).map(|owner| owner.join(format!("{id}.jsonl"))).find(|path| path.exists())
    }

    pub(super) fn log(&self, id: &str, heading: Heading) -> io::Result<Log> {
        let folder = self.session.join(id);
        // A script that succeeded has left no calls on record to tell by.
        let may_have_commands = || {
            let record = self.record_of(id).and_then(|path| fs::read_to_string(path).ok());
            record.is_none_or(|text| !text.contains(r#"{"call":"#) || text.contains(&quoted(SHELL)))
        };
        let is_unwatched = first_format::kept_files(&folder).next().is_some() && may_have_commands();
        let mut log = Log::open(folder, heading)?;
        log.add_gaps(is_unwatched.then(|| Gap::new(Path::new("."), first_format::UNWATCHED)), log.at)?;
        recovered(log)
    }

    fn open(&self, id: &str, own: &str) -> Result<Log, String> {
        if id != own && self.record_of(id).is_some_and(|path| record::is_in_use(&path)) {
            return Err(format!("script {id} is still running"));
        }
        let heading = Heading { title: "an earlier script".to_owned(), of: None };
        let mut log = self.log(id, heading).map_err(|error| error.to_string())?;
        last_copies::spare(&mut log);
        Ok(log)
    }

    /// The latest first.
    fn all(&self, own: &str) -> Result<Vec<Log>, String> {
        let ids = listed(&self.session)
            .filter(|path| path.is_dir())
            .filter_map(|path| path.file_name()?.to_str().map(str::to_owned));
        let mut logs = ids.map(|id| self.open(&id, own)).collect::<Result<Vec<_>, _>>()?;
        logs.sort_by_key(|log| std::cmp::Reverse(log.at));
        Ok(logs)
    }
}

/// A folder that could not go, since ignored files are in it, does not count.
fn has_changes_left(log: &Log) -> bool {
    log.refusal.is_some()
        || log.differing().any(|change| {
            Version::at(&change.real) != change.before && (change.doubt.is_none() || !is_of_folder(change))
        })
}

/// `own` is the id of the run that asks.
pub(super) fn choose(folders: &Folders, target: &Target, own: &str) -> Result<Choice, String> {
    let refused = |why: String| {
        format!("Nothing was {}, since {why}.", if *target == Target::LastUndo { "redone" } else { "undone" })
    };
    let mut log = match target {
        Target::Run(id) => {
            let is_known = id.bytes().all(|byte| byte.is_ascii_alphanumeric())
                && id.starts_with('r')
                && folders.session.join(id).is_dir();
            if id != own && !is_known {
                return Err(refused(format!("this conversation has no run {} that changed files", quoted(id))));
            }
            folders.open(id, own).map_err(refused)?
        }
        Target::LastUndo => {
            let mut undos = folders.all(own).map_err(refused)?.into_iter().filter(|log| log.heading.of.is_some());
            match undos.find(|log| !log.is_passed && has_changes_left(log)) {
                Some(log) => log,
                None => return Ok(Choice::Nothing("There is no undo to redo.".to_owned())),
            }
        }
        Target::LastScript => {
            let logs =
                folders.all(own).map_err(refused)?.into_iter().filter(|log| log.heading.of.is_none() && !log.is_passed);
            let (mut unseen, mut found) = (Vec::new(), None);
            for log in logs {
                if has_changes_left(&log) {
                    found = Some(log);
                    break;
                }
                if !log.gaps.is_empty() && log.changes.is_empty() {
                    unseen.push(log);
                }
            }
            match found {
                // A test run after an edit often changes an ignored file, and need not stand in the way.
                Some(mut log) if unseen.iter().flat_map(|later| &later.gaps).all(|gap| gap.why == IGNORED) => {
                    log.gaps.extend(unseen.iter().flat_map(wording::as_later));
                    log
                }
                None if unseen.is_empty() => {
                    return Ok(Choice::Nothing("There is no change by a script to undo.".to_owned()));
                }
                // Their commands may have changed files, and the person must hear that before undo goes further back.
                found => {
                    for log in &mut unseen {
                        log.write([Line::Passed]).map_err(|error| refused(error.to_string()))?;
                    }
                    return Err(wording::unseen(&unseen, found.as_ref()));
                }
            }
        }
    };
    let Some(why) = log.refusal.clone() else {
        return Plan::new(folders, log)
            .map(|plan| Choice::Plan(Box::new(plan)))
            .map_err(|error| refused(error.to_string()));
    };
    if *target != Target::LastScript {
        return Err(refused(why));
    }
    let _ = log.write([Line::Passed]);
    Err(format!(
        "The last script to change files is {}. {}\n{}",
        wording::name(&log),
        refused(why),
        wording::FURTHER_BACK
    ))
}
