//! Tells which files have changed among those that no repository covers. It keeps no copies, so undo can only name them.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::git::PATIENCE;
use super::log::listed;
use super::tree::Stamp;
use crate::limits::UNDO_LOOSE_FILES;

#[derive(Default)]
pub(super) struct Loose {
    /// `None` where there was no file.
    stamps: HashMap<PathBuf, Option<Stamp>>,
    /// The folders of which each entry has a stamp.
    listed: HashSet<PathBuf>,
}

/// Claude Code's sandbox guards each missing path with an empty read-only file.
pub(super) fn stamp(path: &Path) -> Option<Stamp> {
    let stamp = Stamp::of(&path.symlink_metadata().ok()?);
    (!(stamp.is_file() && stamp.size() == 0 && stamp.mode() == 0o444)).then_some(stamp)
}

/// Git and Claude Code write in their own folders at any time.
fn is_left_out(path: &Path) -> bool {
    path.ends_with(".git") || path.ends_with(".claude")
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    listed(folder).filter(|path| !is_left_out(path))
}

impl Loose {
    /// Lists `tops`, level by level, and adds the repositories that it meets. Gives whether it came to the end.
    pub fn survey(
        &mut self,
        tops: impl IntoIterator<Item = PathBuf>,
        is_skipped: impl Fn(&Path) -> bool,
        repositories: &mut BTreeSet<PathBuf>,
    ) -> bool {
        let (mut folders, started, mut is_whole) = (VecDeque::from_iter(tops), Instant::now(), true);
        while let Some(folder) = folders.pop_front() {
            if self.stamps.contains_key(&folder) && folder.join(".git").exists() {
                repositories.insert(folder);
                continue;
            }
            if !is_whole || is_skipped(&folder) {
                continue;
            }
            let room = UNDO_LOOSE_FILES.saturating_sub(self.stamps.len());
            let paths = Vec::from_iter(entries(&folder).take(room + 1));
            is_whole = paths.len() <= room && started.elapsed() < PATIENCE;
            for path in paths.into_iter().take(room) {
                let stamp = stamp(&path);
                folders.extend(stamp.is_some_and(Stamp::is_folder).then(|| path.clone()));
                self.stamps.insert(path, stamp);
            }
            self.listed.extend(is_whole.then_some(folder));
        }
        is_whole
    }

    fn is_in_listed(&self, path: &Path) -> bool {
        !is_left_out(path) && path.parent().is_some_and(|folder| self.listed.contains(folder))
    }

    /// Notes how a path stands, unless it is known how it stood earlier.
    pub fn add(&mut self, path: &Path) {
        if !self.is_in_listed(path) {
            self.stamps.entry(path.to_owned()).or_insert_with(|| stamp(path));
        }
    }

    /// The same for what is directly in a folder, as far as there is room.
    pub fn add_entries(&mut self, folder: &Path) {
        if self.listed.contains(folder) || is_left_out(folder) || !folder.is_dir() {
            return;
        }
        let room = UNDO_LOOSE_FILES.saturating_sub(self.stamps.len());
        let paths = Vec::from_iter(entries(folder).take(room + 1));
        if paths.len() <= room {
            paths.iter().for_each(|path| self.add(path));
            self.listed.insert(folder.to_owned());
        }
    }

    pub fn was_there(&self, path: &Path) -> bool {
        self.stamps.get(path).is_some_and(Option::is_some)
    }

    pub fn has_changed(&self, path: &Path) -> bool {
        let was = self.stamps.get(path).copied().or(self.is_in_listed(path).then_some(None));
        was.is_some_and(|was| was != stamp(path))
    }

    /// A file tool has made this folder, so all else in it is new.
    pub fn accept_folder(&mut self, folder: &Path) {
        if self.is_in_listed(folder) {
            self.listed.insert(folder.to_owned());
        }
    }

    /// A folder that is new or gone stands for all that is in it.
    pub fn changed(&self, is_told: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let new = self.listed.iter().flat_map(|folder| entries(folder)).filter(|path| !self.stamps.contains_key(path));
        let all = self.stamps.keys().cloned().chain(new);
        let changed: BTreeSet<_> = all.filter(|path| !is_told(path) && self.has_changed(path)).collect();
        let is_outermost = |path: &&PathBuf| !path.ancestors().skip(1).any(|above| changed.contains(above));
        changed.iter().filter(is_outermost).cloned().collect()
    }
}
