//! Asks a client of MCP 2026-07-28, which takes no requests.
//!
//! `execute` answers "input required" and its script stays alive. The client then sends the same `execute` again with
//! the answers, and that request waits for the script in place of the first.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use rmcp::model::{CallToolResponse, CallToolResult, ClientCapabilities, InputRequiredResult, InputResponses};
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::task::JoinHandle;
use tokio_util::sync::{CancellationToken, DropGuard};
use uuid::Uuid;

use super::caller::{Caller, Question, Way};
use crate::wording;

/// A client does not say when it gives up, so a script that it leaves waiting is cancelled after this.
const ANSWER_PATIENCE: Duration = Duration::from_secs(30 * 60);
/// The official SDKs give up on a request after ten tries, and the model would then learn nothing of what had run.
const MOST_ROUNDS: usize = 9;

struct Run {
    caller: Caller,
    rounds: usize,
    result: JoinHandle<CallToolResult>,
    questions: UnboundedReceiver<Question>,
    unanswered: BTreeMap<String, Question>,
    _cancels_when_dropped: DropGuard,
}

/// The scripts that wait for an answer, by the `requestState` that the client was given.
#[derive(Clone, Default)]
pub struct Rounds(Arc<Mutex<HashMap<String, Run>>>);

impl Rounds {
    fn waiting(&self) -> MutexGuard<'_, HashMap<String, Run>> {
        self.0.lock().expect("no holder panics")
    }

    /// Runs the script that `start` starts until it ends or asks. Dropping the future cancels it.
    pub async fn begin(
        &self,
        offers: ClientCapabilities,
        start: impl FnOnce(Caller, CancellationToken) -> JoinHandle<CallToolResult>,
    ) -> Option<CallToolResponse> {
        let ((asking, questions), cancelled) = (mpsc::unbounded_channel(), CancellationToken::new());
        let caller = Caller::new(offers, Way::InRounds(asking));
        let result = start(caller.clone(), cancelled.clone());
        let _cancels_when_dropped = cancelled.drop_guard();
        self.run(Run { caller, rounds: 0, result, questions, unanswered: BTreeMap::new(), _cancels_when_dropped }).await
    }

    /// `None` if no script waits under `state`.
    pub async fn go_on(&self, state: &str, answers: InputResponses) -> Option<CallToolResponse> {
        let mut run = self.waiting().remove(state)?;
        for (key, answer) in answers {
            if let Some(question) = run.unanswered.remove(&key) {
                let _ = question.answer.send(answer);
            }
        }
        self.run(run).await
    }

    pub fn cancel_all(&self) {
        self.waiting().clear();
    }

    async fn run(&self, mut run: Run) -> Option<CallToolResponse> {
        let new_key = || Uuid::new_v4().simple().to_string();
        run.unanswered.retain(|_, question| !question.answer.is_closed());
        let mut requests = BTreeMap::new();
        while requests.is_empty() {
            let mut asked = Vec::new();
            if run.unanswered.is_empty() {
                tokio::select! {
                    biased;
                    result = &mut run.result => return Some(result.ok()?.into()),
                    _ = run.questions.recv_many(&mut asked, usize::MAX) => {}
                }
            }
            run.unanswered.extend(asked.into_iter().map(|question| (new_key(), question)));
            if run.rounds == MOST_ROUNDS {
                run.caller.halt(wording::asked_too_often(MOST_ROUNDS));
                run.unanswered.clear();
            }
            // Dropping a question that is not valid MCP tells its asker that there is no answer.
            run.unanswered.retain(|key, question| {
                serde_json::from_value(question.request.clone())
                    .map(|request| requests.insert(key.clone(), request))
                    .is_ok()
            });
        }
        run.rounds += 1;
        let state = new_key();
        self.waiting().insert(state.clone(), run);
        let (rounds, expired) = (self.clone(), state.clone());
        tokio::spawn(async move {
            tokio::time::sleep(ANSWER_PATIENCE).await;
            rounds.waiting().remove(&expired);
        });
        Some(InputRequiredResult::new(Some(requests), Some(state)).into())
    }
}
