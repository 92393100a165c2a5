//! Completion: what may be written at the caret, and the text that inserts it.

use std::collections::BTreeSet;

use super::{
    Assist, Entry, Kind, glossary,
    outline::{Block, Scope},
};
use crate::{
    diagnostic::Span,
    syntax::{Form, TokenKind},
};

/// The completions at one offset of the text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completions {
    /// The bytes that the chosen item replaces: the word so far, up to the caret.
    pub replace: Span,
    /// Every name that is valid here, innermost scope first. See [`matching`](Self::matching) for
    /// those that fit what has been typed.
    pub items: Vec<Completion>,
}

/// One item of a completion list.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completion {
    /// The name and its documentation.
    pub entry: Entry,
    /// The text to insert, on one line: the name with what must follow it, such as `burst = ` or
    /// `drag()`.
    pub insert: String,
    /// The byte of `insert` where the caret belongs.
    pub caret: usize,
}

impl Completions {
    /// The items that start with the word so far in `text`, then those that only contain it.
    pub fn matching(&self, text: &str) -> Vec<&Completion> {
        let typed = text.get(self.replace.range()).unwrap_or_default().to_lowercase();
        let match_offset = |item: &Completion| item.entry.name.to_lowercase().find(&typed);
        let mut found: Vec<_> =
            self.items.iter().filter(|item| match_offset(item).is_some()).collect();
        found.sort_by_key(|item| match_offset(item) != Some(0));
        found
    }
}

/// A name shadows another only within one namespace.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Namespace {
    Value,
    Function,
    Label,
}

impl Namespace {
    fn of(kind: Kind) -> Self {
        match kind {
            Kind::Function => Self::Function,
            Kind::Label => Self::Label,
            _ => Self::Value,
        }
    }
}

impl Assist<'_> {
    /// The completions for a caret at `offset`. There are none inside a comment or a number, or
    /// where a new name is being declared.
    pub fn complete(&self, offset: usize) -> Completions {
        let stream = &self.stream;
        let offset = stream.text.floor_char_boundary(offset);
        let typed =
            stream.touching(offset).filter(|&index| stream.tokens[index].span.start < offset);
        let (start, entries) = match typed.map(|index| (index, stream.tokens[index])) {
            _ if stream.is_in_comment(offset) => (offset, Vec::new()),
            None => (offset, self.candidates(offset)),
            Some((_, word)) if word.is_word() => {
                (word.span.start, self.candidates(word.span.start))
            }
            Some((index, text)) if text.kind == TokenKind::Text => {
                let is_closed = stream.text[text.span.start + 1..offset].contains('"');
                (text.span.start + 1, if is_closed { Vec::new() } else { self.files_for(index) })
            }
            Some(_) => (offset, Vec::new()),
        };
        let rest = stream.text[offset..].trim_start_matches([' ', '\t']);
        let is_followed = rest.starts_with(|c: char| c.is_alphanumeric() || "({=:".contains(c));
        let ron_block = if stream.form == Form::Ron { self.declaring_block(start) } else { None };
        let mut seen: BTreeSet<_> = self
            .settings_given(start)
            .into_iter()
            .map(|name| (Namespace::Value, name.to_owned()))
            .collect();
        let items = (entries.into_iter())
            .filter(|entry| seen.insert((Namespace::of(entry.kind), entry.name.clone())))
            .map(|entry| completion_of(entry, ron_block.map(|it| it.block), is_followed));
        Completions { replace: Span { start, end: offset }, items: items.collect() }
    }

    /// The scope of the file, emitter or grid, if a word at `offset` would start a statement
    /// directly inside it.
    fn declaring_block(&self, offset: usize) -> Option<&Scope> {
        let scope = &self.outline.scopes[self.outline.around(offset).next()?];
        let starts = self.stream.starts_statement(self.stream.count_before(offset), offset);
        (starts && scope.block.holds_declarations()).then_some(scope)
    }

    /// The settings and blocks that the emitter or grid already has, and so cannot have again.
    fn settings_given(&self, offset: usize) -> Vec<&str> {
        let (stream, mut given) = (&self.stream, Vec::new());
        let Some(scope) = self.declaring_block(offset) else {
            return given;
        };
        let (inside, mut depth) = (scope.inside, 0);
        for index in stream.count_before(inside.start)..stream.count_before(inside.end) {
            let token = stream.tokens[index];
            depth += i32::from(token.text == "{") - i32::from(token.text == "}");
            if depth == 0
                && token.span.start != offset
                && matches!(stream.text_at(index + 1), "=" | "{")
                && stream.starts_statement(index, token.span.start)
            {
                given.push(token.text);
            }
        }
        given
    }

    /// The files that the quoted text at token `index` could name.
    fn files_for(&self, index: usize) -> Vec<Entry> {
        let callee = self.call_around(index).map(|call| self.stream.text_at(call.name));
        let extensions: &[&str] =
            match (self.stream.text_before(index, 1), self.stream.text_before(index, 2), callee) {
                ("use", ..) => &[".fx", ".fx.ron"],
                (_, "shape", _) | (.., Some("points")) => &[".glb", ".gltf"],
                (.., Some("signal")) => &[],
                (.., Some("sample" | "sample_alpha" | "flipbook")) => &[".png"],
                _ => &[".png", ".glb", ".gltf"],
            };
        let fits = |path: &String| {
            path != self.path && extensions.iter().any(|it| path.to_lowercase().ends_with(it))
        };
        let entry = |path: String| Entry::new(Kind::File, &relative(self.path, &path), &path, "");
        self.pack.paths().into_iter().filter(fits).map(entry).collect()
    }
}

/// The relative path by which the file `from` refers to the file `path`.
fn relative(from: &str, path: &str) -> String {
    let folder = |path: &'_ str| path.split('/').count() - 1;
    let shared = from.split('/').zip(path.split('/')).take_while(|(a, b)| a == b).count();
    let shared = shared.min(folder(from)).min(folder(path));
    let ups = std::iter::repeat_n("..", folder(from) - shared);
    ups.chain(path.split('/').skip(shared)).collect::<Vec<_>>().join("/")
}

/// Adds to `entry` the punctuation that must follow it, unless the caret `is_followed` by some.
/// `ron_block` is the enclosing block where the entry is RON syntax, and not code in a string.
fn completion_of(mut entry: Entry, ron_block: Option<Block>, is_followed: bool) -> Completion {
    let is_block = glossary::is_block(&entry.name);
    let is_item = ron_block == Some(Block::File);
    if is_item {
        entry.name[..1].make_ascii_uppercase();
    }
    let (before, after) = match entry.kind {
        _ if is_followed => ("", ""),
        _ if ron_block.is_some() => match &*entry.name {
            "Emitter" | "Fn" | "Grid" => ("(name: \"", "\")"),
            "Use" => ("(\"", "\")"),
            _ if is_item => ("(", ")"),
            _ if is_block => (": [", "]"),
            _ => (": ", ""),
        },
        Kind::Function if entry.signature.ends_with("()") => ("()", ""),
        Kind::Function => ("(", ")"),
        Kind::Setting => (" = ", ""),
        Kind::Label => (": ", ""),
        Kind::Keyword if is_block => (" { ", " }"),
        Kind::Keyword if entry.name == "use" => (" \"", "\""),
        Kind::Keyword => (" ", ""),
        _ => ("", ""),
    };
    let insert = format!("{}{before}{after}", entry.name);
    Completion { caret: insert.len() - after.len(), insert, entry }
}
