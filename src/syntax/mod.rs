//! Text to syntax tree. This module knows no types, no file system and no graphics.

#[cfg(feature = "tools")]
mod convert;
mod fault;
#[cfg(feature = "tools")]
mod format;
mod ron;
mod text;
mod token;
pub mod tree;

#[cfg(feature = "tools")]
pub use convert::convert;
#[cfg(feature = "tools")]
pub use format::format;
#[cfg(feature = "tools")]
pub(crate) use token::lazy_tokens;
pub use token::{TokenKind, tokens};

use crate::{Diagnostic, Diagnostics, Source, diagnostic::DiagnosticCode};

/// The most bytes that one file may hold.
pub const MAX_SOURCE_BYTES: usize = 1 << 20;

/// How deep brackets, braces, signs and `.` or `[ ]` chains may nest, all counted together.
pub const MAX_NESTING: usize = 64;

/// The two ways to write an effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// `name.fx`.
    Text,
    /// `name.fx.ron`.
    Ron,
}

impl Form {
    /// The form of a file with this name: RON if it ends in `.ron`, in any case.
    pub fn of(name: &str) -> Self {
        match name.rsplit_once('.') {
            Some((_, extension)) if extension.eq_ignore_ascii_case("ron") => Self::Ron,
            _ => Self::Text,
        }
    }
}

/// Reads an effect file in the [`Form`] that its name gives, or reports its syntax errors.
///
/// # Errors
///
/// The file's syntax errors, or that its text is over the limit of 1 MiB.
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
        return Err(Diagnostic::in_file(&source.name, message)
            .code(DiagnosticCode::Limit)
            .hint(hint)
            .into());
    }
    let file = match Form::of(&source.name) {
        Form::Text => text::file(&source.text),
        Form::Ron => ron::file(&source.text),
    };
    file.map_err(|faults| fault::report(source, faults))
}
