//! The reader of the RON form.
//!
//! The `ron` crate decides whether the file is RON and decodes its numbers and strings. Its values
//! have no positions, so [`document`] finds them; the text reader then reads what is in the strings.

mod declarations;
pub(super) mod document;
mod explain;
mod values;

use self::{document::Document, values::Reader};
use super::{fault::Fault, tree::File};

/// Reads a whole file.
pub(super) fn file(text: &str) -> Result<File, Vec<Fault>> {
    let document = Document::read(text).map_err(|fault| vec![fault])?;
    let mut reader = Reader::new(text);
    let items = reader.items(&document.root);
    if reader.faults.is_empty() { Ok(File { items }) } else { Err(reader.faults) }
}
