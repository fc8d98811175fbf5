//! The calls that a script made, and what became of each.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::credentials::hidden_in;
use crate::protocol::{ASK, Answer, CallState, Queued};
use crate::text::{counted, excerpt, words};
use crate::{pattern, refused};

const ARGUMENT_CHARS: usize = 120;
const DETAIL_CHARS: usize = 100;
/// More read-only calls than this become one line of counts.
const READS_LISTED: usize = 8;
/// Of more done calls than this that are alike, the first two and the last are listed.
const ALIKE_LISTED: usize = 5;
/// Follows the count of the calls that are left out for being alike.
pub const ALL_ALIKE: &str = " (all done, and like those above)";
const MAY_HAVE_HAPPENED: &str = "it may have taken effect";

struct Item {
    /// A resumed run keeps the ids of its record, so those do not tell the order.
    position: usize,
    tool: String,
    arguments: String,
    /// `None` until it is answered.
    state: Option<CallState>,
    detail: String,
    is_read_only: bool,
    is_undone: bool,
    accepts_exit: bool,
    is_beside: bool,
    may_be_batch: bool,
    /// Present if the tool sent an error as its result.
    error: Option<String>,
}

impl Item {
    fn state(&self) -> CallState {
        self.state.unwrap_or(CallState::Unknown)
    }

    /// What calls that are alike share, besides their tool: how a command starts, or the verb of a query.
    fn opening(&self) -> Vec<&str> {
        let numberless = |text| words(text).map(|word: &str| word.trim_end_matches(|c: char| c.is_ascii_digit()));
        match self.arguments.strip_prefix(r#"{"command":"#) {
            Some(command) => numberless(command.rsplit("&& ").next().unwrap_or(command)).take(2).collect(),
            None => numberless(&self.arguments).take(2).filter(|word| !word.contains(char::is_lowercase)).collect(),
        }
    }

    /// Whether it is a list of rows for a server, or a command of several steps.
    fn has_parts(&self) -> bool {
        let Some(command) = self.arguments.strip_prefix(r#"{"command":""#) else {
            return self.may_be_batch && self.tool.starts_with("mcp__");
        };
        let bare = pattern!(r#"'[^']*('|$)|\\".*?(\\"|$)"#).replace_all(command, "");
        let is_setting = |step: &&str| step.starts_with("cd ") || step.starts_with("export ");
        bare.split("&& ").flat_map(|part| part.split("; ")).skip_while(is_setting).nth(1).is_some()
    }

    fn line(&self, id: u32) -> String {
        let arguments = hidden_in(&self.arguments);
        if self.is_undone {
            return format!("#{id} {} {arguments} — undone", self.tool);
        }
        let state = format!("{:?}", self.state()).to_lowercase();
        let detail = match (self.state(), self.detail.as_str()) {
            (CallState::Unknown, "") => format!("never answered; {MAY_HAVE_HAPPENED}"),
            (CallState::Unknown, detail) => format!("{}; {MAY_HAVE_HAPPENED}", detail.trim_end_matches('.')),
            (_, "") => "no output".to_owned(),
            (_, detail) => detail.to_owned(),
        };
        format!("#{id} {} {arguments} — {state}: {detail}", self.tool)
    }
}

/// A run's calls by id, for its error to list.
#[derive(Default)]
pub struct Ledger {
    entries: BTreeMap<u32, Item>,
    /// The tool of each call that has not had its turn.
    waiting: BTreeMap<u32, String>,
}

impl Ledger {
    /// `is_read_only` is what is known before the answer comes.
    pub fn open(&mut self, id: u32, tool: &str, input: &str, is_read_only: bool) {
        let arguments = excerpt(input, ARGUMENT_CHARS);
        self.waiting.remove(&id);
        let position = self.entries.len();
        self.entries.insert(
            id,
            Item {
                position,
                tool: tool.to_owned(),
                arguments,
                state: None,
                detail: String::new(),
                is_read_only,
                is_undone: false,
                accepts_exit: false,
                is_beside: false,
                may_be_batch: !is_read_only && refused::may_be_batch(input),
                error: None,
            },
        );
    }

    pub fn queue(&mut self, calls: &[Queued]) {
        self.waiting.extend(calls.iter().map(|call| (call.id, call.tool.clone())));
    }

    /// Empty if every call that the script made has started.
    pub fn describe_waiting(&self) -> String {
        match (self.waiting.first_key_value(), self.waiting.len()) {
            (None, _) => String::new(),
            (Some((id, tool)), 1) => format!("Call #{id} ({tool}) was still waiting for its turn, and never ran."),
            (Some((id, tool)), count) => {
                format!("{count} calls, from #{id} ({tool}) on, were still waiting for their turn, and never ran.")
            }
        }
    }

    /// Gives the call's tool, unless no such call is open.
    pub fn close(&mut self, id: u32, answer: &Answer) -> Option<&str> {
        let entry = self.entries.get_mut(&id).filter(|entry| entry.state.is_none())?;
        entry.state = Some(if entry.accepts_exit && answer.is_bad_exit() { CallState::Done } else { answer.state });
        entry.is_read_only |= answer.is_read_only();
        entry.error = refused::error_in(answer).filter(|_| !entry.is_read_only);
        entry.detail = match (answer.state, answer.exit_code) {
            // What a script read is its own to print or not.
            (CallState::Done, _) if entry.is_read_only => counted(answer.text.len(), "byte"),
            (CallState::Done, _) if entry.is_beside => "started".to_owned(),
            (CallState::Failed, Some(code)) => {
                format!("exit {code} {}", excerpt(&answer.text, DETAIL_CHARS)).trim_end().to_owned()
            }
            _ => excerpt(&answer.text, DETAIL_CHARS),
        };
        Some(&entry.tool)
    }

    /// The script takes this command's exit code, which may be yet to come.
    pub fn accept_exit(&mut self, id: u32) {
        let Some(entry) = self.entries.get_mut(&id) else { return };
        entry.accepts_exit = true;
        if entry.state == Some(CallState::Failed) {
            entry.state = Some(CallState::Done);
        }
    }

    /// This command runs beside the script, and ends with it.
    pub fn start_beside(&mut self, id: u32) {
        self.entries.entry(id).and_modify(|entry| entry.is_beside = true);
    }

    /// The commands that ran beside the script, and the other side effects that were done after the first of them.
    pub fn started_beside(&self) -> (Vec<u32>, Vec<u32>) {
        let done = || self.entries.iter().filter(|(_, entry)| entry.state() == CallState::Done && !entry.is_read_only);
        let first = done().filter(|(_, entry)| entry.is_beside).map(|(_, entry)| entry.position).min();
        let since = done().filter(|(_, entry)| first.is_some_and(|first| entry.position >= first));
        since.map(|(&id, _)| id).partition(|id| self.entries[id].is_beside)
    }

    /// The side effects that are unknown since their tool sent an error as its result.
    pub fn errors_as_results(&self) -> Vec<u32> {
        self.entries.iter().filter(|(_, entry)| entry.error.is_some()).map(|(&id, _)| id).collect()
    }

    /// The side effects that failed, and held several rows or steps.
    pub fn maybe_half_done(&self) -> Vec<u32> {
        let failed = self.entries.iter().filter(|(_, it)| it.state() == CallState::Failed && !it.is_read_only);
        failed.filter(|(_, entry)| entry.has_parts()).map(|(&id, _)| id).collect()
    }

    /// The one of those that a resume will take as failed, if the run ends with `error`.
    pub fn refused(&self, error: &str) -> Option<u32> {
        let errors = self.entries.iter().filter_map(|(&id, it)| Some((id, it.error.clone()?, it.may_be_batch)));
        refused::the_refused(errors, error)
    }

    /// The middle of each long series of calls that are alike and went well.
    fn repetitive(&self) -> HashSet<u32> {
        let mut series: HashMap<_, Vec<u32>> = HashMap::new();
        for (&id, entry) in &self.entries {
            if entry.state() == CallState::Done && !entry.is_read_only && !entry.detail.starts_with("exit ") {
                series.entry((&entry.tool, entry.opening())).or_default().push(id);
            }
        }
        series.values().filter(|ids| ids.len() > ALIKE_LISTED).flat_map(|ids| &ids[2..ids.len() - 1]).copied().collect()
    }

    /// Whether the script was given data, which could be mended.
    pub fn has_reads(&self) -> bool {
        self.entries.values().any(|entry| entry.is_read_only && entry.state() == CallState::Done && entry.tool != ASK)
    }

    /// What these calls changed has been put back.
    pub fn undo(&mut self, ids: &[u32]) {
        for id in ids {
            self.entries
                .entry(*id)
                .and_modify(|entry| (entry.is_undone, entry.state) = (true, Some(CallState::Denied)));
        }
    }

    pub fn has_open_calls(&self) -> bool {
        self.entries.values().any(|entry| entry.state.is_none())
    }

    pub fn forget_open_calls(&mut self) {
        self.entries.retain(|_, entry| entry.state.is_some());
    }

    /// Whether running the script afresh could do something twice, or pay twice.
    pub fn is_worth_resuming(&self) -> bool {
        self.has_effects_besides("")
    }

    /// The same, leaving out the calls of `tool`.
    pub fn has_effects_besides(&self, tool: &str) -> bool {
        self.entries.values().filter(|entry| entry.tool != tool).any(|entry| match entry.state() {
            CallState::Done => !entry.is_read_only || entry.tool == ASK,
            state => !entry.is_read_only && state == CallState::Unknown,
        })
    }

    /// Every side effect has a line.
    pub fn describe(&self) -> String {
        self.describe_within(usize::MAX, "")
    }

    /// Lists what fits in `budget` bytes, unknown calls first, and says that the rest is in `whole_at`.
    pub fn describe_within(&self, budget: usize, whole_at: &str) -> String {
        if self.entries.is_empty() {
            return String::new();
        }
        let folds = self.entries.values().filter(|entry| entry.is_read_only).count() > READS_LISTED;
        let folded = self.entries.values().filter(|entry| entry.is_read_only);
        // The script may have failed on what its last call gave.
        let is_listed = |entry: &Item| !folds || !entry.is_read_only || entry.position + 1 == self.entries.len();
        let alike = if budget == usize::MAX { HashSet::new() } else { self.repetitive() };
        let mut listed: Vec<_> =
            self.entries.iter().filter(|(id, entry)| is_listed(entry) && !alike.contains(id)).collect();
        listed.sort_by_key(|(_, entry)| (entry.state() != CallState::Unknown, entry.state() == CallState::Done));
        let mut spent = 0;
        let fits = |(_, line): &(usize, String)| {
            spent += line.len() + 1;
            spent <= budget
        };
        let shown: BTreeMap<_, _> =
            listed.iter().map(|&(&id, entry)| (entry.position, entry.line(id))).take_while(fits).collect();
        let left_out = listed.len() - shown.len() + alike.len();
        let which = if left_out == alike.len() { ALL_ALIKE } else { "" };

        let mut lines = vec!["Calls that ran:".to_owned()];
        lines.extend(shown.into_values());
        lines.extend((left_out > 0).then(|| format!("… and {left_out} more, listed in {whole_at}{which}")));
        lines.extend(folds.then(|| counts(folded)));
        lines.join("\n")
    }
}

fn counts<'a>(entries: impl Iterator<Item = &'a Item>) -> String {
    let mut tools: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for entry in entries {
        let (all, not_done) = tools.entry(&entry.tool).or_default();
        *all += 1;
        *not_done += usize::from(entry.state() != CallState::Done);
    }
    let count = |(tool, (all, not_done))| match not_done {
        0 => format!("{all} {tool}"),
        _ => format!("{all} {tool} ({not_done} not done)"),
    };
    format!("Read-only: {}", tools.into_iter().map(count).collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ledger() -> Ledger {
        let mut ledger = Ledger::default();
        for id in 1..=1004 {
            ledger.open(id, if id <= 1000 { "Read" } else { "Bash" }, &format!("{{\"n\":{id}}}"), id <= 1000);
        }
        for id in 2..=1001 {
            ledger.close(id, &Answer::new(CallState::Done, "two\nlines"));
        }
        ledger.close(1002, &Answer { exit_code: Some(3), ..Answer::new(CallState::Failed, "oops") });
        ledger.close(1003, &Answer::new(CallState::Denied, "a rule"));
        ledger
    }

    #[test]
    fn a_thousand_reads_cost_one_line() {
        insta::assert_snapshot!(ledger().describe(), @r#"
        Calls that ran:
        #1001 Bash {"n":1001} — done: two lines
        #1002 Bash {"n":1002} — failed: exit 3 oops
        #1003 Bash {"n":1003} — denied: a rule
        #1004 Bash {"n":1004} — unknown: never answered; it may have taken effect
        Read-only: 1000 Read (1 not done)
        "#);
    }

    #[test]
    fn a_short_list_keeps_the_unknown_and_says_where_the_rest_is() {
        let text = ledger().describe_within(90, "/file");
        assert!(text.contains("#1004") && text.contains("… and 3 more, listed in /file"), "{text}");
    }
}
