//! When a file that the session has read or written changes on disk, Claude Code sends the model its new text. That is
//! of no use for a file that the model never saw.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use super::channel::Action;
use super::link::Hooks;
use super::session::Session;
use crate::pattern;

/// Each note of a batch is answered before the next is known, so each name takes a line.
const FILES_NAMED: usize = 3;
/// A note that comes this soon after another is of the same request. A later one takes a look at the conversation.
const SOON: Duration = Duration::from_millis(200);

/// The notes of one request.
pub struct Batch {
    /// How many messages came before it.
    messages: u32,
    seen_by_model: Vec<String>,
    at: Instant,
    /// How many of its notes were about files that the model never saw.
    unseen: usize,
}

/// By agent.
pub type Batches = Mutex<HashMap<Option<String>, Batch>>;

/// The note itself, one line for the first few of a batch, or nothing.
pub async fn instead(session: &Session, hooks: &Hooks, agent: Option<String>, note: String) -> Option<String> {
    let conversation = session.conversation();
    let path =
        pattern!(r"^Note: (/.*?) (?:changed on disk|was modified)").captures(&note).map(|found| found[1].to_owned());
    let Some(path) = path.filter(|path| conversation.files.is_known(path)) else { return Some(note) };
    let (came_at, mut batches) = (Instant::now(), conversation.change_notes.lock().await);
    if batches.get(&agent).is_none_or(|batch| came_at >= batch.at + SOON) {
        let Ok((messages, seen_by_model)) = hooks.act(Action::SeenFiles(agent.clone())).await else {
            return Some(note);
        };
        let unseen = batches.get(&agent).filter(|batch| batch.messages == messages).map_or(0, |batch| batch.unseen);
        batches.insert(agent.clone(), Batch { messages, seen_by_model, at: Instant::now(), unseen });
    }
    let batch = batches.get_mut(&agent)?;
    batch.at = Instant::now();
    let is_its_name =
        |given: &String| *given == path || path.ends_with(&format!("/{}", pattern!("^[.~]/").replace(given, "")));
    if batch.seen_by_model.iter().any(is_its_name) {
        return Some(note);
    }
    batch.unseen += 1;
    match batch.unseen {
        1 => Some(format!(
            "{path}, which only scripts have read or written, has changed on disk since. Read it before you edit it."
        )),
        2..=FILES_NAMED => Some(format!("{path} has changed on disk too.")),
        count => (count == FILES_NAMED + 1).then(|| "More such files have changed on disk.".to_owned()),
    }
}
