//! What an expression stands for, and arithmetic on it.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::{Checked, Checker, Code};
use crate::{
    compile::ValueType,
    diagnostic::{Hint, Span},
    ir::{Graph, Op, Value},
    syntax::Form,
};

/// The components of a number or vector.
pub type Numbers = SmallVec<[Value; 3]>;

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Numbers(Numbers),
    Bool(Value),
    /// A quoted text, with the index of the module that it is written in, which a path is relative
    /// to.
    Text(usize, Rc<str>),
    /// `instance`, `budget`, `parent` or `camera`.
    Group(&'static str),
    List(u8),
    /// The address of a list's entry.
    Entry(Value),
    Grid(u8),
    Emitter(usize),
    Nothing,
}

impl From<Value> for Term {
    fn from(number: Value) -> Self {
        Self::Numbers(smallvec![number])
    }
}

impl<const N: usize> From<[Value; N]> for Term {
    fn from(vector: [Value; N]) -> Self {
        Self::Numbers(vector.into_iter().collect())
    }
}

impl Term {
    pub fn ty(&self) -> Option<ValueType> {
        match self {
            Self::Numbers(numbers) => Some(ValueType::Numbers(numbers.len() as u8)),
            Self::Bool(_) => Some(ValueType::Bool),
            _ => None,
        }
    }

    pub fn values(&self) -> &[Value] {
        match self {
            Self::Numbers(numbers) => numbers,
            Self::Bool(value) | Self::Entry(value) => std::slice::from_ref(value),
            _ => &[],
        }
    }

    /// The term's components as numbers. A bool is stored as 0 or 1.
    pub fn stored(&self, graph: &mut Graph) -> Numbers {
        match *self {
            Self::Bool(holds) => {
                let (one, zero) = (graph.number(1.0), graph.number(0.0));
                smallvec![graph.select(holds, one, zero)]
            }
            _ => self.values().into(),
        }
    }

    /// The reverse of [`Term::stored`].
    pub fn load(graph: &mut Graph, numbers: Numbers, is_bool: bool) -> Self {
        if !is_bool {
            return Self::Numbers(numbers);
        }
        let half = graph.number(0.5);
        Self::Bool(graph.less(half, numbers[0]))
    }

    /// The same term, with components that a derivative can be taken with respect to.
    pub fn bound(self, graph: &mut Graph) -> Self {
        match self {
            Self::Numbers(numbers) => {
                Self::Numbers(numbers.into_iter().map(|number| graph.bind(number)).collect())
            }
            other => other,
        }
    }

    pub fn describe(&self) -> &'static str {
        match self {
            Self::Numbers(numbers) => describe(ValueType::Numbers(numbers.len() as u8)),
            Self::Bool(_) => describe(ValueType::Bool),
            Self::Text(..) => "a text",
            Self::Group(_) => "a group of values",
            Self::List(_) => "a list",
            Self::Entry(_) => "an entry of a list",
            Self::Grid(_) => "a grid",
            Self::Emitter(_) => "an emitter",
            Self::Nothing => "something with no value",
        }
    }
}

pub fn describe(ty: ValueType) -> &'static str {
    match ty {
        ValueType::Numbers(1) => "a number",
        ValueType::Numbers(2) => "a vec2",
        ValueType::Numbers(_) => "a vec3",
        _ => "true or false",
    }
}

/// Component `i` of a vector. A lone number stands for every component.
pub fn broadcast(numbers: &[Value], i: usize) -> Value {
    numbers[i.min(numbers.len() - 1)]
}

impl Checker<'_> {
    pub(super) fn numbers(&mut self, term: Term, span: Span) -> Checked<Numbers> {
        match term {
            Term::Numbers(numbers) => Ok(numbers),
            other => {
                let message = format!("expected a number or a vector, not {}", other.describe());
                let hint = matches!(other, Term::Bool(_)).then(|| "write `if c { 1 } else { 0 }`");
                Err(self.report(Code::Type, span, message, hint.map(Into::into)))
            }
        }
    }

    /// The components of `term`, which must have the type `ty`.
    pub(super) fn expect(&mut self, term: Term, ty: ValueType, span: Span) -> Checked<Numbers> {
        if term.ty() == Some(ty) {
            return Ok(term.values().into());
        }
        let message = format!("expected {}, not {}", describe(ty), term.describe());
        Err(self.report(Code::Type, span, message, self.conversion_hint(&term, ty, span)))
    }

    /// The text at `span` in the file that is being checked.
    pub(super) fn text_at(&self, span: Span) -> Option<&str> {
        self.module(self.frame().module).source.text.get(span.range())
    }

    pub(super) fn is_text_form(&self) -> bool {
        Form::of(&self.module(self.frame().module).path) == Form::Text
    }

    pub(super) fn conversion_hint(&self, from: &Term, to: ValueType, span: Span) -> Option<Hint> {
        const MAX_QUOTED_BYTES: usize = 24;
        let written = self.text_at(span)?;
        let text = if written.len() > MAX_QUOTED_BYTES { "x" } else { written };
        let rewrite = |advice: &str, new: String| {
            let hint = format!("{advice} `{new}`");
            // In RON, the value may stand outside a string, where an expression cannot.
            if text == written && self.is_text_form() {
                Hint::replacing(hint, new)
            } else {
                hint.into()
            }
        };
        Some(match (from.ty()?, to) {
            (ValueType::Numbers(1), ValueType::Bool) => {
                rewrite("compare it:", format!("{text} > 0"))
            }
            (ValueType::Bool, ValueType::Numbers(1)) => {
                rewrite("write", format!("if {text} {{ 1 }} else {{ 0 }}"))
            }
            (ValueType::Numbers(1), ValueType::Numbers(2)) => {
                rewrite("write both:", format!("({text}, {text})"))
            }
            (ValueType::Numbers(1), ValueType::Numbers(3)) => {
                format!("write all three: `(0, {text}, 0)` or `({text}, {text}, {text})`").into()
            }
            (ValueType::Numbers(2), ValueType::Numbers(3)) => {
                rewrite("add the third:", format!("({text}, 0)"))
            }
            (ValueType::Numbers(3), ValueType::Numbers(2)) => {
                "take two components, with `.xy`".into()
            }
            (ValueType::Numbers(_), ValueType::Numbers(1)) => {
                "take one component, with `.x`, or its `length(...)`".into()
            }
            _ => return None,
        })
    }

    pub(super) fn number(&mut self, term: Term, span: Span) -> Checked<Value> {
        Ok(self.expect(term, ValueType::Numbers(1), span)?[0])
    }

    pub(super) fn vec3(&mut self, term: Term, span: Span) -> Checked<[Value; 3]> {
        let vector = self.expect(term, ValueType::Numbers(3), span)?;
        Ok([vector[0], vector[1], vector[2]])
    }

    /// The number that `value` is. It must be the same wherever the effect runs on this tier.
    pub(super) fn constant(&mut self, value: Value, what: &str, span: Span) -> Checked<f64> {
        self.graph.known(value).filter(|known| known.is_finite()).ok_or_else(|| {
            let hint = "use numbers, `let` values made of them, `tier(...)` or `budget`";
            self.fail_with(Code::InvalidValue, span, format!("{what} must be constant"), hint)
        })
    }

    /// The width of the result of combining values of the widths `a` and `b`.
    pub(super) fn common_width(&mut self, a: usize, b: usize, span: Span) -> Checked<usize> {
        if a == b || a == 1 || b == 1 {
            return Ok(a.max(b));
        }
        let hint =
            "widen the vec2, as in `(v, 0)`, or take two components of the vec3, as in `v.xz`";
        Err(self.fail_with(Code::Type, span, "a vec2 and a vec3 cannot be combined", hint))
    }

    /// `combine` on each pair of components.
    pub(super) fn zip(
        &mut self,
        a: &[Value],
        b: &[Value],
        span: Span,
        mut combine: impl FnMut(&mut Graph, Value, Value) -> Value,
    ) -> Checked<Numbers> {
        let width = self.common_width(a.len(), b.len(), span)?;
        Ok((0..width).map(|i| combine(&mut self.graph, broadcast(a, i), broadcast(b, i))).collect())
    }

    pub(super) fn arithmetic(&mut self, op: Op, a: Term, b: Term, span: Span) -> Checked<Term> {
        let (a, b) = (self.numbers(a, span)?, self.numbers(b, span)?);
        self.zip(&a, &b, span, |graph, a, b| graph.apply(op, &[a, b])).map(Term::Numbers)
    }

    /// `yes` where `condition` holds, else `no`.
    pub(super) fn choose(
        &mut self,
        condition: Value,
        yes: Term,
        no: Term,
        span: Span,
    ) -> Checked<Term> {
        match (yes, no) {
            (yes, no) if yes == no => Ok(yes),
            (Term::Numbers(yes), Term::Numbers(no)) => {
                let choice = |graph: &mut Graph, yes, no| graph.select(condition, yes, no);
                self.zip(&yes, &no, span, choice).map(Term::Numbers)
            }
            (Term::Bool(yes), Term::Bool(no)) => {
                Ok(Term::Bool(self.graph.select(condition, yes, no)))
            }
            (Term::Entry(yes), Term::Entry(no)) => {
                Ok(Term::Entry(self.graph.select(condition, yes, no)))
            }
            (yes, no) if yes.describe() != no.describe() => {
                let message =
                    format!("one side gives {} and the other {}", yes.describe(), no.describe());
                Err(self.fail(Code::Type, span, message))
            }
            (yes, no) => {
                let what = format!("a choice of {}", yes.describe());
                Ok(if self.constant(condition, &what, span)? != 0.0 { yes } else { no })
            }
        }
    }
}
