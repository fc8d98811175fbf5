//! Lists all in a repository that git does not ignore, without reading any file.

use std::collections::{HashMap, HashSet};
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::git;
use super::version::tick_ms;
use crate::limits::UNDO_TREE_FILES;

/// It differs once a file has changed: the times of its last change and write, its inode, its size and its mode.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Stamp(i64, i64, i64, i64, u64, u64, u32);

impl Stamp {
    pub fn of(file: &Metadata) -> Self {
        if file.is_dir() {
            return Self(0, 0, 0, 0, 0, 0, file.mode());
        }
        Self(file.ctime(), file.ctime_nsec(), file.mtime(), file.mtime_nsec(), file.ino(), file.len(), file.mode())
    }

    pub fn inode(self) -> u64 {
        self.4
    }

    pub fn size(self) -> u64 {
        self.5
    }

    pub fn mode(self) -> u32 {
        self.6 & 0o7777
    }

    pub fn is_file(self) -> bool {
        self.6 & 0o170_000 == 0o100_000
    }

    pub fn is_folder(self) -> bool {
        self.6 & 0o170_000 == 0o040_000
    }

    /// Whether a change just after `time`, in milliseconds, might fall in the same tick of the file system's clock.
    pub fn is_too_recent(self, time: u64) -> bool {
        self.0 * 1000 + self.1 / 1_000_000 + tick_ms(self.1) as i64 >= time as i64
    }

    pub fn as_in_index(self) -> [u32; 6] {
        [self.0 as u32, self.1 as u32, self.2 as u32, self.3 as u32, self.4 as u32, self.5 as u32]
    }
}

/// Each path is relative to the root.
#[derive(Default)]
pub(super) struct Tree {
    pub stamps: HashMap<String, Stamp>,
    /// What git ignores, and folders that cannot be read.
    pub left_out: HashSet<String>,
    /// Folders that hold a repository of their own.
    pub repositories: HashSet<String>,
}

pub(super) fn scan(root: &Path) -> io::Result<Tree> {
    let (mut tree, started) = (Tree { left_out: git::ignored(root)?, ..Tree::default() }, Instant::now());
    let mut folders = vec![String::new()];
    while let Some(folder) = folders.pop() {
        let entries: Vec<_> = match fs::read_dir(root.join(&folder)) {
            Ok(entries) => entries.flatten().collect(),
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            Err(_) => {
                tree.left_out.insert(folder);
                continue;
            }
        };
        if !folder.is_empty() && entries.iter().any(|entry| entry.file_name() == ".git") {
            tree.repositories.insert(folder);
            continue;
        }
        let gap = if folder.is_empty() { "" } else { "/" };
        for entry in entries {
            let path = [&folder, gap, &entry.file_name().to_string_lossy()].concat();
            let Some(file) =
                (path != ".git" && !tree.left_out.contains(&path)).then(|| entry.metadata().ok()).flatten()
            else {
                continue;
            };
            folders.extend(file.is_dir().then(|| path.clone()));
            tree.stamps.insert(path, Stamp::of(&file));
        }
        if tree.stamps.len() > UNDO_TREE_FILES || started.elapsed() > git::PATIENCE {
            let why = format!("the repository has over {UNDO_TREE_FILES} files, or takes too long to list");
            return Err(io::Error::new(ErrorKind::TimedOut, why));
        }
    }
    Ok(tree)
}
