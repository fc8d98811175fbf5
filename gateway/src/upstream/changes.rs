//! Decides when a server's tools are listed again: on need, and seldom for a server that cries wolf.

use std::time::Duration;

use tokio::time::Instant;

/// After this many lists in a row that showed nothing new, notices are acted on only once in each [`QUIET`].
const MOST_FALSE_ALARMS: u32 = 3;
const QUIET: Duration = Duration::from_secs(2);

/// How up to date a list must be.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    /// With each announced change, unless the notices are being damped.
    Recent,
    /// With each announced change, as when the list decides what may run.
    Exact,
    /// Made anew, since not every server announces a change.
    Fresh,
}

#[derive(Default)]
pub struct Changes {
    pub announced: u64,
    listed: u64,
    false_alarms: u32,
    last_try: Option<Instant>,
}

impl Changes {
    /// Whether a list must be made to cover the first `notices` notices.
    pub fn is_due(&self, notices: u64, need: Need) -> bool {
        let is_damped = self.false_alarms >= MOST_FALSE_ALARMS && self.last_try.is_some_and(|at| at.elapsed() < QUIET);
        self.listed < notices && !(need == Need::Recent && is_damped)
    }

    /// Until it is noted as listed, a try counts as a false alarm.
    pub fn note_try(&mut self) {
        self.false_alarms = self.false_alarms.saturating_add(1);
        self.last_try = Some(Instant::now());
    }

    pub fn note_listed(&mut self, notices: u64, has_changed: bool) {
        self.listed = notices;
        if has_changed {
            self.false_alarms = 0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn false_alarms_damp_notices_for_a_while_but_never_for_a_rule() {
        let mut changes = Changes::default();
        for notices in 1..=3 {
            assert!(changes.is_due(notices, Need::Recent));
            changes.note_try();
            changes.note_listed(notices, false);
            assert!(!changes.is_due(notices, Need::Exact));
        }
        assert_eq!([changes.is_due(4, Need::Recent), changes.is_due(4, Need::Exact)], [false, true]);
        changes.last_try = Instant::now().checked_sub(QUIET);
        assert!(changes.is_due(4, Need::Recent));
    }
}
