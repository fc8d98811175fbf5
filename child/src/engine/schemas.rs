//! Checks a model's reply to `ask` against the script's JSON Schema.

use std::cell::RefCell;
use std::collections::HashMap;

use boon::{Compiler, SchemaIndex, Schemas, SchemeUrlLoader};
use rquickjs::{Ctx, Result};

use super::value::{Native, OrThrow, Text};
use crate::text::excerpt;

const PROBLEM_CHARS: usize = 400;

/// Each schema is compiled once, since a script asks the same of many items.
#[derive(Default)]
struct Compiled {
    schemas: Schemas,
    places: HashMap<String, SchemaIndex>,
}

/// The library's first line only names the schema.
fn details(error: &str) -> String {
    let lines: Vec<_> = error.lines().map(|line| line.trim_start_matches([' ', '-'])).collect();
    excerpt(&lines[usize::from(lines.len() > 1)..].join("; ").replace("at '': ", ""), PROBLEM_CHARS)
}

impl Compiled {
    fn compile(&mut self, schema: &str) -> std::result::Result<SchemaIndex, String> {
        if let Some(&place) = self.places.get(schema) {
            return Ok(place);
        }
        let url = format!("codemode://schema/{}", self.places.len());
        let mut compiler = Compiler::new();
        // With no loader, a `$ref` leads nowhere outside the schema.
        compiler.use_loader(Box::new(SchemeUrlLoader::new()));
        let json = serde_json::from_str(schema).map_err(|error| error.to_string())?;
        let explain = |error: boon::CompileError| details(&format!("{error:#}"));
        compiler.add_resource(&url, json).map_err(explain)?;
        let place = compiler.compile(&url, &mut self.schemas).map_err(explain)?;
        self.places.insert(schema.to_owned(), place);
        Ok(place)
    }

    fn problem(&self, schema: SchemaIndex, value: &str) -> Option<String> {
        match serde_json::from_str(value) {
            Ok(value) => self.schemas.validate(&value, schema).err().map(|error| details(&error.to_string())),
            Err(error) => Some(error.to_string()),
        }
    }
}

pub fn install<'js>(native: &Native<'js>) -> Result<()> {
    let compiled = RefCell::new(None::<Compiled>);
    native.define("schemaProblem", move |ctx: Ctx<'js>, Text(schema), Text(value)| {
        let mut compiled = compiled.borrow_mut();
        let compiled = compiled.get_or_insert_default();
        let place = compiled.compile(&schema).map_err(|why| format!("ask's schema is not valid: {why}"));
        Result::Ok(compiled.problem(place.or_throw(&ctx)?, &value))
    })
}
