//! Undo: keeps each file as it was before a script's file tools or commands changed it, and says what can be put back.
//!
//! It decides nothing about permission. The host puts a file back with a checked call of its own tool for writing.
//! [`Plan::restore`] follows that call, and does what such a tool cannot: exact bytes, modes, links and removal.

mod baseline;
mod choice;
mod cover;
mod first_format;
mod git;
mod ignored;
mod last_copies;
mod log;
mod loose;
mod plan;
mod reach;
#[cfg(test)]
mod tests;
mod tree;
mod version;
mod watch;
mod wording;

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use self::choice::{Choice, Target};
use self::cover::Refused;
pub use self::ignored::is_remade;
use self::log::{Change, Heading, Line, Log, now};
pub use self::plan::{Original, Plan};
pub use self::reach::Reach;
use self::version::Version;
pub use self::version::real_path;
use self::watch::Watch;
pub use self::wording::{FURTHER_BACK, listing, title};
use crate::protocol::Undone;

const CHANGED: &str = "something else has changed it";
/// Commands that follow each other within this time share one look at the files.
pub const QUIET: Duration = Duration::from_millis(300);

/// Where the copies and the records of one session's scripts are.
#[derive(Clone)]
pub struct Folders {
    pub session: PathBuf,
    pub records: PathBuf,
}

/// Where a script's commands run.
pub struct Place<'a> {
    pub project: &'a Path,
    pub shell: PathBuf,
}

fn not_kept(error: &io::Error) -> String {
    format!("what the script changed could not be kept ({error})")
}

/// A file that commands have changed. A side is `None` where there was no file.
pub struct CommandChange {
    pub path: String,
    pub before: Option<PathBuf>,
    pub after: Option<PathBuf>,
}

/// Follows the changes of one run.
pub struct Undo {
    folders: Folders,
    id: String,
    title: String,
    /// Absent until it is needed. A resumed run goes on with the log of its record.
    log: Option<Log>,
    /// The calls that are changing a file now, with that file and each folder that it lacks.
    open: Vec<(u32, PathBuf)>,
    watch: Option<Watch>,
    running: BTreeMap<u32, Reach>,
    started_at: u64,
    last_end: Instant,
    refused: Refused,
    /// No repository covers the project's own folder.
    is_outside_git: bool,
    /// Files that something else is known to have changed during the run.
    foreign: HashSet<PathBuf>,
    /// Why a change has no copy. It is kept here too, since the disk may be what failed.
    fault: Option<String>,
    /// The calls of which an undo has left nothing.
    pub undone_calls: Vec<u32>,
    /// An undo has taken back all that the run did to files, and it has changed none since.
    pub is_all_back: bool,
}

impl Undo {
    pub fn new(folders: Folders, id: String, code: &str) -> Self {
        let (log, open, watch, running, refused, foreign, fault) = Default::default();
        Self {
            folders,
            id,
            title: wording::title(code),
            log,
            open,
            watch,
            running,
            started_at: now(),
            last_end: Instant::now(),
            refused,
            is_outside_git: false,
            foreign,
            fault,
            undone_calls: Vec::new(),
            is_all_back: false,
        }
    }

    /// Without a copy a change is still made, and an undo says why it cannot be taken back.
    fn with_log(&mut self, work: impl FnOnce(&mut Self, &mut Log) -> io::Result<()>) {
        if self.fault.is_some() {
            return;
        }
        let open = || {
            let heading = Heading { title: self.title.clone(), of: None };
            self.folders.log(&self.id, heading)
        };
        let done = self.log.take().map_or_else(open, Ok).and_then(|mut log| {
            let done = work(self, &mut log);
            self.log = Some(log);
            done
        });
        if let Err(error) = done {
            let fault = self.fault.insert(not_kept(&error));
            let _ = self.log.as_mut().map(|log| log.write([Line::Refusal(now(), fault.clone())]));
        }
    }

    /// A call is allowed, and about to change the file at the absolute `path`. `calls` is that call, or each that it
    /// could be.
    pub fn keep(&mut self, path: &str, calls: &[u32]) {
        let real = real_path(path);
        self.is_all_back = false;
        self.with_log(|undo, log| {
            let new_folders = real.ancestors().skip(1).take_while(|folder| !folder.exists());
            for each in new_folders.chain([&*real]) {
                let is_open = log.changes.get(each).is_some_and(|change| change.is_open);
                undo.watch.iter().filter(|_| !is_open).try_for_each(|watch| watch.look_at(each, log, &undo.foreign))?;
                let mut change = match log.changes.get(each).cloned() {
                    Some(change) if is_open => change,
                    Some(change) if change.differs() => {
                        let is_mixed = Version::at(each) != change.after;
                        Change { doubt: change.doubt.or(is_mixed.then(|| CHANGED.to_owned())), ..change }
                    }
                    _ => {
                        let (version, bytes) = Version::with_bytes(each);
                        Change::new(each, log.keep(version.clone(), bytes.as_deref())?, version)
                    }
                };
                if each == real {
                    // A call that is taken for undone is made again, so a doubt leaves it done.
                    change.calls.extend(calls.first().filter(|_| calls.len() == 1));
                    // Write does not go through a link to a file.
                    if !Path::new(path).is_symlink() {
                        path.clone_into(&mut change.spelt);
                    }
                }
                undo.open.extend(calls.iter().map(|&id| (id, each.to_owned())));
                log.write([Line::Change(Change { is_open: true, at: now(), ..change })])?;
            }
            Ok(())
        });
    }

    /// A command is allowed, and is not known to only read.
    pub fn begin_command(&mut self, id: u32, command: &str, place: &Place) {
        self.watch_command(id, Reach::of(command, &place.shell), place.project);
    }

    fn watch_command(&mut self, id: u32, reach: Reach, project: &Path) {
        self.is_all_back = false;
        self.with_log(|undo, log| {
            let start = || Watch::start(project, undo.started_at, log, &mut undo.refused);
            let watch = undo.watch.take().map_or_else(start, Ok)?;
            undo.is_outside_git = !watch.is_in_git();
            undo.watch.insert(watch).add_command(id, &reach, log, &mut undo.refused, &undo.foreign)
        });
        self.running.insert(id, reach);
    }

    /// This call has ended, and so have the user's hooks on it.
    pub fn end_call(&mut self, call: u32) {
        if self.running.remove(&call).is_some() {
            self.last_end = Instant::now();
        }
        self.end_edits(|id| id == call);
    }

    fn end_edits(&mut self, has_ended: impl Fn(u32) -> bool) {
        let ended: Vec<_> = self.open.extract_if(.., |(id, _)| has_ended(*id)).collect();
        for (_, real) in ended {
            self.with_log(|undo, log| {
                let Some(change) = log.changes.get(&real).cloned() else { return Ok(()) };
                let (after, is_open) = (Version::at(&real), undo.open.iter().any(|(_, other)| *other == real));
                undo.watch.iter_mut().for_each(|watch| watch.accept(&real, &after));
                log.write([Line::Change(Change { after, is_open, at: now(), ..change })])
            });
        }
    }

    /// Something outside of this run is about to change this file, or else to run a command.
    pub fn note_foreign(&mut self, path: Option<&str>) {
        match path {
            Some(path) => drop(self.foreign.insert(real_path(path))),
            None => self.watch.iter_mut().for_each(|watch| watch.is_shared = true),
        }
    }

    pub fn has_running_commands(&self) -> bool {
        !self.running.is_empty()
    }

    pub fn is_watching(&self) -> bool {
        self.watch.is_some()
    }

    /// Whether it has seen, or will see, what commands change in the project's own folder.
    pub fn watches_commands(&self) -> bool {
        !self.is_outside_git && self.fault.is_none()
    }

    /// Call it several times a second. Between commands, what a person changes must not count as the script's.
    pub fn tick(&mut self) {
        match &self.watch {
            Some(_) if self.running.is_empty() && self.last_end.elapsed() > QUIET => self.end_watch(),
            watch => watch.iter().for_each(Watch::show_life),
        }
    }

    fn end_watch(&mut self) {
        let Some(watch) = self.watch.take() else { return };
        self.with_log(|undo, log| watch.end(log, &undo.foreign));
    }

    /// Brings the log up to date, also for whatever the end of the run has cut short.
    pub fn settle(&mut self) {
        self.end_edits(|_| true);
        self.end_watch();
    }

    /// This is what came of an undo of the run itself.
    pub fn note_undone(&mut self, Undone { restored, removed, skipped, uncovered, calls, .. }: &Undone) {
        self.undone_calls.extend(calls);
        self.is_all_back |= restored.len() + removed.len() > 0 && skipped.is_empty() && uncovered.is_empty();
    }

    /// After an undo. Commands that run beside the script are watched anew.
    pub fn go_on(&mut self, project: &Path) {
        self.read_log();
        std::mem::take(&mut self.running).into_iter().for_each(|(id, reach)| self.watch_command(id, reach, project));
    }

    pub fn read_log(&mut self) {
        self.log = None;
        self.with_log(|_, _| Ok(()));
    }

    /// Whether this run has itself done anything that may change a file.
    pub fn has_begun(&self) -> bool {
        self.log.is_some() || self.fault.is_some()
    }

    pub fn choose(&mut self, target: &Target) -> Result<Choice, String> {
        self.settle();
        let is_own = matches!(target, Target::Run(id) if *id == self.id);
        match self.fault.as_ref().filter(|_| is_own) {
            Some(fault) => Err(format!("Nothing was undone, since {fault}.")),
            None => choice::choose(&self.folders, target, &self.id),
        }
    }

    /// How many files an undo would put back, once the log is up to date.
    pub fn file_count(&self) -> usize {
        let log = self.log.iter().filter(|log| log.refusal.is_none());
        log.flat_map(Log::differing)
            .filter(|change| change.before.is_file_or_link() || change.after.is_file_or_link())
            .count()
    }

    /// Each side names a file that holds its bytes, if they were kept.
    pub fn command_changes(&self) -> Vec<CommandChange> {
        let Some(log) = &self.log else { return Vec::new() };
        let of = |change: &Change| {
            let before = match &change.before {
                Version::File { hash, .. } => Some(log.folder.join(hash)),
                Version::Link(_) | Version::Unknown(_) => Some(PathBuf::new()),
                Version::Absent | Version::Folder { .. } => None,
            };
            let after = change.after.is_file_or_link().then(|| change.real.clone());
            (before.is_some() || after.is_some()).then(|| CommandChange { path: change.spelt.clone(), before, after })
        };
        log.differing().filter(|change| change.is_by_command && change.doubt.is_none()).filter_map(of).collect()
    }
}
