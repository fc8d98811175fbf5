//! Which recorded call the script is reading the clock or drawing random values for. It has not made that call yet.

use super::Replay;
use super::loops::is_same_site;
use crate::protocol::Trace;

/// Where this script draws the values for the recorded calls of one site.
pub struct Draw {
    call_site: Vec<(u32, u32)>,
    site: Vec<(u32, u32)>,
}

impl Replay {
    /// The call's id, and the times that were read for it.
    pub fn upcoming_times(&self) -> Option<(u32, Vec<(f64, u32)>)> {
        let call = &self.entries[self.upcoming(|trace| !trace.clock.is_empty())?].call;
        Some((call.id, call.trace.clock.clone()))
    }

    /// The seed for a draw at `site`. The rest of a retried item gets none, or it would take the next item's values.
    pub fn upcoming_seed(&mut self, site: Vec<(u32, u32)>) -> Option<[u32; 8]> {
        let at = self.upcoming(|trace| trace.seed.is_some())?;
        let trace = &self.entries[at].call.trace;
        let known = self.draws.iter().find(|draw| is_same_site(&draw.call_site, &trace.site));
        if let Some(retried) = self.retrying.filter(|_| !self.entries[at].had_company()) {
            let items = self.loop_around(retried);
            let is_past_next_item = items.items().iter().any(|&item| item < at && self.is_ahead(item));
            if is_past_next_item || known.is_some_and(|draw| !is_same_site(&draw.site, &site)) {
                return None;
            }
        }
        if known.is_none() {
            self.draws.push(Draw { call_site: trace.site.clone(), site });
        }
        trace.seed
    }

    fn upcoming(&self, has_values: impl Fn(&Trace) -> bool) -> Option<usize> {
        let mut ahead = (0..self.entries.len()).take_while(|_| !self.is_used_up).filter(|&at| self.is_ahead(at));
        let next = ahead.find(|&at| {
            let entry = &self.entries[at];
            has_values(&entry.call.trace) || (entry.is_side_effect() && !entry.had_company())
        })?;
        has_values(&self.entries[next].call.trace).then_some(next)
    }
}
