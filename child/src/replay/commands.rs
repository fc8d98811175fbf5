//! What a shell command's text tells before it runs. This serves resume alone, and permits nothing.

use crate::shell::Syntax;

const READERS: &str = "basename cat cd cut date diff dirname du echo exit false find grep head jq ls nl printf pwd \
    realpath rg sleep sort stat tail test tr true wc which";
const GIT_READERS: &str = "blame diff grep log ls-files rev-list rev-parse shortlog show status";
/// With an option that starts so, one of the readers writes or runs something.
const WRITING_OPTIONS: &str = "-delete -exec -fls -fprint -ok --compress-program --output --pre --set";

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// The first word of the command, past the steps that `.cwd()` and `.env()` put in front.
pub fn program(command: &str) -> &str {
    let mut programs = command.split(['&', '\n']).filter_map(|step| step.split_whitespace().next());
    programs.find(|program| !is_among(program, "cd export")).unwrap_or("cd")
}

/// The words that are neither programs nor options, roughly.
pub fn operands(command: &str) -> impl Iterator<Item = &str> {
    let words = command.split([';', '|', '&', '\n']).filter(|simple| program(simple) != "cd");
    let words = words.flat_map(|simple| simple.split([' ', '>', '<']).filter(|word| !word.is_empty()).skip(1));
    words.map(|word| word.trim_matches(['\'', '"'])).filter(|word| !word.starts_with('-') && word.len() > 2)
}

/// True only for well-known commands that change nothing.
pub fn only_reads(command: &str) -> bool {
    let reads = |words: &Vec<&str>| {
        let options = || words.iter().map(|word| word.trim_matches(['\'', '"'])).filter(|word| word.starts_with('-'));
        let is_reader = match words[..] {
            ["git", "-C", _, action, ..] | ["git", action, ..] => is_among(action, GIT_READERS),
            ["sort", ..] => !options().any(|option| option.contains('o')),
            ["date", ..] => !options().any(|option| option.contains('s')),
            [program, ..] => is_among(program, READERS),
            [] => false,
        };
        is_reader && !options().any(|option| WRITING_OPTIONS.split(' ').any(|start| option.starts_with(start)))
    };
    Syntax::of(command).commands().is_some_and(|all| all.iter().all(reads))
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
        assert_eq!(reads.iter().find(|command| !only_reads(command)), None);
        assert_eq!(others.iter().find(|command| only_reads(command)), None);
    }
}
