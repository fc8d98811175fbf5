//! What every command has to do with its process: output, signals and the exit code.

use std::io::{self, Write};
use std::process::ExitCode;

use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

pub fn warn(text: impl std::fmt::Display) {
    // A client may have closed stderr.
    let _ = writeln!(io::stderr(), "{}: {text}", crate::NAME);
}

pub fn print(text: &str) -> io::Result<()> {
    match writeln!(io::stdout(), "{}", text.strip_suffix('\n').unwrap_or(text)) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

pub fn status(is_success: bool) -> ExitCode {
    if is_success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Cancelled by the signals that ask a program to end.
pub fn interruption() -> io::Result<CancellationToken> {
    let interrupted = CancellationToken::new();
    for kind in [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()] {
        let (mut signals, interrupted) = (signal(kind)?, interrupted.clone());
        tokio::spawn(async move {
            signals.recv().await;
            interrupted.cancel();
        });
    }
    Ok(interrupted)
}
