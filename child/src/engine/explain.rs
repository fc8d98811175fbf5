//! Describes what a script threw: its message, its place, and the value that it is about.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use rquickjs::{Ctx, Function, Object, Result, Value};

use super::value::{Text, strings};
use crate::failure::{Failure, Kind, Position, SavedFile};
use crate::source::Prepared;
use crate::source::blame::{Blame, Misuse, blame};

/// The script's name in stack traces.
pub const SCRIPT: &str = "script";
/// What stands before a saved script's name there.
pub const SAVED: &str = "scripts.";
const SHAPES_SHOWN: usize = 3;
const NOT_A_FUNCTION: &str = "TypeError: not a function";

/// The saved scripts that have been compiled, by their names in stack traces.
pub type Loaded = Rc<RefCell<HashMap<String, (Rc<Prepared>, SavedFile)>>>;

/// What `js/errors/explain.js` says of a thrown value.
struct Described {
    message: String,
    stack: String,
    /// The call that failed, with its input.
    call: String,
    /// A label and a shape for each tool's latest result, where the error may come from a wrong guess at one.
    shapes: Option<Vec<Vec<String>>>,
}

impl Described {
    fn new<'js>(main: &Object<'js>, thrown: Value<'js>) -> Result<Self> {
        let object: Object = main.get::<_, Function>("explain")?.call((thrown,))?;
        let text = |key| object.get(key).map(|Text(text)| text);
        let shapes: Option<Vec<Vec<Text>>> = object.get("shapes")?;
        let shapes = shapes.map(|pairs| pairs.into_iter().map(strings).collect());
        Ok(Self { message: text("message")?, stack: text("stack")?, call: text("call")?, shapes })
    }
}

/// `main` holds the exports of `js/main.js`.
pub fn explain<'js>(
    main: &Object<'js>,
    thrown: Value<'js>,
    kind: fn(String) -> Kind,
    prepared: &Prepared,
    saved: &Loaded,
    has_open_calls: bool,
) -> Failure {
    let Ok(Described { mut message, stack, call, shapes }) = Described::new(main, thrown) else {
        return kind("The script threw a value that cannot be printed.".into()).into();
    };
    let is_script = |&(_, (name, _)): &(usize, (&str, Position))| name == SCRIPT || saved.borrow().contains_key(name);
    let frame = stack.lines().enumerate().filter_map(|(depth, frame)| Some((depth, place_of(frame)?))).find(is_script);
    let position = frame.map(|(depth, (_, at))| (depth, at));
    let within = frame.and_then(|(_, (name, _))| saved.borrow().get(name).cloned());
    let prepared = within.as_ref().map_or(prepared, |(prepared, _)| &**prepared);
    let mut clues = vec![crate::credentials::hidden_in(&call)];
    if let (Some((depth, at)), Some(shapes)) = (position, shapes) {
        let property = failed_property(&message).filter(|_| depth == 0);
        let misuse = match property {
            Some((name, _)) => Misuse::Property(name),
            None if message == NOT_A_FUNCTION && depth == 0 => Misuse::Call,
            None => Misuse::Other,
        };
        let found = blame(&prepared.code, at, &misuse, |path| is_function(main.ctx(), path));
        clues.extend(property.zip(found.suspects.first()).map(|((_, value), owner)| format!("{owner} is {value}.")));
        clues.extend(origin_clues(&found, &shapes, has_open_calls));
        if message == NOT_A_FUNCTION {
            message = not_a_function(&found.suspects, &stack).unwrap_or(message);
        }
    }
    clues.retain(|clue| !clue.is_empty());
    let at = position.map(|(_, at)| prepared.origin(at));
    Failure { kind: kind(message), at, clue: clues.join("\n"), file: within.map(|(_, file)| Box::new(file)) }
}

/// The line and column of each of a stack's frames that is in the script.
pub(super) fn site(stack: &str) -> Vec<(u32, u32)> {
    stack.lines().filter_map(position_in_script).map(|at| (at.line as u32, at.column as u32)).collect()
}

pub(super) fn position_in_script(frame: &str) -> Option<Position> {
    place_of(frame).filter(|(file, _)| *file == SCRIPT || file.starts_with(SAVED)).map(|(_, at)| at)
}

/// A stack frame's file, and its position there.
fn place_of(frame: &str) -> Option<(&str, Position)> {
    let mut fields = frame.trim_end_matches(')').rsplit([':', '(', ' ']);
    let (column, line) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok().filter(|&line| line > 0)?);
    Some((fields.next()?, Position { line, column }))
}

/// The name, and `undefined` or `null`.
fn failed_property(message: &str) -> Option<(&str, &str)> {
    let rest = message.strip_prefix("TypeError: cannot ")?;
    rest.strip_prefix("read property '").or(rest.strip_prefix("set property '"))?.rsplit_once("' of ")
}

fn is_function(ctx: &Ctx<'_>, path: &str) -> bool {
    ctx.eval(format!("typeof {path} === 'function'")).inspect_err(|_| drop(ctx.catch())).unwrap_or(false)
}

fn not_a_function(suspects: &[String], stack: &str) -> Option<String> {
    let built_in = || stack.lines().next()?.trim().strip_prefix("at ")?.strip_suffix(" (native)");
    let subject = match suspects {
        [] => format!("the callback given to {}", built_in()?),
        _ => suspects.join(" or "),
    };
    Some(format!("TypeError: {subject} is not a function"))
}

/// The shapes of the results that the failed value may have come from.
fn origin_clues(found: &Blame, shapes: &[Vec<String>], has_open_calls: bool) -> Vec<String> {
    // A label is `mcp.server.tool`, `tools.Name`, `$.method()` or a global.
    let is_source = |pair: &&Vec<String>| match pair[0].split_once('.') {
        Some(("mcp" | "tools", name)) => found.mentions(name),
        Some(("$", method)) => found.mentions("$") && found.mentions(method),
        _ => found.mentions(&pair[0]),
    };
    let mut sources: Vec<_> = shapes.iter().filter(is_source).collect();
    if sources.is_empty() && ["mcp", "tools", "$"].into_iter().any(|name| found.mentions(name)) {
        if has_open_calls {
            return vec!["A call was still running: is an await missing?".to_owned()];
        }
        // The script computed the tool's name.
        sources = shapes.iter().collect();
    }
    sources.drain(..sources.len().saturating_sub(SHAPES_SHOWN));
    sources.iter().map(|pair| pair.join(" gave ")).collect()
}
