//! Builds the outline from a syntax tree.

use mizzle::{
    Diagnostics, Source,
    syntax::{self, Form, tree::*},
    tools::vocabulary::{Builtin, BuiltinKind, LibraryEntry, ValueType, library},
};

use super::{
    Choice, Group, GroupKind, Outline, Piece, Row, Section,
    brackets::MaskedText,
    estimate::Names,
    menu::{self, Frequency},
    pieces::{self, Writer},
};

const COUNTS: [&str; 7] = ["burst", "count", "capacity", "priority", "order", "cells", "for"];
const RESOLUTIONS: [&str; 3] = ["1", "0.5", "0.25"];
const MAY_BE_NEGATIVE: [&str; 6] = ["position", "velocity", "angle", "priority", "order", "strand"];

impl Outline {
    /// Reads an effect file in either form. `best_tier` names the pack's first tier.
    ///
    /// # Errors
    ///
    /// The file's syntax errors.
    pub fn read(source: &Source, best_tier: &str) -> Result<Self, Diagnostics> {
        let file = syntax::parse(source)?;
        let masked = MaskedText::new(&source.text, Form::of(&source.name));
        let mut builder = Builder { masked: &masked, names: Names::default(), best_tier };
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
                            pieces::number(masked.text, low)?,
                            pieces::number(masked.text, high)?,
                        ])
                    });
                    parameters.push(Row {
                        range,
                        variations: Vec::new(),
                        ..builder.definition(binding, Frequency::Constant)
                    });
                }
                Item::Let(binding) => values.push(builder.definition(binding, Frequency::Constant)),
                Item::Function(function) => {
                    let defaults = function.parameters.iter().filter_map(|(name, default)| {
                        Some(builder.row(
                            name,
                            name.text.clone(),
                            default.as_ref()?,
                            Frequency::Constant,
                        ))
                    });
                    let mut rows: Vec<_> = defaults.collect();
                    builder.statements(&function.body, 0, Frequency::PerBirth, &mut rows);
                    groups.push(plain(GroupKind::Function, &function.name.text, rows));
                }
                Item::Grid(name, settings) => {
                    let row = |it: &Binding| {
                        builder.row(&it.name, it.name.text.clone(), &it.value, Frequency::Constant)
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
        let mut names = (1..).map(|index| format!("emitter_{index}"));
        let name = names.find(|name| !masked.text.contains(name)).unwrap_or_default();
        Ok(Self { groups, new_emitter: menu::new_emitter(&masked, &name) })
    }
}

struct Builder<'a> {
    masked: &'a MaskedText<'a>,
    names: Names,
    best_tier: &'a str,
}

impl Builder<'_> {
    fn emitter(&mut self, emitter: &Emitter) -> Group {
        let masked = self.masked;
        let (mut sections, mut blocks) = (vec![Section::default()], Vec::new());
        for member in &emitter.members {
            let (name, block, title) = match member {
                Member::Setting(Binding { name, value }) => {
                    let removal = masked.remove(name.span.to(value.span).range());
                    sections[0].rows.push(Row {
                        removal,
                        ..self.row(name, name.text.clone(), value, Frequency::Constant)
                    });
                    continue;
                }
                Member::Attribute(binding) | Member::Let(binding) => {
                    sections[0].rows.push(self.definition(binding, Frequency::PerBirth));
                    continue;
                }
                Member::Block(name, block) => (name, block, name.text.clone()),
                Member::Draw(kind, block) => (kind, block, format!("draw {}", kind.text)),
            };
            let mut rows = Vec::new();
            self.statements(
                block,
                0,
                if name.text == "born" { Frequency::PerBirth } else { Frequency::PerStep },
                &mut rows,
            );
            let body = masked.around(block.span.start + 1);
            let additions = body.map(|body| menu::statements(masked, body, &name.text, &rows));
            let is_draw = matches!(member, Member::Draw(..));
            // In RON, a draw's list of statements is inside `kind(...)`.
            let outermost = if is_draw && masked.form == Form::Ron {
                masked.around(block.span.start)
            } else {
                body
            };
            let removal = outermost.map(|body| masked.remove_block(name.span.start, body, is_draw));
            sections.push(Section {
                title,
                rows,
                additions: additions.unwrap_or_default(),
                removal,
            });
            blocks.push(name);
        }
        let body = match masked.form {
            Form::Text => masked.after(emitter.name.span.end, b'{'),
            Form::Ron => masked.around(emitter.name.span.start),
        };
        if let Some(body) = body {
            let first = blocks.first().map(|name| name.span.start);
            let names: Vec<_> = blocks.iter().map(|name| name.text.as_str()).collect();
            sections[0].removal = Some(masked.remove_block(emitter.name.span.start, body, true));
            sections[0].additions = menu::members(masked, body, &sections[0].rows, &names, first);
        }
        Group { kind: GroupKind::Emitter, title: emitter.name.text.clone(), sections }
    }

    fn statements(
        &mut self,
        block: &Block,
        depth: usize,
        frequency: Frequency,
        rows: &mut Vec<Row>,
    ) {
        for statement in &block.statements {
            let row = match statement {
                Statement::Let(binding) => self.definition(binding, frequency),
                Statement::Assign(Assignment { target, components, operator, value }) => {
                    let components = components.as_ref().map(|it| format!(".{}", it.text));
                    let operator = operator.map(|it| format!(" {}=", it.symbol()));
                    let label =
                        [Some(target.text.clone()), components, operator].into_iter().flatten();
                    let removal = self.masked.remove(target.span.to(value.span).range());
                    Row { removal, ..self.row(target, label.collect(), value, frequency) }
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
                    self.statements(body, depth + 1, frequency, rows);
                    continue;
                }
                Statement::Block(name, body) => {
                    rows.push(Row {
                        label: name.text.clone(),
                        depth,
                        span: name.span.range(),
                        ..Row::default()
                    });
                    self.statements(body, depth + 1, frequency, rows);
                    continue;
                }
                Statement::Expr(Expr { kind: ExprKind::If(branches, otherwise), .. }) => {
                    let branches = branches.iter().map(|(condition, body)| (Some(condition), body));
                    for (index, (condition, body)) in
                        branches.chain(otherwise.iter().map(|it| (None, it))).enumerate()
                    {
                        let label = match condition {
                            Some(_) if index == 0 => "if",
                            Some(_) => "else if",
                            None => "else",
                        };
                        let pieces = self.pieces(false, |writer| {
                            if let Some(condition) = condition {
                                writer.expression(condition);
                            }
                        });
                        let span = condition.map_or(body.span, |it| it.span).range();
                        rows.push(Row {
                            label: label.into(),
                            depth,
                            span,
                            pieces,
                            ..Row::default()
                        });
                        self.statements(body, depth + 1, frequency, rows);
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
                meaning: library_entry(name).map(|it| format!("{}\n{}", it.signature, it.meaning)),
                span: name.span.range(),
                pieces: self.pieces(false, |writer| {
                    // A lone argument needs no name, and gets a field of the whole width.
                    let signature = if arguments.len() > 1 {
                        library_entry(name).map(|it| it.signature)
                    } else {
                        None
                    };
                    writer.arguments(
                        arguments,
                        &signature.as_deref().map(parameter_names).unwrap_or_default(),
                    );
                }),
                removal: self.masked.remove(expr.span.range()),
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

    fn definition(&mut self, Binding { name, value }: &Binding, frequency: Frequency) -> Row {
        let row = self.row(name, name.text.clone(), value, frequency);
        self.names.define(&name.text, value);
        row
    }

    fn row(&self, name: &Name, label: String, value: &Expr, frequency: Frequency) -> Row {
        let builtin = Builtin::find(&name.text);
        let mut pieces = match (builtin.map(|builtin| builtin.ty), &value.kind) {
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
        let is_per_particle = builtin
            .is_none_or(|builtin| builtin.kind != BuiltinKind::DrawSetting)
            && name.text != "history";
        let comment = self.masked.comment_beside(name.span.start);
        Row {
            label,
            meaning: comment.or(builtin.map(|builtin| builtin.meaning)).map(Into::into),
            span: name.span.range(),
            pieces,
            variations: menu::variations(
                self.masked,
                value,
                if is_per_particle { frequency } else { Frequency::Constant },
                self.best_tier,
            ),
            ..Row::default()
        }
    }

    fn pieces(&self, wants_color: bool, write: impl FnOnce(&mut Writer)) -> Vec<Piece> {
        let mut writer = Writer::new(self.masked.text, &self.names, wants_color);
        write(&mut writer);
        writer.pieces
    }
}

fn library_entry(function: &Name) -> Option<LibraryEntry> {
    library().find(|entry| entry.name == function.text)
}

/// The parameter names of a signature: `center` and `axis` for `vortex(center, axis = (0, 1, 0))`.
fn parameter_names(signature: &str) -> Vec<&str> {
    let starts = signature
        .split(['(', ','])
        .skip(1)
        .filter_map(|part| part.split([' ', ')']).find(|it| !it.is_empty()));
    starts.filter(|name| name.starts_with(char::is_alphabetic)).collect()
}

/// Limits the controls to the values that the built-in `name` accepts, such as whole or positive
/// numbers. A number inside a larger expression stays free.
fn constrain(pieces: &mut [Piece], name: &str) {
    let is_scalar = Builtin::find(name).is_some_and(|builtin| builtin.ty == ValueType::Numbers(1));
    let is_positive = is_scalar && !MAY_BE_NEGATIVE.contains(&name);
    let is_whole_value = pieces.iter().all(|piece| match piece {
        Piece::Code(code) => {
            name == "for" || code.trim_start_matches("rand").chars().all(|it| "(), ".contains(it))
        }
        _ => true,
    });
    if !is_whole_value {
        return;
    }
    for piece in pieces {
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
                for (_, pieces) in &mut tiered.named {
                    constrain(pieces, name);
                }
            }
            Piece::Curve(curve) => {
                for key in &mut curve.keys {
                    constrain(&mut key.pieces, name);
                    if let Some((number, _)) = &mut key.handle {
                        number.is_positive = is_positive;
                    }
                }
            }
            _ => {}
        }
    }
}
