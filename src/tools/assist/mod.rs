//! Help with writing an effect, for any editor: completion, hover, signatures, definitions,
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
mod glossary;
mod highlight;
mod outline;
mod ron;
mod scope;
mod stream;

pub use call::Signature;
pub use complete::{Completion, Completions};
pub use highlight::Highlight;

use self::{outline::Outline, stream::Stream};
use crate::{
    Pack, Span,
    syntax::{Form, TokenKind},
    value::hex_color,
};

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// What may stand before a colon in a call.
    Label,
    /// What may follow a dot.
    Field,
    /// One of a fixed set of words.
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
pub struct Entry {
    /// As it is written.
    pub name: String,
    /// What it stands for.
    pub kind: Kind,
    /// One line of code that declares it or gives its type.
    pub signature: String,
    /// What it is for, with code between backticks. For a user's name, the comment at it, if any.
    pub meaning: String,
    /// Where it is declared, unless the language provides it.
    pub origin: Option<Location>,
}

/// A place in one of the pack's files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file's path in the pack.
    pub path: String,
    /// The name's bytes in its text.
    pub span: Span,
}

/// A colour in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swatch {
    /// From its `#` to its last digit.
    pub span: Span,
    /// Red, green and blue, sRGB-encoded.
    pub srgb: [u8; 3],
}

/// Answers questions about one text. Making one takes time in proportion to the text, so make a
/// new one after each edit. An offset past the end or inside a character is moved back.
pub struct Assist<'a> {
    pack: &'a Pack,
    path: &'a str,
    stream: Stream<'a>,
    outline: Outline,
}

impl<'a> Assist<'a> {
    /// Reads `text` as the file at `path` in `pack`, whether or not the pack holds that text.
    /// The pack gives the tiers, the budgets and the other files.
    pub fn new(pack: &'a Pack, path: &'a str, text: &'a str) -> Self {
        let stream = Stream::new(text, Form::of(path));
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

    /// Every place in this text that has the same declaration as the name at `offset`.
    pub fn references(&self, offset: usize) -> Vec<Span> {
        let Some((span, Entry { origin: origin @ Some(_), .. })) = self.hover(offset) else {
            return Vec::new();
        };
        let spelling = &self.stream.text[span.range()];
        let alike = self.stream.tokens.iter().filter(|token| token.text == spelling);
        alike.map(|token| token.span).filter(|it| self.definition(it.start + 1) == origin).collect()
    }

    /// What the top of the file declares, each with the bytes of its whole declaration.
    pub fn declarations(&self) -> impl Iterator<Item = (Span, &Entry)> {
        self.outline.declared_in(outline::TOP).map(|found| (found.whole, &found.entry))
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
        let known = self.candidates(token.span.start).into_iter().chain(glossary::anywhere());
        known.filter(|entry| entry.name == token.text).find(fits)
    }

    fn file_named(&self, relative: &str) -> Option<Entry> {
        let path = self.pack.resolve(self.path, relative).ok()?;
        self.pack.bytes(&path).ok()?;
        let entry = Entry::new(Kind::File, relative, &path, "");
        Some(Entry { origin: Some(Location { path, span: Span::default() }), ..entry })
    }
}

impl Entry {
    fn new(kind: Kind, name: &str, signature: &str, meaning: &str) -> Self {
        let [name, signature, meaning] = [name, signature, meaning].map(String::from);
        Self { name, kind, signature, meaning, origin: None }
    }
}
