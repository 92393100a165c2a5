//! The top of a file: parameters, shared values and grids.

use rustc_hash::FxHashSet;

use super::{
    Checked, Checker, Code, Frame, LIBRARY_MODULE, Part,
    term::{Term, broadcast},
};
use crate::{
    compile::modules::value_name,
    diagnostic::Span,
    ir::{InstanceInput, Param, Value},
    syntax::tree::{Binding, Expr, ExprKind, Item},
};

const MAX_PARAM_WORDS: usize = 1024;

impl<'a> Checker<'a> {
    pub(super) fn check_globals(&mut self) {
        for (module, file) in self.modules.iter().enumerate() {
            self.frames[0].module = module;
            let mut seen = FxHashSet::default();
            for (index, item) in file.tree.items.iter().enumerate() {
                let (kind, name) = match (item, value_name(item)) {
                    (Item::Function(function), _) => ("a function", &function.name),
                    (Item::Emitter(emitter), _) => ("an emitter", &emitter.name),
                    (_, Some(name)) => ("a value", name),
                    (_, None) => continue,
                };
                if !seen.insert((kind, &name.text)) {
                    let message = format!("there is already {kind} named `{}`", name.text);
                    self.fail_with(Code::Duplicate, name.span, message, "rename one of them");
                } else if kind == "a value" {
                    self.check_new_name(name).ok();
                    self.global(module, index, name.span).ok();
                }
            }
        }
        self.frames[0].module = 0;
    }

    /// The value of a `param`, `let` or `grid`, which is read at `span`.
    pub(super) fn global(&mut self, module: usize, index: usize, span: Span) -> Checked<Term> {
        let item = &self.module(module).tree.items[index];
        let name = value_name(item).map_or("", |name| &name.text);
        match self.globals.get(&(module, index)) {
            Some(Some(done)) => return done.clone(),
            Some(None) => {
                return Err(self.fail(Code::Cycle, span, format!("`{name}` is defined by itself")));
            }
            None => self.globals.insert((module, index), None),
        };
        let Self { part, path, salt, condition, .. } = *self;
        self.begin(Part::Top, "");
        self.condition = self.graph.bool(true);
        self.frames.push(Frame { module, first_cell: self.scope.len(), call: None });
        let term = match item {
            Item::Param(binding, range) => self.declare_param(binding, range.as_deref()),
            Item::Let(binding) => self.assigned(name, &binding.value),
            Item::Grid(name, settings) => self.declare_grid(name, settings),
            _ => Ok(Term::Nothing),
        };
        self.frames.pop();
        self.part = part;
        self.path = path;
        self.salt = salt;
        self.condition = condition;
        let term = term
            .map(|term| if module == LIBRARY_MODULE { term } else { term.bound(&mut self.graph) });
        self.globals.insert((module, index), Some(term.clone()));
        term
    }

    fn declare_param(
        &mut self,
        binding: &'a Binding,
        range: Option<&'a [Expr; 2]>,
    ) -> Checked<Term> {
        let Binding { name, value } = binding;
        let default = self.assigned(&name.text, value)?;
        let is_bool = match (&default, range) {
            (&Term::List(list), None) => {
                self.lists[usize::from(list)].name.clone_from(&name.text);
                return Ok(default);
            }
            (Term::Numbers(_), _) => false,
            (Term::Bool(_), None) => true,
            (_, Some([low, high])) => {
                return Err(self.fail(
                    Code::Type,
                    low.span.to(high.span),
                    "only numbers and vectors have a range",
                ));
            }
            (other, None) => {
                let message = format!("a parameter cannot be {}", other.describe());
                return Err(self.fail_with(
                    Code::Type,
                    value.span,
                    message,
                    format!("write `let {} = ...`", name.text),
                ));
            }
        };
        let default = default.stored(&mut self.graph);
        let first = self.params.last().map_or(0, |param| param.words.end);
        if first + default.len() > MAX_PARAM_WORDS {
            let message = format!("the parameters hold more than {MAX_PARAM_WORDS} numbers");
            return Err(self.fail(Code::Limit, name.span, message));
        }
        if self.params.iter().any(|param| param.name == name.text) {
            let message = format!("another of the effect's files has a parameter `{}`", name.text);
            return Err(self.fail_with(
                Code::Duplicate,
                name.span,
                message,
                "declare it in one of them",
            ));
        }
        let range = range.map(|range| self.param_range(range, default.len())).transpose()?;
        let graph = &mut self.graph;
        let (mut shown, mut current) = (Vec::new(), super::term::Numbers::new());
        for (i, &default) in default.iter().enumerate() {
            let word = (first + i) as u16;
            let [given, default] =
                [graph.instance_input(InstanceInput::Param(word)), default].map(|value| {
                    let Some([low, high]) = &range else { return value };
                    let raised = graph.max(value, low[i]);
                    graph.min(raised, high[i])
                });
            let is_set = graph.instance_input(InstanceInput::ParamIsSet(word));
            shown.push(default);
            current.push(graph.select(is_set, given, default));
        }
        let show = |values: &[Value]| {
            let numbers: Vec<_> = values.iter().map(|&it| graph.known(it).unwrap_or(0.0)).collect();
            crate::Value::of(&numbers, is_bool)
        };
        self.params.push(Param {
            name: name.text.clone(),
            default: show(&shown),
            range: range.map(|ends| ends.map(|end| show(&end))),
            is_color: is_color(value),
            words: first..first + shown.len(),
        });
        Ok(Term::load(graph, current, is_bool))
    }

    fn param_range(&mut self, range: &'a [Expr; 2], width: usize) -> Checked<[Vec<Value>; 2]> {
        let [low, high] = range.each_ref().map(|end| {
            let term = self.evaluate(end)?;
            let numbers = match term.values() {
                [_] => self.numbers(term, end.span)?,
                _ => {
                    self.expect(term, crate::compile::ValueType::Numbers(width as u8), end.span)?
                }
            };
            numbers.iter().try_for_each(|&it| self.constant(it, "a range", end.span).map(drop))?;
            Ok((0..width).map(|i| broadcast(&numbers, i)).collect::<Vec<_>>())
        });
        let (low, high) = (low?, high?);
        if low.iter().zip(&high).any(|(&low, &high)| self.graph.known(low) > self.graph.known(high))
        {
            let span = range[0].span.to(range[1].span);
            return Err(self.fail_with(
                Code::InvalidValue,
                span,
                "this range runs backwards",
                "write the lower end first",
            ));
        }
        Ok([low, high])
    }
}

fn is_color(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Chain(first, _) => is_color(first),
        kind => matches!(kind, ExprKind::Color(_)),
    }
}
