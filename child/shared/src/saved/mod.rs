//! Saved scripts: the files in `.codemode/` folders. Only the host reads them.

pub mod arguments;
mod header;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::limits::SAVED_BYTES;
use crate::text::{is_identifier, quoted};

/// The folder that holds them, in a project and in the user's home.
pub const FOLDER: &str = ".codemode";

crate::wire! {
    /// One file.
    pub struct Saved {
        /// The file's name without its ending.
        pub name: String,
        /// Absolute.
        pub path: String,
        /// How to call it and what it does, on one line.
        pub line: String,
        /// Its text, or why that cannot be read. Present only for the script that was asked for.
        pub code: Option<Result<String, String>>,
    }
}

/// Whether a script can have this name. It cannot lead out of its folder, and needs no quoting.
pub fn is_name(name: &str) -> bool {
    !name.is_empty() && !name.starts_with('-') && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}

/// Whether `spelt` is `name` in another case or with other separators, as `myJob` is `my-job`.
pub fn is_spelling(spelt: &str, name: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    is_name(spelt) && letters(spelt) == letters(name)
}

fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(SAVED_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > SAVED_BYTES {
        return Err(io::Error::other(format!("it passes the limit of {} KiB for a saved script", SAVED_BYTES / 1024)));
    }
    crate::files::text_of(bytes)
}

/// As a script names it.
pub fn member(name: &str) -> String {
    if is_identifier(name) { format!("scripts.{name}") } else { format!("scripts[{}]", quoted(name)) }
}

/// The scripts in `folders`, by name, with the text of those that `wanted` may mean. An earlier folder wins, and then `.js`.
pub fn find(folders: &[PathBuf], wanted: &str) -> Vec<Saved> {
    let mut paths = BTreeMap::new();
    for folder in folders {
        let mut files: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path()).collect();
        files.sort();
        for path in files {
            let name = path.file_name().and_then(|name| name.to_str()?.rsplit_once('.'));
            if let Some((name, "js" | "ts")) = name
                && is_name(name)
                && path.is_file()
            {
                paths.entry(name.to_owned()).or_insert_with(|| path.clone());
            }
        }
    }
    let saved = |(name, path): (String, PathBuf)| {
        let code = read(&path).map_err(|error| error.to_string());
        let line = member(&name) + &header::summary(code.as_deref().unwrap_or_default());
        let code = is_spelling(wanted, &name).then_some(code);
        Saved { path: path.to_string_lossy().into_owned(), name, line, code }
    };
    paths.into_iter().map(saved).collect()
}

/// The script that `spelt` means: the one of that name, or else the only one like it.
pub fn pick<'a>(scripts: &'a [Saved], spelt: &str) -> Option<&'a Saved> {
    let alike: Vec<_> = scripts.iter().filter(|script| is_spelling(spelt, &script.name)).collect();
    alike.iter().copied().find(|script| script.name == spelt).or(alike.first().copied().filter(|_| alike.len() == 1))
}

/// What to say of a name that none of `scripts` has.
pub fn unknown(scripts: &[Saved], spelt: &str) -> String {
    const NAMED: usize = 20;
    let mut names: Vec<_> = scripts.iter().map(|script| script.name.as_str()).collect();
    let shown = quoted(&crate::text::excerpt(spelt, 100));
    if !is_name(spelt) {
        return format!(
            "{shown} is not a script's name, which has only letters, digits, - and _, and no path or ending."
        );
    }
    names.sort_by_key(|name| strsim::levenshtein(name, &shown));
    names.truncate(NAMED);
    match names.as_slice() {
        [] => {
            format!("There is no saved script {shown} that may be read, nor any other. Save one as {FOLDER}/NAME.js.")
        }
        _ => format!("There is no saved script {shown} that may be read. The nearest are: {}.", names.join(", ")),
    }
}

/// A script that does nothing but call a saved one, under that one's `// @options`. `args` is JSON.
pub fn caller(folders: &[PathBuf], name: &str, args: &str) -> String {
    let scripts = find(folders, name);
    let code = pick(&scripts, name).and_then(|script| script.code.as_ref()?.as_ref().ok());
    let options = code.and_then(|code| header::options_line(code)).map(|line| format!("{line}\n"));
    format!("{}await {}({})", options.unwrap_or_default(), member(name), if args == "{}" { "" } else { args })
}

/// Whether its options say so. That then holds for the script which calls it.
pub fn is_atomic(code: &str) -> bool {
    header::options_line(code)
        .is_some_and(|line| crate::source::Script::new(line).is_ok_and(|script| script.options.atomic))
}

/// The text to run. The limits are its caller's, so `// @options` is left out, and may stand below the description.
pub fn without_options(code: &str) -> String {
    header::options_line(code).map_or_else(|| code.to_owned(), |line| code.replacen(line, "", 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_folder_wins_and_only_scripts_count() {
        let root = tempfile::tempdir().unwrap();
        let folders = ["project", "home", "absent"].map(|name| root.path().join(name));
        for (path, text) in [
            ("project/my-job.ts", "// Near.\n// @options: {\"timeout_ms\": 5}\nargs.n"),
            ("project/api.d.ts", ""),
            ("project/notes.md", ""),
            ("project/folder.js/x", ""),
            ("home/my-job.js", "// Far."),
            ("home/b.js", "1"),
            ("home/b.ts", "// Typed."),
        ] {
            fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
            fs::write(root.path().join(path), text).unwrap();
        }
        let found = find(&folders, "myJob");
        let shown: Vec<_> = found.iter().map(|script| (script.line.as_str(), script.code.is_some())).collect();
        assert_eq!(shown, [("scripts.b()", false), (r#"scripts["my-job"]({n}) // Near."#, true)]);
        assert!(pick(&found, "../b").is_none() && unknown(&found, "../b").contains("no path"));
        assert_eq!(
            caller(&folders, "my_job", r#"{"n":1}"#),
            "// @options: {\"timeout_ms\": 5}\nawait scripts.my_job({\"n\":1})"
        );
    }
}
