//! Turns copies of format 1 into a log. That format had a `.json` and a `.copy` for each file, and kept no modes.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::log::{Change, Line, Log, damaged, listed};
use super::version::{Version, changed_at, hash_of, mode_of};

#[derive(Deserialize)]
struct KeptFile {
    path: String,
    real: PathBuf,
    before: Option<String>,
    after: Option<String>,
    is_mixed: bool,
    new_folders: Vec<PathBuf>,
    calls: Vec<u32>,
}

pub(super) const UNWATCHED: &str =
    "commands may have changed files, of which the version of codemode that ran them kept no copies";

pub(super) fn kept_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    listed(folder).filter(|path| path.extension().is_some_and(|ending| ending == "json"))
}

/// The old files go only once the log has been written.
pub(super) fn migrate(mut log: Log) -> io::Result<Log> {
    let (files, fault) = (Vec::from_iter(kept_files(&log.folder)), log.folder.join("fault"));
    let mut lines = Vec::from_iter(fs::read_to_string(&fault).map(|why| Line::Refusal(changed_at(&fault), why)));
    for file in &files {
        let (1, kept) = serde_json::from_slice::<(u32, KeptFile)>(&fs::read(file)?).map_err(|_| damaged())? else {
            return Err(damaged());
        };
        let (at, mode) = (changed_at(file), kept.real.metadata().map_or(0o644, |file| mode_of(&file)));
        let before = match kept.before {
            Some(_) => {
                let bytes = fs::read(file.with_extension("copy"))?;
                log.keep(Version::File { hash: hash_of(&bytes), mode }, Some(&bytes))?
            }
            None => Version::Absent,
        };
        let after = kept.after.map_or(Version::Absent, |hash| Version::File { hash, mode });
        let doubt = kept.is_mixed.then(|| super::CHANGED.to_owned());
        let made = |folder: &Path| Change { at, ..Change::new(folder, Version::Absent, Version::at(folder)) };
        lines.extend(kept.new_folders.iter().map(|folder| Line::Change(made(folder))));
        let change = Change::new(&kept.real, before, after);
        lines.push(Line::Change(Change { spelt: kept.path, at, doubt, calls: kept.calls, ..change }));
    }
    log.write(lines)?;
    for file in files {
        let _ = (fs::remove_file(file.with_extension("copy")), fs::remove_file(file));
    }
    Ok(log)
}
