//! `CSV.parse` and `CSV.stringify`.

mod layout;
mod rows;
mod write;

use std::collections::HashSet;

use rquickjs::{Array, Atom, Ctx, IntoJs, Object, Result};

use self::layout::Layout;
use self::rows::{Dialect, Row, Rows};
pub use self::write::write;
use super::memory::{Held, Meter};
use super::problem::{Parsed, Problem};
use super::values::{Source, define};
use crate::text::counted;

/// What the script has said about the file. The rest is worked out from the text.
#[derive(Default)]
struct Options {
    delimiter: Option<u8>,
    comment: Option<u8>,
    trim: Option<bool>,
    skip_lines: Option<usize>,
    has_header: bool,
}

/// Gives `{ rows, columns, delimiter }`.
pub fn parse<'js>(ctx: &Ctx<'js>, meter: &Meter, source: Source<'js>, given: Object<'js>) -> Result<Object<'js>> {
    let text = source.text();
    let options = Options {
        delimiter: given.get("delimiter")?,
        comment: given.get("comment")?,
        trim: given.get("trim")?,
        skip_lines: given.get("skipLines")?,
        has_header: given.get("hasHeader")?,
    };
    let (columns, is_ragged) = (given.get("columns")?, given.get("ragged")?);
    layout::find(text, &options, meter)
        .and_then(|layout| read(ctx, Rows::new(text, layout.start, layout.dialect, meter), &layout, columns, is_ragged))
        .map_err(|problem| problem.throw(ctx, "CSV.parse", text))
}

fn read<'js>(
    ctx: &Ctx<'js>,
    mut rows: Rows<'_>,
    layout: &Layout,
    mut columns: Option<Vec<String>>,
    is_ragged: bool,
) -> Parsed<Object<'js>> {
    let mut row = Row::default();
    if layout.has_header && rows.next_filled(&mut row)? {
        columns.get_or_insert_with(|| row.cells().map(|name| name.trim().to_owned()).collect());
    }
    let _names = Held::new(rows.meter, columns.as_ref().map_or(0, |names| names.len() * Columns::BYTES_EACH));
    let columns = columns.map(|names| Columns::new(ctx, names)).transpose()?;
    let list = Array::new(ctx.clone())?;
    let mut count = 0;
    while rows.next_filled(&mut row)? {
        if let Some(columns) = &columns {
            // A command's output comes trimmed, so the empty cells at the end of tab-separated text are gone.
            let is_trimmed = layout.dialect.delimiter == b'\t' && rows.ended_without_newline();
            if !is_ragged && !columns.fit(&row, is_trimmed) {
                return Err(Problem::at(rows.text, row.start, columns.misfit(&row, layout.dialect)));
            }
            list.set(count, columns.object(ctx, &row)?)?;
        } else {
            list.set(count, row.cells().collect::<Vec<_>>())?;
        }
        count += 1;
    }
    let table = Object::new(ctx.clone())?;
    table.set("rows", list)?;
    table.set("columns", columns.map(|columns| columns.named()))?;
    table.set("delimiter", char::from(layout.dialect.delimiter))?;
    Ok(table)
}

struct Column<'js> {
    name: String,
    key: Atom<'js>,
    /// A spreadsheet saves empty columns beside the table, so one with no name shows only where it has a value.
    is_named: bool,
}

struct Columns<'js>(Vec<Column<'js>>);

impl<'js> Columns<'js> {
    const BYTES_EACH: usize = 4 * size_of::<Column>();

    /// A name that is taken gets `_1`, `_2` and so on, so that no column is lost.
    fn new(ctx: &Ctx<'js>, names: Vec<String>) -> Result<Self> {
        let given: HashSet<_> = names.iter().collect();
        let mut repeats = std::collections::HashMap::new();
        let columns = names.iter().map(|written| {
            let mut name = written.clone();
            let count = repeats.entry(written).or_insert(0);
            while *count > 0 && given.contains(&name) {
                name = format!("{written}_{count}");
                *count += 1;
            }
            *count = 1.max(*count);
            Ok(Column { key: Atom::from_str(ctx.clone(), &name)?, name, is_named: !written.is_empty() })
        });
        columns.collect::<Result<_>>().map(Self)
    }

    fn named(self) -> Vec<String> {
        self.0.into_iter().filter(|column| column.is_named).map(|column| column.name).collect()
    }

    fn fit(&self, row: &Row, may_be_short: bool) -> bool {
        row.used() <= self.0.len() && (may_be_short || self.0.iter().skip(row.len()).all(|column| !column.is_named))
    }

    fn misfit(&self, row: &Row, dialect: Dialect) -> String {
        format!(
            "{} where the header has {}, with {:?} as the delimiter. Pass {{ ragged: true }} to allow that, \
             {{ header: false }} for arrays, or the right delimiter or skipLines.",
            counted(row.len(), "cell"),
            self.0.len(),
            char::from(dialect.delimiter),
        )
    }

    /// Missing cells are empty, and cells past the last column are a list named `_extra`.
    fn object(&self, ctx: &Ctx<'js>, row: &Row) -> Result<Object<'js>> {
        let object = Object::new(ctx.clone())?;
        let mut cells = row.cells();
        for column in &self.0 {
            let cell = cells.next().unwrap_or_default();
            if column.is_named || !cell.is_empty() {
                define(&object, column.key.clone(), cell.into_js(ctx)?)?;
            }
        }
        if row.used() > self.0.len() {
            object.set("_extra", cells.collect::<Vec<_>>())?;
        }
        Ok(object)
    }
}
