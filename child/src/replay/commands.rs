//! What a shell command's text tells before it runs. This serves resume alone, and permits nothing.

const READERS: &str = "[ basename cat cd cut date diff dirname du echo exit export false find grep head jq ls nl printf pwd \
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

/// Whether a `cd` or the like stands anywhere in the command.
pub fn may_move(command: &str) -> bool {
    command.split([' ', '\t', '\n', ';', '&', '|', '{']).any(|word| is_among(word, "cd pushd popd"))
}

/// True only for well-known commands that change nothing.
pub fn only_reads(command: &str) -> bool {
    let command = command.replace("2>&1", "").replace("2>/dev/null", "");
    let reads = |simple: &String| {
        let words = shlex::split(simple).unwrap_or_else(|| vec!["?".to_owned()]);
        let writes = |word: &String| WRITING_OPTIONS.split(' ').any(|option| word.starts_with(option));
        let has_flag = |letter| words.iter().any(|word| word.starts_with('-') && word.contains(letter));
        let is_reader = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] => true,
            ["git", "-C", _, action, ..] | ["git", action, ..] => is_among(action, GIT_READERS),
            ["sort", ..] => !has_flag('o'),
            ["date", ..] => !has_flag('s'),
            [program, ..] => is_among(program, READERS),
        };
        is_reader && !words.iter().any(writes)
    };
    simple_commands(&command).is_some_and(|all| all.iter().all(reads))
}

/// Splits at the operators outside quotes. `None` if there is a redirection, a substitution or a group.
fn simple_commands(command: &str) -> Option<Vec<String>> {
    let (mut all, mut current, mut quote) = (Vec::new(), String::new(), None);
    let mut chars = command.chars().peekable();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => {
                current.extend([c, chars.next()?]);
                continue;
            }
            (_, '`') | (None, '>' | '<' | '(') => return None,
            (_, '$') if matches!(chars.peek(), Some('(' | '\'')) => return None,
            (None, '\'' | '"') => quote = Some(c),
            (None, ';' | '|' | '&' | '\n') => {
                all.push(std::mem::take(&mut current));
                continue;
            }
            _ => {}
        }
        current.push(c);
    }
    all.push(current);
    Some(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_readers_count_as_reads() {
        let reads = [
            "cat a",
            "cd a && export A=b || exit\nls; ls",
            "git -C 'a b' log -5 | head",
            "grep -o 'a|b>' x 2>/dev/null || true",
            "cd a && ls -l; pwd",
            r#"find . -name "*.rs" | sort -u"#,
        ];
        let others = [
            "echo a > b",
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
