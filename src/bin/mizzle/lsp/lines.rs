//! Between byte offsets and the protocol's positions, which count UTF-16 units.

use mizzle::Span;
use serde_json::{Value, json};

pub struct Lines<'a> {
    pub text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let later = text.match_indices('\n').map(|(newline, _)| newline + 1);
        Self { text, starts: std::iter::once(0).chain(later).collect() }
    }

    /// Where a line starts, and its text without the line's end.
    fn line(&self, number: usize) -> (usize, &'a str) {
        let start = self.starts.get(number).copied().unwrap_or(self.text.len());
        (start, self.text[start..].lines().next().unwrap_or_default())
    }

    /// A position past the end of its line means that end.
    pub fn offset(&self, position: &Value) -> usize {
        let number = |key| position[key].as_u64().unwrap_or_default() as usize;
        let ((start, line), mut units) = (self.line(number("line")), 0);
        let within = line.chars().take_while(|character| {
            units += character.len_utf16();
            units <= number("character")
        });
        start + within.map(char::len_utf8).sum::<usize>()
    }

    /// The line and the column.
    pub fn place(&self, offset: usize) -> [usize; 2] {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let before = &self.text[self.starts[line]..offset];
        [line, if before.is_ascii() { before.len() } else { before.encode_utf16().count() }]
    }

    pub fn range(&self, span: Span) -> Value {
        let places = [span.start, span.end].map(|offset| self.place(offset));
        let [start, end] = places.map(|[line, column]| json!({"line": line, "character": column}));
        json!({"start": start, "end": end})
    }

    pub fn first_line(&self) -> Span {
        Span { start: 0, end: self.line(0).1.len() }
    }
}
