//! The trusted side. It decides whether and when a script's calls run, and writes all that outlasts a run.
//!
//! [`relay`] runs one script for a driver, which makes the calls. The gateway is one driver. [`plugin`] is the other:
//! the process that serves the hooks module, with all that it knows of Claude Code in `claude_code`.

#![forbid(unsafe_code)]

pub mod ask;
mod claude_code;
pub mod disguised;
pub mod exposure;
pub mod lost_answer;
pub mod nightly;
pub mod plugin;
pub mod record;
pub mod relay;
mod store;
pub mod turns;
mod undo;

use codemode_protocol::{self as protocol, framing, limits, text, wire};
use codemode_shared::{catalog, credentials, ending, files, ledger, pattern, saved, shell, source, wrapped};

/// Gives each type its form on the plugin's channel, and in tests its TypeScript declaration.
macro_rules! channel {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}
pub(crate) use channel;

/// Property tests give the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
