//! The child's side of one run for a host.

use std::io::{self, Write};
use std::os::unix::process::parent_id;
use std::process::ExitCode;

use super::Outcome;
use crate::protocol::{self, Event, Listening, Request};
use crate::run::Run;
use crate::run::socket::Socket;

/// Call it before the process has a second thread or an open file.
pub fn main() -> ExitCode {
    super::exit_code(serve())
}

fn serve() -> Outcome {
    let (parent, temp) = (parent_id(), std::env::temp_dir());
    let runtime = super::start_clean()?;
    let request: Request = super::read_json()?;
    let _in_runtime = runtime.enter();
    let (address, inbox) = Socket::bind(&temp)?.serve(request.token.clone());
    let run = Run::confined(request, parent);
    send(&[Event::Listening(Listening {
        version: protocol::VERSION,
        socket: address.path.to_string_lossy().into_owned(),
        folder: address.folder.as_ref().map(|folder| folder.path().to_string_lossy().into_owned()),
        timeout: run.timeout_ms,
    })]);
    let report = runtime.block_on(run.supervise(inbox, send)).into_report();
    // The folder goes first, since a host may kill this process as soon as it has the report.
    drop(address);
    tracing::debug!(ok = report.ok, "done");
    send(&[Event::Done(report)]);
    std::process::exit(0)
}

fn send(events: &[Event]) {
    // A host that no longer reads has died, which the supervisor notices by itself.
    let _ = io::stdout().write_all(&events.iter().map(protocol::line).collect::<Vec<_>>().concat());
}
