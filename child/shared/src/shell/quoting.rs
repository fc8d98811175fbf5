//! Puts values into a shell command so that each stays text, whatever quotes stand round it.

/// A value stands where no quoting is known to hold.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("a value cannot be kept as text {0}. Make it an argument of its own, or save it with tools.Write first.")]
pub struct Unquotable(&'static str);

const KEYWORDS: &str = "case coproc do done elif else end esac fi for foreach function if in nocorrect repeat select then time until while";

/// `parts` is the command's own text; between each two stands one value, as its words.
///
/// A value gets quotes only if it needs them, so that rules and hooks see the command as a person would type it.
pub fn command(parts: &[String], values: &[Vec<String>]) -> Result<String, Unquotable> {
    let mut scanner = Scanner { at_word_start: true, ..Scanner::default() };
    let mut command = String::new();
    for (index, part) in parts.iter().enumerate() {
        command += part;
        let Some(words) = values.get(index) else { break };
        scanner.read(part);
        if words.iter().any(|word| word.contains('\0')) {
            return Err(Unquotable("if it holds a NUL"));
        }
        let after = parts.get(index + 1).map_or("", String::as_str);
        if let Some(place) = scanner.lost {
            command += &words.join(" ");
            if scanner.document_at.is_some_and(|at| stays_in_document(&command, at, after)) {
                continue;
            }
            return Err(Unquotable(place));
        }
        let ends_word = match after.chars().next() {
            Some(next) => matches!(next, ' ' | '\t' | '\n' | ';' | '|' | '&' | ')' | '<' | '>'),
            None => index + 1 == values.len(),
        };
        let mut add = |scanner: &mut Scanner, text: &str| {
            command += text;
            scanner.read(text);
        };
        let joined = words.join(" ");
        match scanner.open.last() {
            Some(Open::Single) => add(&mut scanner, &inside_single_quotes(&joined)),
            Some(Open::Double) if scanner.would_extend_name(&joined) || joined.contains(['"', '$', '`', '\\', '!']) => {
                add(&mut scanner, &format!("\"{}\"", single_quoted(&joined)));
            }
            Some(Open::Double) => add(&mut scanner, &joined),
            _ if words.is_empty() && !(scanner.at_word_start && ends_word) => add(&mut scanner, "''"),
            _ => {
                for (at, word) in words.iter().enumerate() {
                    let is_last = at + 1 == words.len();
                    let is_bare = scanner.needs_no_quotes(word, if is_last { after } else { " " });
                    add(&mut scanner, &if is_bare { word.clone() } else { single_quoted(word) });
                    add(&mut scanner, if is_last { "" } else { " " });
                }
            }
        }
    }
    Ok(command)
}

/// Whether `command` ends within the here-document that opens at `at`, which the shell does not expand or run.
fn stays_in_document(command: &str, at: usize, after: &str) -> bool {
    let opening =
        crate::pattern!(r#"(?:^|[^\\][;&\n])\s*(?:cat|tee) [^|;&\n<(]*<< ?('\w+'|"\w+")(?:[ >][\w ./>~-]*)?\n"#);
    let Some((whole, end)) = opening.captures(command).and_then(|found| found.get(0).zip(found.get(1))) else {
        return false;
    };
    let body = [&command[whole.end()..], after.split('\n').next().unwrap_or_default()].concat();
    whole.range().contains(&at)
        && !body.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t'))
        && body.lines().all(|line| line.trim() != end.as_str().trim_matches(['\'', '"']))
}

fn is_keyword(word: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == word)
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_plain(c: char) -> bool {
    is_in_name(c) || "-./:@+,=%".contains(c)
}

fn single_quoted(text: &str) -> String {
    format!("'{}'", inside_single_quotes(text))
}

fn inside_single_quotes(text: &str) -> String {
    text.replace('\'', r"'\''")
}

#[derive(PartialEq)]
enum Open {
    Single,
    Double,
    Substitution,
    Parenthesis,
    /// Within a word, as in `*(…)`, where zsh reads code.
    Qualifier,
}

/// How far the simple command that is being read has come.
#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    FirstWord,
    /// Its first word was a program's name, so no later one is a keyword or an assignment.
    Arguments,
    Unknown,
}

/// Follows as much of the shell's grammar as decides quoting, and gives up on the rest.
#[derive(Default)]
struct Scanner {
    open: Vec<Open>,
    at_word_start: bool,
    /// The word so far, as it is written.
    word: String,
    stage: Stage,
    is_after_redirect: bool,
    /// Within `[[ ]]`, a bare value can be an operator or a pattern.
    is_in_test: bool,
    lost: Option<&'static str>,
    bytes_read: usize,
    /// Where it was lost, if at a here-document that stands within nothing else.
    document_at: Option<usize>,
}

impl Scanner {
    fn read(&mut self, mut rest: &str) {
        while !rest.is_empty() && self.lost.is_none() {
            let was_quoted = matches!(self.open.last(), Some(Open::Single | Open::Double));
            match self.step(rest) {
                Ok(length) => {
                    self.note(&rest[..length], was_quoted);
                    rest = &rest[length..];
                    self.bytes_read += length;
                }
                Err(place) => self.lost = Some(place),
            }
        }
    }

    fn note(&mut self, token: &str, was_quoted: bool) {
        let is_after_redirect = std::mem::replace(&mut self.is_after_redirect, matches!(token, "<" | ">"));
        if token == ")" && !was_quoted {
            self.stage = Stage::Unknown;
        }
        if !self.at_word_start {
            return self.word.push_str(token);
        }
        let word = std::mem::take(&mut self.word);
        self.is_in_test = word == "[[" || (self.is_in_test && word != "]]");
        let is_program = word.chars().all(|c| is_in_name(c) || "-./".contains(c)) && !is_keyword(&word);
        self.stage = match (token, self.stage) {
            (";" | "&" | "|" | "\n" | "(" | "$(" | "<(" | ">(", _) if !is_after_redirect => Stage::FirstWord,
            (" " | "\t" | "\\\n", Stage::FirstWord) if word.is_empty() => Stage::FirstWord,
            (" " | "\t", Stage::FirstWord) if is_program => Stage::Arguments,
            (_, Stage::FirstWord) => Stage::Unknown,
            (_, stage) => stage,
        };
    }

    /// As `y` would in `$xy`, and under zsh `:h` in `$x:h`.
    fn would_extend_name(&self, value: &str) -> bool {
        let name = self.word.rsplit_once('$').map(|(_, name)| name);
        name.filter(|name| !name.starts_with('{')).is_some_and(|name| {
            name.contains('[') || !(name.contains(['/', ' ', '"', '\'']) || value.starts_with(['/', ' ']))
        })
    }

    /// Whether `value` means the same here without quotes, given the text that comes `after` it.
    fn needs_no_quotes(&self, value: &str, after: &str) -> bool {
        let (rest, next) = after.split_at(after.find(|c| !is_plain(c)).unwrap_or(after.len()));
        let whole = format!("{}{value}{rest}", self.word);
        // `{a,b}`, `[a-z]` and `~user` would take the value in, and `2>` and `@(` would give it a meaning.
        let is_in_pattern = self.open.contains(&Open::Qualifier)
            || self.word.contains(['{', '[', ')'])
            || self.word.rsplit('/').next().is_some_and(|part| part.contains('~'))
            || next.starts_with(['<', '>', '(', '[']);
        let is_grammar = is_keyword(&whole) || (whole.contains('=') && !self.word.contains('='));
        // Under zsh, `=ls` is the path of ls, also after `A=` or a colon.
        let is_lookup = value.contains(":=")
            || (value.starts_with('=') && (self.word.is_empty() || self.word.ends_with(['=', ':'])))
            || (self.word == "=" || self.word.ends_with("==") || self.word.ends_with(":="))
            || (self.word.is_empty() && value.contains("=="));
        !value.is_empty()
            && value.chars().all(if self.is_in_test { is_in_name } else { is_plain })
            && !(is_in_pattern || is_lookup || self.would_extend_name(value))
            && (self.stage == Stage::Arguments || !is_grammar)
    }

    /// Takes one token from the start of `rest`, and gives its length.
    fn step(&mut self, rest: &str) -> Result<usize, &'static str> {
        let mut chars = rest.chars();
        let (first, second) = (chars.next().unwrap_or_default(), chars.next());
        let at_word_start = std::mem::replace(&mut self.at_word_start, false);
        // Passes over a construct that closes in this part and holds nothing that could nest.
        let simple = |opening: &str, closing: &str, place| {
            let inner = rest[opening.len()..].split_once(closing).ok_or(place)?.0;
            let nests = inner.contains(['\'', '"', '`', '\\', '(', '{']);
            if nests { Err(place) } else { Ok(opening.len() + inner.len() + closing.len()) }
        };
        match (self.open.last(), first, second) {
            (Some(Open::Single), '\'', _) | (Some(Open::Double), '"', _) => drop(self.open.pop()),
            (Some(Open::Single), ..) => {}
            (_, '\\', Some('\n')) if at_word_start => return Ok(self.begin_word(2)),
            (_, '\\', None | Some('\n')) | (_, '$', Some('\\')) => return Err("after a backslash"),
            (_, '\\', Some(escaped)) => return Ok(1 + escaped.len_utf8()),
            (_, '`', _) => return simple("`", "`", "in or after backticks; use $( )"),
            (_, '$', None) => return Err("straight after a $"),
            (_, '$', Some('$')) => return Ok(2),
            (_, '$', Some('{')) => return simple("${", "}", "in or after ${ }"),
            (_, '$', Some('[')) => return Err("in or after arithmetic"),
            (_, '$', Some('(')) if rest.starts_with("$((") => return simple("$((", "))", "in or after arithmetic"),
            (_, '$', Some('(')) => {
                self.open.push(Open::Substitution);
                return Ok(self.begin_word(2));
            }
            (Some(Open::Double), ..) => {}
            (_, '$', Some('\'')) => {
                let inner = rest[2..].split_once('\'').map(|(inner, _)| inner).filter(|inner| !inner.ends_with('\\'));
                return inner.map(|inner| inner.len() + 3).ok_or("in or after $' '");
            }
            (_, '\'', _) => self.open.push(Open::Single),
            (_, '"', _) => self.open.push(Open::Double),
            (_, '#', _) if at_word_start => return rest.find('\n').ok_or("in a comment"),
            (_, '<', Some('<')) if rest.starts_with("<<<") => return Ok(self.begin_word(3)),
            (around, '<', Some('<')) => {
                self.document_at = around.is_none().then_some(self.bytes_read);
                return Err("in or after a here-document");
            }
            (_, '(', Some('(')) => return simple("((", "))", "in or after arithmetic"),
            (_, '<' | '>', Some('(')) => {
                self.open.push(Open::Substitution);
                return Ok(self.begin_word(2));
            }
            (_, '(', _) => {
                self.open.push(if at_word_start { Open::Parenthesis } else { Open::Qualifier });
                self.at_word_start = true;
            }
            (_, ')', _) => self.at_word_start = self.open.pop() != Some(Open::Substitution),
            // Its patterns end in a parenthesis that closes nothing.
            (Some(_), 'c', _) if at_word_start && rest.split_whitespace().next() == Some("case") => {
                return Err("after a case inside parentheses");
            }
            _ => self.at_word_start = matches!(first, ' ' | '\t' | '\n' | ';' | '&' | '|' | '<' | '>'),
        }
        Ok(first.len_utf8())
    }

    fn begin_word(&mut self, length: usize) -> usize {
        self.at_word_start = true;
        length
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn fill(template: &str, words: &[&str]) -> Result<String, Unquotable> {
        let parts: Vec<_> = template.split('@').map(str::to_owned).collect();
        command(&parts, &vec![words.iter().map(|&word| word.to_owned()).collect(); parts.len() - 1])
    }

    fn bash(command: &str) -> String {
        // Some of the commands make files.
        let folder = tempfile::tempdir().unwrap();
        let ran = std::process::Command::new("bash").args(["-c", command]).current_dir(&folder).output();
        String::from_utf8(ran.unwrap().stdout).unwrap()
    }

    #[test]
    fn an_array_gives_words_and_plain_ones_stay_bare() {
        assert_eq!(fill("git @ --", &["diff", "a b", "", "done"]).unwrap(), "git diff 'a b' '' done --");
        assert_eq!(fill("ls @; (ls @)|cat @>f @", &[]).unwrap(), "ls ; (ls )|cat >f ");
        assert_eq!(fill("echo @>f", &["2"]).unwrap(), "echo '2'>f");
    }

    #[test]
    fn a_value_that_needs_no_quotes_gets_none() {
        for (template, value) in [
            ("deploy --env=@", "prod"),
            ("cd a && deploy @", "--env=prod"),
            ("make @", "ENV=prod"),
            ("ENV=@ make", "prod"),
            ("git diff @", "main..é,100%"),
            ("rm -r ~/@/@.txt", "../a"),
            ("cat $HOME/@", "a"),
            ("git commit -m \"fix: @\"", "it's *done*"),
            ("node -p 1@", "2"),
        ] {
            assert_eq!(fill(template, &[value]).unwrap(), template.replace('@', value));
        }
    }

    #[test]
    fn a_plain_value_is_quoted_where_it_would_mean_more() {
        for (template, value) in [
            ("@ make", "A=b"),
            ("@=b make", "A"),
            ("a; B=c @ make", "A=b"),
            (">&f @ make", "A=b"),
            ("B=$(a b) @ make", "A=b"),
            ("if @ make", "A=b"),
            ("d@", "one"),
            ("@ x", "foreach"),
            ("echo *(@)", "e:date:"),
            ("echo $a@", "b"),
            ("echo ~@", "root"),
            ("echo {a,@}", "b,c"),
            ("echo {1..@}", "3"),
            ("ls [@]", "a-z"),
            ("echo @", "=ls"),
            ("[[ a =~ ^@ ]]", "a.b"),
        ] {
            assert_eq!(fill(template, &[value]).unwrap(), template.replace('@', &single_quoted(value)));
        }
        assert_eq!(fill("echo \"$a@\"", &["b"]).unwrap(), "echo \"$a\"'b'\"\"");
    }

    #[test]
    fn places_where_quotes_do_not_hold_are_refused() {
        for template in [
            "cat <<E\n@\nE",
            "sh <<'E'\n@\nE",
            "cat <<'E' | sh\n@\nE",
            "cat <<'E' >@\nE",
            "cat <<'E'\nE\n@",
            "cat <<'x'\n@\nx",
            "cat <<'xy'\n@y\nxy",
            "cat <<E\ncat <<'F'\n@\nF\nE",
            "echo $(:; cat <<'E'\n@\nE\n)",
            "echo ';cat <<\"E\"\n'; cat <<F\n@\nF",
            "cat <<'E'1\n@\nE1",
            "cat <<'E\"\n@\nE",
            "sh -s \\\ncat <<'E'\n@\nE",
            "echo `echo @`",
            "echo # @",
            "echo ${x:-@}",
            "echo $((@))",
            "((@))",
            "echo \\@",
            "echo $@",
            "echo $'@'",
            "echo \"$(case a in a) echo @;; esac)\"",
        ] {
            assert!(fill(template, &["x"]).is_err(), "{template}");
        }
    }

    /// Each prints `<`, the value and `>`.
    const TEMPLATES: [&str; 10] = [
        "printf '<%s>' @",
        "printf %s \\<@\\>",
        "printf %s '<@>'",
        "printf %s \"<@>\"",
        "printf %s \"<$absent@>\"",
        "printf %s \"$(printf '<%s>' @)\"",
        "printf %s \"$( (printf %s \"<@>\") )\"",
        ": ${absent} $((1)) `:` $'\\t' a#b # it's\nprintf '<%s>' \\\n @",
        "v=@; printf '<%s>' \"$v\"",
        ": $(:)#; printf '<%s>' @",
    ];

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_real_shell_sees_the_value_unchanged(
            template in prop::sample::select(&TEMPLATES[..]),
            value in r#"([-'"\\$`(){}\[\]*?~!#&|;<>=,. \t\r\naé😀]|\$\(echo x\)|\$HOME){0,10}"#,
        ) {
            prop_assert_eq!(bash(&fill(template, &[&value]).unwrap()), format!("<{value}>"));
        }

        #[test]
        fn a_quoted_here_document_gets_the_value_unchanged(value in r#"([-'"\\$`()!#&|;<> \t\naé]|\$\(echo x\)|\nE\n){0,10}"#) {
            let ran = fill("cd . && cat <<'E' > f\n<@>\nE\ncat f", &[&value]).ok().map(|command| bash(&command));
            prop_assert_eq!(ran, (!value.contains("\nE\n")).then(|| format!("<{value}>\n")));
        }

        #[test]
        fn leaving_the_quotes_out_changes_nothing(
            before in r#"(printf '<%s>' |A=b |echo )?([a2=,.:/~{\[]|\$HOME|\$\{HOME\}|\$\(echo a\)|d|"a b"){0,3}"#,
            value in r"([-a2=,.:/%+]|root|one|\.\.){1,3}",
            after in r"([a2=,.:/}\]]|>&1| env){0,3}",
        ) {
            let ours = command(&[before.clone(), after.clone()], &[vec![value.clone()]]).unwrap();
            let outcome = |text: &str| bash(&format!("{text}; echo $?"));
            prop_assert_eq!(outcome(&ours), outcome(&format!("{before}'{value}'{after}")), "{}", ours);
        }
    }
}
