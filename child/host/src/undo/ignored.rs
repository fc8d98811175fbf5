//! Tells which of the files and folders that git ignores have changed. It keeps no copies, so undo can only name them.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use super::loose::{entries, is_left_out, stamp};
use super::tree::Stamp;
use crate::limits::UNDO_LOOSE_FILES;
use crate::pattern;

pub(super) const IGNORED: &str = "git ignores it, so no copy was kept, and it changed while a script's commands ran";

struct Seen {
    /// The outermost ignored folder around it, or itself.
    top: PathBuf,
    /// `None` where it only counts whether it has gone.
    stamp: Option<Stamp>,
}

#[derive(Default)]
pub(super) struct Ignored(BTreeMap<PathBuf, Seen>);

/// Builds, tests and servers write these all the time.
fn is_by_product(path: &Path) -> bool {
    let name = pattern!(concat!(
        r"(?i)^\.?(node_modules|target|build|dist|obj|coverage|logs|venv|tox|gradle|next|nuxt|turbo|idea|DS_Store)$",
        r"|cache_*$|\.(log|pyc|o|class|swp|pid|tsbuildinfo)$",
    ));
    name.is_match(&path.file_name().unwrap_or_default().to_string_lossy())
}

impl Ignored {
    /// Notes how they stand, level by level, as far as there is room.
    pub fn add(&mut self, tops: impl Iterator<Item = PathBuf>) {
        let mut paths = VecDeque::from_iter(tops.filter(|top| !is_left_out(top)).map(|top| (top.clone(), top)));
        while let Some((path, top)) = paths.pop_front() {
            let Some(stamp) = stamp(&path) else { continue };
            let stamp = (!is_by_product(&path)).then_some(stamp);
            if stamp.is_some_and(Stamp::is_folder) && !path.join(".git").exists() {
                let room = UNDO_LOOSE_FILES.saturating_sub(self.0.len() + paths.len());
                paths.extend(entries(&path).take(room).map(|entry| (entry, top.clone())));
            }
            self.0.insert(path, Seen { top, stamp });
        }
    }

    /// One name for each top: the file if it is the only one that changed there, and else the top.
    pub fn changed(&self, is_told: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let mut names = BTreeMap::new();
        for (path, Seen { top, stamp: was }) in &self.0 {
            if stamp(path).is_none_or(|now| was.is_some_and(|was| was != now)) && !is_told(path) {
                names.entry(top).and_modify(|name| *name = top).or_insert(path);
            }
        }
        names.into_values().cloned().collect()
    }
}
