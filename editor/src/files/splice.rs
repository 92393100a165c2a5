//! The one kind of change that is ever made to a text.

use std::ops::Range;

/// Replaces a range of bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    /// The bytes to remove.
    pub range: Range<usize>,
    /// The text to insert.
    pub text: String,
}

impl Splice {
    /// A splice that replaces `range` with `text`.
    pub fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    /// The smallest splice that turns `old` into `new`.
    pub fn between(old: &str, new: &str) -> Self {
        fn shared(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
            a.zip(b).take_while(|(a, b)| a == b).map(|(same, _)| same.len_utf8()).sum()
        }
        let start = shared(old.chars(), new.chars());
        let tail = shared(old[start..].chars().rev(), new[start..].chars().rev());
        Self::new(start..old.len() - tail, &new[start..new.len() - tail])
    }

    /// `text` after the change.
    pub fn applied_to(&self, text: &str) -> String {
        [&text[..self.range.start], &self.text, &text[self.range.end..]].concat()
    }

    /// `text` after several changes that do not overlap.
    pub fn all_applied_to(splices: &[Self], text: &str) -> String {
        let mut ordered: Vec<_> = splices.iter().collect();
        ordered.sort_by_key(|splice| splice.range.start);
        ordered.iter().rfold(text.into(), |text, splice| splice.applied_to(&text))
    }
}
