//! One text file: its saved text and its edited text.

use std::sync::Arc;

use super::{Splice, encoding::Encoding};

/// A text file of the pack. Its text has the file's own line endings.
#[derive(Clone, Debug)]
pub struct Document {
    pub(super) text: Arc<str>,
    /// The text that the edits started from.
    pub(super) saved: Arc<str>,
    /// A different text that reached the disk while there were unsaved edits.
    pub(super) theirs: Option<Arc<str>>,
    pub(super) encoding: Encoding,
    /// Whether the file has yet to be made, or has been deleted from outside.
    pub(super) missing: bool,
}

/// How to settle an outside change over unsaved edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolution {
    /// Carry on with the editor's text.
    KeepMine,
    /// Carry on with the disk's text.
    TakeTheirs,
    /// Apply both changes. This needs [`Document::merged`] to succeed.
    Merge,
}

impl Document {
    pub(super) fn read(bytes: &[u8]) -> Self {
        let (encoding, text) = Encoding::decode(bytes);
        Self { saved: text.clone(), text, theirs: None, encoding, missing: false }
    }

    /// The text, with unsaved edits.
    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// The bytes that saving would write: the text in the file's own encoding.
    pub fn bytes(&self) -> Vec<u8> {
        self.encoding.encode(&self.text)
    }

    /// Whether the text differs from the file's.
    pub fn is_unsaved(&self) -> bool {
        self.text != self.saved || self.theirs.is_some()
    }

    /// Whether the file was changed from outside over unsaved edits.
    pub fn has_conflict(&self) -> bool {
        self.theirs.is_some()
    }

    /// The text with both changes of a conflict, if all of one comes on earlier lines than the
    /// other.
    pub fn merged(&self) -> Option<String> {
        let mut sides =
            [&self.text, self.theirs.as_ref()?].map(|new| Splice::between(&self.saved, new));
        sides.sort_by_key(|side| side.range.start);
        let between = self.saved.get(sides[0].range.end..sides[1].range.start)?;
        between.contains('\n').then(|| Splice::all_applied_to(&sides, &self.saved))
    }

    /// Records the file's new contents. They replace the text, or become a conflict if there are
    /// unsaved edits.
    pub(super) fn update_from_disk(&mut self, bytes: &[u8]) {
        let disk = Self::read(bytes);
        self.encoding = disk.encoding.clone();
        self.missing = false;
        if !self.is_unsaved() || disk.text == self.text {
            *self = disk;
        } else {
            self.theirs = (disk.text != self.saved).then_some(disk.text);
        }
    }

    /// The text with `\n` for every line ending, as a text field wants it.
    pub fn lf_text(&self) -> String {
        self.text.replace("\r\n", "\n")
    }

    /// The splice that turns [`lf_text`](Self::lf_text) into `new`. Untouched lines keep their
    /// endings.
    pub fn splice_from_lf_text(&self, new: &str) -> Splice {
        let Splice { range, text } = Splice::between(&self.lf_text(), new);
        Splice::new(
            self.offset_from_lf_text(range.start)..self.offset_from_lf_text(range.end),
            text,
        )
    }

    /// Converts an offset in [`lf_text`](Self::lf_text) to an offset in [`text`](Self::text).
    pub fn offset_from_lf_text(&self, offset: usize) -> usize {
        let bytes = self.text.as_bytes();
        let is_dropped = |at: usize| at > 0 && bytes[at - 1..=at] == *b"\r\n";
        (0..bytes.len()).filter(|&at| !is_dropped(at)).nth(offset).unwrap_or(bytes.len())
    }

    /// The text after `splices`. Inserted lines get the line ending that most of the file uses.
    pub(super) fn spliced(&self, splices: &[Splice]) -> String {
        let is_crlf = 2 * self.text.matches("\r\n").count() > self.text.matches('\n').count();
        let ending = if is_crlf { "\r\n" } else { "\n" };
        let fitted = |Splice { range, text }: &Splice| {
            Splice::new(range.clone(), text.replace("\r\n", "\n").replace('\n', ending))
        };
        Splice::all_applied_to(&splices.iter().map(fitted).collect::<Vec<_>>(), &self.text)
    }
}
