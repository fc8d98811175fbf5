//! The answers to `search` and `describe`.

use codemode::catalog::names::{self, Names};
use codemode::catalog::{Library, NotFound};
use codemode::text::excerpt;

use crate::toolbox::Toolbox;
use crate::wording;

/// Enough of a description to choose by; `describe` has the rest.
const SUMMARY_CHARS: usize = 200;

#[derive(Debug, thiserror::Error)]
pub enum LookupError {
    #[error(transparent)]
    NotFound(#[from] NotFound),
    #[error("{}", wording::withheld(.0))]
    Withheld(String),
}

pub struct Lookup {
    library: Library,
    withheld: Vec<String>,
}

fn summary(description: &str) -> String {
    if description.trim().is_empty() { String::new() } else { format!("// {}\n", excerpt(description, SUMMARY_CHARS)) }
}

impl Lookup {
    pub fn new(toolbox: &Toolbox, shapes: String) -> Self {
        Self { library: Library::new(toolbox.catalog(true, shapes)), withheld: toolbox.withheld() }
    }

    pub fn search(&self, query: &str, server: Option<&str>, limit: usize) -> Result<String, LookupError> {
        let hits = self.library.search(query, server.map(str::trim).filter(|server| !server.is_empty()), limit)?;
        let mut lines: Vec<_> =
            hits.into_iter().map(|hit| summary(&hit.description) + &hit.signature.unwrap_or(hit.name)).collect();
        if lines.is_empty() {
            lines.push(wording::NO_HITS.to_owned());
        }
        if !self.withheld.is_empty() {
            lines.push(wording::some_withheld(self.withheld.len()));
        }
        Ok(lines.join("\n"))
    }

    pub fn describe(&self, target: &str) -> Result<String, LookupError> {
        let target = target.trim();
        let Some((server, tool)) = names::split_typed(target) else {
            return Ok(self.library.describe_server(target)?);
        };
        let name = names::join(server, tool);
        self.library.describe_tool(&name).map_err(|not_found| {
            match Names::new(self.withheld.clone()).tool(&name).and_then(names::split) {
                Some((server, tool)) => LookupError::Withheld(format!("{server}.{tool}")),
                None => not_found.into(),
            }
        })
    }
}
