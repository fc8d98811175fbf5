//! `codemode-mcp`: one MCP server in front of the user's others, whose tools a model calls from a script.
//!
//! [`config`] finds the servers, [`upstream`] keeps each connected, and [`server`] offers the three tools. [`script`]
//! hosts each run in a confined copy of this program; the engine, the ledger and replay are the `codemode` library's.

mod call_log;
mod client;
mod config;
mod declarations;
mod environment;
mod exact;
mod lines;
mod listing;
mod lookup;
mod own_process;
mod policy;
mod rpc;
mod script;
mod secrets;
mod server;
mod servers;
mod sign_in;
mod slots;
mod subcommands;
mod toolbox;
mod upstream;
mod wording;

use std::process::ExitCode;

use clap::Parser;

use self::subcommands::{Command, CommandError};

const NAME: &str = env!("CARGO_PKG_NAME");
/// As for a mistake on the command line; 1 means that a script or a server failed.
const CANNOT_START: u8 = 2;

fn run(command: Command) -> Result<ExitCode, CommandError> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(command.run());
    // Dropping the runtime would wait for a read of stdin that may never end.
    runtime.shutdown_background();
    outcome
}

fn main() -> ExitCode {
    // A child confines itself, which it can do only while the process has one thread.
    match std::env::args_os().nth(1).as_deref().and_then(|role| role.to_str()) {
        Some(own_process::CHILD) => codemode::cli::serve::main(),
        Some(own_process::TETHER) => upstream::process::tether_main(),
        Some(own_process::LOG_KEEPER) => call_log::keeper::main(),
        _ => run(Command::parse()).unwrap_or_else(|error| {
            subcommands::warn(error);
            ExitCode::from(CANNOT_START)
        }),
    }
}

/// Property tests give the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
