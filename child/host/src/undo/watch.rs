//! Watches a project's files from before a command until after the last one that follows closely.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::baseline::{Baseline, Difference};
use super::cover::{Cover, Refused};
use super::ignored::{IGNORED, is_remade};
use super::last_copies::Lost;
use super::log::{Change, Gap, Line, Log, damaged, now};
use super::reach::Reach;
use super::version::{Version, changed_at};
use super::{CHANGED, not_kept};
use crate::files::write_private;

const PACK: &str = "watch.pack";
/// The baselines, for a host that is killed before it can compare them.
const SAVED: &str = "watch.list";
/// The ids of the commands, one a line, for the same.
const COMMANDS: &str = "watch.commands";
/// The project's path, if no repository covers it, for the same.
const LOOSE: &str = "watch.loose";
const FORMAT: u32 = 1;
/// A host shows more often than this that it is alive, and its commands are stopped soon after it dies.
pub(super) const LAST_SIGN_MS: u64 = 5000;

pub(super) const KILLED: &str = "codemode was killed, so it cannot tell whose change this is";
const SHARED: &str = "a command that is not the script's ran at the same time, and may have changed it";
const MOVED_IN: &str = "it was moved here from a place that undo does not cover, so this may be its only copy";
const HEAD_MOVED: &str = "HEAD moved while the script's commands ran, as at a commit or a checkout. Use git to go back";
const STAGED: &str = "what the script staged or unstaged in git stays so; check git status before a commit";
const NO_COPY: &str =
    "changed while commands ran, with no copy kept, since git ignores it or no repository of the project has it";
const GONE: &str = "a command removed or moved this repository";
const FROM_GONE: &str = "a command removed a repository, so this may be the only copy of one of its files";
const ASIDE: &str = "changed while commands ran, but none of them ran in it or named it, so that may be another's work";
const NOT_COMPARED: &str =
    "commands may have changed files here outside git, and codemode was killed before it could look";

/// Tells why the change to a path may not be the script's.
type Doubt<'a> = dyn Fn(&Path) -> Option<&'static str> + 'a;

pub(super) struct Watch {
    cover: Cover,
    pack: File,
    /// How each file stands that a file tool has changed and no baseline covers, such as one that git ignores.
    others: HashMap<PathBuf, Version>,
    /// The commands so far.
    commands: Vec<u32>,
    /// When the script started.
    since: u64,
    /// One that is not this script's has run meanwhile.
    pub is_shared: bool,
}

/// Adds a difference to what the log has for its path.
fn joined(log: &Log, (path, was, after): Difference, doubt: Option<&str>, at: u64) -> Line {
    let mut change = match log.changes.get(&path) {
        Some(earlier) if earlier.is_open => earlier.clone(),
        Some(earlier) if earlier.differs() => {
            // A copy that could not be kept says nothing of who changed the file.
            let is_mixed = earlier.after != was && !matches!(was, Version::Unknown(_));
            Change { doubt: earlier.doubt.clone().or(is_mixed.then(|| CHANGED.to_owned())), ..earlier.clone() }
        }
        _ => Change::new(&path, was, Version::Absent),
    };
    change.doubt = change.doubt.or(doubt.map(str::to_owned));
    Line::Change(Change { after, at, is_by_command: true, ..change })
}

impl Watch {
    pub fn start(project: &Path, since: u64, log: &Log, refused: &mut Refused) -> io::Result<Self> {
        log.make_folder()?;
        let mut options = File::options();
        let mut pack =
            options.read(true).write(true).create(true).truncate(true).mode(0o600).open(log.folder.join(PACK))?;
        let cover = Cover::new(project, &log.folder, &mut pack, refused);
        if !cover.is_in_git {
            write_private(&log.folder.join(LOOSE), cover.project.as_os_str().as_encoded_bytes())?;
        }
        Ok(Self::new(cover, pack, since))
    }

    fn new(cover: Cover, pack: File, since: u64) -> Self {
        Self { cover, pack, others: HashMap::new(), commands: Vec::new(), since, is_shared: false }
    }

    pub fn is_in_git(&self) -> bool {
        self.cover.is_in_git
    }

    pub fn add_command(
        &mut self,
        id: u32,
        reach: &Reach,
        log: &mut Log,
        refused: &mut Refused,
        foreign: &HashSet<PathBuf>,
    ) -> io::Result<()> {
        let (count, is_first) = (self.cover.baselines.len(), self.commands.is_empty());
        self.cover.extend(reach, is_first, &mut self.pack, refused);
        let has_claimed = self.cover.claim(reach);
        if is_first {
            let uncovered = log.differing().filter(|change| !self.cover.covers(&change.real));
            self.others.extend(uncovered.map(|change| (change.real.clone(), Version::at(&change.real))));
        }
        if is_first || has_claimed || self.cover.baselines.len() > count {
            // From here on a baseline follows these, so what earlier commands did to them is logged now.
            let covered = Vec::from_iter(self.others.keys().filter(|path| self.cover.covers(path)).cloned());
            let found = covered.iter().filter_map(|path| self.other_difference(path)).collect();
            self.write(found, log, &|path| self.doubt(path, foreign), now())?;
            self.others.retain(|path, _| !self.cover.covers(path));
            let saved = serde_json::to_vec(&(FORMAT, &log.heading.title, self.since, &self.cover.baselines))?;
            write_private(&log.folder.join(SAVED), &saved)?;
        }
        log.add_gaps(self.cover.gaps(reach, refused), now())?;
        self.commands.push(id);
        let mut file = File::options().append(true).create(true).mode(0o600).open(log.folder.join(COMMANDS))?;
        file.write_all(format!("{id}\n").as_bytes())
    }

    pub fn show_life(&self) {
        let _ = self.pack.set_modified(SystemTime::now());
    }

    /// `foreign` holds the files that a file tool outside of this script has changed.
    fn doubt(&self, path: &Path, foreign: &HashSet<PathBuf>) -> Option<&'static str> {
        foreign.contains(path).then_some(CHANGED).or(self.is_shared.then_some(SHARED))
    }

    fn other_difference(&self, path: &Path) -> Option<Difference> {
        let (was, now) = (self.others.get(path)?, Version::at(path));
        (*was != now).then(|| (path.to_owned(), was.clone(), now))
    }

    /// Logs what commands have done, and which commands those may be.
    fn write(&self, found: Vec<Difference>, log: &mut Log, doubt: &Doubt, at: u64) -> io::Result<()> {
        let mut lines = Vec::from_iter((!found.is_empty()).then(|| Line::Commands(self.commands.clone())));
        let baselines = &self.cover.baselines;
        let has_lost_one = !found.is_empty() && baselines.iter().any(|each| each.is_inner && each.is_gone());
        for difference in found {
            let (path, was, after) = &difference;
            let was_moved_in = !self.others.contains_key(path)
                && baselines.iter().filter(|each| !each.is_aside).all(|each| each.was_moved_in(path, self.since));
            let may_be_last = has_lost_one && *was == Version::Absent && after.is_file_or_link();
            let doubt = doubt(path).or(was_moved_in.then_some(MOVED_IN)).or(may_be_last.then_some(FROM_GONE));
            lines.push(joined(log, difference, doubt, at));
        }
        log.write(lines)
    }

    /// Before a file tool changes `path`, notes what commands have done to it.
    pub fn look_at(&self, path: &Path, log: &mut Log, foreign: &HashSet<PathBuf>) -> io::Result<()> {
        let mut found = Vec::from_iter(self.other_difference(path));
        for baseline in &self.cover.baselines {
            let own = baseline.difference_at(path, &self.pack, log)?;
            if baseline.is_aside {
                log.add_gaps((!own.is_empty()).then(|| Gap::new(&baseline.root, ASIDE)), now())?;
            } else {
                found.extend(own);
            }
        }
        self.write(found, log, &|path| self.doubt(path, foreign), now())?;
        let is_lost = self.cover.loose.has_changed(path) && !self.is_followed(path, log) && !foreign.contains(path);
        log.add_gaps(is_lost.then(|| Gap::new(path, NO_COPY)), now())?;
        self.note_lost(Vec::from_iter((is_lost && self.cover.loose.was_there(path)).then(|| path.to_owned())), log)
    }

    /// Whether the log has, or will have, what became of it.
    fn is_followed(&self, path: &Path, log: &Log) -> bool {
        self.others.contains_key(path)
            || log.changes.get(path).is_some_and(|change| change.is_open || self.cover.covers(path))
    }

    pub fn accept(&mut self, path: &Path, version: &Version) {
        if matches!(version, Version::Folder { .. }) {
            self.cover.loose.accept_folder(path);
        }
        match self.cover.baselines.iter_mut().find(|baseline| baseline.covers(path)) {
            Some(baseline) => baseline.accept(path, version),
            None => drop(self.others.insert(path.to_owned(), version.clone())),
        }
    }

    pub fn end(self, log: &mut Log, foreign: &HashSet<PathBuf>) -> io::Result<()> {
        let came_or_went = self.compare(log, &|path| self.doubt(path, foreign), now())?;
        let is_told = |path: &Path| self.is_followed(path, log) || foreign.contains(path);
        let lost = self.cover.loose.changed(is_told);
        let is_named = |path: &Path| is_told(path) || lost.iter().any(|named| path.starts_with(named));
        let mut old = self.cover.ignored.gone(&came_or_went);
        old.retain(|path| !is_told(path));
        old.extend(lost.iter().filter(|path| self.cover.loose.was_there(path)).cloned());
        let ignored = self.cover.ignored.changed(came_or_went, is_named);
        let ignored = ignored.iter().map(|path| Gap::new(path, IGNORED));
        log.add_gaps(lost.iter().map(|path| Gap::new(path, NO_COPY)).chain(ignored), now())?;
        self.note_lost(old, log)
    }

    fn note_lost(&self, paths: Vec<PathBuf>, log: &mut Log) -> io::Result<()> {
        let lost = paths.into_iter().filter(|path| !is_remade(path, &self.cover.project)).map(Lost::at);
        // One that is gone spares every new file, so more would add nothing.
        let (gone, changed): (Vec<_>, Vec<_>) = lost.partition(Lost::is_gone);
        log.write(gone.into_iter().take(1).chain(changed).map(Line::Lost))
    }

    /// Ends the watch that a killed host has left, if there is one.
    pub fn recover(log: &mut Log) -> io::Result<()> {
        let Ok(saved) = fs::read(log.folder.join(SAVED)) else { return Ok(()) };
        let Ok((FORMAT, title, since, baselines)) = serde_json::from_slice(&saved) else { return Err(damaged()) };
        log.heading.title = title;
        // The changes get this time, so that a script which has run since still counts as later.
        let last_sign = changed_at(&log.folder.join(PACK));
        let project = fs::read_to_string(log.folder.join(LOOSE));
        log.add_gaps(project.map(|project| Gap::new(project.as_ref(), NOT_COMPARED)), last_sign)?;
        let mut watch = Self::new(Cover::of_saved(baselines), File::open(log.folder.join(PACK))?, since);
        let commands = fs::read_to_string(log.folder.join(COMMANDS)).unwrap_or_default();
        watch.commands.extend(commands.lines().flat_map(str::parse::<u32>));
        for baseline in &mut watch.cover.baselines {
            log.changes.values().filter(|change| change.differs()).for_each(|change| baseline.catch_up(change));
        }
        let doubt = |path: &Path| (changed_at(path) > last_sign + LAST_SIGN_MS).then_some(KILLED);
        match watch.compare(log, &doubt, last_sign) {
            Ok(came_or_went) => {
                watch.note_lost(watch.cover.ignored.gone(&came_or_went), log)?;
                let ignored = watch.cover.ignored.changed(came_or_went, |path| log.changes.contains_key(path));
                log.add_gaps(ignored.iter().map(|path| Gap::new(path, IGNORED)), last_sign)
            }
            Err(error) => log.write([Line::Refusal(last_sign, not_kept(&error))]),
        }
    }

    fn compare_repository(
        &self,
        baseline: &Baseline,
        log: &mut Log,
        doubt: &Doubt,
        at: u64,
        came_or_went: &mut Vec<PathBuf>,
    ) -> io::Result<()> {
        let root = &baseline.root;
        let is_around = |other: &Baseline| other.root != *root && root.starts_with(&other.root);
        if baseline.is_gone() && (baseline.is_inner || self.cover.baselines.iter().any(is_around)) {
            return log.add_gaps([Gap::new(root, GONE)], at);
        }
        let ((differences, ignored), has_moved, has_staged) = std::thread::scope(|scope| {
            let asked = scope.spawn(|| io::Result::Ok((baseline.has_head_moved()?, baseline.has_index_changed()?)));
            let differences = baseline.differences(&self.pack, log)?;
            asked.join().expect("it does not panic").map(|(moved, staged)| (differences, moved, staged))
        })?;
        if baseline.is_aside {
            let has_changed = !differences.is_empty() || has_moved || has_staged;
            return log.add_gaps(has_changed.then(|| Gap::new(root, ASIDE)), at);
        }
        came_or_went.extend(ignored);
        self.write(differences, log, doubt, at)?;
        match () {
            // A partial undo can still put back the other repositories.
            () if has_moved && baseline.is_inner => {
                let doubted = |change: &Change| Change { doubt: Some(HEAD_MOVED.to_owned()), ..change.clone() };
                let within = log.differing().filter(|change| baseline.covers(&change.real));
                log.write(Vec::from_iter(within.map(doubted).map(Line::Change)))?;
                log.add_gaps([Gap::new(root, HEAD_MOVED)], at)
            }
            () if has_moved => log.write([Line::Refusal(at, HEAD_MOVED.to_owned())]),
            () => log.add_gaps(has_staged.then(|| Gap::new(&root.join(".git"), STAGED)), at),
        }
    }

    /// Logs what differs, and gives the ignored paths that are new or gone.
    fn compare(&self, log: &mut Log, doubt: &Doubt, at: u64) -> io::Result<Vec<PathBuf>> {
        let mut came_or_went = Vec::new();
        let compared = self.cover.baselines.iter().try_for_each(|baseline| {
            match self.compare_repository(baseline, log, doubt, at, &mut came_or_went) {
                Err(error) if baseline.is_inner => log.add_gaps([Gap::new(&baseline.root, not_kept(&error))], at),
                compared => compared,
            }
        });
        let others = self.others.keys().filter_map(|path| self.other_difference(path)).collect();
        let written = compared.and_then(|()| self.write(others, log, doubt, at));
        remove_files(log);
        written.map(|()| came_or_went)
    }
}

/// The folder goes too if the script has changed nothing.
fn remove_files(log: &Log) {
    let _ = [SAVED, PACK, COMMANDS, LOOSE].map(|name| fs::remove_file(log.folder.join(name)));
    let _ = fs::remove_dir(&log.folder);
}
