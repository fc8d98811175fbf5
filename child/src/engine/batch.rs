//! The calls that a script has made since it last waited. The host keeps those of a `Promise.all` in order, and hears
//! only of the ones that may need it: 100 Reads, or Edits of 100 files, start with no query.

use std::collections::HashMap;

use crate::host::Host;
use crate::protocol::{Queued, Standing};

pub struct Batch {
    /// Whether the script has put them in a `Promise.all`, which is known only after they are made.
    pub keeps_order: bool,
    host: Host,
    number: u32,
    /// The first call on each file, as the script spelled its path.
    files: HashMap<String, u32>,
    /// The calls so far, while they are of one kind and need no turn.
    free: Option<Vec<(Queued, Standing)>>,
}

impl Batch {
    pub fn new(host: Host) -> Self {
        Self { keeps_order: false, host, number: 0, files: HashMap::new(), free: Some(Vec::new()) }
    }

    /// `joining` are the calls that the host has yet to hear of.
    pub fn end(&mut self, joining: &mut [(Queued, Standing)]) {
        if !std::mem::take(&mut self.keeps_order) {
            for (_, standing) in joining.iter_mut().filter(|(_, standing)| standing.batch == Some(self.number)) {
                (standing.batch, standing.file) = (None, None);
            }
        }
        self.number = self.number.wrapping_add(1);
        self.files.clear();
        self.free = Some(Vec::new());
    }

    /// Gives the calls that the host must now hear of, with this one last, or none if it needs no turn.
    pub fn add(&mut self, call: Queued, standing: Standing, has_lane: bool) -> Vec<(Queued, Standing)> {
        let argument = self.host.tools.get(&call.tool).and_then(|traits| traits.file.as_ref());
        let path = argument.and_then(|name| call.input[name].as_str());
        let file = path.map(|path| *self.files.entry(path.to_owned()).or_insert(call.id));
        let is_alike = |(first, _): &(Queued, Standing)| first.tool == call.tool;
        let is_free = !has_lane && file.is_none_or(|first| first == call.id);
        let is_free = is_free && self.free.as_ref().is_some_and(|free| free.first().is_none_or(is_alike));
        self.free.get_or_insert_default().push((call, Standing { batch: Some(self.number), file, ..standing }));
        if is_free { Vec::new() } else { self.free.take().unwrap_or_default() }
    }
}
