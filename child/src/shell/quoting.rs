//! Puts values into a shell command so that each stays text, whatever quotes stand round it.

/// A value stands where no quoting is known to hold.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("a value cannot be kept as text {0}. Make it an argument of its own, or save it with tools.Write first.")]
pub struct Unquotable(&'static str);

const KEYWORDS: &str = "case coproc do done elif else esac fi for function if in select then time until while";

/// `parts` is the command's own text; between each two stands one value, as its words.
pub fn command(parts: &[String], values: &[Vec<String>]) -> Result<String, Unquotable> {
    let mut scanner = Scanner { open: Vec::new(), at_word_start: true, lost: None };
    let mut command = String::new();
    for (index, part) in parts.iter().enumerate() {
        command += part;
        let Some(words) = values.get(index) else { break };
        scanner.read(part);
        if let Some(place) = scanner.lost {
            return Err(Unquotable(place));
        }
        if words.iter().any(|word| word.contains('\0')) {
            return Err(Unquotable("if it holds a NUL"));
        }
        let ends_word = match parts.get(index + 1).and_then(|next| next.chars().next()) {
            Some(next) => {
                matches!(next, ' ' | '\t' | '\n' | ';' | '|' | '&' | ')')
                    || (words.is_empty() && matches!(next, '<' | '>'))
            }
            None => index + 1 == values.len(),
        };
        command += &match scanner.open.last() {
            Some(Open::Single) => inside_single_quotes(&words.join(" ")),
            Some(Open::Double) => format!("\"{}\"", single_quoted(&words.join(" "))),
            _ if scanner.at_word_start && ends_word => {
                words.iter().map(|text| word(text)).collect::<Vec<_>>().join(" ")
            }
            _ => format!("'{}'", words.iter().map(|text| inside_single_quotes(text)).collect::<Vec<_>>().join("' '")),
        };
        scanner.at_word_start &= words.is_empty() && ends_word;
    }
    Ok(command)
}

/// Plain words stay bare, so that a rule such as `Bash(git diff:*)` still matches.
fn word(text: &str) -> String {
    let is_plain = shlex::try_quote(text).is_ok_and(|quoted| quoted == text) && !text.contains("..");
    if is_plain && !KEYWORDS.split(' ').any(|keyword| keyword == text) { text.to_owned() } else { single_quoted(text) }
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
}

/// Follows as much of the shell's grammar as decides quoting, and gives up on the rest.
struct Scanner {
    open: Vec<Open>,
    at_word_start: bool,
    lost: Option<&'static str>,
}

impl Scanner {
    fn read(&mut self, mut rest: &str) {
        while !rest.is_empty() && self.lost.is_none() {
            match self.step(rest) {
                Ok(length) => rest = &rest[length..],
                Err(place) => self.lost = Some(place),
            }
        }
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
            (_, '<', Some('<')) => return Err("in or after a here-document"),
            (_, '(', Some('(')) => return simple("((", "))", "in or after arithmetic"),
            (_, '<' | '>', Some('(')) => {
                self.open.push(Open::Substitution);
                return Ok(self.begin_word(2));
            }
            (_, '(', _) => {
                self.open.push(Open::Parenthesis);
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
        String::from_utf8(std::process::Command::new("bash").args(["-c", command]).output().unwrap().stdout).unwrap()
    }

    #[test]
    fn an_array_gives_words_and_plain_ones_stay_bare() {
        assert_eq!(fill("git @ --", &["diff", "a b", "", "done"]).unwrap(), "git diff 'a b' '' 'done' --");
        assert_eq!(fill("ls @; (ls @)|cat @>f @", &[]).unwrap(), "ls ; (ls )|cat >f ");
        assert_eq!(fill("echo @>f", &["2"]).unwrap(), "echo '2'>f");
    }

    #[test]
    fn places_where_quotes_do_not_hold_are_refused() {
        for template in [
            "cat <<E\n@\nE",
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
    }
}
