//! The time limit, which does not count the time that a person takes to decide.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

pub struct Clock {
    pub limit_ms: u32,
    deadline: Instant,
    paused_at: Option<Instant>,
}

impl Clock {
    pub fn start(limit_ms: u32) -> Self {
        Self { limit_ms, deadline: Instant::now() + Duration::from_millis(limit_ms.into()), paused_at: None }
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        if is_paused {
            self.paused_at.get_or_insert_with(Instant::now);
        } else if let Some(since) = self.paused_at.take() {
            self.deadline += since.elapsed();
        }
    }

    pub async fn run_out(&self) {
        match self.paused_at {
            Some(_) => std::future::pending().await,
            None => sleep_until(self.deadline).await,
        }
    }
}
