//! Writes one run into its record.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use serde::de::IgnoredAny;

use super::choice::{self, done_over};
use super::file::{self, Locked};
use super::lines::{FORMAT, Line, fold};
use super::request::{Opening, Refusal, ResumeArguments, Wanted};
use crate::claude_code::tools::READ;
use crate::ending::report_for_dead_child;
use crate::ledger::Ledger;
use crate::limits::{MIB, RECORD_BYTES};
use crate::protocol::{self, Call, CallState, Note, Record, Report, digest};
use crate::wire;

/// A script that only reads never touches the disk, unless its results come to this much.
const UNWRITTEN_BYTES: usize = 4 * MIB;

wire! {
    /// How a run ended.
    pub struct Ending {
        /// Whether the script succeeded.
        pub ok: bool,
        /// Present if the child gave no report.
        pub crash: Option<Crash>,
    }

    /// What a host knows of a child that gave no report.
    pub struct Crash {
        /// What went wrong, as a sentence.
        pub cause: String,
        /// What the script had printed.
        pub output: String,
        /// Where the host will save [`Report::spill`].
        pub spill_path: String,
    }

    /// What a journal has to add to the run's result.
    pub struct Closed {
        /// In place of the report that the child did not give.
        pub report: Option<Report>,
        /// For the model, if the run failed and cannot be resumed.
        pub warning: Option<String>,
    }

    /// The script turned out to be that of an older record. Its host drops the report, and runs it again.
    pub struct Restart {
        /// In place of the model's.
        pub arguments: ResumeArguments,
        /// Where the shell is, if the run has moved it.
        pub folder: Option<String>,
    }
}

/// What it takes to leave the record that `resume: true` found as if this run had not been.
struct WayBack {
    size: usize,
    written: SystemTime,
    restart: Restart,
    is_taken: bool,
}

/// The record of a run that is going on. Dropping it leaves the record as a crash would.
pub struct Journal {
    records: PathBuf,
    path: PathBuf,
    /// Absent until there is something that must outlast a crash.
    file: Option<Locked>,
    start: Vec<u8>,
    unwritten: Vec<u8>,
    size: usize,
    ledger: Ledger,
    /// The open calls that read one piece of a file.
    pieces: HashSet<u32>,
    way_back: Option<WayBack>,
    is_resumed: bool,
    had_side_effects: bool,
    is_finished: bool,
    /// Why nothing more is written.
    fault: Option<String>,
}

impl Journal {
    /// Also gives the record to replay, if the script is resumed.
    pub fn open(opening: Opening) -> Result<(Self, Option<Record>), Refusal> {
        let Opening { records, owner, id, code, folder, arguments } = opening;
        let own = Path::new(&records).join(file::plain_name(&owner));
        let (is_resumed, is_latest) = match arguments.wanted() {
            Wanted::None => (false, false),
            wanted => (true, matches!(wanted, Wanted::Latest)),
        };
        let all = if is_resumed { choice::read_all(&own) } else { Vec::new() };
        let path = match arguments.wanted() {
            Wanted::None => file::path_of(&own, &id),
            Wanted::Latest => choice::latest(&all).ok_or(Refusal::NoRecord)?,
            Wanted::Named(id) if file::path_of(&own, id).exists() => file::path_of(&own, id),
            Wanted::Named(id) => return Err(Refusal::NoSuchRecord(id.to_owned())),
        };
        let others = choice::others(all, &path);
        let start = Line::Start { format: FORMAT, code, folder };
        let mut journal = Self {
            records: records.into(),
            path,
            file: None,
            start: protocol::line(&start),
            unwritten: protocol::line(&start),
            size: 0,
            ledger: Ledger::default(),
            pieces: HashSet::new(),
            way_back: None,
            is_resumed,
            had_side_effects: false,
            is_finished: false,
            fault: None,
        };
        if !is_resumed {
            return Ok((journal, None));
        }

        let (file, mut lines, size) = Locked::open(&journal.path)?;
        let is_finished = matches!(lines.last(), Some(Line::Note(Note::Finished)));
        if matches!(lines.last(), Some(Line::TooLarge)) {
            return Err(Refusal::TooLarge);
        }
        if is_finished {
            if !is_latest || others.is_empty() {
                return Err(Refusal::Finished(journal.id()));
            }
            // The script runs only as far as its first side effect, to show whether it is that of an older record.
            lines.clear();
            journal.fault = Some("its record had been resumed to its end".to_owned());
        }
        let mut record = Record { others, is_latest, is_finished, ..fold(lines.into_iter().chain([start])) };
        arguments
            .name_calls(&mut record)
            .map_err(|why| if is_finished { Refusal::Finished(journal.id()) } else { why })?;
        if is_latest {
            let restart = Restart { arguments, folder: None };
            journal.way_back = Some(WayBack { size, written: file.written()?, restart, is_taken: false });
        }
        (journal.file, journal.size) = (Some(file), size);
        journal.had_side_effects = record.calls.iter().any(|call| call.answer.is_side_effect());
        Ok((journal, Some(record)))
    }

    /// Ask after [`Self::close`]. The run that follows names its record, so it is never started over.
    pub fn take_restart(&mut self) -> Option<Restart> {
        self.way_back.take().filter(|way| way.is_taken).map(|way| way.restart)
    }

    /// What the model calls the record.
    pub fn id(&self) -> String {
        file::id_of(&self.path)
    }

    /// Whether a call of another tool than this may have had an effect that stays.
    pub fn has_effects_besides(&self, tool: &str) -> bool {
        self.had_side_effects || self.ledger.has_effects_besides(tool)
    }

    /// Adds a line. Once this returns, a crash of the host loses no line that bears on a side effect.
    pub fn write(&mut self, line: &Line) {
        let mut piece = None;
        let can_wait = match line {
            Line::Call { call, reads } => {
                self.ledger.open(call.id, &call.tool, call.input.get(), *reads);
                if call.accepts_exit() {
                    self.ledger.accept_exit(call.id);
                }
                self.pieces.extend((*reads && reads_a_piece(call)).then_some(call.id));
                *reads
            }
            Line::Answer { id, answer, at } => {
                self.ledger.close(*id, answer);
                if self.pieces.remove(id) && answer.state == CallState::Done {
                    piece = Some(Line::Piece { id: *id, digest: digest(&answer.text), at: *at });
                }
                if let Some(way) = self.way_back.as_mut().filter(|_| answer.folder.is_some()) {
                    way.restart.folder.clone_from(&answer.folder);
                }
                answer.is_read_only() && self.file.is_none()
            }
            Line::Note(Note::Finished) => return self.is_finished = true,
            Line::Note(Note::BelongsTo(id)) => {
                let Some(way) = &mut self.way_back else { return };
                (way.restart.arguments.resume, way.is_taken) = (id.as_str().into(), true);
                return;
            }
            Line::Note(Note::ExitAccepted(id)) => {
                self.ledger.accept_exit(*id);
                self.file.is_none()
            }
            Line::Undone(ids) => {
                self.ledger.undo(ids);
                false
            }
            Line::TooLarge => return self.give_up(),
            _ => false,
        };
        if self.fault.is_some() {
            return;
        }
        self.unwritten.extend(protocol::line(piece.as_ref().unwrap_or(line)));
        if self.size + self.unwritten.len() > RECORD_BYTES {
            self.give_up();
        } else if !can_wait || self.unwritten.len() > UNWRITTEN_BYTES {
            self.flush();
        }
    }

    /// A new run that succeeded leaves nothing, and ends the records that it has done over. Nothing is written after.
    pub fn close(&mut self, Ending { ok, crash }: Ending) -> Closed {
        if let Some(way) = self.way_back.as_ref().filter(|way| way.is_taken) {
            // At worst the record keeps some reads too many. One that was given up has nothing to go back to.
            let file = self.file.as_mut().filter(|_| self.fault.is_none());
            let _ = file.map(|file| file.rewind(way.size, way.written));
        } else if ok && !self.is_resumed {
            if self.file.is_some() {
                for (mut earlier, ..) in done_over(&self.path).iter().filter_map(|path| Locked::open(path).ok()) {
                    let _ = earlier.append(&protocol::line(&Line::Note(Note::Finished)));
                }
                let _ = fs::remove_file(&self.path);
            }
        } else if ok && self.is_finished && self.fault.is_none() {
            self.keep_only(&Line::Note(Note::Finished));
        } else {
            self.flush();
        }
        if !ok {
            file::remove_old(&self.records);
        }
        let id = (self.had_side_effects || self.ledger.is_worth_resuming()).then(|| self.id());
        let report = crash.map(|Crash { cause, output, spill_path }| {
            report_for_dead_child(&cause, &output, &self.ledger, id.as_deref(), &spill_path)
        });
        let warning = self.fault.take().filter(|_| !ok && id.is_some());
        (self.file, self.fault) = (None, Some("it has been closed".to_owned()));
        Closed { report, warning: warning.map(|why| format!("[This run cannot be resumed after all: {why}.]")) }
    }

    fn give_up(&mut self) {
        if self.fault.is_none() {
            self.keep_only(&Line::TooLarge);
            self.fault.get_or_insert_with(|| "it passed the record limit".to_owned());
        }
    }

    /// Drops the calls. The script stays, so that a resume of it finds `reason` and not some other record.
    fn keep_only(&mut self, reason: &Line) {
        self.unwritten = [self.start.as_slice(), &protocol::line(reason)].concat();
        self.size = 0;
        match self.file.as_mut().map_or(Ok(()), Locked::empty) {
            Ok(()) => self.flush(),
            Err(error) => self.fail(&error),
        }
    }

    fn flush(&mut self) {
        let bytes = std::mem::take(&mut self.unwritten);
        self.size += bytes.len();
        if self.fault.is_none()
            && let Err(error) = self.locked().and_then(|file| file.append(&bytes))
        {
            self.fail(&error);
        }
    }

    fn locked(&mut self) -> io::Result<&mut Locked> {
        if self.file.is_none() && !self.path.parent().is_some_and(Path::exists) {
            // Once for each owner, so that records are cleaned up even if no run fails.
            file::remove_old(&self.records);
        }
        let file = self.file.take().map_or_else(|| Locked::create(&self.path), Ok)?;
        Ok(self.file.insert(file))
    }

    /// A record that lacks some calls would have them made twice, so it goes.
    fn fail(&mut self, error: &io::Error) {
        if self.file.is_some() {
            let _ = fs::remove_file(&self.path);
        }
        self.fault = Some(format!("its record could not be saved ({error})"));
    }
}

/// `lines()` and its like mark their Reads. A resume makes those again, so a file of any size leaves the record small.
fn reads_a_piece(call: &Call) -> bool {
    let has_mark = |keys: HashMap<String, IgnoredAny>| keys.contains_key("$lines") || keys.contains_key("$bytes");
    call.tool == READ && serde_json::from_str(call.input.get()).is_ok_and(has_mark)
}
