//! Recovers the output of a command in the foreground, which Claude Code trims, and cuts if the command failed.
//!
//! The command writes to a file that is removed when it ends, so that file is opened meanwhile. Nothing names the file,
//! so it is told from those of other commands by its text.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;

use super::Ran;
use super::tasks::{TaskEnd, as_result};
use super::whole::lossy;
use crate::limits::RESULT_BYTES;
use crate::pattern;

/// A shell takes longer than this to start.
const PAUSE: Duration = Duration::from_millis(1);
/// The first command of a session may start seconds late.
const LOOKS: usize = 30_000;
/// The first new file may be another command's.
const FURTHER_LOOKS: usize = 500;
/// How many of the project's conversations are looked at, besides this one.
const OTHER_FOLDERS: usize = 8;

/// What the file says of Claude Code's result.
#[derive(Debug, PartialEq)]
pub enum Recovered {
    /// It lacks nothing, or is not that of a command which ran to its end.
    AsItIs,
    /// A result in its place, with how the command ended if that was a failure.
    Whole(Value, Option<TaskEnd>),
    /// The file was missed, or several fit.
    InDoubt,
}

pub struct OutputFiles {
    coming: UnboundedReceiver<File>,
    opened: Vec<File>,
}

/// Where the file may be. `results_folder` is `…/<project>/<conversation>/tool-results`.
///
/// Claude Code stays with the folder of the conversation that ran its first command, also after /clear or /resume.
fn folders(results_folder: &Path) -> BTreeSet<PathBuf> {
    let name = |up| results_folder.ancestors().nth(up).and_then(Path::file_name).unwrap_or_default();
    let owner = results_folder.ancestors().find_map(|folder| folder.metadata().ok());
    let own = format!("claude-{}", owner.map_or(0, |folder| folder.uid()));
    let bases =
        [std::env::var_os("CLAUDE_CODE_TMPDIR").map(PathBuf::from), Some(std::env::temp_dir()), Some("/tmp".into())];
    let projects = BTreeSet::from_iter(bases.into_iter().flatten().map(|base| base.join(&own).join(name(2))));
    let conversations = projects.iter().flat_map(|project| fs::read_dir(project).into_iter().flatten().flatten());
    let with_time = |folder: PathBuf| Some((Reverse(folder.metadata().ok()?.modified().ok()?), folder));
    let by_last_use = BTreeSet::from_iter(conversations.filter_map(|entry| with_time(entry.path().join("tasks"))));
    let others = by_last_use.into_iter().take(OTHER_FOLDERS).map(|(_, folder)| folder);
    projects.iter().map(|project| project.join(name(1)).join("tasks")).chain(others).collect()
}

fn open_new(folders: &BTreeSet<PathBuf>, ready: oneshot::Sender<()>, opened: &UnboundedSender<File>) {
    let listed = || {
        let entries = folders.iter().flat_map(|folder| fs::read_dir(folder).into_iter().flatten().flatten());
        entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file())).map(|entry| entry.path())
    };
    let (mut seen, mut left) = (HashSet::<_>::from_iter(listed()), LOOKS);
    let _ = ready.send(());
    while left > 0 && !opened.is_closed() {
        std::thread::sleep(PAUSE);
        left -= 1;
        for file in listed().filter(|path| seen.insert(path.clone())).flat_map(File::open) {
            left = left.min(FURTHER_LOOKS);
            let _ = opened.send(file);
        }
    }
}

/// Takes at least what JavaScript's `trim` does.
fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

impl OutputFiles {
    /// Before the command starts. It looks from a thread, since the host's own may be busy for all of a command's life.
    pub async fn watch(results_folder: &str) -> Self {
        let ((opened, coming), (ready, is_ready)) = (unbounded_channel(), oneshot::channel());
        let results_folder = PathBuf::from(results_folder);
        let _ = std::thread::Builder::new().spawn(move || open_new(&folders(&results_folder), ready, &opened));
        let _ = is_ready.await;
        Self { coming, opened: Vec::new() }
    }

    pub async fn until_one_is_open(&mut self) {
        self.opened.extend(self.coming.recv().await);
    }

    pub fn has_any(&mut self) -> bool {
        self.opened.extend(std::iter::from_fn(|| self.coming.try_recv().ok()));
        !self.opened.is_empty()
    }

    /// Other commands may have started meanwhile, so it is the one text that fits. Its final line ends come apart.
    fn only(&self, fits: impl Fn(&str) -> bool) -> Option<(String, String)> {
        let read = |file: &File| {
            let mut bytes = Vec::new();
            file.take(RESULT_BYTES as u64 + 1).read_to_end(&mut bytes).ok().filter(|&length| length <= RESULT_BYTES)?;
            let whole = lossy(&bytes);
            let (text, line_ends) = super::whole::split_line_ends(&whole);
            Some((text.to_owned(), line_ends.to_owned()))
        };
        let mut texts = BTreeMap::from_iter(self.opened.iter().filter_map(read).filter(|(text, _)| fits(text)));
        texts.pop_first().filter(|_| texts.is_empty())
    }

    /// What a command that is still running has printed. Empty if that could be another's.
    pub fn so_far(mut self) -> String {
        let is_alone = self.has_any() && self.opened.len() == 1;
        self.only(|_| is_alone).unwrap_or_default().0
    }

    /// Also gives the line ends that were taken off the end of the output.
    pub fn recover(mut self, ran: &Ran) -> (Recovered, Option<String>) {
        self.has_any();
        let Some((shown, end)) = output_in(ran) else { return (Recovered::AsItIs, None) };
        let cut = end
            .and_then(|_| pattern!(r"(?s)^(.+?)\n\.\.\. \[\d+ characters truncated\] \.\.\.\n(.+)$").captures(shown));
        let is_its_cut = |text: &str| {
            cut.as_ref().is_some_and(|parts| trim(text).starts_with(trim(&parts[1])) && text.contains(trim(&parts[2])))
        };
        let (whole, line_ends) = self.only(|text| trim(text) == trim(shown) || is_its_cut(text)).unzip();
        let recovered = match (whole, end) {
            (None, _) => Recovered::InDoubt,
            (Some(whole), _) if whole == shown.trim_end_matches(['\r', '\n']) => Recovered::AsItIs,
            (Some(whole), Some(end)) => Recovered::Whole(as_result(&whole, end), Some(end)),
            (Some(whole), None) => {
                let mut result = ran.result.clone();
                result["stdout"] = whole.into();
                Recovered::Whole(result, None)
            }
        };
        (recovered, line_ends)
    }
}

/// What Claude Code has kept of the output of a command that ran to its end, and that end if it was a failure.
fn output_in(ran: &Ran) -> Option<(&str, Option<TaskEnd>)> {
    if ran.has_result() {
        let is_plain = ran.result["backgroundTaskId"].is_null() && ran.result["persistedOutputPath"].is_null();
        return Some((ran.result["stdout"].as_str().filter(|_| is_plain)?, None));
    }
    let code = super::shell::error(ran.text()).filter(|_| ran.is_error)?.exit_code?;
    let output = ran.text().split_once('\n').map_or("", |(_, output)| output);
    // The sandbox's report follows the output, and is not in the file.
    Some((output.split("<sandbox_violations>").next()?, Some(TaskEnd::Exited(code))))
}

#[cfg(test)]
mod tests {
    use std::io::{Seek, Write};

    use serde_json::json;

    use super::*;

    fn recovered(files: &[&str], ran: &Ran) -> Recovered {
        let holding = |text: &&str| {
            let mut file = tempfile::tempfile().unwrap();
            file.write_all(text.as_bytes()).and_then(|()| file.rewind()).unwrap();
            file
        };
        OutputFiles { coming: unbounded_channel().1, opened: files.iter().map(holding).collect() }.recover(ran).0
    }

    #[test]
    fn a_success_is_whole_only_by_the_one_text_that_fits() {
        let ran = Ran { result: json!({ "stdout": "a" }), ..Ran::default() };
        assert_eq!(recovered(&["b", "\na\t\n"], &ran), Recovered::Whole(json!({ "stdout": "\na\t" }), None));
        assert_eq!(recovered(&["a\n", "a"], &ran), Recovered::AsItIs);
        for files in [&[][..], &["b"], &["a", "\na"]] {
            assert_eq!(recovered(files, &ran), Recovered::InDoubt, "{files:?}");
        }
    }

    #[test]
    fn a_failure_gets_back_its_middle_and_its_last_blanks() {
        let failure = |text: &str| Ran { is_error: true, text: Some(text.to_owned()), ..Ran::default() };
        let end = TaskEnd::Exited(3);
        for (file, text) in [
            ("a\t", "Exit code 3\na"),
            (" ", "Exit code 3"),
            ("a\nb\nc", "Exit code 3\na\n\n... [3 characters truncated] ...\n\nc"),
        ] {
            assert_eq!(recovered(&[file], &failure(text)), Recovered::Whole(as_result(file, end), Some(end)));
            assert_eq!(recovered(&[], &failure(text)), Recovered::InDoubt);
        }
        assert_eq!(recovered(&[], &failure("Exit code 143\nCommand timed out after 1s")), Recovered::AsItIs);
    }
}
