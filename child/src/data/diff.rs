//! The hunks of a unified diff.

use rquickjs::{Ctx, IntoJs, Result, Value};
use similar::TextDiff;

use super::memory::{Held, Meter};
use super::values::Source;

/// A line's slice, its entry in a hash table, and its place in the search.
const BYTES_PER_LINE: usize = 96;

/// Empty for equal texts. Only LF ends a line, as in `patch` and git.
pub fn unified<'js>(
    ctx: &Ctx<'js>,
    meter: &Meter,
    before: Source<'js>,
    after: Source<'js>,
    context: u32,
) -> Result<Value<'js>> {
    let texts = [before.exact(), after.exact()];
    let size = |text: &str| text.len() + memchr::memchr_iter(b'\n', text.as_bytes()).count() * BYTES_PER_LINE;
    let _tables = Held::new(meter, texts.map(size).iter().sum());
    let [before, after] = texts.map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let diff = TextDiff::configure().newline_terminated(true).diff_slices(&before, &after);
    diff.unified_diff().context_radius(context as usize).to_string().into_js(ctx)
}
