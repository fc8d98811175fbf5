//! One undo or redo, from what stands in its way to what came of it.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use uuid::Uuid;

use super::log::{Change, Heading, Line, Log};
use super::version::{Version, leads_elsewhere, real_path};
use super::{CHANGED, Folders, wording};
use crate::limits::UNDO_FILE_BYTES;
use crate::protocol::Undone;

/// A file to put back.
#[derive(Clone, Debug)]
pub struct Original {
    /// Absolute.
    pub path: String,
    /// It is to go.
    pub is_removed: bool,
    /// A link stands in its place.
    pub is_link_now: bool,
    real: PathBuf,
}

pub struct Plan {
    pub(super) source: Log,
    /// Takes the opposite of each change, so that nothing is lost.
    opposite: Log,
    /// The script's record for resume, if it has one.
    pub record: Option<PathBuf>,
    /// What is not as it was before.
    changes: BTreeMap<PathBuf, Change>,
    /// Why a path is left alone.
    obstacles: BTreeMap<PathBuf, String>,
    begun: HashSet<PathBuf>,
}

fn is_folder_or_absent(version: &Version) -> bool {
    matches!(version, Version::Absent | Version::Folder { .. })
}

pub(super) fn is_of_folder(change: &Change) -> bool {
    is_folder_or_absent(&change.before) && is_folder_or_absent(&change.after)
}

fn obstacle(change: &Change) -> Option<String> {
    match (&change.before, &change.after) {
        (Version::Unknown(why), _) | (_, Version::Unknown(why)) => Some(why.clone()),
        _ if Version::at(&change.real) != change.after => Some(CHANGED.to_owned()),
        _ => change.doubt.clone(),
    }
}

fn original(change: &Change) -> Original {
    let is_still_its_name = real_path(Path::new(&change.spelt)) == change.real;
    Original {
        path: if is_still_its_name { change.spelt.clone() } else { change.real.to_string_lossy().into_owned() },
        is_removed: is_folder_or_absent(&change.before),
        is_link_now: matches!(change.after, Version::Link(_)),
        real: change.real.clone(),
    }
}

impl Plan {
    pub(super) fn new(folders: &Folders, source: Log) -> io::Result<Self> {
        let title = source.heading.title.clone();
        let (other, of) = match &source.heading.of {
            Some(script) => (script.clone(), None),
            None => (format!("u{}", Uuid::new_v4().simple()), Some(source.id())),
        };
        let record = folders.record_of(of.as_ref().unwrap_or(&other));
        let opposite = Log::open(folders.session.join(other), Heading { title, of })?;
        let remaining = source.differing().filter(|change| Version::at(&change.real) != change.before);
        let changes: BTreeMap<_, _> = remaining.map(|change| (change.real.clone(), change.clone())).collect();
        let obstacles = changes.values().filter_map(|change| Some((change.real.clone(), obstacle(change)?))).collect();
        Ok(Self { source, opposite, record, changes, obstacles, begun: HashSet::new() })
    }

    pub fn is_redo(&self) -> bool {
        self.source.heading.of.is_some()
    }

    /// The id of the script's record.
    pub fn script(&self) -> String {
        self.source.heading.of.clone().unwrap_or_else(|| self.source.id())
    }

    /// As a person would know the script.
    pub fn name(&self) -> String {
        wording::name(&self.source)
    }

    /// The files that nothing stands in the way of.
    pub fn originals(&self) -> Vec<Original> {
        let free =
            self.changes.values().filter(|change| !is_of_folder(change) && !self.obstacles.contains_key(&change.real));
        free.map(original).collect()
    }

    /// The files that were seen to change during a command, which shows nothing of who changed them.
    pub(super) fn changed_during_commands(&self) -> HashSet<&String> {
        self.changes.values().filter(|change| change.is_by_command).map(|change| &change.spelt).collect()
    }

    /// The folders that it would make, remove or give another mode.
    pub fn folders(&self) -> Vec<Original> {
        self.changes.values().filter(|change| is_of_folder(change)).map(original).collect()
    }

    /// Whether something that undo will remove may stand in its way.
    pub fn needs_room(&self, original: &Original) -> bool {
        let is_taken = original.real.exists() && !Version::at(&original.real).is_file_or_link();
        let is_no_folder = |above: &Path| above.symlink_metadata().is_ok_and(|file| !file.is_dir());
        is_taken || leads_elsewhere(&original.real) || original.real.ancestors().skip(1).any(is_no_folder)
    }

    pub fn refuse(&mut self, original: &Original, why: String) {
        self.obstacles.insert(original.real.clone(), why);
    }

    /// A folder is in nobody's way: it goes only if it is empty.
    pub fn has_obstacles(&self) -> bool {
        self.obstacles.keys().any(|path| !is_of_folder(&self.changes[path]))
    }

    /// For a dialog that has room for so many `rows` of files.
    pub fn question(&self, project: &str, rows: usize) -> String {
        wording::question(self, project, rows)
    }

    /// As near as text can give it.
    pub fn text_of(&self, original: &Original) -> String {
        match &self.changes[&original.real].before {
            Version::File { hash, .. } => {
                let copy = Some(self.source.folder.join(hash));
                let copy = copy.filter(|copy| copy.metadata().is_ok_and(|file| file.len() <= UNDO_FILE_BYTES as u64));
                String::from_utf8_lossy(&copy.and_then(|copy| fs::read(copy).ok()).unwrap_or_default()).into_owned()
            }
            Version::Link(target) => target.to_string_lossy().into_owned(),
            _ => String::new(),
        }
    }

    /// The write is allowed. Keeps what it will overwrite, and fails if that is not as the script left it.
    pub fn begin(&mut self, original: &Original) -> io::Result<()> {
        let change = self.changes[&original.real].clone();
        let now = self.opposite.keep_whole(&change.real)?;
        let was_removed = matches!(change.after, Version::Folder { .. }) || self.begun.contains(&change.real);
        let has_made_room = now == Version::Absent && was_removed;
        if (now != change.after && !has_made_room) || leads_elsewhere(&change.real) {
            return Err(io::Error::other(CHANGED));
        }
        self.begun.insert(change.real.clone());
        self.write_opposite(change)
    }

    fn write_opposite(&mut self, change: Change) -> io::Result<()> {
        let (before, after) = (change.after.clone(), change.before.clone());
        self.opposite.write([Line::Change(Change { before, after, at: super::log::now(), ..change })])
    }

    /// Makes the file exactly what it was.
    pub fn restore(&self, original: &Original) -> io::Result<()> {
        self.changes[&original.real].before.put(&original.real, &self.source.folder)
    }

    /// A PostToolUse hook, such as a formatter, may have changed the file once more.
    pub fn restore_after_hooks(&mut self, original: &Original) {
        if !self.begun.contains(&original.real) {
            return self.refuse(original, "a hook answered in place of its Write".to_owned());
        }
        if Version::at(&original.real) != self.changes[&original.real].before
            && let Err(error) = self.opposite.keep_whole(&original.real).and_then(|_| self.restore(original))
        {
            self.refuse(original, format!("a hook changed it again, and then: {error}"));
        }
    }

    /// Removes the folders that the script made, innermost first, where they are empty.
    pub fn remove_folders(&mut self) {
        let is_made = |change: &&Change| {
            matches!(change.after, Version::Folder { .. }) && !matches!(change.before, Version::Folder { .. })
        };
        for change in Vec::from_iter(self.changes.values().rev().filter(is_made).cloned()) {
            if !self.obstacles.contains_key(&change.real)
                && !leads_elsewhere(&change.real)
                && fs::remove_dir(&change.real).is_ok()
                && is_of_folder(&change)
            {
                let _ = self.write_opposite(change);
            }
        }
    }

    /// Brings back empty folders, and the modes of all.
    pub fn restore_folders(&mut self) {
        let was_there = |change: &&Change| is_of_folder(change) && change.before != Version::Absent;
        for change in Vec::from_iter(self.changes.values().rev().filter(was_there).cloned()) {
            let is_free = !self.obstacles.contains_key(&change.real)
                && !leads_elsewhere(&change.real)
                && is_folder_or_absent(&Version::at(&change.real));
            if is_free && change.before.put(&change.real, &self.source.folder).is_ok() {
                let _ = self.write_opposite(change);
            }
        }
    }

    /// It goes by what is on disk. Unless it `has_tried`, it only says what stands in the way.
    pub fn finish(&mut self, has_tried: bool, project: &str) -> io::Result<Undone> {
        let (mut undone, mut lines, mut is_of_commands) = (Undone::default(), Vec::new(), false);
        let (is_whole, mut folders_left) = (has_tried && !self.has_obstacles(), Vec::new());
        for change in self.source.differing() {
            let (is_planned, is_back) =
                (self.changes.contains_key(&change.real), Version::at(&change.real) == change.before);
            if is_back || (is_of_folder(change) && is_whole) {
                folders_left.extend((!is_back).then(|| change.real.clone()));
                lines.push(Line::Change(Change::new(&change.real, Version::Absent, Version::Absent)));
                undone.calls.extend(&change.calls);
                is_of_commands |= change.is_by_command;
                let list = if is_folder_or_absent(&change.before) { &mut undone.removed } else { &mut undone.restored };
                list.extend((is_planned && !is_of_folder(change)).then(|| change.spelt.clone()));
            } else if !is_of_folder(change) {
                let why =
                    self.obstacles.get(&change.real).cloned().or(has_tried.then(|| "the undo was stopped".to_owned()));
                undone.skipped.extend(why.map(|why| (change.spelt.clone(), why)));
            }
        }
        // What was begun and is still as the script left it has nothing to redo.
        let untouched = self.begun.iter().filter(|path| Version::at(path) == self.changes[*path].after);
        self.opposite.write(Vec::from_iter(
            untouched.map(|path| Line::Change(Change::new(path, Version::Absent, Version::Absent))),
        ))?;
        self.source.write(lines)?;
        let mut doubted = if is_of_commands { self.source.commands.clone() } else { BTreeSet::new() };
        // After a redo the calls stand again, but the record no longer has their answers.
        doubted.extend(undone.calls.drain(..if self.is_redo() { undone.calls.len() } else { 0 }));
        undone.doubted = doubted.into_iter().collect();
        let gaps = BTreeSet::from_iter(self.source.gaps.iter().cloned().chain(wording::of_folders(&folders_left)));
        undone.uncovered.extend(gaps.iter().map(|gap| (gap.path.clone(), gap.why.clone())));
        undone.text = wording::outcome(self, project, &undone, &gaps);
        Ok(undone)
    }

    /// A person has heard what is left, so `/codemode undo` may step further back.
    pub fn pass(&mut self) {
        let _ = self.source.write([Line::Passed]);
    }
}
