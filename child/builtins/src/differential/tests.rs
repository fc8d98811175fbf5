use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use super::assert_same;

fn units(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

/// Units that one engine or the other treats specially, with halves of a surrogate pair at the end.
const RARE: &str = "\r\t\0$-.sSkK\u{80}\u{85}\u{a0}µßàÀåÿ×÷ŸſΜμẞ\u{212a}\u{212b}\u{2003}\u{2028}\u{feff}—中😀";

/// Mostly a few letters, so that patterns match often.
fn text() -> impl Strategy<Value = Vec<u16>> {
    let common = || select(units("aaabbcAB1_ \n"));
    let with = |others: &str| prop::collection::vec(prop_oneof![5 => common(), 1 => select(units(others))], 0..14);
    prop_oneof![with("a"), with("\ré\u{a0}\u{80}"), with("—\u{2003}é\u{80}"), with(RARE)]
}

fn pattern() -> impl Strategy<Value = String> {
    const ATOMS: &str = r"a a a b b c A 1 _ ab ba abc . . \w \W \d \D \s \S \n \r \x20 [ab] [^a] [a-c] [^\n] [\s\S] [^] []
        [\w-] [^\W1] [^\s] [^\x00-\x7f] [\x80-\uffff] [\u0100-\u2100] [à-ÿ] [^K-S] é \xa0 \x80 — [^—] \u2003 k S µ μ ÿ Ÿ
        ſ \u212a \u212b ẞ 😀 [😀] \ud83d \u{1f600} \p{L} [^\p{Lu}] \cJ \0 \- \1 \2 \k<n> ] {";
    let atom = select(ATOMS.split_whitespace().collect::<Vec<_>>()).prop_map(str::to_owned);
    let repeat =
        || select(&["", "", "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{0}", "{1,2}", "{0,2}?", "{2,}"][..]);
    let simple = select(&["a", "b", ".", r"\w", "[ab]", "ab"][..]).prop_map(str::to_owned);
    let term = prop_oneof![
        6 => (prop_oneof![atom, simple], repeat()).prop_map(|(atom, repeat)| atom + repeat),
        1 => select(&["^", "$", r"\b", r"\B"][..]).prop_map(str::to_owned),
    ];
    term.prop_recursive(4, 12, 3, move |inner| {
        let opening = select(&["(", "(", "(", "(?:", "(?:", "(?<n>", "(?<é>", "(?i:"][..]);
        prop_oneof![
            6 => prop::collection::vec(inner.clone(), 0..4).prop_map(|terms| terms.concat()),
            3 => prop::collection::vec(inner.clone(), 2..4).prop_map(|terms| terms.join("|")),
            5 => (opening, inner.clone(), repeat()).prop_map(|(opening, body, repeat)| format!("{opening}{body}){repeat}")),
            1 => (select(&["=", "!", "<=", "<!"][..]), inner).prop_map(|(kind, body)| format!("(?{kind}{body})")),
        ]
    })
}

fn flags(common: &'static str) -> impl Strategy<Value = String> {
    let rare = select(&["", "", "", "", "", "", "", "", "y", "y", "d", "v"][..]);
    let letters = subsequence(common.chars().collect::<Vec<_>>(), 0..=common.len());
    (letters, rare).prop_map(|(letters, rare)| String::from_iter(letters) + rare)
}

fn replacement() -> impl Strategy<Value = Vec<u16>> {
    let pieces = ["x", "—", "$", "$$", "$&", "$`", "$'", "$1", "$2", "$01", "$10", "$0", "$<n>", "$<é>", "$<z>", "$<"];
    prop::collection::vec(select(pieces.to_vec()), 0..4).prop_map(|pieces| units(&pieces.concat()))
}

/// JSON, and now and then something that is nearly JSON.
fn json() -> impl Strategy<Value = String> {
    const KEYS: &str = r"a b c 0 7 10 01 4294967294 4294967295 2147483648 __proto__ toJSON é Ã© 中 \u0061 \ud800";
    let leaf = prop_oneof![
        select(
            &["null", "true", "false", "-0", "1e999", "1e21", "1e-7", "0.0001", "01", "1.", "NaN", "[1,]", " 1\r\n"][..]
        )
        .prop_map(str::to_owned),
        "-?[1-9][0-9]{0,22}(\\.[0-9]{1,20})?(e-?[0-9]{1,2})?",
        any::<f64>().prop_map(|number| format!("{number:e}")),
        r#""([a é中😀\x7f\u2028]|\\[nt"/\\bf]|\\u00(1f|e9|00)|\\ud83d\\ude00|\\udc00){0,5}""#,
    ];
    leaf.prop_recursive(3, 12, 4, |inner| {
        let key = select(KEYS.split(' ').collect::<Vec<_>>());
        let member = (key, inner.clone()).prop_map(|(key, value)| format!("\"{key}\":{value}"));
        prop_oneof![
            prop::collection::vec(inner, 0..4).prop_map(|items| format!("[{}]", items.join(","))),
            prop::collection::vec(member, 0..5).prop_map(|members| format!("{{{}}}", members.join(", "))),
        ]
    })
}

/// One of each kind that is true or false, or is flattened, in its own way. The first is a hole.
const ELEMENTS: &[&str] = &[
    "",
    "0",
    "1",
    "-0",
    "0.5",
    "NaN",
    "''",
    "'a'",
    "0n",
    "1n",
    "2n ** 70n",
    "null",
    "undefined",
    "true",
    "false",
    "Symbol.iterator",
    "{}",
    "[]",
    "[1, [2]]",
    "[1, , 2]",
    "new Proxy([1, , 2], {})",
    "new Uint8Array(1)",
    "new (class extends Array {})(1, 2)",
];

/// What a script's function may do to the array that it is called for.
const CHANGES: &[&str] = &[
    "",
    "all.push(7)",
    "all.pop()",
    "all.shift()",
    "all.length = 0",
    "all.length = 9",
    "delete all[2]",
    "all[2] = 7",
    "throw 'mine'",
    "Object.freeze(all)",
    "Object.defineProperty(all, 2, { get: () => seen.length })",
    "all.length = 1; Object.setPrototypeOf(all, [7, , 9])",
];

const MEMBERS: &[&str] = &[
    "a: 1",
    "b: [2]",
    "'é中': undefined",
    "'': 0",
    "7: 1",
    "0: 1",
    "'01': 1",
    "2147483648: 1",
    "4294967295: 1",
    "ten_places: 1",
    "[Symbol.iterator]: 1",
    "get c() { delete this.b; return 3 }",
    "set d(it) {}",
    "...{ b: 1, e: 2 }",
];

/// The same cases on every run. `PROPTEST_CASES` asks for another number of them.
fn cases(usual: u32) -> ProptestConfig {
    let config = ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    if std::env::var_os("PROPTEST_CASES").is_some() { config } else { ProptestConfig { cases: usual, ..config } }
}

proptest! {
    #![proptest_config(cases(3000))]

    #[test]
    fn every_use_of_a_pattern_gives_the_same(pattern in pattern(), flags in flags("gimsu"), text in text(), replacement in replacement()) {
        assert_same("regexp", &[&units(&pattern), &units(&flags), &text, &replacement]);
    }
}

proptest! {
    #![proptest_config(cases(400))]

    #[test]
    fn long_texts_and_their_parts_give_the_same(pattern in pattern(), flags in flags("imsu"), text in text(), filler in text()) {
        assert_same("longRegexp", &[&units(&pattern), &units(&flags), &text, &filler]);
    }

    #[test]
    fn literals_and_runs_in_a_row_give_the_same(
        pattern in r"(a|ab)(\(?(b|\\w|\[ab\]|\.)(\*|\+|\?|\{1,2\})?\)?){0,2}\((b|\\w|\[ab\]|\.)(\*|\+|\?|\{1,2\})\)[ab]?"
            .prop_filter("its groups close", |it| it.matches('(').count() == it.matches(')').count()),
        text in "[aab1 ]{0,14}",
    ) {
        assert_same("regexp", &[&units(&pattern), &units("g"), &units(&text), &units("$2$1")]);
    }

    #[test]
    fn a_string_is_found_in_the_same_places(text in text(), other in text(), start in 0..6usize, len in 0..4usize, replacement in replacement()) {
        let needle = text.get(start..start + len).unwrap_or(&other);
        assert_same("strings", &[&text, needle, &replacement]);
    }

    #[test]
    fn json_is_read_and_written_the_same(json in json()) {
        assert_same("json", &[&units(&json)]);
    }

    #[test]
    fn a_number_is_read_the_same(text in "-?[0-9]{0,17}|-?[0-9]{0,9}\\.[0-9]{0,9}|[-+ .019ex_]{0,6}") {
        let uses = "[Number(it), new Number(it), parseFloat(it), ...[undefined, 0, 10, 16].map(base => parseInt(it, base))]";
        assert_same("expression", &[&units(&format!("(it => {uses})('{text}')"))]);
    }

    #[test]
    fn each_element_is_visited_the_same(
        method in select(&["map", "filter", "flatMap", "forEach", "reduce"][..]),
        elements in prop::collection::vec(select(ELEMENTS), 0..6),
        change in select(CHANGES),
        at in 0..4,
    ) {
        let visit = format!("function (...given) {{ if (seen.push([this, ...given.slice(0, -1), given.at(-1) === all]) === {at}) {{ {change} }} return given.at(-3) }}");
        let case = format!("{{ const all = [{}], seen = []; [all.{method}({visit}, 'this'), seen, all] }}", elements.join(","));
        let seen = assert_same("expression", &[&units(&case)]);
        prop_assert!(seen.is_some_and(|seen| !seen.contains("SyntaxError") && !seen.contains("ReferenceError")));
    }

    #[test]
    fn an_object_is_listed_the_same(members in prop::collection::vec(select(MEMBERS), 0..5), removed in select(&["a", "b", "z"][..])) {
        let case = format!("{{ const it = {{ __proto__: {{ inherited: 1 }}, {} }}; delete it.{removed}; ['keys', 'values', 'entries'].map(list => Object[list](it)) }}", members.join(","));
        prop_assert!(assert_same("expression", &[&units(&case)]).is_some_and(|seen| seen.starts_with("Array")));
    }

    #[test]
    fn a_time_is_written_the_same(ms: i64, shift in 8..64) {
        assert_same("expression", &[&units(&format!("new Date({}).toISOString()", ms >> shift))]);
    }

    #[test]
    fn a_sort_gives_the_same_stable_order(keys in prop::collection::vec(0..20u8, 0..120)) {
        let rows = format!("{keys:?}.map((key, place) => [key, place])");
        for method in ["sort", "toSorted"] {
            assert_same("expression", &[&units(&format!("(rows => [rows.{method}((a, b) => (a[0] - b[0]) / 8), rows])({rows})"))]);
        }
    }

    #[test]
    fn a_sort_by_a_difference_gives_the_same_order(
        keys in prop::collection::vec(select(&["0", "-0", "1", "-1", "2.5", "2147483647", "-2147483648", "5e-324", "1e308", "-1e308"][..]), 16..60),
        odd in select(&["1", "1", "1", "'7'", "null", "true", "new Date(3)", "Infinity"][..]),
        (row, path) in select(&[
            ("key", ""),
            ("[place, key]", "[1]"),
            ("({ place, total: key })", ".total"),
            ("({ place, all: [{ n: key }] })", ".all[0].n"),
            ("({ place, get total() { return key } })", ".total"),
            ("({ place, __proto__: { total: key } })", ".total"),
            ("Array(place % 4).fill(place)", ".length"),
        ][..]),
        (left, right) in select(&[("a", "b"), ("b", "a"), ("a", "a")][..]),
    ) {
        let rows = format!("[{}, {odd}].map((key, place) => {row})", keys.join(","));
        let seen = assert_same("expression", &[&units(&format!("{rows}.sort((a, b) => {left}{path} - {right}{path})"))]);
        prop_assert!(seen.is_some_and(|seen| seen.starts_with("Array")));
    }

    #[test]
    fn pairs_and_texts_are_put_together_the_same(
        parts in prop::collection::vec(select(&["'a'", "''", "'é'", "'—'", "'\\ud83d'", "'7'", "'__proto__'", "'ab'.repeat(300) + 'c'.repeat(600)", "1", "null"][..]), 0..6),
        separator in select(&["''", "', '", "'—'", "undefined"][..]),
    ) {
        let case = format!("(all => [all.join({separator}), Object.fromEntries(all.map((key, n) => [key, n]))])([{}])", parts.join(","));
        prop_assert!(assert_same("expression", &[&units(&case)]).is_some_and(|seen| seen.starts_with("Array")));
    }
}

#[test]
fn every_latin1_letter_and_its_partners_fold_the_same() {
    let source = r"const all = Array.from({ length: 0x2200 }, (_, unit) => String.fromCharCode(unit));
        const latin1 = all.slice(0, 256).join('');
        const cased = all.slice(FROM, FROM + 0x200).filter(it => it < 'Ā' || it.toLowerCase() !== it.toUpperCase());
        cased.flatMap(it => ['gi', 'giu'].map(flags => latin1.match(new RegExp(RegExp.escape(it), flags))?.join('')))";
    for from in (0..0x2200).step_by(0x200) {
        assert!(assert_same("expression", &[&units(&format!("{{ const FROM = {from}; {source} }}"))]).is_some());
    }
}

/// Compares what each pattern finds in a text, if it compiles.
fn assert_read_the_same(patterns: impl Iterator<Item = String>, text: &str) {
    for pattern in patterns {
        let seen = assert_same("spelling", &[&units(&pattern), &units(text)]);
        assert!(seen.is_some(), "{pattern} took too long");
    }
}

#[test]
fn every_escape_is_read_the_same() {
    let single = (' '..='~').chain("é—😀".chars()).flat_map(|it| [format!(r"\{it}"), format!(r"\c{it}")]);
    let numbered =
        (0..0o1000).step_by(7).chain([0o377, 0o400]).flat_map(|it| [format!(r"\{it:o}"), format!(r"\0{it}")]);
    let longer = r"\cM\cJ \x4 \x41 \xg1 \u004 \u0041 \u{41} \u{2} \ud83d\ude00 \p{L} \k<n> (?<n>a)\k<n> (a)\1 (a)\18";
    let escapes = single.chain(numbered).chain(longer.split(' ').map(str::to_owned));
    let text = String::from_iter('\0'..='\u{100}') + r" 0 7 8 \c \c1 x4 xg1 u004 uu p{L} k<n> aa8 a\x018 —";
    assert_read_the_same(escapes.flat_map(|it| [format!("[{it}]"), format!("[\\0-{it}]"), it]), &text);
}

/// Every row of `len` of these parts.
fn rows(parts: &'static [&str], len: u32) -> impl Iterator<Item = String> {
    let part = move |row: usize, place| parts[row / parts.len().pow(place) % parts.len()];
    (0..parts.len().pow(len)).map(move |row| (0..len).map(|place| part(row, place)).collect())
}

#[test]
fn every_dash_in_a_class_is_read_the_same() {
    let members = (1..=5).flat_map(|len| rows(&["-", r"\d", "+", "z", r"\-"], len));
    assert_read_the_same(members.map(|members| format!("[{members}]")), "*+,-./1az{");
}

#[test]
fn every_brace_is_read_the_same() {
    let patterns = (1..=4).flat_map(|len| rows(&["{", "}", ",", "2", "]"], len)).map(|rest| format!("a{rest}"));
    assert_read_the_same(patterns, "aaa{2,}a{,2}a{}a{2a{2,2a]a}}a{{2}a22");
}

#[test]
fn what_a_script_can_notice_is_the_same() {
    let cases = [
        // Subclasses, changed objects and odd arguments.
        r"{ class Loud extends RegExp { exec() { return null } }; ['ab'.replace(new Loud('a'), 'x'), new Loud('a').test('a')] }",
        r"{ const r = /a/g; r.exec = () => null; 'aa'.match(r) }",
        r"Object.freeze(/a/g).exec('a')",
        r"{ const r = /a/g; r.lastIndex = { valueOf: () => 1 }; [r.exec('aa'), r.lastIndex] }",
        r"{ const r = /a/g; r.lastIndex = 9; [r.test('aa'), r.lastIndex] }",
        r"{ const r = /a/g; 'aba'.replace(r, () => void r.compile('b', 'g')) + r.test('b') }",
        r"'aa'.replace(/a/g, () => { throw new Error('mine') })",
        r"[/1/.test(1), /null/.exec(null), 'a1'.replace(/\d/, 2), 'a,b'.split(/,/, -1), 'a1'.includes(1), 'a'.indexOf()]",
        r"'a'.includes(/a/)",
        r"{ const m = /(?<x>a)/.exec('a'); m.more = 1; delete m.index; m.groups.y = 2; m.push(3); [m, /(?<x>a)/.exec('a')] }",
        r"{ const { exec } = RegExp.prototype; RegExp.prototype.exec = () => null;
            const seen = [/a/.test('a'), 'a'.split(/a/)]; RegExp.prototype.exec = exec; [seen, /a/.test('a')] }",
        r"[RegExp.prototype, String.prototype, Array.prototype, Date.prototype, Object, JSON, Number].flatMap(it => Reflect.ownKeys(it).map(key =>
            Object.getOwnPropertyDescriptor(it, key)).map(({ value, enumerable }) => [value?.name, value?.length, enumerable].join()))",
        r"[Number(), Number(1n), Number.parseInt === parseInt, Number.parseFloat === parseFloat, new (class extends Number {})('7') + 1]",
        // A freed text's place in the heap goes to another text.
        r"Array.from({ length: 30 }, (_, n) => ('—'.repeat(n) + 'x' + '—'.repeat(700 - n)).search(/x/))",
        r"{ let text = '—'.repeat(600); Array.from({ length: 40 }, () => (text += 'x—').match(/x/g).length) }",
        r"/<(\w+)>([^]*?)<\/(\w+)>/.exec('x<a>' + 'y'.repeat(3000) + '</a>').map(it => it.length)",
        // JSON that is not plain data.
        r"JSON.stringify([new Date(0), Object(1), new Map(), () => 1, undefined, Symbol(), , NaN, -0, new Uint8Array(1)])",
        r"JSON.stringify({ a: undefined, b: Symbol(), [Symbol()]: 1, c: { d: undefined }, e: [] }, null, 20)",
        r"{ let reads = 0; [JSON.stringify({ a: 1, get b() { return ++reads } }), reads] }",
        r"JSON.stringify([new (class { #hidden = 1; shown = 2 })(), new (class { toJSON() { return 3 } })()])",
        r"JSON.stringify([Object.create(null), Object.create(new Proxy({}, { get: () => () => 1 })), new Proxy([1], {})])",
        r"JSON.stringify([Object.assign([1], { toJSON: () => 2 }), Object.assign([1], { length: 3 })])",
        r"{ const o = { a: 1, b: 2, c: 3 }; delete o.a; o.a = 4; JSON.stringify(Object.defineProperty(o, 'b', { enumerable: false })) }",
        r"{ const o = { a: [] }; o.a.push(o); JSON.stringify(o) }",
        r"[JSON.stringify(), JSON.stringify({ a: 1, b: 2 }, ['b']), JSON.stringify([1], null, 'abcdefghijklm'), JSON.stringify([1], null, -1)]",
        r"JSON.stringify(1n)",
        r"JSON.stringify(JSON.parse('['.repeat(150) + ']'.repeat(150)))",
        r#"{ const rows = JSON.parse('[{"a":1},{"a":2},{"a":3},{"a":4}]'); rows[2].b = 1; delete rows[3].a; rows.push(JSON.parse('{"a":5}')); rows }"#,
        r"JSON.parse('[1]', (key, value) => (key ? value + 1 : value))",
        // Arrays whose methods give another class, and calls that are not plain.
        r"{ class List extends Array {}; ['map', 'filter', 'flatMap'].map(method => List.of(1, 2)[method](it => it)) }",
        r"Object.assign([1], { constructor: { [Symbol.species]: Object } }).map(it => it)",
        r"{ Array.prototype.constructor = class Other extends Array {}; const seen = [1].map(it => it) instanceof Array.prototype.constructor;
            Array.prototype.constructor = Array; seen }",
        r"{ const was = Object.getOwnPropertyDescriptor(Array, Symbol.species); Object.defineProperty(Array, Symbol.species, { value: Object });
            const seen = [1].filter(it => it); Object.defineProperty(Array, Symbol.species, was); seen }",
        r"[[].map.call('ab', it => it), [1, 2].reduce((a, b) => a + b), [].reduce(() => 1, undefined)]",
        r"[].reduce(() => 1)",
        r"[1].map()",
        r"{ const deep = n => [n].flatMap(it => deep(it + 1)); deep(0) }",
        r"Array.from({ length: 600 }, (_, n) => (n % 3 ? { n } : n)).filter((it, index, all) => all.pop() && it.n % 2).map(it => it.n)",
        r"[Object.keys('ab'), Object.values([1, , 2]), Object.entries(Math), Object.keys(Object.defineProperty({ a: 1 }, 'b', { value: 2 }))]",
        r"Object.keys(null)",
        r"Date.prototype.toISOString.call({})",
        r"[0, 253402207200000, 253402300799999, 253402300800000].map(ms => JSON.stringify(new Date(ms)))",
        // Lists of pairs that are not plain.
        r"[[['a']], [['a', 1, 2]], [{ 0: 'a', 1: 2 }], new Map([['a', 1]]), [[Symbol.iterator, 1]]].map(it => Object.fromEntries(it))",
        r"Object.fromEntries(['ab'])",
        r"{ const all = Object.assign([['a', 1]], { *[Symbol.iterator]() { yield ['b', 2] } }); Object.fromEntries(all) }",
        r"{ const steps = Object.getPrototypeOf([].values()), next = steps.next; steps.next = () => ({ done: true });
            const seen = Object.fromEntries([['a', 1]]); steps.next = next; seen }",
        r"{ const values = Array.prototype.values; Array.prototype[Symbol.iterator] = Array.prototype.entries;
            const seen = Object.fromEntries([['a', 1]]); Array.prototype[Symbol.iterator] = values; seen }",
        r"Array.from({ length: 300 }, (_, n) => n).map(n => ({ a: n, ...(n % 2 ? { b: n } : { c: n }), 0: n, d: n })).slice(0, 4)",
        // Sorts that are not plain.
        r"{ const seen = new Set(), compare = new Proxy((a, b) => a - b, { get: (_, key) => seen.add(key), apply: (_, __, [a, b]) => b - a });
            [Array.from({ length: 40 }, (_, n) => n).sort(compare), [...seen]] }",
        r"Array.from({ length: 40 }, (_, n) => n).sort(Object.defineProperty(((a, b) => b - a).bind(), 'name', { value: '(a, b) => a - b' }))",
        r"Array.from({ length: 40 }, (_, n) => (n % 7 ? -n : undefined)).sort((a, b) => a - b)",
        r"Object.freeze(Array.from({ length: 40 }, (_, n) => -n)).sort((a, b) => a - b)",
        r"{ const all = Array.from({ length: 40 }, (_, n) => -n); all.sort((a, b) => { all.length = 0; return a - b }) }",
        r"Array.from({ length: 40 }, (_, n) => n).sort(() => { throw new Error('mine') })",
        r"Array.from({ length: 400 }, (_, n) => n).sort(() => Math.random() - 0.5).sort((a, b) => `${a - b}`)",
    ];
    for case in cases {
        let seen = assert_same("expression", &[&units(case)]).expect(case);
        assert!(!seen.contains("SyntaxError") && !seen.contains("ReferenceError"), "{case} gave {seen}");
    }
}
