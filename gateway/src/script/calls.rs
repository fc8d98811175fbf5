//! Makes one run's calls on the gateway's connections, and answers what its script needs to know.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use codemode_host::nightly::UnseenStore;
use codemode_host::relay::Driver;
use codemode_host::turns::{Nature, Turns};
use codemode_host::{disguised, lost_answer};
use codemode_protocol::limits::SETTLE_GRACE_MS;
use codemode_protocol::{ASK, Answer, Call, CallState, Query};
use codemode_shared::saved;
use serde::Serialize;
use tokio::sync::watch;
use uuid::Uuid;

use super::notes::Notes;
use super::{Runner, ask};
use crate::client::Caller;
use crate::toolbox::{Route, Toolbox};
use crate::upstream::Operation;
use crate::wording;

pub struct Calls<'a> {
    runner: &'a Runner,
    toolbox: &'a Toolbox,
    caller: &'a Caller,
    /// It grows with the tools that the script finds while it runs.
    routes: Mutex<HashMap<String, Route>>,
    /// For each call in flight, whether its server may have it.
    were_sent: Mutex<HashMap<u32, Arc<AtomicBool>>>,
    turns: Mutex<Turns>,
    model_calls: AtomicU32,
    pub notes: Notes,
    /// The script's name in the log.
    script: String,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder panics")
}

fn json(value: impl Serialize) -> Result<String, String> {
    serde_json::to_string(&value).map_err(|error| error.to_string())
}

impl<'a> Calls<'a> {
    pub fn new(runner: &'a Runner, toolbox: &'a Toolbox, caller: &'a Caller) -> Self {
        let (were_sent, turns, model_calls, notes) = Default::default();
        let script = format!("{:08x}", Uuid::new_v4().as_fields().0);
        Self {
            runner,
            toolbox,
            caller,
            routes: Mutex::new(toolbox.routes()),
            were_sent,
            turns,
            model_calls,
            notes,
            script,
        }
    }

    async fn answer(&self, call: &Call, was_sent: &AtomicBool) -> Answer {
        if call.tool == ASK {
            let made = self.model_calls.load(Ordering::Relaxed);
            return match ask::request(call.input.get(), self.caller, made, self.runner.max_model_calls) {
                Ok(params) => {
                    self.model_calls.fetch_add(1, Ordering::Relaxed);
                    was_sent.store(true, Ordering::Relaxed);
                    ask::answer(params, self.caller).await
                }
                Err(why) => Answer::new(CallState::Denied, why),
            };
        }
        let route = lock(&self.routes).get(&call.tool).cloned();
        match route {
            Some(Route { upstream, operation }) => {
                let mut answer = upstream.call(&operation, call.input.get(), self.caller, was_sent).await;
                if was_sent.load(Ordering::Relaxed) && !upstream.only_reads(&operation) {
                    lost_answer::doubt(&mut answer);
                }
                self.notes.inspect(&call.tool, &answer, &upstream);
                // A resource or a prompt is a document, and may open with any words.
                if matches!(operation, Operation::CallTool(_)) { disguised::unmasked(answer) } else { answer }
            }
            // As when a script uses `$`, which calls Bash.
            None => Answer::new(CallState::Denied, wording::MCP_ONLY),
        }
    }
}

impl Driver for Calls<'_> {
    const SETTLE: Duration = Duration::from_millis(SETTLE_GRACE_MS as u64);

    fn only_reads(&self, tool: &str) -> bool {
        tool == ASK || lock(&self.routes).get(tool).is_some_and(|route| route.upstream.only_reads(&route.operation))
    }

    async fn call(&self, call: Call) -> Option<Answer> {
        let was_sent = Arc::clone(lock(&self.were_sent).entry(call.id).or_default());
        let entry = self.toolbox.log.as_ref().map(|log| log.begin(&self.script, &call, &was_sent));
        let answer = self.answer(&call, &was_sent).await;
        if let Some(entry) = entry {
            entry.end(&answer);
        }
        lock(&self.were_sent).remove(&call.id);
        Some(answer)
    }

    fn may_have_run(&self, id: u32) -> bool {
        lock(&self.were_sent).get(&id).is_some_and(|was_sent| was_sent.load(Ordering::Relaxed))
    }

    async fn reply(&self, query: Query) -> Result<String, String> {
        let Self { runner, toolbox, .. } = self;
        match query {
            Query::Catalog { schemas } => json(toolbox.catalog(schemas, runner.shapes())),
            Query::Schema { tool, .. } => json(toolbox.catalog_of(&tool)),
            Query::Scripts(name) => {
                let found = saved::find(&runner.saved, &name);
                let unseen = |script| UnseenStore::of(&runner.data_folder, &runner.project, script, runner.job());
                match (saved::pick(&found, &name).and_then(unseen), runner.job()) {
                    (Some(unseen), Some(job)) => unseen.check(&job.store()?)?,
                    (Some(unseen), None) => unseen.check(&runner.state().store)?,
                    (None, _) => {}
                }
                json(found)
            }
            Query::Store if let Some(job) = runner.job() => job.store().map(|store| store.to_json()),
            Query::Store => Ok(runner.state().store.to_json()),
            Query::Turns(moves) => {
                let reads = moves.joining.iter().map(|(call, _)| self.only_reads(&call.tool));
                let natures = reads.map(|reads| Nature { reads, folder: None, elsewhere: Vec::new() }).collect();
                json(lock(&self.turns).advance(moves, natures))
            }
            Query::Reads(call) => json(self.only_reads(&call.tool)),
            Query::Tool(spelt) => {
                let found = toolbox.find_late(&spelt).await;
                lock(&self.routes).extend(found.clone());
                json(found.map(|(name, _)| name))
            }
            Query::Absence(_) => json(()),
            Query::Readable(_) | Query::Undo(_) | Query::Beside(..) => {
                Err("scripts have no file tools here".to_owned())
            }
            Query::Jobs(_) => Err("scripts do not run in the background here".to_owned()),
        }
    }

    fn halted(&self) -> Option<String> {
        self.caller.halted().map(str::to_owned)
    }

    fn waits(&self) -> watch::Receiver<usize> {
        self.caller.waits()
    }
}
