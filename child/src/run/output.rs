//! What a script has printed, in order, with places kept for values that are still promises.

use crate::limits::OUTPUT_BYTES;

pub struct Output {
    /// How many characters the model may be shown.
    pub budget: usize,
    /// Runs of items, each ending in a newline. `None` is a place that is not filled yet.
    pieces: Vec<Option<String>>,
    places: Vec<usize>,
    bytes: usize,
    /// The host gets the start of the output as it comes, in case this process dies.
    unstreamed: String,
}

impl Output {
    pub fn new(budget: usize) -> Self {
        Self { budget, pieces: vec![Some(String::new())], places: Vec::new(), bytes: 0, unstreamed: String::new() }
    }

    pub fn push(&mut self, text: &str) {
        let kept = self.admit(text);
        self.pieces.last_mut().and_then(Option::as_mut).expect("a run follows each place").extend([kept, "\n"]);
    }

    pub fn reserve(&mut self) {
        self.places.push(self.pieces.len());
        self.pieces.extend([None, Some(String::new())]);
    }

    pub fn fill(&mut self, place: usize, text: &str) {
        let kept = self.admit(text);
        if let Some(&at) = self.places.get(place) {
            self.pieces[at] = Some(format!("{kept}\n"));
        }
    }

    /// Gives as much of `text` as the limit has room for.
    fn admit<'a>(&mut self, text: &'a str) -> &'a str {
        let within = |limit: usize| &text[..text.floor_char_boundary(limit.saturating_sub(self.bytes))];
        let kept = within(OUTPUT_BYTES);
        if self.bytes < self.budget {
            self.unstreamed.extend([within(self.budget), "\n"]);
        }
        self.bytes += text.len() + 1;
        kept
    }

    pub fn has_overflowed(&self) -> bool {
        self.bytes > OUTPUT_BYTES + 1
    }

    pub fn take_unstreamed(&mut self) -> Option<String> {
        Some(std::mem::take(&mut self.unstreamed)).filter(|text| !text.is_empty())
    }

    /// `unfilled` stands in each place whose promise never settled.
    pub fn text(&self, unfilled: &str) -> String {
        let mut text: String = self.pieces.iter().map(|piece| piece.as_deref().unwrap_or(unfilled)).collect();
        text.pop();
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_value_takes_the_place_kept_for_it() {
        let mut output = Output::new(3);
        output.push("");
        output.reserve();
        output.reserve();
        output.push("last");
        output.fill(0, "late");
        assert_eq!(output.text("?\n"), "\nlate\n?\nlast");
        assert_eq!(output.take_unstreamed().unwrap(), "\nla\n");
    }

    #[test]
    fn output_past_the_limit_is_kept_up_to_it() {
        let mut output = Output::new(1);
        output.push(&"x".repeat(OUTPUT_BYTES));
        assert!(!output.has_overflowed());
        output.push("y");
        assert!(output.has_overflowed() && !output.text("").contains('y'));
    }
}
