//! A new file may be all that is left of one that undo cannot bring back, as `app.log.gz` is of an ignored `app.log`.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::log::{Change, Gap, Log};
use super::plan::is_of_folder;
use super::version::Version;
use crate::text::words;

/// A file or folder from before the script, which its commands removed or changed, and of which undo has no copy.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Lost {
    path: PathBuf,
    is_gone: bool,
}

fn words_of(path: &Path) -> impl Iterator<Item = &str> {
    words(path.file_name().and_then(|name| name.to_str()).unwrap_or_default())
}

impl Lost {
    pub fn at(path: PathBuf) -> Self {
        Self { is_gone: path.symlink_metadata().is_err(), path }
    }

    pub fn is_gone(&self) -> bool {
        self.is_gone
    }

    /// What is gone could be in any file. One that was only changed is taken to have a backup of a like name.
    fn may_be_in(&self, new: &Path) -> bool {
        self.is_gone || words_of(&self.path).next().is_some_and(|stem| words_of(new).any(|word| word == stem))
    }
}

/// Takes such new files out of what `log` would undo, and names them. Nothing is written.
pub(super) fn spare(log: &mut Log) {
    if log.lost.is_empty() {
        return;
    }
    let hash = |version: &Version| if let Version::File { hash, .. } = version { Some(hash.clone()) } else { None };
    let coming_back = std::collections::HashSet::<_>::from_iter(log.differing().filter_map(|it| hash(&it.before)));
    let is_new = |change: &&Change| {
        let is_moved = hash(&change.after).is_some_and(|hash| coming_back.contains(&hash));
        let is_free = change.doubt.is_none() && !is_moved && change.real.exists();
        change.before == Version::Absent && !is_of_folder(change) && is_free
    };
    let source = |change: &Change| log.lost.iter().find(|lost| lost.may_be_in(&change.real));
    let spared =
        log.differing().filter(is_new).filter_map(|change| Some((change.real.clone(), source(change)?.clone())));
    for (path, Lost { path: lost, .. }) in Vec::from_iter(spared) {
        log.changes.remove(&path);
        let why = format!("it is new, but may hold the only copy of {}, which undo cannot bring back", lost.display());
        log.gaps.insert(Gap::new(&path, why));
    }
}
