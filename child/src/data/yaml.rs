//! `YAML.parse` and `YAML.stringify`: YAML 1.2's core schema, with merge keys.

use std::collections::{HashMap, HashSet};

use granit_parser::{Event, Parser, StrInput, Tag};
use rquickjs::{Array, Atom, Ctx, Exception, Function, IntoJs, Object, Result, Value};

use super::memory::{Held, Meter};
use super::plain::Plain;
use super::problem::{Parsed, Problem};
use super::values::{Source, define, integer, is_decimal};

/// The scanner queues the tokens of a line until it knows that they are no key.
const BYTES_PER_LINE_BYTE: usize = 40;

/// The documents that are not empty. `tagged` makes a value from a tag such as `!Ref` and what follows it.
pub fn parse<'js>(ctx: &Ctx<'js>, meter: &Meter, source: Source<'js>, tagged: Function<'js>) -> Result<Array<'js>> {
    let text = source.text();
    let longest_line = text.lines().map(str::len).max().unwrap_or(0);
    let _tokens = Held::new(meter, text.len() + longest_line.min(1024 * 1024) * BYTES_PER_LINE_BYTE);
    let mut reader = Reader { ctx, parser: Parser::new_from_str(text), line: 1, anchors: HashMap::new(), tagged };
    reader.documents().map_err(|problem| problem.throw(ctx, "YAML.parse", text))
}

/// `value` is [`Plain`].
pub fn write<'js>(ctx: &Ctx<'js>, meter: &Meter, value: Value<'js>, indent: usize) -> Result<Value<'js>> {
    let written = Held::new(meter, 0);
    let mut options = serde_saphyr::SerializerOptions::default();
    options.indent_step = indent;
    options.compact_list_indent = false;
    // A folded line is harder to search for and to review.
    options.folded_wrap_chars = usize::MAX / 2;
    serde_saphyr::to_string_with_options(&Plain::new(value, &written), options)
        .map_err(|error| Exception::throw_type(ctx, &format!("YAML.stringify: {error}")))?
        .into_js(ctx)
}

/// Builds values straight in the script's heap. An alias is the same object as its anchor, so it costs nothing.
struct Reader<'a, 'js> {
    ctx: &'a Ctx<'js>,
    /// Limits the depth, and with it the recursion here.
    parser: Parser<'a, StrInput<'a>>,
    line: usize,
    anchors: HashMap<usize, Value<'js>>,
    tagged: Function<'js>,
}

impl<'a, 'js> Reader<'a, 'js> {
    fn next(&mut self) -> Parsed<Event<'a>> {
        let Some(next) = self.parser.next_event() else { return Err(self.problem("the text ends too soon")) };
        let (event, span) = next.map_err(|error| Problem::on_line(error.marker().line(), error.info()))?;
        self.line = span.start.line();
        Ok(event)
    }

    fn problem(&self, reason: impl Into<String>) -> Problem {
        Problem::on_line(self.line, reason)
    }

    fn documents(&mut self) -> Parsed<Array<'js>> {
        let documents = Array::new(self.ctx.clone())?;
        loop {
            match self.next()? {
                Event::StreamEnd { .. } => return Ok(documents),
                Event::Scalar { style, tag: None, .. } if style.is_omitted() => {}
                event if event.is_node() => documents.set(documents.len(), self.node(event)?)?,
                _ => {}
            }
        }
    }

    fn node(&mut self, event: Event<'a>) -> Parsed<Value<'js>> {
        let mut value = match &event {
            Event::Alias { anchor_id, .. } => {
                return self
                    .anchors
                    .get(anchor_id)
                    .cloned()
                    .ok_or_else(|| self.problem("this alias is inside its own anchor"));
            }
            Event::Scalar { value, style, tag, .. } => {
                let core = tag.as_deref().and_then(Tag::core_suffix);
                let is_typed = matches!(core, Some("int" | "float" | "bool" | "null"));
                if is_typed || (style.is_plain() && tag.is_none()) {
                    self.scalar(value)?
                } else {
                    value.as_ref().into_js(self.ctx)?
                }
            }
            Event::SequenceStart { .. } => self.sequence()?,
            Event::MappingStart { .. } => self.mapping()?,
            _ => return Err(self.problem("expected a value")),
        };
        if let Some(tag) = event.tag().filter(|tag| tag.core_suffix().is_none() && tag.original() != "!") {
            value = self.tagged.call((tag.original(), value))?;
        }
        if let Some(id) = event.anchor_id() {
            self.anchors.insert(id, value.clone());
        }
        Ok(value)
    }

    fn scalar(&self, text: &str) -> Result<Value<'js>> {
        let ctx = self.ctx;
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let are_digits = |digits: &str, radix| !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix));
        match (text, text.split_at_checked(2)) {
            ("" | "~" | "null" | "Null" | "NULL", _) => Ok(Value::new_null(ctx.clone())),
            ("true" | "True" | "TRUE", _) => true.into_js(ctx),
            ("false" | "False" | "FALSE", _) => false.into_js(ctx),
            (".nan" | ".NaN" | ".NAN", _) => f64::NAN.into_js(ctx),
            (_, Some(("0x", digits))) if digits.len() < 32 && are_digits(digits, 16) => integer(ctx, digits, 16),
            (_, Some(("0o", digits))) if digits.len() < 32 && are_digits(digits, 8) => integer(ctx, digits, 8),
            _ if are_digits(unsigned, 10) => integer(ctx, text, 10),
            _ if matches!(unsigned, ".inf" | ".Inf" | ".INF") => {
                (if text.starts_with('-') { f64::NEG_INFINITY } else { f64::INFINITY }).into_js(ctx)
            }
            // A commit such as 123e4567 has the form of a number, but none is that large.
            _ => match text.parse::<f64>() {
                Ok(number) if number.is_finite() && is_decimal(text) => number.into_js(ctx),
                _ => text.into_js(ctx),
            },
        }
    }

    fn sequence(&mut self) -> Parsed<Value<'js>> {
        let array = Array::new(self.ctx.clone())?;
        loop {
            match self.next()? {
                Event::SequenceEnd { .. } => return Ok(array.into_value()),
                event => array.set(array.len(), self.node(event)?)?,
            }
        }
    }

    fn mapping(&mut self) -> Parsed<Value<'js>> {
        let object = Object::new(self.ctx.clone())?;
        let mut written = HashSet::new();
        let mut merged = HashSet::new();
        loop {
            let event = self.next()?;
            if matches!(event, Event::MappingEnd { .. }) {
                return Ok(object.into_value());
            }
            let is_merge = event.scalar().is_some_and(|(key, style)| key == "<<" && style.is_plain());
            let key = self.key(event)?;
            if !is_merge && !written.insert(key.clone()) {
                return Err(self.problem(format!("the key {key:?} is there twice")));
            }
            let value = self.next().and_then(|event| self.node(event))?;
            if !is_merge {
                define(&object, key, value)?;
                continue;
            }
            let sources = value.as_array().map_or_else(|| Ok(vec![value.clone()]), |list| list.iter().collect())?;
            for source in sources {
                let source = source.as_object().filter(|_| !source.is_array());
                for member in
                    source.ok_or_else(|| self.problem("<< needs a mapping, or a list of them"))?.props::<Atom, Value>()
                {
                    let (key, value) = member?;
                    let name = key.to_string()?;
                    if !written.contains(&name) && merged.insert(name) {
                        define(&object, key, value)?;
                    }
                }
            }
        }
    }

    /// A key stays as it is written, so `3.10` does not become `3.1`.
    fn key(&mut self, event: Event<'a>) -> Parsed<String> {
        let (line, written) = (self.line, event.scalar().map(|(text, _)| text.to_owned()));
        let value = self.node(event)?;
        match written {
            Some(text) => Ok(text),
            None if value.is_object() => {
                Err(Problem::on_line(line, "a key is a list or a mapping. Is this a template?"))
            }
            None => Ok(value.get::<rquickjs::Coerced<String>>()?.0),
        }
    }
}
