//! The plugin's host: one process for a session of Claude Code, which runs no script and ends with its stdin.

mod allowance;
mod ask;
mod auto;
mod background;
mod beside;
mod bytes;
mod call;
mod change_notes;
pub(crate) mod changes;
mod channel;
mod checked;
mod dialog;
mod edits;
mod ending;
mod events;
mod exact;
mod files;
mod grant;
mod history;
mod in_front;
mod line_endings;
mod lines;
mod link;
mod notes;
mod outdated;
mod own_folder;
mod price;
mod project_checks;
mod proposal;
mod put_back;
mod queries;
mod rewritten;
mod rolled_back;
mod run;
mod saved_scripts;
mod script;
mod self_test;
mod servers;
mod session;
mod shell;
mod slash_command;
mod status;
mod suspects;
mod tally;
mod task;
mod totals;

use std::io::{self, BufRead};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;
use tokio::task::{LocalSet, spawn_local};
use tokio::time::{sleep, timeout};

use self::channel::{Action, Json, Request, ToHooks, ToHost};
use self::link::Hooks;
use self::session::Session;
use crate::exposure::plan;
use crate::{pattern, protocol};

/// Claude Code gives a hook 10 s, apart from its waits on the plugin API.
const UNAIDED: Duration = Duration::from_secs(2);
/// When Claude Code exits it signals its children, and answers may still be in the pipe.
const LAST_LINES: Duration = Duration::from_millis(50);
/// For the scripts that are running then to stop, and leave their records.
const WINDING_UP: Duration = Duration::from_secs(3);

/// `binary` is started for each script.
pub fn serve(binary: PathBuf) -> io::Result<()> {
    let (sender, mut lines) = mpsc::unbounded_channel();
    std::thread::spawn(move || {
        io::stdin().lock().split(b'\n').map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let session = Rc::new(Session::new(binary));
    LocalSet::new().block_on(&tokio::runtime::Builder::new_current_thread().enable_all().build()?, async {
        let [mut terminate, mut hang_up, mut interrupt] =
            [signal(SignalKind::terminate())?, signal(SignalKind::hangup())?, signal(SignalKind::interrupt())?];
        let signalled = async {
            tokio::select! { _ = terminate.recv() => {}, _ = hang_up.recv() => {}, _ = interrupt.recv() => {} }
            sleep(LAST_LINES).await;
        };
        let listened = async {
            while let Some(line) = lines.recv().await {
                receive(&session, &line)?;
            }
            Ok(())
        };
        let outcome = tokio::select! { () = signalled => Ok(()), outcome = listened => outcome };
        // The answers that have come reach the record first.
        tokio::task::yield_now().await;
        session.end();
        let _ = timeout(WINDING_UP, session.scripts.wait()).await;
        outcome
    })
}

fn receive(session: &Rc<Session>, line: &[u8]) -> io::Result<()> {
    let link = &session.link;
    match protocol::parse(line) {
        Ok(ToHost::Reply { id, value: Json(value) }) => link.deliver(id, Ok(value)),
        Ok(ToHost::Error { id, message }) => link.deliver(id, Err(message)),
        Ok(ToHost::Request { id, request }) => drop(spawn_local(answer(session.clone(), id, *request))),
        // As for a result that is nested too deeply. Only that message fails.
        Err(error) => {
            let start = String::from_utf8_lossy(&line[..line.len().min(40)]);
            let found = pattern!(r#"^\{"(\w+)":\{"id":(\d+)"#).captures(&start);
            let (kind, id) = found
                .and_then(|found| Some((found.get(1)?.as_str(), found[2].parse().ok()?)))
                .ok_or(error.to_string())
                .map_err(io::Error::other)?;
            let message = format!("codemode could not read a message from Claude Code: {error}");
            if kind == "request" { link.send(&ToHooks::Error { id, message }) } else { link.deliver(id, Err(message)) }
        }
    }
    Ok(())
}

async fn answer(session: Rc<Session>, id: Option<u32>, request: Request) {
    let hooks = Hooks { link: session.link.clone(), within: id };
    let holding = async {
        sleep(UNAIDED).await;
        hooks.tell(Action::Hold(()));
        std::future::pending().await
    };
    let outcome =
        tokio::select! { biased; outcome = handle(&session, &hooks, request) => outcome, never = holding => never };
    let Some(id) = id else { return };
    session.link.send(&match outcome {
        Ok(value) => ToHooks::Reply { id, value: Json(value) },
        Err(message) => ToHooks::Error { id, message },
    });
}

fn json(value: impl Serialize) -> Result<Value, String> {
    serde_json::to_value(value).map_err(|error| error.to_string())
}

async fn handle(session: &Rc<Session>, hooks: &Hooks, request: Request) -> Result<Value, String> {
    match request {
        Request::Script(script) if script.starter == channel::Starter::Command => {
            return json(session.scripts.track_future(slash_command::serve(session, hooks, *script)).await);
        }
        Request::Script(script) if auto::saved::is_for_show(session, &script) => {
            return Err("Nothing ran: this code is only for auto mode to read.".to_owned());
        }
        Request::Script(script) => {
            return json(session.scripts.track_future(script::run(session, hooks, *script)).await?);
        }
        Request::Check(event) => return json(events::check(hooks, &session.calls(&event.keys), event).await),
        Request::Judge(event) => return json(auto::verdicts::judge(hooks, &session.calls(&event.keys), event).await?),
        Request::Permission(event) => {
            return json(events::permission(hooks, &session.calls(&event.keys), event).await?);
        }
        Request::Run(event) => return json(events::run(hooks, &session.calls(&event.keys), event).await?),
        Request::AwaitServers((code, bystanders)) => {
            return json(servers::await_needed(hooks, &code, &bystanders).await);
        }
        Request::ChangeNote((agent, text)) => return json(change_notes::instead(session, hooks, agent, text).await),
        Request::Plan(request) => return json(plan::plan(request)),
        Request::Keep(keeping) => return json(totals::with_row(keeping)),
        Request::Summary(Json(row)) => return json(tally::summary(&row)),
        Request::SavedListing(()) => return json(saved_scripts::listing(hooks).await?),
        Request::Saved(words) => return json(saved_scripts::serve(hooks, &words).await?),
        Request::Status(facts) => return json(self_test::status(session, facts).await),
        Request::Interrupt(request) => session.interrupt(request),
        Request::Dialog(is_open) => session.set_dialog_open(is_open),
        Request::Foreign(path) => session.note_foreign(None, path.as_deref()),
        Request::Forget(agent) => session.forget(agent).await,
        Request::Cleared(cleared) => {
            session.calls(&[cleared.key]).iter().for_each(|call| call.clear(cleared.is_by_rule))
        }
    }
    Ok(Value::Null)
}
