//! The language service, for any editor: diagnostics, completion, hover, signatures, definitions,
//! highlighting and colour swatches. Byte offsets go in and plain data comes out. The text need not
//! parse, and may be in either form.
//!
//! ```
//! use mizzle::{Pack, assist::Assist};
//!
//! let text = "emitter sparks { update { grav";
//! let pack = Pack::from_files([("sparks.fx", text)])?;
//! let found = Assist::new(&pack, "sparks.fx", text).complete(text.len());
//! let first = &found.matching(text)[0];
//! assert_eq!(first.entry.signature, "gravity(g = 9.81)");
//! assert_eq!((&*first.insert, first.caret), ("gravity()", 8));
//! # Ok::<(), mizzle::Diagnostics>(())
//! ```

mod call;
mod complete;
mod diagnostics;
mod glossary;
mod highlight;
mod outline;
mod ron;
mod scope;
mod stream;

pub use call::Signature;
pub use complete::{Completion, Completions};
pub use diagnostics::{QuickFix, diagnose};
pub use highlight::Highlight;

use std::fmt;

use self::{outline::Outline, stream::TokenStream};
use crate::{
    Pack,
    diagnostic::Span,
    syntax::{Form, TokenKind},
    value::hex_color,
};

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// A word of the language that starts a declaration, statement or block.
    Keyword,
    /// A setting of an emitter, draw or grid.
    Setting,
    /// A value that each particle has.
    Attribute,
    /// A `param`.
    Parameter,
    /// A `let`, a function's parameter, a loop's counter or a built-in value.
    Value,
    /// A function.
    Function,
    /// The name of a named argument, or a tier in `tier(...)`.
    Label,
    /// A field or component, which follows a dot.
    Field,
    /// One of the fixed words that a setting or `draw` accepts.
    Choice,
    /// An emitter.
    Emitter,
    /// A grid.
    Grid,
    /// A file of the pack.
    File,
}

/// A name with its documentation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// The name as it is written in an effect.
    pub name: String,
    /// What the name stands for.
    pub kind: Kind,
    /// One line of code that declares the name or gives its type.
    pub signature: String,
    /// The name's documentation, with code between backticks. For a name that the user has
    /// declared, this is the comment beside or above the declaration.
    pub meaning: String,
    /// Where the name is declared. `None` if the language provides it.
    pub origin: Option<Location>,
}

/// The location of a declaration in one of the pack's files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file's path in the pack.
    pub path: String,
    /// The bytes of the declared name in that file's text.
    pub span: Span,
}

/// A colour in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swatch {
    /// The bytes of the literal, from its `#` to its last digit.
    pub span: Span,
    /// Red, green and blue, sRGB-encoded.
    pub srgb: [u8; 3],
}

/// The language service for one version of a file's text. Creating it takes time in proportion to
/// the text's length, so create a new one after each edit. An offset past the end or inside a
/// character is rounded down.
pub struct Assist<'a> {
    pack: &'a Pack,
    path: &'a str,
    stream: TokenStream<'a>,
    outline: Outline,
}

impl<'a> Assist<'a> {
    /// Reads `text` as the file at `path` in `pack`, whether or not the pack holds that text.
    /// The pack gives the tiers, the budgets and the other files.
    pub fn new(pack: &'a Pack, path: &'a str, text: &'a str) -> Self {
        let stream = TokenStream::new(text, Form::of(path));
        Self { pack, path, outline: Outline::new(&stream, path), stream }
    }

    /// The word or literal that touches `offset`, and what it means.
    pub fn hover(&self, offset: usize) -> Option<(Span, Entry)> {
        let index = self.stream.touching(offset)?;
        let token = self.stream.tokens[index];
        let entry = match token.kind {
            TokenKind::Number | TokenKind::Color => glossary::literal(token.text)?,
            TokenKind::Text => self.file_named(token.unquoted())?,
            _ => self.resolve(index)?,
        };
        Some((token.span, entry))
    }

    /// Where the name that touches `offset` is declared, or the start of the file that it names.
    pub fn definition(&self, offset: usize) -> Option<Location> {
        self.hover(offset)?.1.origin
    }

    /// Every mention in this text of the declaration that the name at `offset` refers to.
    pub fn references(&self, offset: usize) -> Vec<Span> {
        let Some((span, Entry { origin: origin @ Some(_), .. })) = self.hover(offset) else {
            return Vec::new();
        };
        let spelling = &self.stream.text[span.range()];
        let alike = self.stream.tokens.iter().filter(|token| token.text == spelling);
        alike.map(|token| token.span).filter(|it| self.definition(it.start + 1) == origin).collect()
    }

    /// The file's top-level declarations, each with the bytes that the whole declaration takes.
    pub fn declarations(&self) -> impl Iterator<Item = (Span, &Entry)> {
        self.outline.declared_in(outline::FILE_SCOPE).map(|found| (found.whole, &found.entry))
    }

    /// Every well-formed colour outside comments.
    pub fn colors(&self) -> impl Iterator<Item = Swatch> {
        let colors = self.stream.tokens.iter().filter(|token| token.kind == TokenKind::Color);
        colors.filter_map(|token| {
            Some(Swatch { span: token.span, srgb: hex_color(&token.text[1..])? })
        })
    }

    fn resolve(&self, index: usize) -> Option<Entry> {
        let token = self.stream.tokens[index];
        if let Some(declared) = self.outline.declared_at(token.span) {
            return Some(declared.clone());
        }
        let is_label = self.stream.text_at(index + 1) == ":";
        let fits = |entry: &Entry| match entry.kind {
            Kind::Function => token.kind == TokenKind::Function,
            Kind::Label => is_label,
            _ => token.kind != TokenKind::Function,
        };
        let known = self
            .candidates(token.span.start)
            .into_iter()
            .chain(glossary::all_keywords_and_builtins());
        known.filter(|entry| entry.name == token.text).find(fits)
    }

    fn file_named(&self, relative: &str) -> Option<Entry> {
        let path = self.pack.resolve(self.path, relative).ok()?;
        self.pack.bytes(&path).ok()?;
        let entry = Entry::new(Kind::File, relative, &path, "");
        Some(Entry { origin: Some(Location { path, span: Span::default() }), ..entry })
    }
}

impl fmt::Debug for Assist<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Assist").field("path", &self.path).finish_non_exhaustive()
    }
}

impl Entry {
    fn new(kind: Kind, name: &str, signature: &str, meaning: &str) -> Self {
        let [name, signature, meaning] = [name, signature, meaning].map(String::from);
        Self { name, kind, signature, meaning, origin: None }
    }
}
