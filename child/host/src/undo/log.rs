//! What one script changed, on disk: `<session>/<record id>/log.jsonl`, beside a copy of each file under its hash.
//!
//! An undo has a log too, of what it overwrote. Putting that one back is a redo.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::first_format;
use super::last_copies::Lost;
use super::version::Version;
use crate::files::write_private;
use crate::limits::{MIB, RECORD_DAYS, UNDO_BYTES, UNDO_FILE_BYTES};
use crate::protocol;

/// Format 3 did not say what was lost, and format 2 had no gaps either. They are otherwise the same.
const FORMAT: u32 = 4;
const LOG: &str = "log.jsonl";
/// How many scripts and undos of a session are kept.
const LOGS_KEPT: usize = 50;

/// What became of one path.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Change {
    pub real: PathBuf,
    /// The script's own spelling, since the user's rules may go by that.
    pub spelt: String,
    pub before: Version,
    pub after: Version,
    /// In milliseconds since 1970.
    pub at: u64,
    /// Why undoing it might lose what is not the script's.
    pub doubt: Option<String>,
    /// The calls of file tools that made it.
    pub calls: Vec<u32>,
    pub is_by_command: bool,
    /// A file tool is at it, so `after` is not known yet.
    pub is_open: bool,
}

impl Change {
    pub fn new(real: &Path, before: Version, after: Version) -> Self {
        let (spelt, doubt, calls) = (real.to_string_lossy().into_owned(), None, Vec::new());
        Self {
            real: real.to_owned(),
            spelt,
            before,
            after,
            at: now(),
            doubt,
            calls,
            is_by_command: false,
            is_open: false,
        }
    }

    pub fn differs(&self) -> bool {
        self.before != self.after || matches!(self.before, Version::Unknown(_))
    }
}

/// A place where commands have or may have changed what undo does not cover.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Gap {
    pub why: String,
    pub path: String,
}

impl Gap {
    pub fn new(path: &Path, why: impl Into<String>) -> Self {
        Self { why: why.into(), path: path.to_string_lossy().into_owned() }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Heading {
    /// As a person would know the script.
    pub title: String,
    /// Present in the log of an undo: the script that it took back.
    pub of: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Line {
    Start(u32, Heading),
    /// It replaces any earlier one for its path.
    Change(Change),
    /// These commands may have changed files.
    Commands(Vec<u32>),
    Gap(u64, Gap),
    Lost(Lost),
    /// A gap of format 2: a sentence, with no path.
    Remark(u64, String),
    /// Why nothing can be undone.
    Refusal(u64, String),
    /// A person has been told all that cannot be undone, so `/codemode undo` steps further back.
    Passed,
}

#[derive(Default)]
pub(super) struct Log {
    pub folder: PathBuf,
    pub heading: Heading,
    pub changes: BTreeMap<PathBuf, Change>,
    pub commands: BTreeSet<u32>,
    pub gaps: BTreeSet<Gap>,
    pub lost: BTreeSet<Lost>,
    pub refusal: Option<String>,
    pub is_passed: bool,
    /// When it last changed anything.
    pub at: u64,
    is_started: bool,
    bytes: usize,
}

pub(super) fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

pub(super) fn listed(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub(super) fn damaged() -> io::Error {
    io::Error::other("the copies for undo are damaged, or a later version of codemode wrote them")
}

pub(super) fn too_large() -> Version {
    let (file, all) = (UNDO_FILE_BYTES / MIB, UNDO_BYTES / MIB);
    Version::Unknown(format!("no copy was kept, past the limit of {file} MiB a file and {all} MiB a script"))
}

impl Log {
    /// It writes nothing until it has a line. `heading` is for a new one.
    pub fn open(folder: PathBuf, heading: Heading) -> io::Result<Self> {
        let mut log = Self { folder, heading, ..Self::default() };
        let bytes = match fs::read(log.folder.join(LOG)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return first_format::migrate(log),
            read => read?,
        };
        // A crash can cut the last line short.
        let whole = memchr::memrchr(b'\n', &bytes).map_or(0, |at| at + 1);
        for line in bytes[..whole].split_inclusive(|&byte| byte == b'\n') {
            match protocol::parse(line).map_err(|_| damaged())? {
                Line::Start(format, _) if !(2..=FORMAT).contains(&format) => return Err(damaged()),
                line => log.take(line),
            }
        }
        if whole < bytes.len() {
            File::options().write(true).open(log.folder.join(LOG))?.set_len(whole as u64)?;
        }
        Ok(log)
    }

    pub fn id(&self) -> String {
        self.folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn differing(&self) -> impl Iterator<Item = &Change> {
        self.changes.values().filter(|change| change.differs())
    }

    fn take(&mut self, line: Line) {
        let at = match line {
            // What is added to an older log comes under a heading of its own.
            Line::Start(format, heading) => return (self.heading, self.is_started) = (heading, format == FORMAT),
            Line::Commands(ids) => return self.commands.extend(ids),
            Line::Lost(lost) => return self.lost.extend([lost]),
            Line::Passed => return self.is_passed = true,
            Line::Change(change) if !change.differs() => return drop(self.changes.insert(change.real.clone(), change)),
            Line::Change(change) => self.changes.entry(change.real.clone()).insert_entry(change).get().at,
            Line::Gap(at, gap) => (self.gaps.insert(gap), at).1,
            Line::Remark(at, why) => (self.gaps.insert(Gap::new(Path::new("."), why)), at).1,
            Line::Refusal(at, why) => (self.refusal.replace(why), at).1,
        };
        (self.at, self.is_passed) = (self.at.max(at), false);
    }

    pub fn make_folder(&self) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)
    }

    pub fn write(&mut self, lines: impl IntoIterator<Item = Line>) -> io::Result<()> {
        let mut lines: Vec<_> = lines.into_iter().collect();
        if lines.is_empty() {
            return Ok(());
        }
        if !self.is_started {
            self.make_folder()?;
            self.remove_old();
            lines.insert(0, Line::Start(FORMAT, self.heading.clone()));
        }
        let bytes: Vec<u8> = lines.iter().flat_map(protocol::line).collect();
        lines.into_iter().for_each(|line| self.take(line));
        File::options().append(true).create(true).mode(0o600).open(self.folder.join(LOG))?.write_all(&bytes)
    }

    /// Writes those that it does not have yet.
    pub fn add_gaps(&mut self, gaps: impl IntoIterator<Item = Gap>, at: u64) -> io::Result<()> {
        let new = BTreeSet::from_iter(gaps.into_iter().filter(|gap| !self.gaps.contains(gap)));
        self.write(new.into_iter().map(|gap| Line::Gap(at, gap)))
    }

    /// Keeps the `bytes` that a file held before the script changed it. Gives its `version`, or why there is no copy.
    pub fn keep(&mut self, version: Version, bytes: Option<&[u8]>) -> io::Result<Version> {
        let Version::File { hash, .. } = &version else { return Ok(version) };
        if !self.folder.join(hash).exists() {
            let fits = |bytes: &&[u8]| bytes.len() <= UNDO_FILE_BYTES && self.bytes + bytes.len() <= UNDO_BYTES;
            let Some(bytes) = bytes.filter(fits) else { return Ok(too_large()) };
            self.bytes += bytes.len();
            write_private(&self.folder.join(hash), bytes)?;
        }
        Ok(version)
    }

    /// For what an undo is about to overwrite. No limit holds, since that would be lost.
    pub fn keep_whole(&self, path: &Path) -> io::Result<Version> {
        let version = Version::at(path);
        if let Version::File { hash, .. } = &version {
            self.make_folder()?;
            let (mut file, mut copy) = (File::open(path)?, tempfile::NamedTempFile::new_in(&self.folder)?);
            io::copy(&mut file, &mut copy)?;
            copy.as_file().set_modified(file.metadata()?.modified()?)?;
            copy.persist(self.folder.join(hash))?;
        }
        Ok(version)
    }

    /// Removes old sessions, and the oldest logs of this one.
    fn remove_old(&self) {
        let Some(session) = self.folder.parent() else { return };
        let age = |folder: &Path| folder.metadata().ok()?.modified().ok()?.elapsed().ok();
        let sessions = session.parent().into_iter().flat_map(listed).filter(|other| other != session);
        let old = sessions.filter(|other| age(other) > Some(Duration::from_hours(24 * RECORD_DAYS)));
        let mut logs: Vec<_> = listed(session).filter(|folder| folder.is_dir()).collect();
        logs.sort_by_cached_key(|folder| age(&folder.join(LOG)));
        // A script in the background may be the oldest, and still be running.
        let has_ended = |folder: &PathBuf| age(&folder.join(LOG)) > Some(Duration::from_hours(3));
        for folder in logs.into_iter().skip(LOGS_KEPT).filter(has_ended).chain(old) {
            let _ = fs::remove_dir_all(folder);
        }
    }
}
