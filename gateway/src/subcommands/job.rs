//! What `run` does before it starts a saved script, which a scheduler may run night after night.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use codemode_host::nightly::{self, Job};
use codemode_protocol::flags::RunFlags;
use codemode_shared::saved;

use super::CommandError;
use super::process::print;
use crate::environment::Environment;
use crate::script::CommandLine;

pub fn take(
    environment: &Environment,
    file: &Path,
    words: &[String],
    folders: &[PathBuf],
    code: &str,
    flags: RunFlags,
) -> Result<CommandLine, String> {
    let name = file.to_str().filter(|_| !file.is_file()).unwrap_or_default();
    let scripts = saved::find(folders, name);
    let Some(script) = saved::pick(&scripts, name) else {
        let name = std::path::absolute(file).ok().filter(|_| file != "-").unwrap_or(file.to_owned());
        return Ok(CommandLine::File { name: name.display().to_string(), words: words.to_vec(), flags });
    };
    let args = saved::arguments::from_words(words).map_err(|error| error.to_string())?;
    let mut job = Job::take(&environment.data_folder(), &environment.cwd, &script.name, &args, flags)?;
    if let Some(question) = job.question(code).filter(|_| io::stdin().is_terminal() && io::stderr().is_terminal()) {
        let mut answer = String::new();
        let _ = write!(io::stderr(), "{question} Type resume, or fresh to start from the beginning: ");
        let _ = io::stdin().read_line(&mut answer);
        (job.flags.resume, job.flags.fresh) = (answer.trim() == "resume", answer.trim() == "fresh");
    }
    Ok(CommandLine::Job(job))
}

pub fn refuse(text: String, as_json: bool) -> Result<ExitCode, CommandError> {
    print(&if as_json { nightly::refusal_as_json(text) } else { text })?;
    Ok(ExitCode::FAILURE)
}
