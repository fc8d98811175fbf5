//! What a direct call would have shown the model, and a script does not see. Each is one line after the script's output.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::line_endings::has_marks;
use super::run::Run;
use crate::claude_code::{OUTPUT_SO_FAR, instructions};
use crate::credentials::hidden_in;
use crate::text::excerpt;

const COMMAND_CHARS: usize = 120;
/// A failure's text leaves little room before Claude Code cuts it.
const TAIL_BYTES: usize = 600;
const MOST_NOTES: usize = 4;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Rewritten,
    NotUtf8,
    LineEndings,
    KeptStyle,
    LostComments,
    /// Of this tool.
    Caveat(String),
    CutCommand(u32),
}

#[derive(Default)]
pub struct Notes {
    /// The first of each kind.
    lines: RefCell<BTreeMap<Kind, String>>,
    /// Files that the script has read, and whose line endings have not been looked at.
    unsniffed: RefCell<BTreeSet<String>>,
    changed: RefCell<BTreeSet<PathBuf>>,
}

impl Notes {
    fn add(&self, kind: Kind, line: String) {
        self.lines.borrow_mut().entry(kind).or_insert(format!("[{line}]"));
    }

    pub fn rewritten(&self, command: &str) {
        let command = hidden_in(&excerpt(command, COMMAND_CHARS));
        self.add(
            Kind::Rewritten,
            format!("A hook changed this script's commands. The output of one came from: {command}"),
        );
    }

    pub fn output(&self, command: &str, output: &str) {
        if output.contains(char::REPLACEMENT_CHARACTER) {
            let advice = "For the bytes, use $`…`.bytes(), or pipe it through iconv";
            let command = hidden_in(&excerpt(command, COMMAND_CHARS));
            self.add(
                Kind::NotUtf8,
                format!("Output has U+FFFD in place of bytes that are not UTF-8. {advice}: {command}"),
            );
        }
    }

    pub fn caveat(&self, tool: &str, line: String) {
        if self.lines.borrow().len() < MOST_NOTES {
            self.add(Kind::Caveat(tool.to_owned()), line);
        }
    }

    /// `answer` came after the script's end, and has passed the user's hooks.
    pub fn cut_command(&self, id: u32, answer: &str) {
        if let Some((_, output)) = answer.split_once(OUTPUT_SO_FAR).filter(|_| self.lines.borrow().len() < MOST_NOTES) {
            let tail = &output[output.ceil_char_boundary(output.len().saturating_sub(TAIL_BYTES))..];
            self.add(Kind::CutCommand(id), format!("Call #{id} was stopped. Its output ended:\n{tail}"));
        }
    }

    pub fn kept_style(&self, path: &str) {
        let advice = "To convert it, write await writeBytes(path, Buffer.from(text)).";
        self.add(Kind::KeptStyle, format!("Write gave {path} its CRLF or BOM back. {advice}"));
    }

    /// `stringify` lays out anew a value that it cannot trace to a text.
    pub fn rewrote(&self, path: &str, old: &[u8], new: &str) {
        let has_comment = |text: &[u8]| {
            text.split(|&byte| byte == b'\n')
                .any(|line| line.starts_with(b"#") || line.windows(3).any(|it| it == b" # "))
        };
        if [".yml", ".yaml", ".toml"].iter().any(|end| path.ends_with(end))
            && has_comment(old)
            && !has_comment(new.as_bytes())
        {
            self.add(
                Kind::LostComments,
                format!("The new text of {path} has none of its comments. editData keeps them."),
            );
        }
    }

    pub fn read(&self, path: &str) {
        self.unsniffed.borrow_mut().insert(path.to_owned());
    }

    /// `new_text` is that of a file which was not there before.
    pub fn changed(&self, path: &str, new_text: Option<&str>) {
        self.changed.borrow_mut().insert(path.into());
        if new_text.is_some_and(|text| text.contains('\n') && !text.contains("\r\n"))
            && !self.lines.borrow().contains_key(&Kind::LineEndings)
            && let Some(source) = self.unsniffed.take().into_iter().find(|source| has_marks(source))
        {
            let advice = r"For CRLF, write text.replaceAll('\n', '\r\n'), and for an exact copy use cp.";
            self.add(
                Kind::LineEndings,
                format!("Read took the CRLF or BOM out of {source}, and new files such as {path} have LF. {advice}"),
            );
        }
    }
}

pub async fn of(run: &Run) -> Vec<String> {
    let mut notes: Vec<_> = run.notes.lines.take().into_values().collect();
    notes.extend(unseen_instructions(run).await);
    notes
}

async fn unseen_instructions(run: &Run) -> Option<String> {
    let mut changed = run.notes.changed.take();
    changed.extend(run.undo.borrow().command_changes().into_iter().map(|change| PathBuf::from(change.path)));
    let changed = Some(changed).filter(|changed| !changed.is_empty() && !run.is_by_person())?;
    let place = run.hooks.outside().place().await.ok()?;
    let (root, conversation) = (Path::new(&place.root), run.session.conversation());
    let mut named = conversation.named_instructions.borrow_mut();
    let found = instructions::applying_to(&changed, root, place.home.as_ref()).into_iter();
    let fresh = found.filter(|file| named.insert((run.script.agent_id.clone(), file.clone())));
    let names: Vec<_> = fresh.map(|file| file.strip_prefix(root).unwrap_or(&file).display().to_string()).collect();
    let advice = "Read any that you have not seen, and check the changes against them.";
    (!names.is_empty())
        .then(|| format!("[These instructions apply to files that the script changed: {}. {advice}]", names.join(", ")))
}
