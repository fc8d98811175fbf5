//! Works out what a person is shown of scripts, so that the hooks module need not: it is compiled at every start.

pub mod changes;
pub mod savings;
pub mod status;
