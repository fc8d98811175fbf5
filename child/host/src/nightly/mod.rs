//! A saved script that a person or a scheduler runs: its lasting store, its one run at a time, and its failed runs.

mod unseen_store;

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use regex_lite::Captures;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub use self::unseen_store::UnseenStore;
use crate::ending::how_to_resume;
use crate::files::write_private;
use crate::protocol::flags::RunFlags;
use crate::protocol::store::{Changes, Store};
use crate::protocol::{Parts, Record, Report};
use crate::record::{self, Journal, Opening, ResumeArguments};
use crate::{pattern, source};

const STORE_FORMAT: u32 = 1;
const STORE_FILE: &str = "store.json";

#[derive(Serialize, Deserialize)]
struct SavedStore {
    version: u32,
    /// So that a person can tell whose file it is.
    script: String,
    project: String,
    /// JSON text by key.
    values: BTreeMap<String, String>,
}

/// One script with one set of arguments. No other run of it starts while this lasts.
pub struct Job {
    pub flags: RunFlags,
    name: String,
    project: String,
    /// The script's own, whatever its arguments.
    folder: PathBuf,
    records: PathBuf,
    owner: String,
    lock: File,
}

/// A file's name that stands for these parts.
pub(crate) fn name_for(parts: &[&str]) -> String {
    format!("{:.32x}", Sha256::digest(parts.join("\0")))
}

/// The project's one spelling, and the folder of its job.
fn place_of(data: &Path, project: &Path, name: &str) -> (String, PathBuf) {
    let project = project.canonicalize().unwrap_or(project.to_owned()).to_string_lossy().into_owned();
    let folder = data.join("jobs").join(name_for(&[&project, name]));
    (project, folder)
}

impl Job {
    /// `data` is the host's own folder, and `args` a JSON object.
    pub fn take(data: &Path, project: &Path, name: &str, args: &str, flags: RunFlags) -> Result<Self, String> {
        let (project, folder) = place_of(data, project, name);
        let mut sorted: Value = serde_json::from_str(args).unwrap_or_default();
        sorted.sort_all_objects();
        let owner = format!("{}{}", record::LASTING, name_for(&[&project, name, &sorted.to_string()]));
        let lock = DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&folder)
            .and_then(|()| File::create(folder.join(&owner)));
        let lock =
            lock.map_err(|error| format!("Nothing ran, since {} cannot be written: {error}.", folder.display()))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => format!("Nothing ran, since {name} is running already with these arguments."),
            TryLockError::Error(error) => format!("Nothing ran, since {} cannot be locked: {error}.", folder.display()),
        })?;
        Ok(Self { flags, name: name.to_owned(), project, folder, records: data.join("records"), owner, lock })
    }

    /// The failed run whose effects a plain run of `code` would repeat.
    fn in_the_way(&self, code: &str) -> Option<String> {
        let is_repeatable = source::Script::new(code).is_ok_and(|script| script.options.repeatable);
        failed_run(&self.records, &self.owner, true)
            .filter(|_| !self.flags.resumes() && !self.flags.fresh && !is_repeatable)
    }

    /// Present if a person should say which is meant.
    pub fn question(&self, code: &str) -> Option<String> {
        let id = self.in_the_way(code)?;
        Some(format!(
            "Run {id} of {} failed after it had changed something. Finish that run, without repeating what it did?",
            self.name
        ))
    }

    /// The records are the job's, so any later session finds them.
    pub fn open_journal(&self, opening: Opening) -> Result<(Journal, Option<Record>), String> {
        let Self { name, flags, .. } = self;
        if let Some(id) = self.in_the_way(&opening.code) {
            return Err(format!(
                "Nothing ran: run {id} of {name}, with these arguments, failed after it had changed something. Add --resume \
                 to finish it without repeating that, or --fresh to start from the beginning."
            ));
        }
        if !flags.resumes() {
            self.forget_failures()?;
        }
        let records = self.records.to_string_lossy().into_owned();
        // A plain run forgets a job's failures, so one with effects is of the work that is still to finish.
        let with_effects = failed_run(&self.records, &self.owner, true).is_some();
        open_by_flags(Opening { records, owner: self.owner.clone(), ..opening }, name, flags, with_effects)
    }

    fn forget_failures(&self) -> Result<(), String> {
        let mut open = record::open_records(&self.records, &self.owner).into_iter();
        open.try_for_each(|record| record.close()).map_err(|refusal| refusal.to_string())
    }

    /// Follows the close of its journal.
    pub fn conclude(&self, report: &mut Report) {
        if report.ok {
            // A resume may end well without coming to each recorded call. If this fails, the next run asks.
            let _ = self.forget_failures();
        } else {
            advise_flags(report);
        }
    }

    fn store_file(&self) -> PathBuf {
        self.folder.join(STORE_FILE)
    }

    pub fn store(&self) -> Result<Store, String> {
        let path = self.store_file();
        let saved = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Store::default()),
            read => read.ok().and_then(|bytes| serde_json::from_slice::<SavedStore>(&bytes).ok()),
        };
        saved.filter(|saved| saved.version == STORE_FORMAT).map(|saved| saved.values.into()).ok_or_else(|| {
            format!(
                "This script's store is damaged or from a later codemode. To start an empty one, remove {}.",
                path.display()
            )
        })
    }

    pub fn change_store(&self, changes: &Changes) -> Result<(), String> {
        // A run with other arguments may be storing too.
        let turn = File::open(&self.folder).and_then(|folder| folder.lock().map(|()| folder));
        let turn = turn.map_err(|error| error.to_string())?;
        let mut store = self.store()?;
        store.apply(changes).map_err(|refusal| refusal.to_string())?;
        let (script, project, values) = (self.name.clone(), self.project.clone(), store.into_values());
        let saved = crate::protocol::line(&SavedStore { version: STORE_FORMAT, script, project, values });
        write_private(&self.store_file(), &saved).and(turn.unlock()).map_err(|error: io::Error| error.to_string())
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        // A process that is being forked just now shares the lock, so closing the file might not release it.
        let _ = self.lock.unlock();
    }
}

/// The latest failed run. With `with_effects`, only one that has changed something.
fn failed_run(records: &Path, owner: &str, with_effects: bool) -> Option<String> {
    let open = record::open_records(records, owner);
    open.into_iter().find(|record| record.has_side_effects || !with_effects).map(|record| record.id)
}

/// For a run from a command line. Its owner's records are all of the script `name`, with the same arguments.
/// A resume takes the latest failed run, or with `with_effects` the latest that has changed something.
pub fn open_by_flags(
    opening: Opening,
    name: &str,
    flags: &RunFlags,
    with_effects: bool,
) -> Result<(Journal, Option<Record>), String> {
    let mut arguments = ResumeArguments::default();
    if flags.resumes() {
        let id = failed_run(opening.records.as_ref(), &opening.owner, with_effects);
        let id = id.ok_or_else(|| format!("Nothing ran: {name} has no failed run with these arguments to resume."))?;
        (arguments.resume, arguments.redo, arguments.done) = (id.into(), json!(flags.redo), json!(flags.done));
    }
    Journal::open(Opening { arguments, ..opening }).map_err(|refusal| in_flags(&refusal.to_string()))
}

/// For the report of such a run that has failed.
pub fn advise_flags(report: &mut Report) {
    report.text = in_flags(&report.text);
    report.parts.iter_mut().for_each(|parts| parts.ending = in_flags(&parts.ending));
}

/// Puts a resume's advice in terms of flags, which a person has where a model has the tool's arguments.
fn in_flags(text: &str) -> String {
    let standard = how_to_resume("");
    let (start, _) = standard.split_once("resume: true").unwrap_or_default();
    let as_flag = |found: &Captures<'_>| format!(" --{} {}", &found[1], found[2].replace(['"', ' '], ""));
    let reworded = |line: &str| {
        let calls = pattern!(r#"[ ,]"?(redo|done)"?: ?\[([\w", -]+)\]"#);
        if line.starts_with(start) {
            return "To go on without repeating the done calls, run it again with --resume.".to_owned();
        }
        if line.starts_with(r#"  {"resume":"r"#) {
            return format!("  --resume{}", String::from_iter(calls.captures_iter(line).map(|found| as_flag(&found))));
        }
        // The script's own output is among these lines.
        let advice = pattern!(
            r"The resume |resume with |without resume\.|^The call has no result|^Nothing ran: |send (the script|it) again with:$"
        );
        if !advice.is_match(line) {
            return line.to_owned();
        }
        let line =
            pattern!(r"leave those out, and send the rest without resume").replace(line, "before you use --fresh");
        let line = pattern!(r", as in (redo|done): .*").replace(&line, ", as in --$1 3,5-9.");
        let line = pattern!(r"send (the script|it) again with").replace_all(&line, "run it again with");
        let line = pattern!(r" If you have its result, write .*| A script that leaves out the done calls .*")
            .replace(&line, "");
        let line = pattern!(r"( in| out of| both| and|^Nothing ran:) (redo|done)\b").replace_all(&line, "$1 --$2");
        calls.replace_all(&line, as_flag).into_owned()
    };
    Vec::from_iter(text.split('\n').map(reworded)).join("\n")
}

/// For a run that did not start.
pub fn refusal_as_json(text: String) -> String {
    as_json(&Report { text, ..Report::default() }, None, &[])
}

/// One line of ASCII, so that no terminal or host alters it. `run` is absent if nothing ran.
pub fn as_json(report: &Report, run: Option<&str>, notes: &[String]) -> String {
    #[derive(Serialize)]
    struct Result<'a> {
        ok: bool,
        run: Option<&'a str>,
        value: Option<&'a RawValue>,
        output: &'a str,
        error: Option<&'a str>,
        notes: Vec<&'a str>,
    }
    let lost = Parts { ending: report.text.clone(), ..Parts::default() };
    let Parts { output, value, ending } = report.parts.as_deref().unwrap_or(&lost);
    let mut notes = Vec::from_iter(notes.iter().map(|note| note.trim()));
    notes.extend(Some(ending.as_str()).filter(|ending| report.ok && !ending.is_empty()));
    // A script that ran to its end can still fail, as when nothing could be stored.
    let error =
        (!report.ok).then(|| if ending.is_empty() { notes.last().copied().unwrap_or_default() } else { ending });
    let value = value.as_deref().and_then(|json| serde_json::from_str(json).ok());
    let json = serde_json::to_string(&Result { ok: report.ok, run, value, output, error, notes })
        .expect("its keys are strings");
    let escaped = |unit: u16| {
        char::from_u32(unit.into())
            .filter(|c| (' '..='~').contains(c))
            .map_or_else(|| format!("\\u{unit:04x}"), String::from)
    };
    json.encode_utf16().map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;
    use crate::record::{Ending, Line, Refusal};

    #[test]
    fn advice_names_flags_and_output_stays_as_it_is() {
        let own = "Resume the items in done";
        let changed = "If it is that call, send the script again with:\n  {\"resume\":\"r1\",\"done\":[1,\"3-9\"]}";
        for (text, expected) in [
            (own.to_owned(), own),
            (changed.to_owned(), "If it is that call, run it again with:\n  --resume --done 1,3-9"),
            (Refusal::TooLarge.to_string(), "check which, before you use --fresh."),
            (Refusal::NotIds("redo").to_string(), "--redo takes the numbers of recorded calls, as in --redo 3,5-9."),
            (Refusal::NamedTwice(2).to_string(), "in both --redo and --done."),
        ] {
            assert!(in_flags(&text).ends_with(expected), "{}", in_flags(&text));
        }
    }

    #[test]
    fn a_failed_run_stays_in_the_way_at_any_age_until_one_succeeds() {
        let data = tempfile::tempdir().unwrap();
        let take = |name| Job::take(data.path(), data.path(), name, "{}", RunFlags::default()).unwrap();
        let fail = |job: &Job| {
            let (mut journal, _) = job.open_journal(Opening { id: "r1".into(), ..Opening::default() }).unwrap();
            let call = serde_json::from_str(r#"{"id":1,"tool":"Pay","input":{},"trace":{}}"#).unwrap();
            journal.write(&Line::Call { call, reads: false });
            journal.close(Ending { ok: false, crash: None });
        };
        let monthly = take("monthly");
        fail(&monthly);
        let record = File::open(monthly.records.join(&monthly.owner).join("r1.jsonl")).unwrap();
        record.set_modified(SystemTime::now() - Duration::from_hours(24 * 30)).unwrap();
        fail(&take("other"));
        assert!(monthly.question("").is_some());
        monthly.conclude(&mut Report { ok: true, ..Report::default() });
        assert_eq!(monthly.question(""), None);
    }
}
