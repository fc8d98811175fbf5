//! Finds the saved scripts that no Read rule keeps from a script, and serves `/codemode run`, `save` and `scripts`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::future::join_all;

use super::channel::{Action, Script, StateKey};
use super::dialog::{NO, ask_person};
use super::link::Hooks;
use super::queries::may_read;
use crate::nightly::{self, Job};
use crate::pattern;
use crate::protocol::flags::RunFlags;
use crate::saved::{self, FOLDER, Saved, arguments};

const RESUME: &str = "Yes, resume it";
const FRESH: &str = "No, start from the beginning";
const LISTING_CHARS: usize = 1600;
/// Claude Code's own patience with a server that is starting is 30 s.
const SERVER_WAITS: usize = 300;
const SERVER_PAUSE: Duration = Duration::from_millis(100);

/// The project's, and then the user's.
async fn folders(hooks: &Hooks) -> Result<[PathBuf; 2], String> {
    hooks.place().await.map(|place| [place.root, place.home].map(|folder| format!("{folder}/{FOLDER}").into()))
}

/// With the text of the one that `name` means.
pub async fn readable(hooks: &Hooks, name: &str) -> Result<Vec<Saved>, String> {
    let folders = folders(hooks).await?;
    let found = saved::find(&folders, name);
    // A project's file needs a plain yes, since it could be a link to any file outside.
    let verdicts = join_all(
        found.iter().map(|Saved { path, .. }| may_read(hooks, path, Path::new(path).starts_with(&folders[1]))),
    )
    .await;
    Ok(found.into_iter().zip(verdicts).filter_map(|(script, may)| may.then_some(script)).collect())
}

/// For the model.
pub async fn listing(hooks: &Hooks) -> Result<String, String> {
    let (scripts, mut chars) = (readable(hooks, "").await?, 0);
    let fits = |line: &&str| {
        chars += line.chars().count() + 1;
        chars <= LISTING_CHARS
    };
    let mut lines: Vec<_> = scripts.iter().map(|script| &*script.line).take_while(fits).collect();
    lines.extend((lines.len() < scripts.len()).then_some("Object.keys(scripts) has more."));
    Ok(if lines.is_empty() {
        String::new()
    } else {
        format!("Saved scripts, to await in a script:\n{}", lines.join("\n"))
    })
}

/// `words` holds the verb, and then the rest of the line.
pub async fn serve(hooks: &Hooks, words: &[String]) -> Result<String, String> {
    match words {
        [verb, ..] if verb == "scripts" => list(hooks).await,
        [verb, line] if verb == "run" && !line.is_empty() => {
            let line = RunLine::read(line);
            caller(hooks, &line).await.map_err(|why| if line.flags.json { nightly::refusal_as_json(why) } else { why })
        }
        [_, line] if !line.is_empty() => save(hooks, line).await,
        _ => Err("Use /codemode run NAME key=value …, or /codemode save NAME what it does.".to_owned()),
    }
}

async fn list(hooks: &Hooks) -> Result<String, String> {
    let lines: Vec<_> =
        readable(hooks, "").await?.iter().map(|Saved { line, path, .. }| format!("{line}\n  {path}")).collect();
    let none = "There are no saved scripts. /codemode save NAME keeps the last that succeeded.";
    Ok(if lines.is_empty() { none.to_owned() } else { lines.join("\n") })
}

/// What follows `/codemode run`.
pub struct RunLine {
    name: String,
    /// As JSON, or why they cannot be read. The flags say how that is to be reported.
    args: Result<String, String>,
    pub flags: RunFlags,
}

impl RunLine {
    pub fn read(line: &str) -> Self {
        let mut flags = RunFlags::default();
        let line = arguments::take_flags(line, &mut flags);
        let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let args = arguments::from_line(arguments::take_flags(rest, &mut flags)).map_err(|error| error.to_string());
        Self { name: name.to_owned(), args, flags }
    }
}

/// Takes the job that follows `/codemode run`, and settles whether it resumes. `None` if there is no such script.
pub async fn job(
    hooks: &Hooks,
    script: &Script,
    RunLine { name, args, flags }: RunLine,
) -> Result<Option<Job>, String> {
    let (args, scripts) = (args?, saved::find(&folders(hooks).await?, &name));
    let Some(found) = saved::pick(&scripts, &name) else { return Ok(None) };
    let mut job = Job::take(script.data_folder.as_ref(), script.root.as_ref(), &found.name, &args, flags)?;
    if let Some(question) = job.question(&script.code) {
        let labels = [RESUME, NO, FRESH];
        match ask_person(hooks, question, &labels).await.as_deref() {
            Some(RESUME) => job.flags.resume = true,
            Some(FRESH) => job.flags.fresh = true,
            _ => {}
        }
    }
    Ok(Some(job))
}

/// A script that calls the saved one, given once the servers have started.
async fn caller(hooks: &Hooks, line: &RunLine) -> Result<String, String> {
    let code = saved::caller(&folders(hooks).await?, &line.name, line.args.as_ref()?);
    for _ in 0..SERVER_WAITS {
        if !hooks
            .state(StateKey::Servers)
            .await
            .as_array()
            .into_iter()
            .flatten()
            .any(|server| server["state"] == "pending")
        {
            break;
        }
        tokio::time::sleep(SERVER_PAUSE).await;
    }
    Ok(code)
}

async fn save(hooks: &Hooks, line: &str) -> Result<String, String> {
    let (forces, words): (Vec<_>, Vec<_>) = line.split_whitespace().partition(|word| *word == "--force");
    let file = words.first().copied().unwrap_or_default();
    let (name, ending) =
        file.rsplit_once('.').filter(|(_, ending)| matches!(*ending, "js" | "ts")).unwrap_or((file, "js"));
    if !saved::is_name(name) {
        return Err("A script's name has only letters, digits, - and _, and no path.".to_owned());
    }
    let code: Option<String> = hooks.act(Action::LastScript(())).await?;
    let code = code.ok_or("No script has succeeded in this conversation, so there is none to save.")?;
    let code = pattern!(r"(?s)^\s*```\w*\n(.*)```\s*$").replace(&code, "$1");
    let [folder, _] = folders(hooks).await?;
    let path_of = |ending| folder.join(format!("{name}.{ending}"));
    let path = ["js", "ts"].map(path_of).into_iter().find(|path| path.exists()).unwrap_or(path_of(ending));
    let about = if words.len() > 1 { format!("// {}\n", words[1..].join(" ")) } else { String::new() };
    let write = || {
        fs::create_dir_all(&folder)?;
        // A link is replaced, and what it leads to is left alone.
        if !forces.is_empty() {
            let _ = fs::remove_file(&path);
        }
        writeln!(File::create_new(&path)?, "{about}{}", code.trim())
    };
    let shown = path.display();
    let store = if code.contains("load(") { " Run so, it has a store of its own, which starts empty." } else { "" };
    match write() {
        Ok(()) => Ok(format!("Saved as {shown}. Run it with /codemode run {name}.{store}")),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            Err(format!("{shown} exists. Add --force to replace it."))
        }
        Err(error) => Err(format!("{shown}: {error}")),
    }
}
