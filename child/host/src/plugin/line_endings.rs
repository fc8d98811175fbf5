//! Read gives LF and no BOM, whatever a file has, and a Write puts them back.

use std::fs::File;
use std::io::Read;
use std::time::Duration;

use similar::TextDiff;

use crate::claude_code::whole::read_bytes;
use crate::pattern;

const BOM: &str = "\u{feff}";
/// A file's first lines show its endings.
const SNIFFED_BYTES: u64 = 8192;
const DIFF_TIME: Duration = Duration::from_secs(1);
const CONTEXT_BYTES: usize = 80;

fn holds_crlf(bytes: &[u8]) -> bool {
    // A picture's bytes may hold anything.
    !bytes.contains(&0) && memchr::memmem::find(bytes, b"\r\n").is_some()
}

/// Whether Read takes CRLF or a BOM out of it.
pub fn has_marks(path: &str) -> bool {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(SNIFFED_BYTES).read_to_end(&mut start));
    read.is_ok() && (holds_crlf(&start) || start.starts_with(BOM.as_bytes()))
}

/// The script's text before and after each `mark`, but for `\r?\n`, which takes either ending.
fn around<'a>(code: &'a str, mark: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let sides = code.match_indices(mark).map(move |(at, _)| {
        let after = &code[at + mark.len()..];
        (
            &code[code.floor_char_boundary(at.saturating_sub(CONTEXT_BYTES))..at],
            &after[..after.floor_char_boundary(CONTEXT_BYTES)],
        )
    });
    sides.filter(|(_, after)| !after.starts_with('?'))
}

fn removes(code: &str, mark: &str) -> bool {
    around(code, mark).any(|(before, _)| pattern!(r#"\.replace(all)?\(["'`/]\^?$"#).is_match(before))
}

/// A test that only chooses the ending to write, or whether to quote a cell, comes to no harm.
fn tests_for(code: &str, mark: &str) -> bool {
    around(code, mark).any(|(before, after)| {
        let chooses = pattern!(r#"^[^?;]*\?\s*["'`]\\r"#).is_match(after);
        let quotes = [before, after].iter().any(|side| pattern!(r#"includes\(["'][,"]["']\)"#).is_match(side));
        let tests = pattern!(r#"\.(includes|startswith|endswith|indexof|match|matchall|search)\(["'`/]\^?$"#)
            .is_match(before)
            || pattern!(r"^(\\n|\$)?/\w*\.test\(").is_match(after);
        // As in `const lf = text.replace(/\r/g, ''); if (lf !== text)`.
        let compares = pattern!(r#"(\w+) = (\w+)\.replace(all)?\(["'`/]\^?$"#).captures(before).is_some_and(|names| {
            let pairs = [(&names[1], &names[2]), (&names[2], &names[1])];
            pairs
                .iter()
                .any(|(one, other)| ["!==", "==="].iter().any(|sign| code.contains(&format!("{one} {sign} {other}"))))
        });
        (tests && !chooses && !quotes) || compares
    })
}

/// Whether the script hashes the text of a Read, as if that were the file.
fn hashes_read(code: &str) -> bool {
    let names = pattern!(r"(\w+) ?= ?await tools\.read\([^()]*\)[^.]").captures_iter(code);
    let names = Vec::from_iter(names.map(|found| found[1].to_owned()));
    let mut hashed = pattern!(r"\.update\((?:await tools\.read\([^()]*\)|(\w+))[,)]").captures_iter(code);
    hashed.any(|found| found.get(1).is_none_or(|name| names.iter().any(|read| read == name.as_str())))
}

fn refusal(code: &str, path: &str, is_meant: fn(&str, &str) -> bool) -> Option<String> {
    let code = code.to_ascii_lowercase();
    let (means_cr, means_bom) = (is_meant(&code, r"\r"), is_meant(&code, r"\ufeff"));
    let bytes = (means_cr || means_bom).then(|| read_bytes(path).ok())??;
    let what = match () {
        () if means_cr && holds_crlf(&bytes) => "CRLF",
        () if means_bom && bytes.starts_with(BOM.as_bytes()) => "a BOM",
        () => return None,
    };
    Some(format!(
        "{path} has {what}, which matters to this script. But Read takes that out, and Write puts it back. To see or change \
         it, use (await readBytes(path)).toString() and writeBytes(path, Buffer.from(text)). To keep it, take that part out \
         of the script."
    ))
}

/// Why a script must not get this file from Read: it would find no CRLF or BOM, and take the file to have none.
pub fn against_read(code: &str, path: &str) -> Option<String> {
    refusal(code, path, |code, mark| tests_for(code, mark) || (code.contains(".update(") && hashes_read(code)))
}

/// Why a Write must not give this file its CRLF or BOM back: the script may mean to convert it.
pub fn against_write(code: &str, path: &str) -> Option<String> {
    refusal(code, path, removes)
}

/// `content`, in which each line that `old` has keeps its ending, and new ones get the usual one. `None` where a line
/// with another ending may have moved or been split.
fn with_mixed_endings(old: &str, content: &str, usual: &str) -> Option<String> {
    let (old_lines, new_lines) = (Vec::from_iter(old.lines()), Vec::from_iter(content.lines()));
    let endings = old.split_inclusive('\n').zip(&old_lines).map(|(whole, line)| &whole[line.len()..]);
    let endings = Vec::from_iter(endings.map(|ending| if ending.is_empty() { usual } else { ending }));
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_slices(&old_lines, &new_lines);
    let (mut kept, mut has_lost_one, mut has_new_one) = (vec![usual; new_lines.len()], false, false);
    for (was, now) in diff.ops().iter().map(|op| (&endings[op.old_range()], op.new_range())) {
        if was.len() == now.len() {
            kept[now].copy_from_slice(was);
        } else {
            has_lost_one |= was.iter().any(|ending| *ending != usual);
            has_new_one |= !now.is_empty();
        }
    }
    let ended = |(line, ending): (&str, &str)| line.replace('\n', ending);
    (!(has_lost_one && has_new_one)).then(|| content.split_inclusive('\n').zip(kept).map(ended).collect())
}

/// `content` with the line endings and BOM of `current`. `None` if those are mixed, and it is not sure where each belongs.
pub fn in_the_style_of(path: &str, current: &[u8], content: &str) -> Option<String> {
    let is_utf16 = current.starts_with(&[0xff, 0xfe]);
    let bytes: Vec<_> = current.iter().copied().filter(|&byte| byte != 0 || !is_utf16).collect();
    let (crlf, all) = (memchr::memmem::find_iter(&bytes, "\r\n").count(), memchr::memchr_iter(b'\n', &bytes).count());
    let content = match crlf {
        0 => content.to_owned(),
        _ if crlf == all => content.replace("\r\n", "\n").replace('\n', "\r\n"),
        // Text from Read with a line of CRLF added has lost the others.
        _ if content.contains("\r\n") => {
            let own = content.matches("\r\n").count();
            (own >= crlf || own == content.matches('\n').count()).then(|| content.to_owned())?
        }
        // In a table, LF among CRLF is the data of a cell.
        _ if pattern!(r"(?i)\.[ct]sv$").is_match(path) => return None,
        _ => {
            let old = str::from_utf8(current).ok()?.trim_start_matches(BOM);
            with_mixed_endings(old, content, if 2 * crlf > all { "\r\n" } else { "\n" })?
        }
    };
    Some(if current.starts_with(BOM.as_bytes()) && !content.starts_with(BOM) {
        [BOM, &content].concat()
    } else {
        content
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::claude_code::whole;

    #[test]
    fn what_read_gives_written_back_is_the_file_again() {
        for file in ["", "a", "a\nb\n", "a\r\nb", "\r\n\r\n", "a\rb\r\n", "\u{feff}a\r\n", "\u{feff}a\r\nb\n\r\nc"] {
            let read = whole::as_read(file.trim_start_matches('\u{feff}'), None, None);
            assert_eq!(in_the_style_of("a", file.as_bytes(), &read).as_deref(), Some(file));
        }
    }

    #[test]
    fn mixed_endings_stay_with_their_lines_unless_the_script_wrote_its_own() {
        assert_eq!(in_the_style_of("a", b"a\r\nb\r\nc\nd", "a\nb\nc\nd\ne").as_deref(), Some("a\r\nb\r\nc\nd\r\ne"));
        assert_eq!(in_the_style_of("a", b"a\nb\r\nc\n", "a\nB\nnew\nc\n"), None);
        assert_eq!(in_the_style_of("a", b"a\r\nb\nc\r\n", "a\nb\nc\nd\r\n"), None);
        assert_eq!(in_the_style_of("a.csv", b"a\r\nb\n", "a\nb\n"), None);
        assert_eq!(
            in_the_style_of("a", b"a\r\nb\nc\r\nd\n", "a\nB\nc\nnew\nd\n").as_deref(),
            Some("a\r\nB\nc\r\nnew\nd\n")
        );
        assert_eq!(in_the_style_of("a", b"a\r\nb\n", "x\r\ny\n").as_deref(), Some("x\r\ny\n"));
    }

    #[test]
    fn a_hash_of_a_whole_text_needs_the_bytes() {
        for (code, needs) in [
            ("hash.update(await tools.read({ file_path }))", true),
            ("const t = await tools.read(a); hash.update(t).digest()", true),
            ("const a=await tools.read(x);hash.update(a,'utf8')", true),
            ("const t = await tools.read(a); hash.update(t.slice(1)); hash.update(row.id)", false),
        ] {
            assert_eq!(hashes_read(code), needs, "{code}");
        }
    }

    #[test]
    fn a_script_looks_for_cr_only_where_its_answer_would_be_wrong() {
        for (code, looks) in [
            (r"if (text.includes('\r\n')) count++", true),
            (r"/\r$/m.test(text)", true),
            (r"const lf = text.replace(/\r\n/g, '\n'); if (lf !== text) count++", true),
            (r"cell.includes(',') || cell.includes('\r')", false),
            (r"return text.replace(/\r\n/g, '\n').length", false),
            (r"tools.write({ path, content: text.replace(/\r?\n/g, '\r\n') })", false),
            (r"const eol = text.includes('\r\n') ? '\r\n' : '\n'", false),
            (r"text.split(/\r?\n/).join('\r\n')", false),
        ] {
            assert_eq!(tests_for(code, r"\r"), looks, "{code}");
        }
    }
}
