//! Tells which cells a spreadsheet would take for formulas.

use std::cell::RefCell;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hasher};

use crate::data::memory::{Held, Meter};
use crate::data::values::is_decimal;

/// An entry in a table that doubles.
const BYTES_PER_FORM: usize = 20;

/// A signed number is none, also with a decimal comma or a percent sign: `CSV.parse` gives numbers as text.
pub fn is_formula(cell: &str) -> bool {
    let cell = cell.trim();
    let is_number = || is_decimal(&cell.strip_suffix('%').unwrap_or(cell).replace([',', '.'], ""));
    cell.len() > 1 && cell.starts_with(['=', '+', '-', '@']) && !is_number()
}

/// Whether it might call a function, start a program or reach another file. `+1 (555) 0100` cannot.
pub fn could_run(cell: &str) -> bool {
    let has_call = cell.rsplit_once('(').is_some_and(|(before, _)| before.contains(char::is_alphabetic));
    has_call || cell.contains(['=', '|', '!', '[', '\\']) || cell.contains("://")
}

/// The cells that were read, and only look like formulas, such as `+1 555 0100` and `-$5.00`. They are written unmarked.
///
/// Each is kept as its form, with one stand-in for a run of digits and one for a word, so a long file adds few.
pub struct Signed {
    forms: RefCell<HashSet<u64>>,
    held: Held,
}

impl Signed {
    pub fn new(meter: &Meter) -> Self {
        Self { forms: RefCell::default(), held: Held::new(meter, 0) }
    }

    pub fn note(&self, cell: &str) {
        if is_formula(cell) && !could_run(cell) && self.forms.borrow_mut().insert(form(cell)) {
            self.held.add(BYTES_PER_FORM);
        }
    }

    pub fn has(&self, cell: &str) -> bool {
        !could_run(cell) && self.forms.borrow().contains(&form(cell))
    }
}

/// Only the start counts, so that free text has few forms too.
fn form(cell: &str) -> u64 {
    let (mut hasher, mut last) = (DefaultHasher::new(), None);
    let classes = cell.chars().map(|c| {
        if c.is_numeric() {
            '0'
        } else if c.is_alphabetic() {
            'a'
        } else {
            c
        }
    });
    classes
        .filter(|&class| last.replace(class) != Some(class))
        .take(6)
        .for_each(|class| hasher.write_u32(class.into()));
    hasher.finish()
}
