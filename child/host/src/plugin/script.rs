//! The body of the codemode tool: one script, from its request to its end.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::rc::Rc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::process::Command;
use tokio::task::spawn_local;
use uuid::Uuid;

use super::background::Background;
use super::channel::{Action, Ended, Json, Script};
use super::ending::{self, Outcome};
use super::link::Hooks;
use super::run::Run;
use super::saved_scripts::RunLine;
use super::session::Session;
use super::{background, history, saved_scripts};
use crate::claude_code::description::CLAUDE_CODE;
use crate::nightly::{self, Job};
use crate::protocol::{Request, Terms};
use crate::record::{Journal, Opening, Restart};
use crate::relay::{self, Child, SharedJournal};
use crate::source;

/// Claude Code redraws ten times a second at most.
const REDRAW: Duration = Duration::from_millis(120);
const SPARE_PAUSE: Duration = Duration::from_millis(10);

pub fn spawn_child(binary: &Path) -> io::Result<Child> {
    // Claude Code kills the host's whole group. In a group of its own, a child sees the host go and removes its socket.
    Child::spawn(Command::new(binary).arg("serve").process_group(0).stderr(Stdio::piped()))
}

pub fn opening(script: &Script) -> Opening {
    Opening {
        records: script.records(),
        owner: format!("{}-{}", script.session_id, script.agent_id.as_deref().unwrap_or("main")),
        id: format!("r{:08x}", Uuid::new_v4().as_fields().0),
        code: script.code.clone(),
        // A subagent's shell never moves.
        folder: script.agent_id.is_none().then(|| script.cwd.clone()),
        arguments: script.resume.clone(),
    }
}

/// An error means that nothing ran.
pub async fn run(session: &Rc<Session>, hooks: &Hooks, script: Script) -> Result<Ended, String> {
    let line = script.words.as_deref().map(RunLine::read);
    let wants_json = line.as_ref().is_some_and(|line| line.flags.json);
    match start(session, hooks, script, line, wants_json).await {
        Err(why) if wants_json => {
            Ok(Ended { result: Json(json!({ "deny": nightly::refusal_as_json(why) })), row: None })
        }
        outcome => outcome,
    }
}

async fn start(
    session: &Rc<Session>,
    hooks: &Hooks,
    script: Script,
    line: Option<RunLine>,
    wants_json: bool,
) -> Result<Ended, String> {
    session.set_dialog_open(script.is_dialog_open);
    let job = match line {
        Some(line) => saved_scripts::job(hooks, &script, line).await?,
        None => None,
    };
    let options = source::Script::new(&script.code).map(|script| script.options).unwrap_or_default();
    let (run, child, request) = begin(session, hooks, script, job, wants_json, Rc::default())?;
    run.is_atomic.set(options.atomic);
    let is_due = background::is_due(&run, &options);
    let mut running = Box::pin(to_the_end(run.clone(), child, request));
    tokio::select! {
        biased;
        () = is_due => Ok(background::go_on(&run, running)),
        outcome = &mut running => Ok(outcome.into_ended()),
    }
}

fn begin(
    session: &Rc<Session>,
    hooks: &Hooks,
    script: Script,
    job: Option<Job>,
    wants_json: bool,
    background: Rc<Background>,
) -> Result<(Rc<Run>, Child, Request), String> {
    let spare = session
        .spare
        .take()
        .and_then(|(binary, mut child)| (binary == script.binary && child.is_alive()).then_some(child));
    let child = spare
        .map_or_else(|| spawn_child(script.binary.as_ref()), Ok)
        .map_err(|error| format!("Nothing ran, since {} cannot be started: {error}. Try again.", script.binary))?;
    let opening = opening(&script);
    let spill_path = format!("{}/codemode-{}.txt", script.results_folder, opening.id);
    let (journal, mut record) = match &job {
        Some(job) => job.open_journal(opening)?,
        None => Journal::open(opening).map_err(|refusal| refusal.to_string())?,
    };
    record.iter_mut().for_each(|record| super::outdated::mark(record, &script.cwd, &script.root));
    let request = Request {
        token: Uuid::new_v4().to_string(),
        code: script.code.clone(),
        args: None,
        limits: script.settings.limits.clone(),
        host: CLAUDE_CODE.clone(),
        timeout_ms: None,
        tools: script.callable.clone(),
        unlisted: script.unlisted(),
        servers: Vec::new(),
        spill_path,
        record_id: journal.id(),
        record,
        terms: Terms { wants_parts: wants_json, ..background::terms(&script) },
    };
    let run = Run::new(session, hooks, script, SharedJournal::new(journal), background);
    if let Some(job) = job {
        let _ = run.job.set(job);
        history::note(&run, &Value::Null);
    }
    run.background.latest.replace(Rc::downgrade(&run));
    session.runs.borrow_mut().insert(hooks.within.unwrap_or_default(), run.clone());
    Ok((run, child, request))
}

async fn to_the_end(run: Rc<Run>, child: Child, request: Request) -> Outcome {
    let relayed = relay::run(Ok(child), &request, &run, &run.journal, &run.interrupted);
    let ran = tokio::select! { ran = relayed => ran, never = tick(&run) => never };
    let mut outcome = ending::close(&run, ran, &request).await;
    let restart = run.journal.lock().take_restart().filter(|_| !run.interrupted.is_cancelled());
    if let Some(Restart { arguments, folder }) = restart {
        let script = Script { resume: arguments, cwd: folder.unwrap_or(run.script.cwd.clone()), ..run.script.clone() };
        match begin(&run.session, &run.hooks, script, None, request.terms.wants_parts, run.background.clone()) {
            Ok((again, child, request)) => {
                again.is_atomic.set(run.is_atomic.get());
                return Box::pin(to_the_end(again, child, request)).await;
            }
            Err(why) => outcome.text = why,
        }
    }
    run.session.runs.borrow_mut().remove(&run.hooks.within.unwrap_or_default());
    spawn_local(start_spare(run.session.clone(), run.script.binary.clone()));
    outcome
}

/// Starting a process is a fifth of a short script's time. The pause lets the last script's result go first.
async fn start_spare(session: Rc<Session>, binary: String) {
    tokio::time::sleep(SPARE_PAUSE).await;
    if session.runs.borrow().len() == session.background().len() && session.spare.borrow().is_none() {
        session.spare.replace(spawn_child(binary.as_ref()).ok().map(|child| (binary, child)));
    }
}

/// Redraws the row, keeps the history up to date, and lets undo see a pause between commands.
async fn tick<T>(run: &Run) -> T {
    let (mut shown, mut noted) = (Value::Null, Value::Null);
    loop {
        tokio::time::sleep(REDRAW).await;
        run.undo.borrow_mut().tick();
        let progress = run.tally.borrow().progress(run);
        // For one that is killed while nobody watches.
        let latest = json!([progress["callCount"], run.tally.borrow().ended_count]);
        if (run.job.get().is_some() || run.is_in_background()) && latest != noted {
            history::note(run, &progress);
            noted = latest;
        }
        if progress != shown {
            run.hooks.tell(Action::Progress((run.script.tool_use_id.clone(), Json(progress.clone()))));
            shown = progress;
        }
    }
}
