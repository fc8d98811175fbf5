//! Tells which of the files and folders that git ignores have changed. It keeps no copies, so undo can only name them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::loose::Loose;
use crate::pattern;

pub(super) const IGNORED: &str = "git ignores it, so no copy was kept, and it changed while a script's commands ran";

#[derive(Default)]
pub(super) struct Ignored {
    /// The outermost ones, as git lists them.
    tops: BTreeSet<PathBuf>,
    files: Loose,
}

fn name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// Programs write these all the time, and make them anew when they need them.
fn is_scratch(path: &Path) -> bool {
    pattern!(r"(?i)^\.?(logs|idea|vite|DS_Store)$|cache_*$|\.(log|pyc|o|class|coverage|swp|pid|tsbuildinfo)$")
        .is_match(&name(path))
}

/// These are large, so they get the room that the others leave.
fn is_built(path: &Path) -> bool {
    pattern!(r"^\.?(node_modules|target|build|dist|obj|coverage|venv|tox|gradle|next|nuxt|turbo)$")
        .is_match(&name(path))
}

/// Whether a program would make it again. A log is scratch too, but may be worth keeping.
pub fn is_remade(path: &Path, project: &Path) -> bool {
    let is_log = |path: &Path| path.ends_with("logs") || name(path).ends_with(".log");
    let mut within = path.ancestors().take_while(|above| !project.starts_with(above));
    within.any(|above| is_built(above) || (is_scratch(above) && !is_log(above)))
}

impl Ignored {
    /// Notes how they stand, as far as there is room.
    pub fn add(&mut self, tops: impl Iterator<Item = PathBuf>) {
        let (built, others): (Vec<_>, Vec<_>) = tops.partition(|top| is_built(top));
        for tops in [others, built] {
            tops.iter().for_each(|top| self.files.add(top));
            self.tops.extend(tops.iter().cloned());
            let folders = tops.into_iter().filter(|top| !top.is_symlink() && top.is_dir());
            self.files.survey(folders, is_scratch, &mut BTreeSet::new());
        }
    }

    /// What was there, and is no longer. `came_or_went` are tops.
    pub fn gone(&self, came_or_went: &[PathBuf]) -> Vec<PathBuf> {
        let changed = self.files.changed(|path| path.symlink_metadata().is_ok());
        changed.into_iter().chain(came_or_went.iter().filter(|top| !top.exists()).cloned()).collect()
    }

    /// One name for each top: the file if it is the only one that changed there, and else the top. `came_or_went` are tops.
    pub fn changed(&self, came_or_went: Vec<PathBuf>, is_told: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let counts = |path: &PathBuf| !(is_told(path) || (is_scratch(path) && path.exists()));
        let mut names = BTreeMap::new();
        for path in self.files.changed(&is_told).into_iter().chain(came_or_went).filter(counts) {
            let top = path.ancestors().find(|above| self.tops.contains(*above)).unwrap_or(&path).to_owned();
            names.entry(top.clone()).and_modify(|name| *name = top).or_insert(path);
        }
        names.into_values().collect()
    }
}
