//! `--log`: one line of JSON for each call that a script makes, since the client's own log shows only the script.

pub mod keeper;

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use codemode_protocol::text::excerpt;
use codemode_protocol::{Answer, Call, CallState};
use serde_json::{Value, json};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use self::keeper::Keeper;
use crate::exact;
use crate::secrets::{Found, Secrets};
use crate::subcommands::warn;

const FORMAT_VERSION: u32 = 1;
const ERROR_CHARS: usize = 500;

pub struct CallLog {
    file: File,
    keeper: Keeper,
    secrets: Arc<Secrets>,
    has_failed: AtomicBool,
}

/// A call in flight. Its line is written when this is dropped, so a call that is cut off has one too.
pub struct OpenCall<'a> {
    log: &'a CallLog,
    was_sent: &'a AtomicBool,
    began: Instant,
    line: Value,
    found: Found,
    key: u64,
    ending: Option<(CallState, Option<String>)>,
}

impl CallLog {
    pub fn open(path: &Path, secrets: Arc<Secrets>) -> io::Result<Self> {
        let file = File::options().append(true).create(true).mode(0o600).open(path)?;
        Ok(Self { keeper: Keeper::start(file.try_clone()?)?, file, secrets, has_failed: AtomicBool::new(false) })
    }

    /// `script` tells this script's calls from those of others.
    pub fn begin<'a>(&'a self, script: &str, call: &Call, was_sent: &'a AtomicBool) -> OpenCall<'a> {
        let mut input = exact::parse(call.input.get()).unwrap_or_default();
        let found = self.secrets.hide_in_arguments(&mut input);
        let line = json!({
            "version": FORMAT_VERSION,
            "time": OffsetDateTime::now_utc().format(&Rfc3339).ok(),
            "script": script,
            "call": call.id,
            "tool": call.tool,
            "input": input,
            "state": CallState::Unknown,
            "ms": null,
            "error": "The gateway ended first.",
        });
        let key = self.keeper.hold(&exact::to_text(&line));
        OpenCall { log: self, was_sent, began: Instant::now(), line, found, key, ending: None }
    }

    /// In one write, so that gateways can share the file.
    fn append(&self, line: String) {
        if let Err(error) = (&self.file).write_all((line + "\n").as_bytes())
            && !self.has_failed.swap(true, Ordering::Relaxed)
        {
            warn(format_args!("cannot write to the file of --log: {error}"));
        }
    }
}

impl OpenCall<'_> {
    pub fn end(mut self, answer: &Answer) {
        let error = || excerpt(&self.found.hide_in(&self.log.secrets.hide_in_error(&answer.text)), ERROR_CHARS);
        self.ending = Some((answer.state, (answer.state != CallState::Done).then(error)));
    }
}

impl Drop for OpenCall<'_> {
    fn drop(&mut self) {
        let (state, error) = self.ending.take().unwrap_or_else(|| {
            let state = if self.was_sent.load(Ordering::Relaxed) { CallState::Unknown } else { CallState::Denied };
            (state, Some("The script ended first.".to_owned()))
        });
        let line = &mut self.line;
        (line["state"], line["ms"]) = (json!(state), json!(self.began.elapsed().as_millis() as u64));
        if let Some(error) = error {
            line["error"] = error.into();
        } else if let Some(fields) = line.as_object_mut() {
            fields.shift_remove("error");
        }
        self.log.append(exact::to_text(line));
        self.log.keeper.release(self.key);
    }
}
