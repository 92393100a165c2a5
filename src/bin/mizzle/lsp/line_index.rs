//! Converts between byte offsets and the protocol's positions, whose columns count UTF-16 units.

use lsp_types::{Position, Range};
use mizzle::error::Span;

pub struct LineIndex<'a> {
    pub text: &'a str,
    line_starts: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        let later = text.match_indices('\n').map(|(newline, _)| newline + 1);
        Self { text, line_starts: std::iter::once(0).chain(later).collect() }
    }

    /// The offset at which a line starts, and the line's text without its ending.
    fn line(&self, number: usize) -> (usize, &'a str) {
        let start = self.line_starts.get(number).copied().unwrap_or(self.text.len());
        (start, self.text[start..].lines().next().unwrap_or_default())
    }

    /// A position past the end of its line means the end of that line.
    pub fn offset(&self, position: Position) -> usize {
        let (start, line) = self.line(position.line as usize);
        let mut units = 0;
        for (offset, character) in line.char_indices() {
            units += character.len_utf16();
            if units > position.character as usize {
                return start + offset;
            }
        }
        start + line.len()
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        Position::new(line as u32, utf16_len(&self.text[self.line_starts[line]..offset]))
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub fn first_line(&self) -> Span {
        Span { start: 0, end: self.line(0).1.len() }
    }
}

pub fn utf16_len(text: &str) -> u32 {
    (if text.is_ascii() { text.len() } else { text.encode_utf16().count() }) as u32
}
