//! Text to syntax tree. This module knows no types, no file system and no graphics.

mod fault;
mod text;
mod token;
pub mod tree;

pub use token::{TokenKind, tokens};

use crate::{Diagnostic, Diagnostics, Source};

/// The most bytes that one file may hold.
pub const MAX_SOURCE_BYTES: usize = 1 << 20;

/// How deep brackets, braces, signs and `.` or `[ ]` chains may nest, all counted together.
pub const MAX_NESTING: usize = 64;

/// Reads an effect file, or reports each of its independent syntax errors.
///
/// ```
/// use mizzle::{Source, syntax};
///
/// let file = syntax::parse(&Source::new("puff.fx", "emitter puff { burst = 12 }"))?;
/// assert_eq!(file.items.len(), 1);
/// # Ok::<(), mizzle::Diagnostics>(())
/// ```
pub fn parse(source: &Source) -> Result<tree::File, Diagnostics> {
    if source.text.len() > MAX_SOURCE_BYTES {
        let message =
            format!("the file holds {} bytes, over the limit of 1 MiB", source.text.len());
        let hint = "move shared functions to another file and `use` it";
        return Err(Diagnostic::in_file(&source.name, message).hint(hint).into());
    }
    text::file(&source.text).map_err(|faults| fault::report(source, faults))
}
