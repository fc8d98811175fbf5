//! Runs scripts, each in its own child, and keeps what outlasts one: the store, the record, shapes and long output.

mod calls;
mod child;
mod deadline;
mod record;
mod relay;
mod spill;
mod store;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use codemode::catalog::shape_cache;
use codemode::host::Host;
use codemode::limits::Limits;
use codemode::protocol::{Message, Question, Report, Request};
use codemode::run::cut::head_and_tail;
use codemode::run::ledger::Ledger;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use self::calls::Calls;
use self::child::{Child, Fault};
use self::record::Records;
use self::relay::{Entry, Journal};
use self::store::Store;
use crate::client::Caller;
use crate::toolbox::Toolbox;
use crate::wording;

const SHAPES_FILE: &str = "shapes.json";

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Script {
    pub code: String,
    pub timeout_ms: Option<u32>,
    pub resume: Option<bool>,
}

#[derive(Default)]
struct State {
    store: Store,
    record: Records,
    spare: Option<Child>,
}

pub struct Runner {
    pub limits: Limits,
    cache_folder: PathBuf,
    /// Made only when some output is too long to show.
    spill_folder: PathBuf,
    state: Mutex<State>,
}

/// The text of the learned shapes.
pub fn shapes(cache_folder: &Path) -> String {
    fs::read_to_string(cache_folder.join(SHAPES_FILE)).unwrap_or_default()
}

fn failure(text: String) -> Report {
    Report { text, ..Report::default() }
}

/// The report for a child that gave none.
fn report_for_dead_child(fault: &Fault, journal: &Journal, request: &Request) -> Report {
    let mut ledger = Ledger::default();
    for Entry { call, answer, .. } in &journal.calls {
        ledger.open(call.id, &call.tool, call.input.get());
        ledger.close(call.id, answer);
    }
    let text = |output: &str, calls: String| {
        let resume = if ledger.has_side_effects() { wording::RESUME } else { "" };
        let parts = [output.trim_end(), &format!("The run failed: {fault}."), &calls, resume];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
    };
    let (half, path) = (request.limits.max_output_chars as usize / 2, &request.spill_path);
    let shown = text(&head_and_tail(&journal.output, half, path), ledger.describe_within(half, path));
    Report { spill: Some(text(&journal.output, ledger.describe())).filter(|whole| *whole != shown), ..failure(shown) }
}

impl Runner {
    pub fn new(limits: Limits, cache_folder: &Path) -> Self {
        let spill_folder = std::env::temp_dir().join(format!("{}-{}", crate::NAME, Uuid::new_v4().simple()));
        Self { limits, cache_folder: cache_folder.to_owned(), spill_folder, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder panics")
    }

    pub fn shapes(&self) -> String {
        shapes(&self.cache_folder)
    }

    /// Starts the next script's process now, so that the script does not wait for it.
    pub fn warm_up(&self) {
        let mut state = self.state();
        state.spare = state.spare.take().or_else(|| Child::spawn().ok());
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
        let record = match (script.resume == Some(true)).then(|| self.state().record.lend()).transpose() {
            Ok(record) => record,
            Err(missing) => return failure(missing.to_string()),
        };
        let spill_name = format!("output-{:08x}.txt", Uuid::new_v4().as_fields().0);
        let request = Request {
            token: Uuid::new_v4().to_string(),
            code: script.code,
            limits: self.limits.clone(),
            host: Host::command_line(),
            timeout_ms: script.timeout_ms,
            tools: toolbox.callable(),
            unlisted: toolbox.withheld().into_iter().chain(toolbox.pseudo_tools().map(|(name, _)| name)).collect(),
            servers: toolbox.servers(),
            spill_path: self.spill_folder.join(spill_name).to_string_lossy().into_owned(),
            record,
        };
        let mut journal = Journal::default();
        let outcome = self.run_child(&request, toolbox, caller, cancelled, &mut journal).await;
        let mut report = outcome.unwrap_or_else(|fault| report_for_dead_child(&fault, &journal, &request));
        self.state().record.note_run(request.record, journal.into_trace(), report.ok);
        self.keep_effects(&mut report, Path::new(&request.spill_path));
        report
    }

    async fn run_child(
        &self,
        request: &Request,
        toolbox: &Toolbox,
        caller: &Caller,
        cancelled: &CancellationToken,
        journal: &mut Journal,
    ) -> Result<Report, Fault> {
        let spare = self.state().spare.take_if(Child::is_alive);
        let mut child = spare.map_or_else(Child::spawn, Ok)?;
        let reply = |question| match question {
            Question::Catalog { schemas } => serde_json::to_string(&toolbox.catalog(schemas, self.shapes()))
                .map_or_else(|error| Message::NoReply(error.to_string()), Message::Reply),
            Question::Store => Message::Reply(self.state().store.to_json()),
            Question::Tool(_) => Message::NoReply("the relay looks tools up".to_owned()),
            Question::Readable(_) => Message::NoReply("scripts have no file tools here".to_owned()),
        };
        let outcome = relay::run(&mut child, request, Calls::new(toolbox, caller), reply, cancelled, journal).await;
        if outcome.is_err() {
            child.kill().await;
        }
        if let Some(folder) = &journal.folder {
            let _ = fs::remove_dir_all(folder);
        }
        outcome
    }

    fn keep_effects(&self, report: &mut Report, spill_path: &Path) {
        spill::save(report, spill_path, self.limits.max_output_chars as usize);
        if report.ok
            && let Err(full) = self.state().store.apply(std::mem::take(&mut report.stored))
        {
            report.text += &format!("\n{full}");
        }
        if !report.shapes.is_empty() {
            // Shapes are only hints.
            let _ = shape_cache::learn(&self.cache_folder.join(SHAPES_FILE), std::mem::take(&mut report.shapes));
        }
    }
}
