//! Formatted text in named pieces, as `formatToParts` gives it.

use std::fmt;

use rquickjs::{Ctx, IntoJs, Object, Result, Value};
use writeable::{Part, PartsWrite, Writeable};

/// A kind of part for text that has no other.
pub const LITERAL: &str = "literal";

/// Pieces of text, each with its kind.
#[derive(Clone, Default)]
pub struct Parts {
    pieces: Vec<(&'static str, String)>,
    open: Option<Part>,
}

impl Parts {
    /// What ICU4X writes.
    pub fn of(value: &impl Writeable) -> Self {
        let mut parts = Self::default();
        // Writing to memory cannot fail.
        let _ = value.write_to_parts(&mut parts);
        parts
    }

    /// Joins the last piece if that is of the same kind.
    pub fn push(&mut self, kind: &'static str, text: &str) {
        match self.pieces.last_mut() {
            _ if text.is_empty() => {}
            Some((last, piece)) if *last == kind => piece.push_str(text),
            _ => self.pieces.push((kind, text.to_owned())),
        }
    }

    /// The spaces at the ends of `text` are literal.
    pub fn push_word(&mut self, kind: &'static str, text: &str) {
        let (word, start) = (text.trim(), text.len() - text.trim_start().len());
        self.push(LITERAL, &text[..start]);
        self.push(kind, word);
        self.push(LITERAL, &text[start + word.len()..]);
    }

    /// Adds all of `other`.
    pub fn append(&mut self, other: &Self) {
        other.iter().for_each(|(kind, text)| self.push(kind, text));
    }

    /// Each piece's kind and text.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.pieces.iter().map(|(kind, text)| (*kind, text.as_str()))
    }

    /// A list of `{ type, value }`, or one string.
    pub fn to_js<'js>(&self, ctx: &Ctx<'js>, in_pieces: bool) -> Result<Value<'js>> {
        if !in_pieces {
            return self.iter().map(|(_, text)| text).collect::<String>().into_js(ctx);
        }
        let objects = self.iter().map(|(kind, text)| {
            let object = Object::new(ctx.clone())?;
            object.set("type", kind)?;
            object.set("value", text)?;
            Ok(object)
        });
        objects.collect::<Result<Vec<_>>>()?.into_js(ctx)
    }
}

impl fmt::Write for Parts {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(self.open.map_or(LITERAL, |part| part.value), text);
        Ok(())
    }
}

impl PartsWrite for Parts {
    type SubPartsWrite = Self;

    fn with_part(&mut self, part: Part, mut write: impl FnMut(&mut Self) -> fmt::Result) -> fmt::Result {
        let outer = self.open;
        // The digits of a year are the year, but a separator inside an integer is a group.
        self.open = outer.filter(|outer| outer.category != part.category).or(Some(part));
        let written = write(self);
        self.open = outer;
        written
    }
}
