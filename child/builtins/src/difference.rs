//! Reads a sort's function that only subtracts, such as `(a, b) => b.total - a.total`, so that it need not be called.

use codemode_quickjs::{Atom, Kind, Result, Stop, Value, Vm, require};

const MAX_SOURCE_LEN: usize = 200;

/// Sorts by the number at one path in each element.
pub struct Difference {
    path: Vec<Atom>,
    is_descending: bool,
}

impl Difference {
    /// Declines any other function. `to_string` is `Function.prototype.toString` as it was at the start.
    pub fn of(vm: &mut Vm, function: &Value, to_string: &Value) -> Result<Self> {
        // Of a proxy or a bound function it reads the name, which must not run script code.
        function.object(vm)?.own(&Atom::named("name")?)?.text()?;
        let source = to_string.call(vm, function, &[])?.text()?;
        require(source.len() <= MAX_SOURCE_LEN)?;
        source.with_utf8(|source| {
            let (names, is_descending) = read(source).ok_or(Stop::Declined)?;
            Ok(Self { path: names.into_iter().map(Atom::named).collect::<Result<_>>()?, is_descending })
        })?
    }

    /// What `element` is sorted by, smallest first. Declines all but a finite number that is reached with no getter.
    #[inline]
    pub fn key(&self, vm: &Vm, element: &Value) -> Result<f64> {
        let found = self.path.iter().try_fold(element, |value, name| match name.small_index() {
            Some(index) => value.object(vm)?.elements()?.get(index as usize).ok_or(Stop::Declined),
            None => value.object(vm)?.own(name),
        })?;
        let number = match found.kind() {
            Kind::Int(int) => int.into(),
            Kind::Float(float) if float.is_finite() => float,
            _ => return Err(Stop::Declined),
        };
        // Adding zero makes -0 and 0 one key.
        Ok(if self.is_descending { -number } else { number } + 0.0)
    }
}

/// The path that both sides follow, and whether the second parameter comes first.
fn read(source: &str) -> Option<(Vec<&str>, bool)> {
    let (parameters, body) = source.strip_prefix('(')?.split_once(')')?;
    let (first, second) = parameters.split_once(',')?;
    let (left, right) = body.trim_start().strip_prefix("=>")?.split_once('-')?;
    let (parameters, left, right) = ([first.trim(), second.trim()], steps(left.trim())?, steps(right.trim())?);
    let is_descending = [right[0], left[0]] == parameters;
    (left[1..] == right[1..] && (is_descending || [left[0], right[0]] == parameters))
        .then(|| (left[1..].to_vec(), is_descending))
}

/// `a`, `rows` and `1` from `a.rows[1]`.
fn steps(side: &str) -> Option<Vec<&str>> {
    let mut steps = Vec::new();
    for member in side.split('.') {
        let mut parts = member.split('[');
        let is_name = |name: &&str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        steps.push(parts.next().filter(|name| !name.is_empty()).filter(is_name)?);
        for index in parts {
            steps.push(index.strip_suffix(']').filter(|digit| matches!(digit.as_bytes(), [b'0'..=b'9']))?);
        }
    }
    Some(steps)
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn only_a_difference_of_one_path_is_read() {
        assert_eq!(read("(a, b) => a - b"), Some((vec![], false)));
        assert_eq!(read("(x,y)=>y[1].total-x[1].total"), Some((vec!["1", "total"], true)));
        for other in [
            "(a, b) => a - a",
            "(a, b) => a.x - b.y",
            "(a, b) => a - c",
            "(a, b) => a[x] - b[x]",
            "(a, b) => a.x() - b.x()",
            "(a, b) => a.x - b.x || a.y - b.y",
            "(a, b = 1) => a - b",
            "async (a, b) => a - b",
        ] {
            assert_eq!(read(other), None, "{other}");
        }
    }
}
