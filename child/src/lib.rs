//! Runs one model-written script in a confined QuickJS, and relays its tool calls to a host.
//!
//! **This library is internal.** It serves the `codemode` and `codemode-mcp` binaries and their
//! tests, and changes without notice. The stable surface is the script API and the command lines.
//!
//! A run has three parts:
//!
//! - A *host* starts a child process, writes a `Request`, and answers its calls. The
//!   child is not trusted, so the host decides what may run and keeps what outlasts the run.
//! - The child's *supervisor* (`run`) owns the socket, the deadline, the ledger and the output, so
//!   it can report even when the engine is stuck.
//! - The *engine* (`engine`) is QuickJS on its own thread. `source` prepares the script for it,
//!   and `js/` holds what the script sees. The crates in `builtins/` and `quickjs/` make it quicker.
//!
//! Nothing here is trusted once a script runs. The host is `codemode-host`, which only `main.rs` names.

#![deny(missing_docs)]

pub mod cli;
mod confine;
mod data;
mod engine;
mod locale;
mod replay;
mod results;
mod run;
mod web;

use codemode_protocol::{self as protocol, framing, host, limits, store, text};
use codemode_shared::{
    catalog, credentials, cut, ending, failure, files, json, ledger, refused, saved, shell, source, wrapped,
};
