//! The scopes of a file, and what each declares. They are read from tokens and not from the syntax
//! tree, so that they survive half-typed lines and missing braces.

use super::{Entry, Kind, Location, stream::TokenStream};
use crate::{
    compile::draw_kinds,
    diagnostic::Span,
    syntax::{MAX_NESTING, TokenKind},
};

/// The scope of the whole file.
pub const FILE_SCOPE: usize = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    File,
    Emitter,
    Grid,
    Function,
    Born,
    /// `update` or `died`.
    Step,
    /// A draw with its kind, which is empty if it is unknown.
    Draw(&'static str),
    Place,
    Shade,
    /// The body of an `if`, `else` or `for`.
    Plain,
}

impl Block {
    /// Whether the block holds declarations and settings, as opposed to code.
    pub fn holds_declarations(self) -> bool {
        matches!(self, Self::File | Self::Emitter | Self::Grid)
    }
}

pub struct Scope {
    pub block: Block,
    /// The bytes between the scope's braces.
    pub inside: Span,
    parent: Option<usize>,
    /// The declaration whose body this scope is.
    owner: Option<usize>,
}

pub struct Declaration {
    pub entry: Entry,
    pub whole: Span,
    scope: usize,
}

pub struct Outline {
    pub scopes: Vec<Scope>,
    /// The paths after `use`.
    pub uses: Vec<String>,
    declarations: Vec<Declaration>,
}

impl Outline {
    pub fn new(stream: &TokenStream, path: &str) -> Self {
        let inside = Span { start: 0, end: stream.text.len() };
        let file = Scope { block: Block::File, inside, parent: None, owner: None };
        let outline = Self { scopes: vec![file], uses: Vec::new(), declarations: Vec::new() };
        let mut reader = Reader {
            stream,
            path,
            outline,
            open: vec![FILE_SCOPE],
            header: None,
            inner_names: Vec::new(),
        };
        for index in 0..stream.tokens.len() {
            reader.read(index);
        }
        reader.close_to(1, inside.end, inside.end);
        reader.outline
    }

    /// The scopes around `offset`, innermost first.
    pub fn around(&self, offset: usize) -> impl Iterator<Item = usize> + Clone {
        let holds = |scope: &Scope| (scope.inside.start..=scope.inside.end).contains(&offset);
        let innermost = self.scopes.iter().rposition(holds).unwrap_or(FILE_SCOPE);
        std::iter::successors(Some(innermost), |&scope| self.scopes[scope].parent)
    }

    pub fn declared_in(&self, scope: usize) -> impl DoubleEndedIterator<Item = &Declaration> {
        self.declarations.iter().filter(move |declaration| declaration.scope == scope)
    }

    /// Every `attr` of the file.
    pub fn attributes(&self) -> impl Iterator<Item = &Entry> {
        self.declarations.iter().map(|it| &it.entry).filter(|entry| entry.kind == Kind::Attribute)
    }

    /// The entry that the name at `span` declares, if that name is a declaration.
    pub fn declared_at(&self, span: Span) -> Option<&Entry> {
        let mut entries = self.declarations.iter().map(|declaration| &declaration.entry);
        entries.find(|entry| entry.origin.as_ref().is_some_and(|origin| origin.span == span))
    }
}

struct Reader<'a> {
    stream: &'a TokenStream<'a>,
    path: &'a str,
    outline: Outline,
    open: Vec<usize>,
    /// What the next brace opens, and the declaration that it belongs to.
    header: Option<(Block, Option<usize>)>,
    /// The indices of the tokens that name the next block's parameters or loop counter.
    inner_names: Vec<usize>,
}

impl Reader<'_> {
    fn read(&mut self, index: usize) {
        let stream = self.stream;
        let token = stream.tokens[index];
        let next = stream.tokens.get(index + 1);
        let is_declaration =
            token.kind == TokenKind::Keyword && next.is_some_and(|next| next.is_name());
        let opens_block = stream.text_at(index + 1) == "{"
            && !matches!(stream.text_before(index, 1), "emitter" | "grid" | "if");
        // Some keywords are valid at one depth only, so they close any scope whose brace is
        // missing.
        let return_to = |reader: &mut Self, depth| {
            reader.close_to(depth, token.span.start.saturating_sub(1), token.span.start);
        };
        match token.text {
            "{" => self.open_block(token.span),
            "}" => self.close_to(self.open.len().max(2) - 1, token.span.start, token.span.end),
            "use" if next.is_some_and(|next| next.kind == TokenKind::Text) => {
                self.outline.uses.extend(next.map(|next| next.unquoted().into()));
            }
            "let" if is_declaration => {
                self.declare(index, Kind::Value);
            }
            "for" if is_declaration => self.inner_names = vec![index + 1],
            "param" if is_declaration => {
                return_to(self, 1);
                self.declare(index, Kind::Parameter);
            }
            "attr" if is_declaration => {
                return_to(self, 2);
                self.declare(index, Kind::Attribute);
            }
            "emitter" | "grid" | "fn" if is_declaration => {
                return_to(self, 1);
                let (block, kind) = match token.text {
                    "emitter" => (Block::Emitter, Kind::Emitter),
                    "grid" => (Block::Grid, Kind::Grid),
                    _ => (Block::Function, Kind::Function),
                };
                self.header = Some((block, Some(self.declare(index, kind))));
                self.inner_names = self.parameters(index);
            }
            "draw" if is_declaration && stream.text_at(index + 2) == "{" => {
                return_to(self, 2);
                let kind = draw_kinds().find(|(kind, _)| *kind == stream.text_at(index + 1));
                self.header = Some((Block::Draw(kind.map_or("", |(kind, _)| kind)), None));
            }
            "born" | "update" | "died" if opens_block => {
                return_to(self, 2);
                let block = if token.text == "born" { Block::Born } else { Block::Step };
                self.header = Some((block, None));
            }
            "place" | "shade" if opens_block => {
                return_to(self, 3);
                let block = if token.text == "place" { Block::Place } else { Block::Shade };
                self.header = Some((block, None));
            }
            _ => {}
        }
    }

    /// The tokens that name the parameters of the function declared at `keyword`.
    fn parameters(&self, keyword: usize) -> Vec<usize> {
        let (stream, mut depth) = (self.stream, 0);
        let is_parameter = |&index: &usize| {
            depth +=
                i32::from(stream.text_at(index) == "(") - i32::from(stream.text_at(index) == ")");
            depth == 1
                && stream.tokens[index].is_name()
                && matches!(stream.text_at(index - 1), "(" | ",")
        };
        (keyword + 2..=stream.end_of_statement(keyword)).filter(is_parameter).collect()
    }

    fn open_block(&mut self, brace: Span) {
        let (block, owner) = self.header.take().unwrap_or((Block::Plain, None));
        self.close_to(MAX_NESTING, brace.start, brace.start);
        let inside = Span { start: brace.end, end: self.stream.text.len() };
        let parent = self.open.last().copied();
        self.open.push(self.outline.scopes.len());
        self.outline.scopes.push(Scope { block, inside, parent, owner });
        for name in std::mem::take(&mut self.inner_names) {
            let token = self.stream.tokens[name];
            let meaning = match owner {
                Some(owner) => {
                    format!("A parameter of `{}`.", self.outline.declarations[owner].entry.name)
                }
                None => "The loop's counter.".into(),
            };
            self.add(
                Entry::new(Kind::Value, token.text, token.text, &meaning),
                token.span,
                token.span,
            );
        }
    }

    /// Closes the innermost scopes until only `depth` are open.
    fn close_to(&mut self, depth: usize, inside_end: usize, whole_end: usize) {
        for scope in self.open.drain(depth.min(self.open.len())..) {
            let scope = &mut self.outline.scopes[scope];
            scope.inside.end = inside_end;
            if let Some(owner) = scope.owner {
                self.outline.declarations[owner].whole.end = whole_end;
            }
        }
    }

    fn declare(&mut self, keyword: usize, kind: Kind) -> usize {
        let stream = self.stream;
        let last = stream.end_of_statement(keyword).max(keyword + 1);
        let name = stream.tokens[keyword + 1];
        let whole = stream.tokens[keyword].span.to(stream.tokens[last].span);
        let signature = stream.join_tokens(keyword + usize::from(kind == Kind::Function), last);
        self.add(
            Entry::new(kind, name.text, &signature, &stream.comment_on(whole)),
            name.span,
            whole,
        )
    }

    fn add(&mut self, entry: Entry, name: Span, whole: Span) -> usize {
        let entry =
            Entry { origin: Some(Location { path: self.path.into(), span: name }), ..entry };
        let scope = self.open.last().copied().unwrap_or(FILE_SCOPE);
        self.outline.declarations.push(Declaration { entry, whole, scope });
        self.outline.declarations.len() - 1
    }
}
