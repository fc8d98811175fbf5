//! Reads a command that makes one HTTP request and changes nothing else, so that `retry` may go by the server's answer.

use super::shell::is_reader;
use crate::shell::Syntax;

/// The options of one program that are understood. With any other, nothing is known of the request.
struct Options {
    flags: &'static str,
    with_value: &'static str,
    /// These take a value too, and make the request a POST or a PUT.
    with_body: &'static str,
    /// These flags can lead to more requests, after the first has been done.
    chaining: &'static str,
}

const CURL: Options = Options {
    flags: "-s -S -f -i -I -k -v -g -G -N -O -4 -6 --silent --show-error --fail --fail-with-body --include --head \
        --insecure --verbose --globoff --get --compressed --no-progress-meter --netrc",
    with_value: "-H -A -u -e -m -w -b -o -D --header --user-agent --user --max-time --connect-timeout --write-out \
        --cookie --output --dump-header --oauth2-bearer --cacert --url-query",
    with_body: "-d -F -T --data --data-raw --data-binary --data-urlencode --json --form --upload-file",
    chaining: "-L --location",
};
const GH_API: Options = Options {
    flags: "-i --include --silent --slurp",
    with_value: "-H -q -t -p --header --jq --template --preview --hostname --cache",
    with_body: "-f -F --field --raw-field --input",
    chaining: "--paginate",
};

/// `"get"` for a request that only fetches, and `"send"` for any other.
pub fn request_in(command: &str) -> Option<&'static str> {
    let syntax = Syntax::of(command);
    let commands: Vec<_> = syntax.commands()?.into_iter().filter(|words| !is_reader(words)).collect();
    let ([words], false) = (&commands[..], syntax.has_block()) else { return None };
    // Such a word could turn into several, and so into options.
    if words.iter().any(|word| word.starts_with(['$', '`'])) {
        return None;
    }
    match words[..] {
        ["curl", ref rest @ ..] => read(rest, &CURL),
        ["gh", "api", ref rest @ ..] => read(rest, &GH_API),
        ["gh", "search", ..] | ["gh", "issue" | "pr" | "repo" | "run" | "release", "list" | "view", ..] => Some("get"),
        _ => None,
    }
}

/// Whether curl or the shell makes several of it: `[1-3]`, `{a,b}` or `{1..3}`.
fn is_series(word: &str) -> bool {
    word.contains('[') || (word.contains('{') && (word.contains(',') || word.contains("..")))
}

fn read(words: &[&str], options: &Options) -> Option<&'static str> {
    let unquoted = words.iter().map(|word| shlex::split(word).map(|parts| parts.join(" ")));
    let mut words = unquoted.collect::<Option<Vec<_>>>()?.into_iter();
    let (mut method, mut has_body, mut may_chain, mut addresses) = (None, false, false, 0);
    while let Some(word) = words.next() {
        // Each option in the word, with what follows it there: `-sXPUT` has `-s` and `-X`.
        let named: Vec<(String, &str)> = match word.strip_prefix('-') {
            Some(long) if long.starts_with('-') => {
                let (name, value) = word.split_once('=').unwrap_or((&word, ""));
                vec![(name.to_owned(), value)]
            }
            Some(short) => short.char_indices().map(|(at, c)| (format!("-{c}"), &short[at + c.len_utf8()..])).collect(),
            None => {
                addresses += 1;
                may_chain |= is_series(&word);
                continue;
            }
        };
        for (name, rest) in named {
            let is_in = |list: &str| list.split_whitespace().any(|known| known == name);
            if is_in("-G --get") {
                method.get_or_insert_with(|| "GET".to_owned());
            }
            may_chain |= is_in(options.chaining);
            if is_in(options.flags) || is_in(options.chaining) {
                continue;
            }
            let value = if rest.is_empty() { words.next()? } else { rest.to_owned() };
            if is_in("-X --request --method") {
                method = Some(value);
            } else if is_in(options.with_body) {
                has_body = true;
                may_chain |= is_in("-T --upload-file") && is_series(&value);
            } else if !is_in(options.with_value) {
                return None;
            }
            break;
        }
    }
    let only_fetches = method.map_or(!has_body, |method| matches!(&*method, "GET" | "HEAD"));
    (addresses == 1 && (only_fetches || !may_chain)).then_some(if only_fetches { "get" } else { "send" })
}
