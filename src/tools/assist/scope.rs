//! The names that are in scope at an offset. Completion offers them, and hover searches them.

use super::{
    Assist, Entry, Kind, glossary,
    outline::{Block, FILE_SCOPE, Outline},
    stream::TokenStream,
};
use crate::{
    compile::{Builtin, BuiltinKind},
    syntax::{Form, TokenKind},
};

impl Assist<'_> {
    /// The names that a word starting at `offset` may be. An entry shadows later ones of the same
    /// name.
    pub(super) fn candidates(&self, offset: usize) -> Vec<Entry> {
        let stream = &self.stream;
        let count = stream.count_before(offset);
        let before = |back| stream.text_before(count, back);
        let block = self.blocks(offset).next().unwrap_or(Block::File);
        let call = self.call_around(count);
        let starts_statement = stream.starts_statement(count, offset);
        let declares = block.holds_declarations();
        match before(1) {
            "." => return self.members(count - 1, offset),
            "draw" if block == Block::Emitter => return glossary::draw_kinds(),
            "let" | "for" | "fn" => return Vec::new(),
            "param" | "emitter" | "grid" | "attr" | "use" if declares && !starts_statement => {
                return Vec::new();
            }
            _ if starts_statement && declares => return glossary::statement_starters(block),
            "=" if let Some(choices) = glossary::choices(before(2)) => return choices,
            _ => {}
        }
        let mut found =
            if starts_statement { glossary::statement_starters(block) } else { Vec::new() };
        if matches!(before(1), "(" | ",")
            && let Some(call) = call
        {
            match (stream.text_at(call.name), call.position) {
                ("tier", _) => return glossary::tiers(self.pack.tiers()),
                ("emit", 0) => return self.of_kind(Kind::Emitter, offset),
                ("deposit", 0) => return self.of_kind(Kind::Grid, offset),
                _ => found.extend(self.labels(&call)),
            }
        }
        found.extend(self.visible(offset).into_iter().filter(|entry| entry.kind != Kind::Emitter));
        found
    }

    fn blocks(&self, offset: usize) -> impl Iterator<Item = Block> + Clone {
        self.outline.around(offset).map(|scope| self.outline.scopes[scope].block)
    }

    fn of_kind(&self, kind: Kind, offset: usize) -> Vec<Entry> {
        self.visible(offset).into_iter().filter(|entry| entry.kind == kind).collect()
    }

    /// The values and functions in scope, nearest first.
    pub(super) fn visible(&self, offset: usize) -> Vec<Entry> {
        let count = self.stream.count_before(offset);
        let starts_statement = self.stream.starts_statement(count, offset);
        let is_declared_before =
            |end| end <= offset && (starts_statement || self.stream.count_before(end) < count);
        let mut found = Vec::new();
        for scope in self.outline.around(offset).filter(|&scope| scope != FILE_SCOPE) {
            let is_emitter = self.outline.scopes[scope].block == Block::Emitter;
            let declared = self.outline.declared_in(scope).rev();
            let in_scope = declared.filter(|it| is_emitter || is_declared_before(it.whole.end));
            found.extend(in_scope.map(|declaration| declaration.entry.clone()));
        }
        let blocks = self.blocks(offset);
        let is_in = |block| blocks.clone().any(|it| it == block);
        let draw = blocks.clone().find_map(|block| match block {
            Block::Draw(kind) => Some(kind),
            _ => None,
        });
        // A function may be called from any block.
        let in_function = is_in(Block::Function);
        if in_function || draw.is_some() || is_in(Block::Born) || is_in(Block::Step) {
            found.extend(
                Builtin::all(BuiltinKind::Attribute)
                    .chain(Builtin::all(BuiltinKind::Identity))
                    .map(glossary::builtin_entry),
            );
        }
        if in_function {
            found.extend(self.outline.attributes().cloned());
        }
        found.extend(self.declarations().map(|(_, entry)| entry.clone()));
        found.extend(self.imported());
        found.extend(
            draw.into_iter().flat_map(|kind| glossary::of_draw(BuiltinKind::DrawAttribute, kind)),
        );
        let is_available = |builtin: &&Builtin| match builtin.name {
            _ if in_function => true,
            "parent" => is_in(Block::Born),
            "camera" | "pixel" => draw.is_some_and(|kind| kind != "light"),
            "along" => matches!(draw, Some("trail" | "ribbon")),
            "corner" => is_in(Block::Place),
            "uv" | "normal" => is_in(Block::Shade),
            _ => true,
        };
        found.extend(
            Builtin::all(BuiltinKind::Input).filter(is_available).map(glossary::builtin_entry),
        );
        found.extend(glossary::library().chain(glossary::bools()));
        found
    }

    /// The functions and values of the files after `use`.
    fn imported(&self) -> Vec<Entry> {
        let read = |relative: &String| {
            let path = self.pack.resolve(self.path, relative).ok()?;
            let source = self.pack.source(&path).ok()?;
            let outline = Outline::new(&TokenStream::new(&source.text, Form::of(&path)), &path);
            let entries =
                outline.declared_in(FILE_SCOPE).map(|declaration| declaration.entry.clone());
            Some(entries.filter(|entry| entry.kind != Kind::Emitter).collect::<Vec<_>>())
        };
        self.outline.uses.iter().filter_map(read).flatten().collect()
    }

    /// The fields and methods that may follow the `.` at token index `dot`.
    pub(super) fn members(&self, dot: usize, offset: usize) -> Vec<Entry> {
        let fields = |table| glossary::entries(Kind::Field, table).collect();
        let Some(receiver) = self.stream.tokens[..dot].last() else { return Vec::new() };
        if receiver.text == "]" {
            return fields(glossary::POINT_FIELDS);
        }
        let is_named = |entry: &Entry| entry.name == receiver.text && entry.kind != Kind::Function;
        let is_root = receiver.kind == TokenKind::Name && self.stream.text_before(dot, 2) != ".";
        let entry = if is_root { self.visible(offset).into_iter().find(is_named) } else { None };
        match (entry.filter(|entry| entry.origin.is_some()), receiver.text) {
            (Some(Entry { kind: Kind::Grid, .. }), _) => {
                glossary::entries(Kind::Function, glossary::GRID_FUNCTIONS).collect()
            }
            (Some(entry), _) if entry.signature.contains("points(") => {
                fields(glossary::LIST_FIELDS)
            }
            (None, "instance") => fields(glossary::INSTANCE_FIELDS),
            (None, "camera") => fields(glossary::CAMERA_FIELDS),
            (None, "budget") => glossary::budgets(self.pack.tiers()),
            (None, "parent") => {
                let builtins =
                    Builtin::all(BuiltinKind::Attribute).chain(Builtin::all(BuiltinKind::Identity));
                builtins
                    .map(glossary::builtin_entry)
                    .chain(self.outline.attributes().cloned())
                    .collect()
            }
            _ => glossary::components(),
        }
    }
}
