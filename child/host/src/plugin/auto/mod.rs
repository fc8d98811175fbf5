//! Auto mode: the classifier judges the script, and that verdict stands for the calls that it could see coming.

mod covered;
mod literal;
mod rules;
pub mod saved;
pub mod verdicts;
mod written;
