//! What both sides of the trust boundary use: reading scripts, commands and JSON, and describing tools and calls.

#![forbid(unsafe_code)]

pub mod catalog;
pub mod credentials;
pub mod cut;
pub mod ending;
pub mod failure;
pub mod files;
pub mod json;
pub mod ledger;
pub mod refused;
pub mod saved;
pub mod shell;
pub mod source;
pub mod wrapped;

use codemode_protocol::{self as protocol, limits, text, wire};

/// A pattern that is compiled when it is first used. It is too slow for a text of megabytes.
#[macro_export]
macro_rules! pattern {
    ($pattern:expr) => {{
        static PATTERN: std::sync::LazyLock<regex_lite::Regex> =
            std::sync::LazyLock::new(|| regex_lite::Regex::new($pattern).expect("the pattern is valid"));
        &*PATTERN
    }};
}

/// Property tests give the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
