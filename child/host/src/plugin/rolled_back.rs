//! The child words a failure before it is known what an undo leaves of the run. This brings that report up to date.

use regex_lite::Captures;

use super::run::Run;
use crate::claude_code::tools::SHELL;
use crate::ending::how_to_resume;
use crate::pattern;
use crate::protocol::Report;

const CALLS: &str = "Calls that ran:\n";
const START_ANEW: &str = "Its changes to files were undone, so run the corrected script from its start. That runs its \
    commands again: leave out any that did something else which must not happen twice.";

/// `undone` are the calls of which nothing remains. With `is_all_back`, a resume has nothing to spare but commands.
fn reworded(text: &str, undone: &[u32], is_all_back: bool) -> String {
    let Some((before, calls)) = text.rsplit_once(CALLS) else { return text.to_owned() };
    let offer = how_to_resume("");
    let (offer, _) = offer.split_once(',').unwrap_or((&offer, ""));
    let marked = |call: &Captures<'_>| match call[2].parse() {
        Ok(id) if undone.contains(&id) => format!("{} — undone", &call[1]),
        _ => call[0].to_owned(),
    };
    let calls = pattern!(r"(?m)^(#(\d+) .*?) — (?:done|unknown): .*").replace_all(calls, marked);
    let lines = calls.split('\n').map(|line| if is_all_back && line.starts_with(offer) { START_ANEW } else { line });
    [before, CALLS, &Vec::from_iter(lines).join("\n")].concat()
}

pub fn amend(run: &Run, report: &mut Report) {
    let undo = run.undo.borrow();
    if report.ok || (undo.undone_calls.is_empty() && !undo.is_all_back) {
        return;
    }
    let is_all_back = undo.is_all_back && !run.journal.lock().has_effects_besides(SHELL);
    let ending = report.parts.as_mut().map(|parts| &mut parts.ending);
    for text in [&mut report.text].into_iter().chain(&mut report.spill).chain(ending) {
        *text = reworded(text, &undo.undone_calls, is_all_back);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn undone_calls_are_marked_and_a_resume_is_offered_only_if_something_stays() {
        let offer = how_to_resume("r1");
        let text = format!("#1 own — done: x\n\n{CALLS}#1 Edit {{}} — done: ok\n#2 Bash {{}} — done: ok\n{offer}");
        let calls = format!("#1 own — done: x\n\n{CALLS}#1 Edit {{}} — undone\n#2 Bash {{}} — done: ok\n");
        assert_eq!(reworded(&text, &[1], false), calls.clone() + &offer);
        assert_eq!(reworded(&text, &[1], true), calls + START_ANEW);
    }
}
