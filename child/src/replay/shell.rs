//! What a shell command's text tells before it runs. This serves resume and `retry`, and no permission rests on it.

use crate::shell::Syntax;

const READERS: &str = "basename cat cd cut date diff dirname du echo exit false find grep head jq ls nl printf pwd \
    realpath rg sleep sort stat tail test tr true wc which";
const GIT_READERS: &str = "blame diff grep log ls-files rev-list rev-parse shortlog show status";
/// With an option that starts so, one of the readers writes or runs something.
const WRITING_OPTIONS: &str = "-delete -exec -fls -fprint -ok --compress-program --output --pre --set";

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// One command, parsed once.
pub struct Reading {
    /// True only for well-known commands that change nothing.
    pub only_reads: bool,
    /// The first word, past the steps that `.cwd()` and `.env()` put in front.
    pub program: String,
    /// The arguments that are not options.
    pub operands: Vec<String>,
}

impl Reading {
    pub fn of(command: &str) -> Self {
        let whole = Syntax::of(command);
        let only_reads = only_reads(&whole);
        let syntax = if whole.is_unread() { Syntax::of_start(command) } else { whole };
        let program = syntax.first_words().find(|word| !is_among(word, "cd export exit")).unwrap_or("cd");
        let arguments = syntax.arguments().map(unquoted);
        let operands = arguments.filter(|word| !word.starts_with('-') || word.contains('\n'));
        Self { only_reads, program: program.to_owned(), operands: operands.map(str::to_owned).collect() }
    }
}

fn unquoted(word: &str) -> &str {
    word.trim_matches(['\'', '"'])
}

fn only_reads(syntax: &Syntax<'_>) -> bool {
    syntax.commands().is_some_and(|all| all.iter().all(|words| is_reader(words)))
}

/// Whether one simple command is well known to change nothing.
pub fn is_reader(words: &[&str]) -> bool {
    let options = || words.iter().map(|word| unquoted(word)).filter(|word| word.starts_with('-'));
    let is_known = match words[..] {
        ["git", "-C", _, action, ..] | ["git", action, ..] => is_among(action, GIT_READERS),
        ["sort", ..] => !options().any(|option| option.contains('o')),
        ["date", ..] => !options().any(|option| option.contains('s')),
        [program, ..] => is_among(program, READERS),
        [] => false,
    };
    is_known && !options().any(|option| WRITING_OPTIONS.split(' ').any(|start| option.starts_with(start)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_readers_count_as_reads() {
        let reads = [
            "cat a",
            "for f in $(ls); do [ -d $f ] || wc -l < $f; done",
            "cd a && export A=b || exit\nls; ls",
            "git -C 'a b' log -5 | head",
            "grep -o 'a|b>' x 2>/dev/null || true",
            "cd a && ls -l; pwd",
            r#"find . -name "*.rs" | sort -u"#,
        ];
        let others = [
            "echo a > b",
            "cat <<E >> b\na\nE",
            "cat a; rm a",
            "ls\nrm a",
            r#"echo "$(rm a)""#,
            "echo `rm a`",
            "find . -delete",
            "sort -uo a a",
            "git push",
            "git diff --output=a",
            "cat 'a",
            r"echo \'; rm a; echo \'",
        ];
        assert_eq!(reads.iter().find(|command| !Reading::of(command).only_reads), None);
        assert_eq!(others.iter().find(|command| Reading::of(command).only_reads), None);
    }

    #[test]
    fn the_program_is_found_past_settings_and_in_spite_of_mistakes() {
        let long = format!("cat > big <<E\n{}E", "line\n".repeat(100_000));
        for (command, program) in [
            ("make -j2 | tee log", "make"),
            ("cd 'a & b' && export V='x\ny' && npm test", "npm"),
            ("cd a || exit\n# note\nmake; ls", "make"),
            ("CI=1 npm test > log", "npm"),
            ("for f in $(ls); do rm $f; done", "for"),
            ("cd a", "cd"),
            ("git commit -m 'it's'", "git"),
            ("cd a && git commit -m \"open", "git"),
            ("echo (a", "echo"),
            ("for f in a b; do rm $f", "for"),
            (&long, "cat"),
        ] {
            assert_eq!(Reading::of(command).program, program, "{command:.60}");
        }
    }
}
