//! Called from another script, a saved one does not find what it stored as a job, and could do again all that it has done.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Job, STORE_FILE, SavedStore, place_of};
use crate::protocol::store::Store;
use crate::saved::Saved;
use crate::text::quoted;

pub struct UnseenStore {
    file: PathBuf,
    saved: SavedStore,
}

impl UnseenStore {
    /// `running` is the job that makes the call, if one does.
    pub fn of(data: &Path, project: &Path, script: &Saved, running: Option<&Job>) -> Option<Self> {
        let loads = matches!(&script.code, Some(Ok(code)) if code.contains("load("));
        let is_called = loads && running.is_none_or(|job| job.name != script.name);
        let file = is_called.then(|| place_of(data, project, &script.name).1.join(STORE_FILE))?;
        Some(Self { saved: serde_json::from_slice(&fs::read(&file).ok()?).ok()?, file })
    }

    /// `own` is the caller's.
    pub fn check(&self, own: &Store) -> Result<(), String> {
        let SavedStore { script, values, .. } = &self.saved;
        let Some(key) = values.keys().next().filter(|_| values.keys().all(|key| own.get(key).is_none())) else {
            return Ok(());
        };
        Err(format!(
            "{script} did not run. As a job it has stored keys such as {}, which it would not find here, so it could repeat \
             its work. The user can run it by name, or to let it start from nothing, remove {}.",
            quoted(key),
            self.file.display()
        ))
    }
}
