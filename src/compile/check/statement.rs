//! Statements: assignments, branches and loops.

use std::collections::BTreeSet;

use super::{Checked, Checker, Code, Reported, name_hash, scope::Changes, term::Term};
use crate::{
    compile::ValueType,
    diagnostic::Span,
    ir::{Value, mix},
    syntax::tree::{Assignment, Block, Expr, ExprKind, Name, Statement},
};

/// One arm of an `if`, after it has been checked and its assignments have been undone.
struct Arm {
    condition: Value,
    value: Checked<Term>,
    changes: Changes,
}

impl<'a> Checker<'a> {
    /// Runs a block in a scope of its own. Its value is that of its last statement, if `wanted`.
    pub(super) fn block(&mut self, block: &'a Block, wanted: bool) -> Checked<Term> {
        let outer = self.scope.len();
        let mut result = Ok(Term::Nothing);
        for (index, statement) in block.statements.iter().enumerate() {
            if self.has_given_up() {
                result = Err(Reported);
                break;
            }
            result = self.statement(statement, wanted && index + 1 == block.statements.len());
        }
        self.scope.truncate(outer);
        result
    }

    pub(super) fn statement(&mut self, statement: &'a Statement, wanted: bool) -> Checked<Term> {
        match statement {
            Statement::Let(binding) => {
                let value = self.assigned(&binding.name.text, &binding.value);
                let value = value.map(|value| value.bound(&mut self.graph));
                // A refused name is still declared, or each use of it would be another error.
                self.check_new_name(&binding.name).ok();
                self.scope.declare(Some(&binding.name.text), value);
            }
            Statement::Assign(assignment) => self.assign(assignment)?,
            Statement::For(name, bounds, body) => self.repeat(name, bounds, body)?,
            Statement::Block(name, _) => {
                let hint = match &*name.text {
                    "place" | "shade" => "it belongs directly inside a `draw`",
                    "born" | "update" | "died" => "it belongs directly inside the emitter",
                    _ => "the blocks inside a `draw` are `place` and `shade`",
                };
                let message = format!("a `{}` block cannot stand here", name.text);
                return Err(self.fail_with(Code::Misplaced, name.span, message, hint));
            }
            Statement::Expr(expr) => return self.expression_statement(expr, wanted),
        }
        Ok(Term::Nothing)
    }

    fn expression_statement(&mut self, expr: &'a Expr, wanted: bool) -> Checked<Term> {
        match &expr.kind {
            _ if wanted => self.evaluate(expr),
            ExprKind::If(arms, otherwise) => self.within_limits(expr.span, |checker| {
                checker.branch(arms, otherwise.as_ref(), expr.span, false)
            }),
            kind => {
                let (mark, acts) = (self.scope.mark(), self.particle.actions.len());
                let value = self.evaluate(expr);
                let changes = self.scope.undo(mark);
                let did_something = !changes.is_empty() || self.particle.actions.len() > acts;
                for (cell, term) in changes {
                    self.scope.set(cell, term);
                }
                let own_function =
                    matches!(kind, ExprKind::Call(name, _) if self.is_user_function(name));
                if value? == Term::Nothing || did_something || own_function {
                    return Ok(Term::Nothing);
                }
                let hint = "assign it, as in `velocity = ...`; a line continues only after an \
                            operator or inside brackets";
                Err(self.fail_with(Code::Misplaced, expr.span, "this value is not used", hint))
            }
        }
    }

    /// Evaluates the value that is assigned to `name`. The name salts the value's random numbers.
    pub(super) fn assigned(&mut self, name: &str, value: &'a Expr) -> Checked<Term> {
        let outer = std::mem::replace(&mut self.salt, name_hash(self.path, name));
        let term = self.evaluate(value);
        self.salt = outer;
        match term? {
            Term::Nothing if matches!(value.kind, ExprKind::If(_, None)) => Err(self.fail_with(
                Code::Type,
                value.span,
                "this `if` has no value without an `else`",
                "add `else { ... }`",
            )),
            Term::Nothing => Err(self.fail(Code::Type, value.span, "this gives no value")),
            term => Ok(term),
        }
    }

    fn assign(&mut self, assignment: &'a Assignment) -> Checked<()> {
        let Assignment { target, components, operator, value } = assignment;
        let cell = self.writable(target);
        let label = match components {
            Some(components) => format!("{}.{}", target.text, components.text),
            None => target.text.clone(),
        };
        let mut new = self.assigned(&label, value)?;
        let cell = cell?;
        let whole = match operator {
            Some(_) if self.particle.cells.get("position") == Some(&cell) => {
                self.read_attribute("position", target.span)?
            }
            _ => self.scope.get(cell)?,
        };
        let mut parts = whole.values().to_vec();
        let picked = match components {
            Some(components) => self.assigned_components(components, &whole)?,
            None => (0..parts.len()).collect(),
        };
        let old = match whole {
            Term::Numbers(_) => Term::Numbers(picked.iter().map(|&i| parts[i]).collect()),
            other => other,
        };
        if let Some(operator) = operator {
            new = self.operate(*operator, old.clone(), new, target.span.to(value.span))?;
        }
        if let (Term::Numbers(old), Term::Numbers(one)) = (&old, &mut new)
            && one.len() == 1
            && (self.graph.known(one[0]) == Some(0.0)
                || matches!(&*label, "color" | "scale" | "glow"))
        {
            one.resize(old.len(), one[0]);
        }
        if new.describe() != old.describe() {
            let hint = match &*label {
                "size" if new.values().len() > 1 => Some("for unequal sides, use a `streak`, a mesh's `scale`, or `place { }` in the draw".into()),
                _ => old.ty().and_then(|ty| self.conversion_hint(&new, ty, value.span)),
            };
            let message = format!("`{label}` is {}, not {}", old.describe(), new.describe());
            return Err(self.report(Code::Type, value.span, message, hint));
        }
        if let Term::Numbers(numbers) = &new {
            for (&i, &part) in picked.iter().zip(numbers) {
                parts[i] = self.graph.bind(part);
            }
            new = Term::Numbers(parts.into());
        }
        self.scope.set(cell, Ok(new));
        Ok(())
    }

    fn assigned_components(&mut self, components: &Name, whole: &Term) -> Checked<Vec<usize>> {
        let picked = self.components(components, whole.values().len())?;
        if picked.iter().collect::<BTreeSet<_>>().len() < picked.len() {
            return Err(self.fail(
                Code::Duplicate,
                components.span,
                "a component is assigned twice here",
            ));
        }
        Ok(picked)
    }

    fn repeat(&mut self, name: &'a Name, bounds: &'a [Expr; 2], body: &'a Block) -> Checked<()> {
        let named = self.check_new_name(name);
        let [low, high] = bounds.each_ref().map(|bound| {
            let number = self.evaluate_constant(bound, "a loop's bound")?;
            if number.fract() != 0.0 {
                let message = format!("a loop's bound must be whole, not {number}");
                return Err(self.fail_with(
                    Code::InvalidValue,
                    bound.span,
                    message,
                    "use `round(...)`",
                ));
            }
            Ok(number)
        });
        let (low, high, ()) = (low?, high?, named?);
        let (path, salt, outer) = (self.path, self.salt, self.scope.len());
        let failures = self.failures;
        for turn in 0..(high - low) as u32 {
            let counter = self.graph.number(low + f64::from(turn));
            let counter = Term::from(counter).bound(&mut self.graph);
            self.scope.declare(Some(&name.text), Ok(counter));
            self.path = mix(path, turn);
            self.salt = self.path;
            self.within_limits(name.span, |checker| checker.block(body, false)).ok();
            self.scope.truncate(outer);
            // Later turns would only meet the same errors.
            if self.has_given_up() || self.failures > failures {
                break;
            }
        }
        self.path = path;
        self.salt = salt;
        Ok(())
    }

    /// Runs `run` under `condition`, then undoes its assignments and returns them.
    pub(super) fn speculate<T>(
        &mut self,
        condition: Value,
        run: impl FnOnce(&mut Self) -> T,
    ) -> (T, Changes) {
        let (outer, mark) = (self.condition, self.scope.mark());
        self.condition = self.graph.and(outer, condition);
        let result = run(self);
        self.condition = outer;
        (result, self.scope.undo(mark))
    }

    /// Runs `run`, whose assignments take effect only where `condition` holds.
    pub(super) fn only_if<T>(
        &mut self,
        condition: Value,
        span: Span,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (result, changes) = self.speculate(condition, run);
        self.merge(&[Arm { condition, value: Err(Reported), changes }], span);
        result
    }

    pub(super) fn branch(
        &mut self,
        arms: &'a [(Expr, Block)],
        otherwise: Option<&'a Block>,
        span: Span,
        wanted: bool,
    ) -> Checked<Term> {
        let wanted = wanted && otherwise.is_some();
        let always = self.graph.bool(true);
        let (mut none_yet, mut conditions_ok, mut run) = (always, Ok(()), Vec::new());
        let arms = arms.iter().map(|(condition, body)| (Some(condition), body));
        for (condition, body) in arms.chain(otherwise.map(|body| (None, body))) {
            let condition = condition.map_or(Ok(always), |condition| {
                let evaluate = |checker: &mut Self| checker.evaluate_as(condition, ValueType::Bool);
                Ok(self.only_if(none_yet, span, evaluate)?[0])
            });
            conditions_ok = conditions_ok.and(condition.map(drop));
            let condition = condition.unwrap_or(always);
            let taken = self.graph.and(none_yet, condition);
            let passed_over = self.graph.not(condition);
            none_yet = self.graph.and(none_yet, passed_over);
            // The library branches on types, so its dead arms would not check. A user's dead arm is
            // checked, since it may be live on another tier.
            if !self.in_library() || self.graph.known(taken) != Some(0.0) {
                let (value, changes) = self.speculate(taken, |checker| checker.block(body, wanted));
                run.push(Arm { condition, value, changes });
            }
        }
        self.merge(&run, span);
        conditions_ok?;
        if !wanted {
            return Ok(Term::Nothing);
        }
        let values = run.into_iter().map(|arm| Ok((arm.condition, arm.value?)));
        let mut values = values.collect::<Checked<Vec<_>>>()?;
        if values.iter().any(|(_, value)| *value == Term::Nothing) {
            return Ok(Term::Nothing);
        }
        let (_, last) = values.pop().ok_or(Reported)?;
        values
            .into_iter()
            .try_rfold(last, |no, (condition, yes)| self.choose(condition, yes, no, span))
    }

    /// Merges the arms: each cell gets its value from the first arm whose condition holds.
    fn merge(&mut self, arms: &[Arm], span: Span) {
        let cells: BTreeSet<_> = arms.iter().flat_map(|arm| arm.changes.keys().copied()).collect();
        for cell in cells {
            let before = self.scope.get(cell);
            let merged = arms.iter().rfold(before.clone(), |no, arm| {
                let yes = arm.changes.get(&cell).unwrap_or(&before).clone();
                self.within_limits(span, |checker| checker.choose(arm.condition, yes?, no?, span))
            });
            let merged = merged.map(|term| match term {
                term @ Term::Numbers(_) if self.graph.known(arms[0].condition).is_none() => {
                    term.bound(&mut self.graph)
                }
                term => term,
            });
            self.scope.set(cell, merged);
            if self.exhausted {
                return;
            }
        }
    }
}
