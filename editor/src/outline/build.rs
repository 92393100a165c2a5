//! From a syntax tree to rows.

use mizzle::{
    Diagnostics, Source,
    syntax::{self, Form, tree::*},
    vocabulary::{Builtin, BuiltinKind, LibraryEntry, ValueType, library},
};

use super::{
    Choice, Group, GroupKind, Outline, Piece, Row, Section,
    brackets::Layout,
    estimate::Names,
    menu::{self, Place},
    pieces::{self, Writer},
};

const COUNTS: [&str; 7] = ["burst", "count", "capacity", "priority", "order", "cells", "for"];
const RESOLUTIONS: [&str; 3] = ["1", "0.5", "0.25"];
const MAY_BE_NEGATIVE: [&str; 6] = ["position", "velocity", "angle", "priority", "order", "strand"];

impl Outline {
    /// Reads an effect file in either form. `best_tier` names the pack's first tier.
    pub fn read(source: &Source, best_tier: &str) -> Result<Self, Diagnostics> {
        let file = syntax::parse(source)?;
        let layout = Layout::new(&source.text, Form::of(&source.name));
        let mut builder = Builder { layout: &layout, names: Names::default(), best_tier };
        let (mut parameters, mut values, mut groups) = (Vec::new(), Vec::new(), Vec::new());
        let plain = |kind, title: &str, rows| Group {
            kind,
            title: title.into(),
            sections: vec![Section { rows, ..Section::default() }],
        };
        for item in &file.items {
            match item {
                Item::Param(binding, range) => {
                    let range = range.as_deref().and_then(|[low, high]| {
                        Some([
                            pieces::number(layout.text, low)?,
                            pieces::number(layout.text, high)?,
                        ])
                    });
                    parameters.push(Row {
                        range,
                        variations: Vec::new(),
                        ..builder.definition(binding, Place::Fixed)
                    });
                }
                Item::Let(binding) => values.push(builder.definition(binding, Place::Fixed)),
                Item::Function(function) => {
                    let defaults = function.parameters.iter().filter_map(|(name, default)| {
                        Some(builder.row(name, name.text.clone(), default.as_ref()?, Place::Fixed))
                    });
                    let mut rows: Vec<_> = defaults.collect();
                    builder.statements(&function.body, 0, Place::Birth, &mut rows);
                    groups.push(plain(GroupKind::Function, &function.name.text, rows));
                }
                Item::Grid(name, settings) => {
                    let row = |it: &Binding| {
                        builder.row(&it.name, it.name.text.clone(), &it.value, Place::Fixed)
                    };
                    groups.push(plain(
                        GroupKind::Grid,
                        &name.text,
                        settings.iter().map(row).collect(),
                    ));
                }
                Item::Emitter(emitter) => groups.push(builder.emitter(emitter)),
                Item::Use(_) => {}
            }
        }
        let shared = [
            plain(GroupKind::Parameters, "Parameters", parameters),
            plain(GroupKind::Values, "Values", values),
        ];
        groups.splice(..0, shared.into_iter().filter(|group| !group.sections[0].rows.is_empty()));
        let mut names = (1..).map(|nth| format!("layer_{nth}"));
        let name = names.find(|name| !layout.text.contains(name)).unwrap_or_default();
        Ok(Self { groups, new_emitter: menu::new_emitter(&layout, &name) })
    }
}

struct Builder<'a> {
    layout: &'a Layout<'a>,
    names: Names,
    best_tier: &'a str,
}

impl Builder<'_> {
    fn emitter(&mut self, emitter: &Emitter) -> Group {
        let layout = self.layout;
        let (mut sections, mut blocks) = (vec![Section::default()], Vec::new());
        for member in &emitter.members {
            let (name, block, title) = match member {
                Member::Setting(Binding { name, value }) => {
                    let removal = layout.remove(name.span.to(value.span).range());
                    sections[0].rows.push(Row {
                        removal,
                        ..self.row(name, name.text.clone(), value, Place::Fixed)
                    });
                    continue;
                }
                Member::Attribute(binding) | Member::Let(binding) => {
                    sections[0].rows.push(self.definition(binding, Place::Birth));
                    continue;
                }
                Member::Block(name, block) => (name, block, name.text.clone()),
                Member::Draw(kind, block) => (kind, block, format!("draw {}", kind.text)),
            };
            let mut rows = Vec::new();
            self.statements(
                block,
                0,
                if name.text == "born" { Place::Birth } else { Place::Life },
                &mut rows,
            );
            let body = layout.around(block.span.start + 1);
            let additions = body.map(|body| menu::statements(layout, body, &name.text, &rows));
            let is_draw = matches!(member, Member::Draw(..));
            // In RON, a draw's list stands inside `kind(...)`.
            let outermost = if is_draw && layout.form == Form::Ron {
                layout.around(block.span.start)
            } else {
                body
            };
            let removal = outermost.map(|body| layout.remove_block(name.span.start, body, is_draw));
            sections.push(Section {
                title,
                rows,
                additions: additions.unwrap_or_default(),
                removal,
            });
            blocks.push(name);
        }
        let body = match layout.form {
            Form::Text => layout.after(emitter.name.span.end, b'{'),
            Form::Ron => layout.around(emitter.name.span.start),
        };
        if let Some(body) = body {
            let first = blocks.first().map(|name| name.span.start);
            let names: Vec<_> = blocks.iter().map(|name| name.text.as_str()).collect();
            sections[0].removal = Some(layout.remove_block(emitter.name.span.start, body, true));
            sections[0].additions = menu::members(layout, body, &sections[0].rows, &names, first);
        }
        Group { kind: GroupKind::Emitter, title: emitter.name.text.clone(), sections }
    }

    fn statements(&mut self, block: &Block, depth: usize, place: Place, rows: &mut Vec<Row>) {
        for statement in &block.statements {
            let row = match statement {
                Statement::Let(binding) => self.definition(binding, place),
                Statement::Assign(Assignment { target, components, operator, value }) => {
                    let components = components.as_ref().map(|it| format!(".{}", it.text));
                    let operator = operator.map(|it| format!(" {}=", it.symbol()));
                    let label =
                        [Some(target.text.clone()), components, operator].into_iter().flatten();
                    let removal = self.layout.remove(target.span.to(value.span).range());
                    Row { removal, ..self.row(target, label.collect(), value, place) }
                }
                Statement::For(name, ends, body) => {
                    let mut pieces = self.pieces(false, |writer| {
                        writer.code(&format!("{} in ", name.text));
                        writer.expression(&ends[0]);
                        writer.code("..");
                        writer.expression(&ends[1]);
                    });
                    constrain(&mut pieces, "for");
                    rows.push(Row {
                        label: "for".into(),
                        depth,
                        span: name.span.range(),
                        pieces,
                        ..Row::default()
                    });
                    self.statements(body, depth + 1, place, rows);
                    continue;
                }
                Statement::Block(name, body) => {
                    rows.push(Row {
                        label: name.text.clone(),
                        depth,
                        span: name.span.range(),
                        ..Row::default()
                    });
                    self.statements(body, depth + 1, place, rows);
                    continue;
                }
                Statement::Expr(Expr { kind: ExprKind::If(branches, otherwise), .. }) => {
                    let branches = branches.iter().map(|(condition, body)| (Some(condition), body));
                    for (nth, (condition, body)) in
                        branches.chain(otherwise.iter().map(|it| (None, it))).enumerate()
                    {
                        let label = match condition {
                            Some(_) if nth == 0 => "if",
                            Some(_) => "else if",
                            None => "else",
                        };
                        let pieces = self.pieces(false, |writer| {
                            condition.into_iter().for_each(|it| writer.expression(it))
                        });
                        let span = condition.map_or(body.span, |it| it.span).range();
                        rows.push(Row {
                            label: label.into(),
                            depth,
                            span,
                            pieces,
                            ..Row::default()
                        });
                        self.statements(body, depth + 1, place, rows);
                    }
                    continue;
                }
                Statement::Expr(expr) => self.call_or_value(expr),
            };
            rows.push(Row { depth, ..row });
        }
    }

    fn call_or_value(&self, expr: &Expr) -> Row {
        match &expr.kind {
            ExprKind::Call(name, arguments) if !["curve", "tier"].contains(&&*name.text) => Row {
                label: name.text.clone(),
                meaning: entry(name).map(|it| format!("{}\n{}", it.signature, it.meaning)),
                span: name.span.range(),
                pieces: self.pieces(false, |writer| {
                    // A lone argument needs no name, and gets a field of the whole width.
                    let signature =
                        entry(name).filter(|_| arguments.len() > 1).map(|it| it.signature);
                    writer.arguments(
                        arguments,
                        &signature.as_deref().map(parameter_names).unwrap_or_default(),
                    );
                }),
                removal: self.layout.remove(expr.span.range()),
                ..Row::default()
            },
            _ => Row {
                label: "gives".into(),
                span: expr.span.range(),
                pieces: self.pieces(false, |writer| writer.expression(expr)),
                ..Row::default()
            },
        }
    }

    fn definition(&mut self, Binding { name, value }: &Binding, place: Place) -> Row {
        let row = self.row(name, name.text.clone(), value, place);
        self.names.define(&name.text, value);
        row
    }

    fn row(&self, name: &Name, label: String, value: &Expr, place: Place) -> Row {
        let word = Builtin::find(&name.text);
        let mut pieces = match (word.map(|word| word.ty), &value.kind) {
            (Some(ValueType::Choice(options)), ExprKind::Name(chosen))
                if let Some(&chosen) = options.iter().find(|option| *option == chosen) =>
            {
                vec![Piece::Choice(Choice {
                    span: value.span.range(),
                    value: chosen,
                    options: options.into(),
                })]
            }
            _ => self.pieces(["color", "glow"].contains(&&*name.text), |writer| {
                writer.expression(value)
            }),
        };
        if label == name.text {
            constrain(&mut pieces, &name.text);
        }
        let is_per_particle =
            word.is_none_or(|word| word.kind != BuiltinKind::DrawSetting) && name.text != "history";
        let comment = self.layout.comment_beside(name.span.start);
        Row {
            label,
            meaning: comment.or(word.map(|word| word.meaning)).map(Into::into),
            span: name.span.range(),
            pieces,
            variations: menu::variations(
                self.layout,
                value,
                if is_per_particle { place } else { Place::Fixed },
                self.best_tier,
            ),
            ..Row::default()
        }
    }

    fn pieces(&self, wants_color: bool, write: impl FnOnce(&mut Writer)) -> Vec<Piece> {
        let mut writer = Writer::new(self.layout.text, &self.names, wants_color);
        write(&mut writer);
        writer.pieces
    }
}

fn entry(function: &Name) -> Option<LibraryEntry> {
    library().find(|entry| entry.name == function.text)
}

/// `center` and `axis`, of `vortex(center, axis = (0, 1, 0))`.
fn parameter_names(signature: &str) -> Vec<&str> {
    let starts = signature
        .split(['(', ','])
        .skip(1)
        .filter_map(|part| part.split([' ', ')']).find(|it| !it.is_empty()));
    starts.filter(|word| word.starts_with(char::is_alphabetic)).collect()
}

/// Tells the numbers that are a word's whole value what that word allows.
fn constrain(pieces: &mut [Piece], name: &str) {
    let is_word = Builtin::find(name).is_some_and(|word| word.ty == ValueType::Numbers(1));
    let is_positive = is_word && !MAY_BE_NEGATIVE.contains(&name);
    let is_whole_value = pieces.iter().all(|piece| match piece {
        Piece::Code(code) => {
            name == "for" || code.trim_start_matches("rand").chars().all(|it| "(), ".contains(it))
        }
        _ => true,
    });
    for piece in pieces.iter_mut().filter(|_| is_whole_value) {
        match piece {
            Piece::Number(number)
                if name == "resolution"
                    && let Some(&value) =
                        RESOLUTIONS.iter().find(|it| it.parse() == Ok(number.value)) =>
            {
                *piece = Piece::Choice(Choice {
                    span: number.span.clone(),
                    value,
                    options: RESOLUTIONS.into(),
                });
            }
            Piece::Number(number) => {
                number.is_whole = COUNTS.contains(&name);
                number.is_positive = is_positive;
            }
            Piece::Tiered(tiered) => {
                tiered.named.iter_mut().for_each(|(_, pieces)| constrain(pieces, name))
            }
            Piece::Curve(curve) => {
                for key in &mut curve.keys {
                    constrain(&mut key.pieces, name);
                    key.handle.iter_mut().for_each(|handle| handle.0.is_positive = is_positive);
                }
            }
            _ => {}
        }
    }
}
