//! The child words a failure before it is known what an undo leaves of the run. This brings that report up to date.

use regex_lite::Captures;

use super::run::Run;
use crate::claude_code::tools::SHELL;
use crate::ending::how_to_resume;
use crate::ledger::ALL_ALIKE;
use crate::pattern;
use crate::protocol::Report;

const CALLS: &str = "Calls that ran:\n";
const SOME_UNDONE: &str = " (like those above, and marked there if undone)";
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
    let is_listed = |id: &u32| calls.lines().any(|line| line.starts_with(&format!("#{id} ")));
    let hides_undone = calls.contains(ALL_ALIKE) && !undone.iter().all(is_listed);
    let calls = if hides_undone { calls.replace(ALL_ALIKE, SOME_UNDONE) } else { calls.into_owned() };
    // What follows the offer is advice for a resume.
    match calls.split_once(&format!("\n{offer}")).filter(|_| is_all_back) {
        Some((calls, _)) => [before, CALLS, calls, "\n", START_ANEW].concat(),
        None => [before, CALLS, &calls].concat(),
    }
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

    #[test]
    fn folded_calls_are_not_called_done_once_they_are_undone() {
        let text = format!("{CALLS}#1 Edit {{}} — done: ok\n… and 9 more{ALL_ALIKE}\n{}\nAdvice", how_to_resume("r1"));
        assert!(reworded(&text, &[1], false).contains(ALL_ALIKE));
        let expected = format!("{CALLS}#1 Edit {{}} — undone\n… and 9 more{SOME_UNDONE}\n{START_ANEW}");
        assert_eq!(reworded(&text, &[1, 3], true), expected);
    }
}
