//! Notices the host's death. Stdin is closed from the start, so only a changed parent tells of it.

use std::os::unix::process::parent_id;
use std::time::Duration;

use tokio::time::{Instant, Interval, interval_at};

const CHECK_EVERY: Duration = Duration::from_millis(100);

pub struct Parent {
    pid: u32,
    checks: Interval,
}

impl Parent {
    pub fn watch(pid: u32) -> Self {
        Self { pid, checks: interval_at(Instant::now() + CHECK_EVERY, CHECK_EVERY) }
    }

    pub async fn has_gone(&mut self) {
        loop {
            self.checks.tick().await;
            if parent_id() != self.pid {
                return;
            }
        }
    }
}
