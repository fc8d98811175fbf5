//! A guess, from its text, at where a command works. It only adds to what undo watches and reports, and to what waits its turn.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use globset::Glob;

use super::log::listed;
use super::version::real_path;
use crate::claude_code::tools::absolute;
use crate::limits::UNDO_LOOSE_FILES;
use crate::shell::Syntax;

/// Each costs a few looks at the disk.
const PATHS_NAMED: usize = 200;
/// What is in these changes by itself.
const NOT_FILES: [&str; 3] = ["/dev", "/proc", "/sys"];

#[derive(Default)]
pub struct Reach {
    /// Where its steps run.
    pub folders: BTreeSet<PathBuf>,
    /// Each of its words, taken for a path, and what its wildcards match.
    pub paths: BTreeSet<PathBuf>,
}

fn resolved(word: &str, folder: &Path) -> Option<PathBuf> {
    let is_quoted = word.contains(['\'', '"', '\\']);
    let word = if is_quoted { shlex::split(word)?.pop()? } else { word.to_owned() };
    let name = if word.starts_with('-') { word.split_once('=')?.1 } else { &word };
    let path = absolute(name, folder.to_str()?, std::env::home_dir().unwrap_or_default().to_str()?);
    (!NOT_FILES.iter().any(|top| Path::new(&path).starts_with(top))).then(|| real_path(path))
}

fn has_wildcard(word: &str) -> bool {
    word.contains(['*', '?', '['])
}

/// What the shell would put in the place of `pattern`, a full path. It reads no more entries than `room`.
fn matches(pattern: &Path, room: &mut usize) -> Vec<PathBuf> {
    let mut found = vec![PathBuf::new()];
    for name in pattern.iter().filter_map(|name| name.to_str()) {
        let is_known = |folder: &PathBuf| folder.join(name).exists();
        let glob = Glob::new(name).ok().filter(|_| has_wildcard(name) && !found.iter().any(is_known));
        let Some(glob) = glob.map(|glob| glob.compile_matcher()) else {
            found.iter_mut().for_each(|path| path.push(name));
            continue;
        };
        let fits = |path: &PathBuf| {
            let own = path.file_name().unwrap_or_default();
            glob.is_match(own) && (name.starts_with('.') || !own.as_encoded_bytes().starts_with(b"."))
        };
        // "$folder/*" gives the word "/*".
        let folders = found.iter().filter(|folder| folder.parent().is_some());
        let entries = Vec::from_iter(folders.flat_map(|folder| listed(folder)).take(*room));
        *room -= entries.len();
        found = entries.into_iter().filter(fits).collect();
    }
    found.retain(|path| path.exists());
    found
}

impl Reach {
    /// `shell` is the folder in which the command starts.
    pub fn of(command: &str, shell: &Path) -> Self {
        let (syntax, shell) = (Syntax::of_start(command), real_path(shell));
        let (mut folders, mut current) = (BTreeSet::new(), shell.clone());
        for words in syntax.likely_commands() {
            // An earlier cd may have ended with its subshell.
            let folder = |word: &str| {
                [&current, &shell].into_iter().filter_map(|from| resolved(word, from)).find(|path| path.is_dir())
            };
            let own = match words[..] {
                ["cd" | "pushd", .., word] => {
                    current = folder(word).unwrap_or_else(|| shell.clone());
                    continue;
                }
                ["git" | "make", ..] => words.windows(2).find(|pair| pair[0] == "-C").and_then(|pair| folder(pair[1])),
                _ => None,
            };
            folders.insert(own.unwrap_or_else(|| current.clone()));
        }
        if folders.is_empty() || (syntax.has_cd() && syntax.first_folder().is_none()) {
            folders.insert(shell);
        }
        let words = syntax.arguments().filter(|word| !word.contains('\n'));
        let from = BTreeSet::from_iter(folders.iter().chain([&current]));
        let named = words.flat_map(|word| from.iter().filter_map(move |folder| Some((word, resolved(word, folder)?))));
        let (named, mut room) = (Vec::from_iter(named.take(PATHS_NAMED)), UNDO_LOOSE_FILES);
        let patterns = named.iter().filter(|(word, _)| has_wildcard(word) && !word.starts_with('\''));
        let matched = patterns.flat_map(|(_, pattern)| matches(pattern, &mut room)).take(PATHS_NAMED).map(real_path);
        let paths = matched.chain(named.iter().map(|(_, path)| path.clone())).collect();
        Self { folders, paths }
    }
}
