//! What stands at a path, exactly enough to tell a change and to put it back.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::limits::UNDO_FILE_BYTES;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Version {
    Absent,
    Folder {
        mode: u32,
    },
    /// A copy of its bytes is named by `hash`.
    File {
        hash: String,
        mode: u32,
    },
    Link(PathBuf),
    /// Why it cannot be told, or was not kept.
    Unknown(String),
}

pub(super) fn hash_of(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

pub(super) fn mode_of(file: &Metadata) -> u32 {
    file.mode() & 0o7777
}

/// One name for a file, whichever link leads to it. The file need not be there yet.
pub fn real_path(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    let resolved = |known: &Path| {
        let rest = path.strip_prefix(known).ok()?;
        Some(known.canonicalize().ok()?.components().chain(rest.components()).collect())
    };
    path.ancestors().find_map(resolved).unwrap_or_else(|| path.to_owned())
}

/// A folder above it has become a link, so the path now names another file.
pub(super) fn leads_elsewhere(path: &Path) -> bool {
    path.parent().is_some_and(|folder| real_path(folder) != folder)
}

/// In milliseconds since 1970. For a file that is gone, it is the time of the nearest folder.
pub(super) fn changed_at(path: &Path) -> u64 {
    let nearest = path.ancestors().find_map(|path| path.symlink_metadata().ok());
    nearest.map_or(u64::MAX, |file| (file.ctime() * 1000 + file.ctime_nsec() / 1_000_000) as u64)
}

/// Whether the file was made before `time`, in milliseconds since 1970, as far as its file system tells.
pub(super) fn is_older_than(file: &Metadata, time: u64) -> bool {
    // macOS dates a file back with its time of writing, as after `tar x`.
    let is_true = |made: &SystemTime| !cfg!(target_os = "macos") || file.modified().ok() != Some(*made);
    let made = file.created().ok().filter(is_true).and_then(|made| made.duration_since(UNIX_EPOCH).ok());
    made.is_some_and(|made| !made.is_zero() && made.as_millis() as u64 + tick_ms(made.subsec_nanos().into()) < time)
}

/// How far a file system's clock may lag, going by the nanoseconds in one of its times.
pub(super) fn tick_ms(nanoseconds: i64) -> u64 {
    if nanoseconds == 0 { 2000 } else { 20 }
}

impl Version {
    pub fn at(path: &Path) -> Self {
        Self::with_bytes(path).0
    }

    /// Also gives what a file holds, unless that is past the limit.
    pub fn with_bytes(path: &Path) -> (Self, Option<Vec<u8>>) {
        let mut bytes = None;
        let version = match (!leads_elsewhere(path)).then(|| Self::read(path, &mut bytes)) {
            None => Self::Absent,
            Some(Ok(version)) => version,
            Some(Err(error)) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Self::Absent,
            Some(Err(error)) => Self::Unknown(format!("it cannot be read ({error})")),
        };
        (version, bytes)
    }

    fn read(path: &Path, bytes: &mut Option<Vec<u8>>) -> io::Result<Self> {
        let file = path.symlink_metadata()?;
        let mode = mode_of(&file);
        Ok(match file.file_type() {
            kind if kind.is_symlink() => match path.read_link()? {
                target if target.to_str().is_some() => Self::Link(target),
                _ => Self::Unknown("it is a link to a name that is not UTF-8".to_owned()),
            },
            // Where case does not count, as on macOS, a file that `mv a A` has renamed still answers to its old name.
            _ if path.canonicalize()?.file_name() != path.file_name() => Self::Absent,
            kind if kind.is_dir() => Self::Folder { mode },
            // Reading a pipe or a device might never end.
            kind if !kind.is_file() => Self::Unknown("it is not a regular file".to_owned()),
            _ if file.len() > UNDO_FILE_BYTES as u64 => {
                Self::File { hash: format!("{}-{}-{}", file.len(), file.mtime(), file.mtime_nsec()), mode }
            }
            _ => Self::File { hash: hash_of(bytes.insert(fs::read(path)?)), mode },
        })
    }

    pub fn is_file_or_link(&self) -> bool {
        matches!(self, Self::File { .. } | Self::Link(_))
    }

    /// Makes `path` this version. `copies` is the folder that holds the bytes of files.
    pub fn put(&self, path: &Path, copies: &Path) -> io::Result<()> {
        let now = Self::at(path);
        match (&now, self) {
            _ if now == *self => return Ok(()),
            (Self::Absent, _) | (Self::File { .. }, Self::File { .. }) | (Self::Folder { .. }, Self::Folder { .. }) => {
            }
            (Self::Folder { .. }, _) => fs::remove_dir(path)?,
            _ => fs::remove_file(path)?,
        }
        let make_parent = || path.parent().map_or(Ok(()), fs::create_dir_all);
        match self {
            Self::Absent | Self::Unknown(_) => Ok(()),
            Self::Link(target) => make_parent().and_then(|()| symlink(target, path)),
            Self::Folder { mode } => {
                fs::create_dir_all(path).and_then(|()| fs::set_permissions(path, Permissions::from_mode(*mode)))
            }
            Self::File { hash, mode } => {
                let mut copy = File::open(copies.join(hash))?;
                make_parent()?;
                let _ = fs::set_permissions(path, Permissions::from_mode(mode | 0o200));
                // In place, so that the file keeps its owner and its other names.
                let mut file = File::create(path)?;
                if io::copy(&mut copy, &mut file)? > UNDO_FILE_BYTES as u64 {
                    file.set_modified(copy.metadata()?.modified()?)?;
                }
                if mode_of(&file.metadata()?) == *mode {
                    Ok(())
                } else {
                    file.set_permissions(Permissions::from_mode(*mode))
                }
            }
        }
    }
}
