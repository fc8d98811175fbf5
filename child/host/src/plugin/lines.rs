//! One piece of a file, in whole lines, for a script's `lines()`.
//!
//! It is read once a Read of the file has been allowed, and made that Read's result. The text is
//! decoded here, and not in the script's process, so that the user's hooks see what the script will get.

use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};
use serde::{Deserialize, Serialize};

use crate::limits::{LINE_BYTES, LINES_PIECE_BYTES, MIB};

/// How much of what came before must be unchanged for a piece to follow on.
const OVERLAP_BYTES: u64 = 256;

/// Which piece to read.
#[derive(Deserialize)]
pub struct Request {
    path: PathBuf,
    encoding: Option<String>,
    /// Keeps CRLF, which inside a quoted cell is data.
    #[serde(default)]
    exact: bool,
    /// Absent for the first piece.
    from: Option<Cursor>,
}

/// The place between two pieces.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Cursor {
    offset: u64,
    lines_before: u64,
    /// A hash of the bytes just before, which tells a file that has grown from one that was rewritten.
    overlap: u32,
}

/// Why there is no piece.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// The file cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A pipe or a device might never end.
    #[error("It is not a regular file.")]
    NotAFile,
    /// The name is not in the Encoding Standard.
    #[error("There is no encoding {0:?}. Use a name such as utf-8, utf-16le, latin1 or shift_jis.")]
    Encoding(String),
    /// Nothing is guessed or replaced.
    #[error(
        "Line {0} is not {1} text. Name the file's encoding, as in {{ encoding: 'cp1252' }} for a file from Excel."
    )]
    Malformed(u64, &'static str),
    /// The file's byte order mark is that of another encoding.
    #[error("The file says that it is {0} text. Pass {{ encoding: '{0}' }}.")]
    Marked(&'static str),
    /// A line is never cut.
    #[error("Line {0} passes the limit of {mib} MiB for one line.", mib = LINE_BYTES / MIB)]
    LongLine(u64),
    /// Going on could skip or repeat lines.
    #[error("The file changed after line {0} was read.")]
    Changed(u64),
}

/// The next [`Cursor`] as a line of JSON, which is `null` at the end of the file, and then the text with LF for CRLF,
/// unless it is to be exact.
pub fn piece(request: &Request) -> Result<String, Refusal> {
    let encoding = request.encoding.as_deref().map_or(Ok(UTF_8), named)?;
    if !request.path.metadata()?.is_file() {
        return Err(Refusal::NotAFile);
    }
    let (next, text) = read(&mut File::open(&request.path)?, encoding, request.from, LINES_PIECE_BYTES)?;
    let text = match () {
        () if request.exact => text,
        // Some programs still end each line in CR alone.
        () if request.from.is_none() && !text.contains('\n') => text.replace('\r', "\n"),
        () => text.replace("\r\n", "\n"),
    };
    Ok(format!("{}\n{text}", serde_json::json!(next)))
}

/// Node writes `utf16le` where the standard has `utf-16le`.
fn named(name: &str) -> Result<&'static Encoding, Refusal> {
    let label = name.to_lowercase().replace("utf16", "utf-16").replace("latin-1", "latin1");
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| Refusal::Encoding(name.into()))
}

fn read(
    file: &mut (impl Read + Seek),
    encoding: &'static Encoding,
    from: Option<Cursor>,
    size: usize,
) -> Result<(Option<Cursor>, String), Refusal> {
    let Cursor { offset, lines_before, overlap } = from.unwrap_or_default();
    if overlap_at(file, offset)? != overlap && from.is_some() {
        return Err(Refusal::Changed(lines_before));
    }
    let newline: &[u8] = match encoding {
        _ if encoding == UTF_16LE => b"\n\0",
        _ if encoding == UTF_16BE => b"\0\n",
        _ => b"\n",
    };
    let mut bytes = Vec::new();
    let is_last = loop {
        let searched = bytes.len();
        if file.take(size as u64).read_to_end(&mut bytes)? < size {
            break true;
        }
        if let Some(last) = bytes[searched..].chunks_exact(newline.len()).rposition(|unit| unit == newline) {
            bytes.truncate(searched + (last + 1) * newline.len());
            break false;
        }
        if bytes.len() > LINE_BYTES {
            return Err(Refusal::LongLine(lines_before + 1));
        }
    };
    let mark = match Encoding::for_bom(&bytes).filter(|_| offset == 0) {
        Some((marked, _)) if marked != encoding => return Err(Refusal::Marked(marked.name())),
        mark => mark.map_or(0, |(_, length)| length),
    };
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let mut text = String::with_capacity(decoder.max_utf8_buffer_length_without_replacement(bytes.len()).unwrap_or(0));
    let (result, _) = decoder.decode_to_string_without_replacement(&bytes[mark..], &mut text, true);
    let lines_before = lines_before + memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64;
    if result != DecoderResult::InputEmpty {
        return Err(Refusal::Malformed(lines_before + 1, encoding.name()));
    }
    let offset = offset + bytes.len() as u64;
    let next = if is_last { None } else { Some(Cursor { offset, lines_before, overlap: overlap_at(file, offset)? }) };
    Ok((next, text))
}

/// Leaves the file at `offset`, if it is that long.
fn overlap_at(file: &mut (impl Read + Seek), offset: u64) -> io::Result<u32> {
    let start = file.seek(SeekFrom::Start(offset.saturating_sub(OVERLAP_BYTES)))?;
    let (mut bytes, mut hasher) = (Vec::new(), DefaultHasher::new());
    file.take(offset - start).read_to_end(&mut bytes)?;
    hasher.write(&bytes);
    Ok(hasher.finish() as u32)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn pieces(bytes: &[u8], encoding: &'static Encoding, size: usize) -> Result<Vec<String>, Refusal> {
        let (mut file, mut from, mut pieces) = (io::Cursor::new(bytes), None, Vec::new());
        loop {
            let (next, text) = read(&mut file, encoding, from, size)?;
            pieces.push(text);
            from = next;
            if from.is_none() {
                return Ok(pieces);
            }
        }
    }

    #[test]
    fn a_bad_byte_is_refused_with_its_line() {
        let bytes = b"one\ntwo\nthree\ncaf\xe9\n";
        assert!(matches!(pieces(bytes, UTF_8, 6), Err(Refusal::Malformed(4, "UTF-8"))));
        assert_eq!(pieces(bytes, named("Latin-1").unwrap(), 6).unwrap().concat(), "one\ntwo\nthree\ncafé\n");
        assert!(matches!(pieces(b"\xff\xfea\0", UTF_8, 6), Err(Refusal::Marked("UTF-16LE"))));
    }

    #[test]
    fn a_file_may_grow_between_pieces_but_not_change() {
        let from = |text: &str, cursor| read(&mut io::Cursor::new(text), UTF_8, cursor, 6);
        let (next, _) = from("one\ntwo\n", None).unwrap();
        assert_eq!(from("one\ntwo\nx", next).unwrap().1, "two\nx");
        for changed in ["ONE\ntwo\n", "", "zero\none\ntwo\n"] {
            assert!(matches!(from(changed, next), Err(Refusal::Changed(1))), "{changed}");
        }
    }

    #[test]
    fn a_line_past_the_limit_is_refused() {
        let bytes = [b"short\n".as_slice(), &vec![b'x'; LINE_BYTES + 2 * MIB]].concat();
        assert!(matches!(pieces(&bytes, UTF_8, MIB), Err(Refusal::LongLine(2))));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        /// U+0A0A and U+0100 put the bytes of a line feed astride two units of UTF-16.
        #[test]
        fn pieces_are_whole_lines_and_make_up_the_file(text in "[aé😀\u{a0a}\u{100}\r\n]{0,60}", half in 2..12usize) {
            let marked = format!("\u{feff}{text}");
            let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
            let files = [(UTF_8, marked.clone().into()), (UTF_16LE, utf16(u16::to_le_bytes)), (UTF_16BE, utf16(u16::to_be_bytes))];
            for (encoding, bytes) in files {
                let mut pieces = pieces(&bytes, encoding, 2 * half).unwrap();
                prop_assert_eq!(&pieces.concat(), &text);
                pieces.pop();
                prop_assert!(pieces.iter().all(|piece| piece.ends_with('\n')));
            }
        }
    }
}
