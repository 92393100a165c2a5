//! Completion.

use std::collections::BTreeSet;

use super::{
    Assist, Entry, Kind, glossary,
    outline::{Block, Scope},
};
use crate::{
    Span,
    syntax::{Form, TokenKind},
};

/// What could be written at a place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// The bytes that the chosen item replaces: the word so far, up to the caret.
    pub replace: Span,
    /// Everything that fits the place, nearest scope first, whatever has been typed.
    pub items: Vec<Completion>,
}

/// One thing that could be written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// What it is.
    pub entry: Entry,
    /// Its name with what must follow, such as `burst = ` or `drag()`. It is one line.
    pub insert: String,
    /// The byte of `insert` where the caret belongs.
    pub caret: usize,
}

impl Completions {
    /// The items that start with the word so far in `text`, then those that only contain it.
    pub fn matching(&self, text: &str) -> Vec<&Completion> {
        let typed = text.get(self.replace.range()).unwrap_or_default().to_lowercase();
        let place = |item: &Completion| item.entry.name.to_lowercase().find(&typed);
        let mut found: Vec<_> = self.items.iter().filter(|item| place(item).is_some()).collect();
        found.sort_by_key(|item| place(item) != Some(0));
        found
    }
}

impl Assist<'_> {
    /// What fits where the caret is. There is nothing in a comment, a number or a new name.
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
        let ron_block = self.declaring_block(start).filter(|_| stream.form == Form::Ron);
        let mut seen = self.settings_given(start);
        let items = (entries.into_iter())
            .filter(|entry| {
                seen.insert((
                    entry.name.clone(),
                    entry.kind == Kind::Function,
                    entry.kind == Kind::Label,
                ))
            })
            .map(|entry| spell(entry, ron_block.map(|it| it.block), is_followed));
        Completions { replace: Span { start, end: offset }, items: items.collect() }
    }

    /// The file, emitter or grid, if a word at `offset` would start a line directly in one.
    fn declaring_block(&self, offset: usize) -> Option<&Scope> {
        let scope = &self.outline.scopes[self.outline.around(offset).next()?];
        let starts = self.stream.starts_statement(self.stream.count_before(offset), offset);
        (starts && scope.block.holds_declarations()).then_some(scope)
    }

    /// The settings and blocks that the emitter or grid already has, and so cannot have again.
    fn settings_given(&self, offset: usize) -> BTreeSet<(String, bool, bool)> {
        let (stream, mut given) = (&self.stream, BTreeSet::new());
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
                given.insert((token.text.into(), false, false));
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

/// How the file `from` names the file `path`.
fn relative(from: &str, path: &str) -> String {
    let folder = |path: &'_ str| path.split('/').count() - 1;
    let shared = from.split('/').zip(path.split('/')).take_while(|(a, b)| a == b).count();
    let shared = shared.min(folder(from)).min(folder(path));
    let ups = std::iter::repeat_n("..", folder(from) - shared);
    ups.chain(path.split('/').skip(shared)).collect::<Vec<_>>().join("/")
}

/// `ron_block` is given where the entry would be RON itself, and not code in a string.
fn spell(mut entry: Entry, ron_block: Option<Block>, is_followed: bool) -> Completion {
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
