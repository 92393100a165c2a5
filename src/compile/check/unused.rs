//! The warning about parameters that an effect never reads.
//!
//! The search is over the syntax tree and not the graph, so that every tier gives the same answer:
//! a loop that has no turns on one tier may read a parameter on another.

use rustc_hash::FxHashSet;

use super::Code;
use crate::{
    Diagnostic,
    compile::modules::Module,
    diagnostic::Severity,
    syntax::tree::{Binding, Block, Expr, ExprKind, Item, Member, Statement},
};

/// A warning for each parameter of the effect's own file whose name no expression mentions.
pub fn unused_parameters(modules: &[Module]) -> Vec<Diagnostic> {
    let Module { tree, source, .. } = &modules[0];
    // A file without emitters is there to be `use`d, and its users read its parameters.
    if !tree.items.iter().any(|item| matches!(item, Item::Emitter(_))) {
        return Vec::new();
    }
    let parameters = tree.items.iter().filter_map(|item| match item {
        Item::Param(Binding { name, .. }, _) => Some(name),
        _ => None,
    });
    let mut unread = Unread(parameters.clone().map(|name| &*name.text).collect());
    for item in modules.iter().flat_map(|module| &module.tree.items) {
        unread.item(item);
    }
    let warnings = parameters.filter(|name| unread.0.contains(&*name.text)).map(|name| {
        let message = format!("this effect never reads the parameter `{}`", name.text);
        let hint = "use it in an emitter, or remove it".into();
        let warning = source.report(Code::UnusedParameter, name.span, message, Some(hint));
        Diagnostic { severity: Severity::Warning, ..warning }
    });
    warnings.take(super::MAX_ERRORS).collect()
}

/// The names that the walk has not met yet.
struct Unread<'a>(FxHashSet<&'a str>);

impl Unread<'_> {
    fn item(&mut self, item: &Item) {
        match item {
            Item::Param(binding, range) => {
                self.expression(&binding.value);
                self.expressions(range.as_deref().into_iter().flatten());
            }
            Item::Let(binding) => self.expression(&binding.value),
            Item::Function(function) => {
                self.expressions(function.parameters.iter().flat_map(|(_, default)| default));
                self.block(&function.body);
            }
            Item::Grid(_, settings) => self.expressions(settings.iter().map(|it| &it.value)),
            Item::Emitter(emitter) => {
                for member in &emitter.members {
                    match member {
                        Member::Setting(it) | Member::Attribute(it) | Member::Let(it) => {
                            self.expression(&it.value);
                        }
                        Member::Block(_, body) | Member::Draw(_, body) => self.block(body),
                    }
                }
            }
            Item::Use(_) => {}
        }
    }

    fn block(&mut self, block: &Block) {
        for statement in &block.statements {
            match statement {
                Statement::Let(binding) => self.expression(&binding.value),
                Statement::Assign(assignment) => self.expression(&assignment.value),
                Statement::For(_, bounds, body) => {
                    self.expressions(&**bounds);
                    self.block(body);
                }
                Statement::Block(_, body) => self.block(body),
                Statement::Expr(expr) => self.expression(expr),
            }
        }
    }

    fn expressions<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) {
        for expr in exprs {
            self.expression(expr);
        }
    }

    fn expression(&mut self, expr: &Expr) {
        if self.0.is_empty() {
            return;
        }
        match &expr.kind {
            ExprKind::Number(_) | ExprKind::Bool(_) | ExprKind::Color(_) | ExprKind::Text(_) => {}
            ExprKind::Name(name) => {
                self.0.remove(name.as_str());
            }
            ExprKind::Vector(parts) => self.expressions(parts),
            ExprKind::Field(inner, _) | ExprKind::Negate(inner) | ExprKind::Not(inner) => {
                self.expression(inner);
            }
            ExprKind::Index(list, index) => self.expressions([&**list, index]),
            ExprKind::Chain(first, rest) => {
                self.expression(first);
                self.expressions(rest.iter().map(|(_, operand)| operand));
            }
            ExprKind::Call(_, arguments) | ExprKind::Method(_, _, arguments) => {
                if let ExprKind::Method(receiver, ..) = &expr.kind {
                    self.expression(receiver);
                }
                // A label counts, since the key of a `curve` is an expression.
                self.expressions(
                    arguments.iter().flat_map(|it| it.label.iter().chain([&it.value])),
                );
            }
            ExprKind::If(arms, otherwise) => {
                for (condition, body) in arms {
                    self.expression(condition);
                    self.block(body);
                }
                if let Some(body) = otherwise {
                    self.block(body);
                }
            }
        }
    }
}
