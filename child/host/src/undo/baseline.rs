//! How a repository's files stood before a script's commands, and what differs after them.
//!
//! A file that is as in git's index is not copied: its blob is fetched only if the file changes. The others go into one
//! pack, which lasts only while commands run.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::git;
use super::log::{Change, Log, now, too_large};
use super::loose::stamp;
use super::tree::{self, Stamp};
use super::version::{Version, hash_of, is_older_than};
use crate::limits::{MIB, UNDO_BYTES, UNDO_FILE_BYTES, UNDO_UNCOMMITTED_BYTES};

/// Where the bytes of a file can be had.
#[derive(Clone, Serialize, Deserialize)]
enum Source {
    Blob(String),
    Packed(u64, usize),
    Known(Version),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Baseline {
    pub root: PathBuf,
    /// It is neither the project's own repository nor a submodule of that.
    #[serde(default)]
    pub is_inner: bool,
    /// No command has been seen to reach it, so what changes in it may well be another's work.
    #[serde(default)]
    pub is_aside: bool,
    files: HashMap<String, (Stamp, Source)>,
    /// Those of all that it has listed, under whichever name.
    inodes: HashSet<u64>,
    left_out: HashSet<String>,
    repositories: HashSet<String>,
    head: String,
    /// A hash of what is staged.
    staged: String,
    taken_at: u64,
}

/// A path, with how it stood before and how it stands now.
pub(super) type Difference = (PathBuf, Version, Version);

fn staged(index: &[git::Indexed]) -> String {
    hash_of(index.iter().flat_map(|file| [&*file.id, &*file.path]).collect::<String>().as_bytes())
}

/// Claude Code's sandbox guards each missing path with an empty read-only file, and clears those away in its own time.
fn is_of_sandbox((path, before, after): &Difference) -> bool {
    match (before, after) {
        (Version::Absent, Version::File { hash, mode }) | (Version::File { hash, mode }, Version::Absent) => {
            *mode == 0o444 && *hash == hash_of(b"")
        }
        (Version::Absent, Version::Folder { .. }) => path.ends_with(".claude") || path.ends_with(".claude/.cc-writes"),
        _ => false,
    }
}

impl Baseline {
    /// Adds one for the repository at `root`, and for each of its submodules, to `all`.
    pub fn take(root: &Path, pack: &mut File, all: &mut Vec<Self>) -> io::Result<()> {
        if all.iter().any(|baseline| baseline.root == root) {
            return Ok(());
        }
        let taken_at = now();
        let (tree, index, head) = std::thread::scope(|scope| {
            let asked = scope.spawn(|| (git::index(root), git::head(root)));
            let tree = tree::scan(root)?;
            let (index, head) = asked.join().expect("it does not panic");
            io::Result::Ok((tree, index?, head?))
        })?;
        let plain: HashMap<_, _> = index.iter().filter(|file| file.is_plain).map(|file| (&*file.path, file)).collect();
        let mut stamps: Vec<_> = tree.stamps.into_iter().collect();
        // Source files get their copies before any data does.
        stamps.sort_unstable_by_key(|(_, stamp)| stamp.size());
        let (mut files, mut packed) = (HashMap::with_capacity(stamps.len()), pack.metadata()?.len());
        for (path, stamp) in stamps {
            let source = match plain.get(&*path) {
                _ if path.contains(char::REPLACEMENT_CHARACTER) => {
                    Source::Known(Version::Unknown("its name is not UTF-8".to_owned()))
                }
                _ if !stamp.is_file() => Source::Known(Version::at(&root.join(&path))),
                _ if stamp.size() > UNDO_FILE_BYTES as u64 => Source::Known(too_large()),
                Some(file) if file.stat == stamp.as_in_index() && !stamp.is_too_recent(taken_at) => {
                    Source::Blob(file.id.clone())
                }
                _ if packed + stamp.size() > UNDO_UNCOMMITTED_BYTES as u64 => Source::Known(Version::Unknown(format!(
                    "no copy was kept, past the limit of {} MiB of uncommitted files",
                    UNDO_UNCOMMITTED_BYTES / MIB
                ))),
                _ => match fs::read(root.join(&path)) {
                    Ok(bytes) => {
                        pack.write_all(&bytes)?;
                        packed += bytes.len() as u64;
                        Source::Packed(packed - bytes.len() as u64, bytes.len())
                    }
                    Err(error) => Source::Known(Version::Unknown(format!("it could not be read ({error})"))),
                },
            };
            files.insert(path, (stamp, source));
        }
        for submodule in index.iter().filter(|file| file.is_submodule && tree.repositories.contains(&file.path)) {
            Self::take(&root.join(&submodule.path), pack, all)?;
        }
        let (left_out, repositories, staged) = (tree.left_out, tree.repositories, staged(&index));
        let inodes = files.values().map(|(stamp, _)| stamp.inode()).collect();
        let (root, is_inner, is_aside) = (root.to_owned(), false, false);
        all.push(Self { root, is_inner, is_aside, files, inodes, left_out, repositories, head, staged, taken_at });
        Ok(())
    }

    /// The repositories inside it, with those in folders near its top that git ignores.
    pub fn inner_roots(&self) -> impl Iterator<Item = PathBuf> {
        let ignored = self.left_out.iter().filter(|name| name.matches('/').count() < 2);
        let all = self.repositories.iter().chain(ignored).map(|name| self.root.join(name));
        all.filter(|folder| folder.join(".git").exists() && !folder.is_symlink())
    }

    /// Its name within the repository, unless nothing is known of how it stood.
    fn name<'a>(&self, path: &'a Path) -> Option<&'a str> {
        let name = path.strip_prefix(&self.root).ok()?;
        let is_left_out =
            |part: &str| part == ".git" || self.left_out.contains(part) || self.repositories.contains(part);
        (!name.ancestors().filter_map(Path::to_str).any(is_left_out)).then_some(name.to_str()?)
    }

    pub fn covers(&self, path: &Path) -> bool {
        self.name(path).is_some()
    }

    pub fn is_gone(&self) -> bool {
        !self.root.join(".git").exists()
    }

    /// Whether this is the only name of a file from before `time` that stood elsewhere, as after `mv .env .env.old`.
    pub fn was_moved_in(&self, path: &Path, time: u64) -> bool {
        let is_unknown =
            |file: &fs::Metadata| file.is_file() && file.nlink() == 1 && !self.inodes.contains(&file.ino());
        path.symlink_metadata().is_ok_and(|file| is_unknown(&file) && is_older_than(&file, time))
    }

    /// The path now stands so, and no command has caused that.
    pub fn accept(&mut self, path: &Path, version: &Version) {
        let Some(name) = self.name(path) else { return };
        // A new file may be one that git ignores, and is then compared all the same.
        match path.symlink_metadata() {
            Ok(file) => drop(self.files.insert(name.to_owned(), (Stamp::of(&file), Source::Known(version.clone())))),
            Err(_) => drop(self.files.remove(name)),
        }
    }

    /// For a baseline that was saved before this change was logged. The path is compared whatever its stamp.
    pub fn catch_up(&mut self, change: &Change) {
        if let Some(name) = self.name(&change.real).filter(|_| change.at >= self.taken_at) {
            self.files.insert(name.to_owned(), (Stamp::default(), Source::Known(change.after.clone())));
        }
    }

    /// The files and folders that git ignores.
    pub fn ignored(&self) -> impl Iterator<Item = PathBuf> {
        self.ignored_among(self.left_out.iter())
    }

    /// Claude Code writes in its own folder at any time.
    fn ignored_among<'a>(&self, names: impl Iterator<Item = &'a String>) -> impl Iterator<Item = PathBuf> {
        names.filter(|name| !name.split('/').any(|part| part == ".claude")).map(|name| self.root.join(name))
    }

    pub fn has_head_moved(&self) -> io::Result<bool> {
        Ok(git::head(&self.root)? != self.head)
    }

    pub fn has_index_changed(&self) -> io::Result<bool> {
        Ok(staged(&git::index(&self.root)?) != self.staged)
    }

    /// All that differs, and the ignored paths that are new or gone. `log` keeps the bytes from before.
    pub fn differences(&self, pack: &File, log: &mut Log) -> io::Result<(Vec<Difference>, Vec<PathBuf>)> {
        let tree = tree::scan(&self.root)?;
        let is_new = |name: &&String| !self.files.contains_key(*name) && self.name(&self.root.join(name)).is_some();
        let may_differ = |(name, (stamp, source)): &(&String, &(Stamp, Source))| {
            let now = tree.stamps.get(*name).copied();
            let now = now.or_else(|| self.root.join(name).symlink_metadata().ok().map(|file| Stamp::of(&file)));
            let is_known = !matches!(source, Source::Known(Version::Unknown(_)));
            now != Some(*stamp) || (is_known && stamp.is_too_recent(self.taken_at))
        };
        let changed = self.files.iter().filter(may_differ).map(|(name, _)| name);
        let names: BTreeSet<_> = changed.chain(tree.stamps.keys().filter(is_new)).map(String::as_str).collect();
        let mut differences = self.compare(&names, pack, log)?;
        let own = |why: &str| Version::Unknown(why.to_owned());
        for name in tree.repositories.iter().filter(|name| self.name(&self.root.join(name)).is_some()) {
            differences.retain(|(path, ..)| *path != self.root.join(name));
            differences.push((self.root.join(name), Version::Absent, own("it is a git repository of its own")));
        }
        for name in
            self.repositories.difference(&tree.repositories).filter(|name| !self.root.join(name).join(".git").exists())
        {
            differences.retain(|(path, ..)| *path != self.root.join(name));
            differences.push((self.root.join(name), own("it was a git repository of its own"), Version::Absent));
        }
        let new = self.ignored_among(tree.left_out.iter().filter(is_new)).filter(|path| stamp(path).is_some());
        let gone = self.ignored().filter(|path| path.symlink_metadata().is_err());
        Ok((differences, new.chain(gone).collect()))
    }

    /// Of one path alone. A new file that git ignores counts too, if it was not there before.
    pub fn difference_at(&self, path: &Path, pack: &File, log: &mut Log) -> io::Result<Vec<Difference>> {
        let now = path.symlink_metadata().ok().map(|file| Stamp::of(&file));
        let may_differ = |name: &&str| {
            self.files
                .get(*name)
                .map_or(now.is_some(), |&(stamp, _)| now != Some(stamp) || stamp.is_too_recent(self.taken_at))
        };
        self.compare(&self.name(path).filter(may_differ).into_iter().collect(), pack, log)
    }

    fn compare(&self, names: &BTreeSet<&str>, pack: &File, log: &mut Log) -> io::Result<Vec<Difference>> {
        let mut room = UNDO_BYTES as u64;
        let wanted: Vec<_> = names
            .iter()
            .filter_map(|&name| match self.files.get(name)? {
                (stamp, Source::Blob(id)) => {
                    room = room.checked_sub(stamp.size())?;
                    Some((name, id.as_str(), stamp.size()))
                }
                _ => None,
            })
            .collect();
        let contents = if wanted.is_empty() { Vec::new() } else { git::contents(&self.root, &wanted)? };
        let mut blobs: HashMap<_, _> = wanted.iter().map(|(name, ..)| *name).zip(contents).collect();
        let mut differences = Vec::new();
        for &name in names {
            let path = self.root.join(name);
            let after = Version::at(&path);
            let mut kept = |bytes: &[u8], mode| match (Version::File { hash: hash_of(bytes), mode }) {
                same if same == after => Ok(same),
                other => log.keep(other, Some(bytes)),
            };
            let before = match self.files.get(name) {
                None if name.contains(char::REPLACEMENT_CHARACTER) => Version::Unknown("its name is not UTF-8".into()),
                None => Version::Absent,
                Some((_, Source::Known(version))) => version.clone(),
                Some((stamp, Source::Packed(start, length))) => {
                    let mut bytes = vec![0; *length];
                    pack.read_exact_at(&mut bytes, *start)?;
                    kept(&bytes, stamp.mode())?
                }
                Some((stamp, Source::Blob(_))) => match blobs.remove(name) {
                    Some(Some(bytes)) => kept(&bytes, stamp.mode())?,
                    Some(None) => {
                        Version::Unknown("git holds it in another form; git restore brings it back".to_owned())
                    }
                    None => too_large(),
                },
            };
            if before != after || matches!(before, Version::Unknown(_)) {
                differences.push((path, before, after));
            }
        }
        differences.retain(|difference| !is_of_sandbox(difference));
        Ok(differences)
    }
}
