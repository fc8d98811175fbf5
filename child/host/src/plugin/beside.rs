//! Commands that run beside a script, from `.start()`.

use std::rc::Rc;

use serde_json::{Value, json};

use super::call::NestedCall;
use super::run::Run;
use super::task::Task;
use crate::record::Line;

pub fn is_beside(call: &NestedCall) -> bool {
    call.order.command.as_ref().is_some_and(|command| command.is_beside)
}

pub fn keep(call: &NestedCall, task: Rc<Task>) {
    call.run.beside.borrow_mut().insert(task.path.clone(), (call.order.id, task));
}

/// The file of the output of a command that now runs beside the script.
pub fn file(call: &NestedCall) -> Option<String> {
    call.found.borrow().task.as_ref().filter(|_| is_beside(call)).map(|task| task.path.clone())
}

pub async fn state(run: &Run, file: &str, stops: bool) -> Result<Value, String> {
    let known = run.beside.borrow_mut().get_mut(file).map(|(call, task)| (std::mem::take(call), task.clone()));
    let (call, task) = known.ok_or("This command ended with the run that started it. Start it anew.")?;
    // It ends with this run, so a resume must not take it for still running.
    if call != 0 {
        run.journal.lock().write(&Line::Doubted(vec![call]));
    }
    if stops {
        task.stop.cancel();
        task.ended.cancelled().await;
    }
    let bytes = std::fs::metadata(file).map_or(0, |file| file.len());
    Ok(json!({ "bytes": bytes, "hasEnded": task.ended.is_cancelled(), "exitCode": task.noticed.get() }))
}
