//! Runs scripts, each in its own child, and keeps what outlasts one: the store, the record, shapes and long output.

mod ask;
mod calls;
mod command_line;
mod notes;
mod spill;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use codemode_host::nightly::{self, Job};
use codemode_host::record::{Journal, Opening, Restart, ResumeArguments};
use codemode_host::relay::{self, Child, SharedJournal};
use codemode_protocol::host::{Effect, Host, ToolTraits};
use codemode_protocol::limits::Limits;
use codemode_protocol::store::{NOT_STORED, Store};
use codemode_protocol::{ASK, Report, Request, Terms};
use codemode_shared::catalog::shape_cache;
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use self::calls::Calls;
pub use self::command_line::CommandLine;
use crate::client::Caller;
use crate::own_process;
use crate::subcommands::warn;
use crate::toolbox::Toolbox;

const SHAPES_FILE: &str = "shapes.json";
const RECORDS_FOLDER: &str = "records";

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Script {
    pub code: String,
    /// As JSON. Only the command line gives any.
    #[serde(skip)]
    pub args: Option<String>,
    pub timeout_ms: Option<u32>,
    #[serde(default)]
    pub resume: Value,
    #[serde(default)]
    pub redo: Value,
    #[serde(default)]
    pub done: Value,
}

#[derive(Default)]
struct State {
    store: Store,
    spare: Option<Child>,
}

pub struct Runner {
    pub limits: Limits,
    /// The folders of the saved scripts. An earlier one wins.
    pub saved: Vec<PathBuf>,
    pub max_model_calls: u32,
    /// Present under `run`.
    pub command_line: Option<CommandLine>,
    /// The text of a report is then JSON, for a program.
    pub gives_json: bool,
    cache_folder: PathBuf,
    /// Where jobs keep their stores, and the project whose jobs count.
    data_folder: PathBuf,
    project: PathBuf,
    /// Whose records these are. Gateways that start in one folder share them, so a record outlasts a restart.
    owner: String,
    /// Made only when some output is too long to show.
    spill_folder: PathBuf,
    state: Mutex<State>,
}

/// The text of the learned shapes.
pub fn shapes(cache_folder: &Path) -> String {
    fs::read_to_string(cache_folder.join(SHAPES_FILE)).unwrap_or_default()
}

fn spawn_child() -> std::io::Result<Child> {
    let needed = ["TMPDIR", "TZ"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    Child::spawn(own_process::command(own_process::CHILD)?.envs(needed))
}

fn failure(text: String) -> Report {
    Report { text, ..Report::default() }
}

/// The gateway's limits are flags, and of its tools it knows only which change nothing.
fn host(toolbox: &Toolbox, is_resumed: bool) -> Host {
    // Only a resume needs that ahead of the call.
    let routes = is_resumed.then(|| toolbox.routes()).into_iter().flatten();
    let readers = routes.filter(|(_, route)| route.upstream.only_reads(&route.operation));
    let reads = ToolTraits { effect: Some(Effect::Reads), ..ToolTraits::default() };
    let ask = (ASK.to_owned(), ToolTraits { effect: Some(Effect::Computes), ..ToolTraits::default() });
    Host { tools: readers.map(|(name, _)| (name, reads.clone())).chain([ask]).collect(), ..Host::command_line() }
}

impl Runner {
    pub fn new(
        limits: Limits,
        max_model_calls: u32,
        saved: Vec<PathBuf>,
        cache_folder: &Path,
        data_folder: PathBuf,
    ) -> Self {
        let spill_folder = std::env::temp_dir().join(format!("{}-{}", crate::NAME, Uuid::new_v4().simple()));
        let cwd = std::env::current_dir().unwrap_or_default();
        let owner = format!("{:x}", Sha256::digest(cwd.as_os_str().as_encoded_bytes()));
        Self {
            limits,
            saved,
            max_model_calls,
            command_line: None,
            gives_json: false,
            owner,
            cache_folder: cache_folder.to_owned(),
            data_folder,
            project: cwd,
            spill_folder,
            state: Mutex::default(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder panics")
    }

    fn job(&self) -> Option<&Job> {
        self.command_line.as_ref()?.job()
    }

    pub fn shapes(&self) -> String {
        shapes(&self.cache_folder)
    }

    /// Starts the next script's process now, so that the script does not wait for it.
    pub fn warm_up(&self) {
        let mut state = self.state();
        state.spare = state.spare.take().or_else(|| spawn_child().ok());
    }

    pub async fn clean_up(&self) {
        let spare = self.state().spare.take();
        if let Some(mut spare) = spare {
            spare.kill().await;
        }
        let _ = fs::remove_dir_all(&self.spill_folder);
    }

    pub async fn run(
        &self,
        script: Script,
        toolbox: &Toolbox,
        caller: &Caller,
        cancelled: &CancellationToken,
    ) -> Report {
        let Script { code, args, timeout_ms, resume, redo, done } = script;
        let opening = Opening {
            records: self.cache_folder.join(RECORDS_FOLDER).to_string_lossy().into_owned(),
            owner: self.owner.clone(),
            id: format!("r{:08x}", Uuid::new_v4().as_fields().0),
            code: code.clone(),
            folder: None,
            arguments: ResumeArguments { resume, redo, done },
        };
        let opened = match &self.command_line {
            Some(line) => line.open_journal(opening),
            None => Journal::open(opening).map_err(|refusal| refusal.to_string()),
        };
        let (journal, record) = match opened {
            Ok(opened) => opened,
            Err(refusal) => return self.worded(failure(refusal), None),
        };
        let spill_name = format!("output-{:08x}.txt", Uuid::new_v4().as_fields().0);
        let request = Request {
            token: Uuid::new_v4().to_string(),
            code,
            args,
            limits: self.limits.clone(),
            host: host(toolbox, record.is_some()),
            timeout_ms,
            tools: toolbox.callable(),
            unlisted: toolbox.withheld().into_iter().chain(toolbox.pseudo_tools().map(|(name, _)| name)).collect(),
            servers: toolbox.servers(),
            spill_path: self.spill_folder.join(spill_name).to_string_lossy().into_owned(),
            record_id: journal.id(),
            record,
            terms: Terms { wants_parts: self.gives_json, ..Terms::default() },
        };
        let journal = SharedJournal::new(journal);
        let spare = self.state().spare.take_if(Child::is_alive);
        let (child, calls) = (spare.map_or_else(spawn_child, Ok), Calls::new(self, toolbox, caller));
        let mut ran = relay::run(child, &request, &calls, &journal, cancelled).await;
        // While the record is open, so that a failure here leaves the calls on record.
        ran.iter_mut().for_each(|report| self.keep_store(report));
        let mut report = journal.close(ran);
        let restart = journal.lock().take_restart().filter(|_| !cancelled.is_cancelled());
        if let Some(Restart { arguments: ResumeArguments { resume, redo, done }, .. }) = restart {
            let script =
                Script { code: request.code.clone(), args: request.args.clone(), timeout_ms, resume, redo, done };
            return Box::pin(self.run(script, toolbox, caller, cancelled)).await;
        }
        self.keep_effects(&mut report, Path::new(&request.spill_path));
        calls.notes.add_to(&mut report.text, caller);
        self.worded(report, Some(&request.record_id))
    }

    fn worded(&self, mut report: Report, run: Option<&str>) -> Report {
        self.command_line.iter().for_each(|line| line.conclude(&mut report));
        if self.gives_json { Report { text: nightly::as_json(&report, run, &[]), ..report } } else { report }
    }

    fn keep_store(&self, report: &mut Report) {
        let stored = match self.job() {
            _ if !report.ok || report.stored.values.is_empty() => Ok(()),
            Some(job) => job.change_store(&report.stored),
            None if self.command_line.is_some() => {
                warn(crate::wording::NOT_KEPT);
                Ok(())
            }
            None => self.state().store.apply(&report.stored).map_err(|refusal| refusal.to_string()),
        };
        if let Err(refusal) = stored {
            report.ok = false;
            report.text += &format!("\n\n{NOT_STORED} {refusal}");
            report.parts.iter_mut().for_each(|parts| parts.ending = format!("{NOT_STORED} {refusal}"));
        }
    }

    fn keep_effects(&self, report: &mut Report, spill_path: &Path) {
        // The limit is for a model. What `run` prints may be another program's input.
        if let Some(whole) = report.spill.take_if(|_| report.ok && self.command_line.is_some()) {
            report.text = whole;
        }
        spill::save(report, spill_path, self.limits.max_output_chars as usize);
        if !report.shapes.is_empty() {
            // Shapes are only hints.
            let _ = shape_cache::learn(&self.cache_folder.join(SHAPES_FILE), std::mem::take(&mut report.shapes));
        }
    }
}
