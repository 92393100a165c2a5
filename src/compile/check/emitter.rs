//! Emitters: their settings, attributes and blocks.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Checked, Checker, Code, EFFECT_WORK, EMITTER_WORK, Part,
    particle::{FIRST_ATTRIBUTE, Particle},
    term::Term,
};
use crate::{
    compile::{
        Builtin, BuiltinKind, ValueType,
        lowered::{self, AMOUNTS, Attribute, BlockResult},
    },
    diagnostic::{Hint, suggestion},
    ir::{Backend, FOREVER, Value},
    syntax::tree::{Binding, Emitter, Expr, ExprKind, Item, Member, Name},
};

const MAX_EMITTERS: usize = 256;
const MAX_DRAWS: usize = 32;
const MAX_SLOTS: usize = 256;
const BLOCKS: [&str; 3] = ["born", "update", "died"];

fn setting<'a>(emitter: &'a Emitter, name: &str) -> Option<&'a Binding> {
    emitter.members.iter().find_map(|member| match member {
        Member::Setting(binding) if binding.name.text == name => Some(binding),
        _ => None,
    })
}

impl<'a> Checker<'a> {
    /// Checks parents before their children, because the types of `parent.name` come from the
    /// parents.
    pub(super) fn check_emitters(&mut self) {
        let emitters = self.modules[0].tree.items.iter().filter_map(|item| match item {
            Item::Emitter(emitter) => Some(emitter),
            _ => None,
        });
        let emitters: Vec<_> = emitters.collect();
        if let Some(extra) = emitters.get(MAX_EMITTERS) {
            self.fail(
                Code::Limit,
                extra.name.span,
                format!("an effect may have at most {MAX_EMITTERS} emitters"),
            );
            return;
        }
        self.emitter_names = emitters.iter().map(|it| &*it.name.text).zip(0..).collect();
        self.emitters = vec![None; emitters.len()];
        let has_amount = |&i: &usize| {
            AMOUNTS.iter().chain(&["inlet"]).any(|name| setting(emitters[i], name).is_some())
        };
        let mut queue: VecDeque<_> = (0..emitters.len()).filter(has_amount).collect();
        let mut unfed = Vec::new();
        loop {
            let unreached =
                || self.emitters.iter().position(Option::is_none).inspect(|&i| unfed.push(i));
            let Some(index) = queue.pop_front().or_else(unreached) else { break };
            if self.emitters[index].is_none() {
                let lowered = self.check_emitter(emitters[index], index);
                queue.extend(lowered.emits().map(|emit| emit.child));
                self.emitters[index] = Some(lowered);
            }
        }
        // Another error may have hidden the amount or the `emit`.
        if self.errors.is_empty() {
            let emits = self.emitters.iter().flatten().flat_map(lowered::Emitter::emits);
            let fed: FxHashSet<_> = emits.map(|emit| emit.child).collect();
            for index in unfed.into_iter().filter(|index| !fed.contains(index)) {
                let Name { text, span } = &emitters[index].name;
                let hint = format!(
                    "give it `burst`, `rate`, `per_meter` or `count`, or call `emit({text})` in another"
                );
                self.fail_with(
                    Code::Births,
                    *span,
                    format!("the emitter `{text}` never makes a particle"),
                    hint,
                );
            }
        }
    }

    fn check_emitter(&mut self, emitter: &'a Emitter, declared: usize) -> lowered::Emitter {
        self.work_limit = (self.work() + EMITTER_WORK).min(EFFECT_WORK);
        self.ordinals.clear();
        let standing = setting(emitter, "count").is_some();
        self.particle = Particle { declared, standing, ..Default::default() };
        self.begin(Part::Setting, "");
        let [space, run] = ["space", "run"].map(|name| {
            let Binding { name, value } = setting(emitter, name)?;
            self.choice(Builtin::find(&name.text)?, value).ok()
        });
        self.particle.local = space == Some("local");
        self.declare_attributes(emitter);
        let settings = self.settings(emitter);
        let [born, update, died] =
            [Part::Born, Part::Update, Part::Died].map(|part| self.check_block(emitter, part));
        let mut kinds_seen = FxHashMap::<&str, usize>::default();
        let mut draws = Vec::new();
        let written = emitter.members.iter().filter_map(|member| match member {
            Member::Draw(kind, body) => Some((kind, body)),
            _ => None,
        });
        for (nth, (kind, body)) in written.enumerate() {
            if nth == MAX_DRAWS {
                self.fail(
                    Code::Limit,
                    kind.span,
                    format!("an emitter may have at most {MAX_DRAWS} draws"),
                );
                break;
            }
            let ordinal = kinds_seen.entry(&kind.text).or_default();
            *ordinal += 1;
            draws.extend(self.check_draw(kind, *ordinal, body));
        }
        let Particle { local, attributes, parent_reads, .. } = std::mem::take(&mut self.particle);
        lowered::Emitter {
            name: emitter.name.text.clone(),
            location: self.location(emitter.name.span),
            declared,
            relay: false,
            settings,
            local,
            run: run.and_then(|run| match run {
                "cpu" => Some(Backend::Cpu),
                "gpu" => Some(Backend::Gpu),
                _ => None,
            }),
            attributes,
            parent_reads,
            born,
            update,
            died,
            draws,
        }
    }

    /// The choice, such as `local`, that `value` makes for `builtin`. It may be inside `tier(...)`.
    pub(super) fn choice(&mut self, builtin: &Builtin, value: &'a Expr) -> Checked<&'static str> {
        let options = if let ValueType::Choice(options) = builtin.ty { options } else { &[] };
        let written = match &value.kind {
            ExprKind::Call(name, arguments) if name.text == "tier" => {
                return self
                    .for_tier(name, arguments, |checker, value| checker.choice(builtin, value));
            }
            ExprKind::Name(written) | ExprKind::Text(written) => written,
            _ => "",
        };
        options.iter().copied().find(|&option| option == written).ok_or_else(|| {
            let hint = match (builtin.name, written) {
                ("blend", "alpha") => Some(Hint::did_you_mean("alpha", "over")),
                _ => suggestion(written, options.iter().copied()),
            };
            self.report(
                Code::UnknownName,
                value.span,
                format!("`{}` cannot be set to this", builtin.name),
                hint,
            )
        })
    }

    fn declare_attributes(&mut self, emitter: &'a Emitter) {
        self.enter_block(Part::Declaration, "");
        for builtin in Builtin::all(BuiltinKind::Attribute) {
            let immortal = self.particle.standing && builtin.name == "life";
            let default = if immortal {
                Term::from(self.graph.number(FOREVER))
            } else {
                self.default_of(builtin)
            };
            self.add_attribute(builtin.name, Ok(default), false);
        }
        for member in &emitter.members {
            let (Member::Attribute(binding) | Member::Let(binding)) = member else { continue };
            let (Binding { name, value }, is_fixed) = (binding, matches!(member, Member::Let(_)));
            let mut term = self.assigned(&name.text, value).map(|term| term.bound(&mut self.graph));
            if self.check_new_name(name).is_err() {
                continue;
            }
            let clashes = !is_fixed && self.modules[0].value(&name.text).is_some();
            if clashes || self.particle.cells.contains_key(&*name.text) {
                let message = format!("there is already a value named `{}`", name.text);
                self.fail_with(Code::Duplicate, name.span, message, "rename one of them");
                continue;
            }
            if self.particle.attributes.len() >= MAX_SLOTS {
                self.fail(
                    Code::Limit,
                    name.span,
                    format!("an emitter may have at most {MAX_SLOTS} attributes and `let`s"),
                );
                return;
            }
            if let Ok(given) = &term
                && given.ty().is_none()
                && (!is_fixed || matches!(given, Term::Entry(_)))
            {
                let message = format!("a particle cannot keep {}", given.describe());
                term = Err(self.fail_with(
                    Code::Type,
                    value.span,
                    message,
                    "keep a number, a vector or a bool",
                ));
            }
            self.add_attribute(&name.text, term, is_fixed);
        }
    }

    pub(super) fn default_of(&mut self, builtin: &Builtin) -> Term {
        let default = builtin.default.unwrap_or_default();
        match builtin.ty {
            ValueType::Numbers(width) => {
                Term::Numbers((0..width).map(|_| self.graph.number(default)).collect())
            }
            _ => Term::Bool(self.graph.bool(default != 0.0)),
        }
    }

    fn add_attribute(&mut self, name: &'a str, default: Checked<Term>, is_fixed: bool) {
        let Particle { attributes, cells, defaults, .. } = &mut self.particle;
        let first = attributes.last().map_or(0, |last| last.slots.end);
        let width = default.as_ref().map_or(0, |term| term.values().len());
        let is_bool = matches!(default, Ok(Term::Bool(_)));
        cells.insert(name, FIRST_ATTRIBUTE + attributes.len());
        attributes.push(Attribute {
            name: name.into(),
            slots: first..first + width,
            is_bool,
            is_fixed,
        });
        defaults.push(default.clone());
        self.scope.declare(None, default);
    }

    fn settings(&mut self, emitter: &'a Emitter) -> FxHashMap<&'static str, Value> {
        self.begin(Part::Setting, "");
        let (mut settings, mut seen) = (FxHashMap::default(), FxHashSet::default());
        for member in &emitter.members {
            let (name, known) = match member {
                Member::Setting(Binding { name, value }) => {
                    let builtin = Builtin::find(&name.text)
                        .filter(|builtin| builtin.kind == BuiltinKind::Setting);
                    if let Some(builtin @ Builtin { ty: ValueType::Numbers(_), .. }) = builtin {
                        settings.extend(
                            self.amount(builtin, value).map(|amount| (builtin.name, amount)),
                        );
                    }
                    (name, builtin.is_some())
                }
                Member::Block(name, _) => (name, BLOCKS.contains(&&*name.text)),
                _ => continue,
            };
            if !known {
                self.unknown_member(name, matches!(member, Member::Block(..)));
            } else if !seen.insert(&name.text) {
                self.fail_with(
                    Code::Duplicate,
                    name.span,
                    format!("`{}` is given twice", name.text),
                    "keep one of them",
                );
            }
        }
        let other_amount =
            AMOUNTS[..3].iter().chain(&["inlet"]).find_map(|name| setting(emitter, name));
        if self.particle.standing
            && let Some(Binding { name, .. }) = other_amount
        {
            let message = format!(
                "a standing population, which `count` makes, cannot also have `{}`",
                name.text
            );
            self.fail_with(Code::Births, name.span, message, "move it to an emitter of its own");
        }
        let has_amount = AMOUNTS.iter().any(|name| setting(emitter, name).is_some());
        let timing =
            ["delay", "duration", "prewarm"].into_iter().find_map(|name| setting(emitter, name));
        if !has_amount
            && self.errors.is_empty()
            && let Some(Binding { name, .. }) = timing
        {
            let message =
                format!("`{}` times an emitter's own births, and this one has none", name.text);
            self.fail_with(
                Code::Births,
                name.span,
                message,
                "add `burst` or `rate`; or, if `emit` feeds it, move this to its parent",
            );
        }
        if let (Some(every), None) = (setting(emitter, "every"), setting(emitter, "burst")) {
            self.fail_with(
                Code::Births,
                every.name.span,
                "`every` repeats a burst, and there is none",
                "add `burst = 1`",
            );
        }
        settings
    }

    fn amount(&mut self, builtin: &Builtin, value: &'a Expr) -> Checked<Value> {
        let term = self.assigned(builtin.name, value)?;
        let amount = self.number(term, value.span)?;
        match self.graph.known(amount) {
            Some(known) if known < 0.0 && builtin.name != "priority" => Err(self.fail(
                Code::InvalidValue,
                value.span,
                format!("`{}` cannot be negative, and this is {known}", builtin.name),
            )),
            _ => Ok(amount),
        }
    }

    fn unknown_member(&mut self, name: &Name, is_block: bool) {
        let text = &*name.text;
        let hint = match Builtin::find(text).map(|builtin| builtin.kind) {
            _ if matches!(text, "place" | "shade") => Some("it belongs inside a `draw`".into()),
            _ if crate::compile::draw_kinds().any(|(kind, _)| kind == text) || text == "draw" => {
                let draw = format!("draw {}", if text == "draw" { "sprite" } else { text });
                let hint = format!("write `{draw} {{ }}`");
                Some(if is_block && self.is_text_form() { Hint::replacing(hint, draw) } else { hint.into() })
            }
            _ if is_block => suggestion(text, BLOCKS),
            _ if matches!(text, "loop" | "looping" | "repeat") => Some("`every = 1` repeats a `burst` each second, and a `rate` goes on until it is stopped".into()),
            Some(BuiltinKind::Attribute) => Some(format!("set it in a block: `born {{ {text} = ... }}`").into()),
            Some(BuiltinKind::DrawSetting | BuiltinKind::DrawAttribute) => {
                Some("it belongs inside a `draw`".into())
            }
            _ => suggestion(text, Builtin::all(BuiltinKind::Setting).map(|builtin| builtin.name)),
        };
        let kind = if is_block { "block" } else { "setting" };
        self.report(
            Code::UnknownName,
            name.span,
            format!("an emitter has no {kind} `{text}`"),
            hint,
        );
    }

    fn check_block(&mut self, emitter: &'a Emitter, part: Part) -> BlockResult {
        self.enter_block(part, "");
        let wanted = BLOCKS[part as usize - Part::Born as usize];
        for member in &emitter.members {
            if let Member::Block(name, body) = member
                && name.text == wanted
            {
                self.block(body, false).ok();
            }
        }
        self.leave_block()
    }
}
