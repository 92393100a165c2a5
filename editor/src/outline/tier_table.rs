//! The controls for the values that the library finds in `tiers.ron`.

use mizzle::{
    Tier,
    error::Span,
    pack::{TierSpans, tier_spans},
    syntax::Form,
};

use super::{Number, Switch, brackets::MaskedText, decimal};
use crate::files::Splice;

/// A budget of this much or more is taken for a count, and is dragged in whole numbers.
const MIN_COUNT: f64 = 20.0;

/// The controls of one tier.
#[derive(Clone, Debug)]
pub struct TierRow {
    /// The tier's name.
    pub name: String,
    /// Whether the tier may use compute kernels.
    pub compute: Option<Switch>,
    /// `burst_cap`, then the tier's budgets.
    pub numbers: Vec<(String, Number)>,
    tier_span: Span,
    budget_span: Option<Span>,
}

impl TierRow {
    fn new(text: &str, TierSpans { name, whole, compute, budget, amounts, .. }: TierSpans) -> Self {
        let switch =
            |span: Span| Switch { span: span.range(), value: &text[span.range()] == "true" };
        let number = |(name, span): (String, Span)| {
            let mut number = Number::read(text, span.range(), 0.0);
            number.is_positive = true;
            number.is_whole = name == Tier::BURST_CAP || number.value >= MIN_COUNT;
            (name, number)
        };
        Self {
            name,
            compute: compute.map(switch),
            numbers: amounts.into_iter().map(number).collect(),
            tier_span: whole,
            budget_span: budget,
        }
    }

    /// The number that effects read as `budget.name`.
    pub fn number(&self, name: &str) -> Option<&Number> {
        self.numbers.iter().find(|(key, _)| key == name).map(|(_, number)| number)
    }

    /// Gives the tier a budget that it lacks. `text` is the table that the row was read from.
    pub fn add_budget(&self, text: &str, name: &str, amount: f64) -> Vec<Splice> {
        let entry = format!("{name:?}: {}", decimal(amount));
        let (container, entry) = match self.budget_span {
            Some(budget) => (budget, entry),
            None => (self.tier_span, format!("budget: {{{entry}}}")),
        };
        let masked = MaskedText::new(text, Form::Ron);
        masked.around(container.end - 1).map(|body| body.append(&entry)).unwrap_or_default()
    }
}

/// The tiers in the text of a `tiers.ron`, best first. There are none while it has a syntax error.
pub fn tier_rows(text: &str) -> Vec<TierRow> {
    tier_spans(text).into_iter().flatten().map(|spans| TierRow::new(text, spans)).collect()
}
