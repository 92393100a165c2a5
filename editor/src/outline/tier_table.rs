//! The values of `tiers.ron`, with their places.

use mizzle::{
    Tier,
    syntax::{Form, TokenKind, tokens},
};

use super::{Number, Switch, brackets::Layout, decimal};
use crate::files::Splice;

/// One tier's line of the table.
#[derive(Clone, Debug, Default)]
pub struct TierRow {
    /// The tier's name.
    pub name: String,
    /// Whether it may use compute kernels.
    pub compute: Option<Switch>,
    /// Its budgets, after `burst_cap`.
    pub numbers: Vec<(String, Number)>,
    /// A place directly inside the tier's brackets, and one inside its budget's.
    places: (usize, Option<usize>),
}

impl TierRow {
    /// The number that effects read as `budget.name`.
    pub fn number(&self, name: &str) -> Option<&Number> {
        self.numbers.iter().find(|(key, _)| key == name).map(|(_, number)| number)
    }

    /// Gives the tier a budget that it lacks. `text` is the table that it was read from.
    pub fn add_budget(&self, text: &str, name: &str, amount: f64) -> Vec<Splice> {
        let entry = format!("{name:?}: {}", decimal(amount));
        let (place, entry) = match self.places {
            (_, Some(budget)) => (budget, entry),
            (tier, None) => (tier, format!("budget: {{{entry}}}")),
        };
        Layout::new(text, Form::Ron)
            .around(place)
            .map(|body| body.append(&entry))
            .unwrap_or_default()
    }
}

/// The tiers of a table, best first. What is not understood is left out.
pub fn tier_rows(text: &str) -> Vec<TierRow> {
    let tokens: Vec<_> = tokens(text).into_iter().filter(|it| it.1 != TokenKind::Comment).collect();
    let written = |nth: usize| tokens.get(nth).map_or("", |token| &text[token.0.range()]);
    let (mut rows, mut open) = (Vec::<TierRow>::new(), String::new());
    for (nth, &(span, kind)) in tokens.iter().enumerate() {
        let key =
            if written(nth.wrapping_sub(1)) == ":" { written(nth.wrapping_sub(2)) } else { "" };
        let number = || {
            let mut number = Number::read(text, span.range(), 0.0);
            (number.is_positive, number.is_whole) =
                (true, key == "burst_cap" || number.value >= 20.0);
            (key.trim_matches('"').into(), number)
        };
        match (open.as_str(), written(nth), rows.last_mut()) {
            ("[", "(", _) if written(nth.wrapping_sub(1)) != "enable" => {
                rows.push(TierRow { places: (span.end, None), ..TierRow::default() });
            }
            ("[(", "{", Some(row)) if key == "budget" => row.places.1 = Some(span.end),
            ("[(", name, Some(row)) if key == "name" => row.name = name.trim_matches('"').into(),
            ("[(", value, Some(row)) if key == "compute" => {
                row.compute = Some(Switch { span: span.range(), value: value == "true" });
            }
            ("[(", _, Some(row)) if key == "burst_cap" => row.numbers.insert(0, number()),
            ("[({", _, Some(row)) if kind == TokenKind::Number && !key.is_empty() => {
                row.numbers.push(number())
            }
            _ => {}
        }
        match written(nth) {
            bracket @ ("(" | "[" | "{") => open.push_str(bracket),
            ")" | "]" | "}" => drop(open.pop()),
            _ => {}
        }
    }
    rows
}

/// A `tiers.ron` for a pack that has none.
pub fn tier_table_text(tiers: &[Tier]) -> String {
    let line = |Tier { name, compute, burst_cap, budget, .. }: &Tier| {
        let budget: Vec<_> =
            budget.iter().map(|(key, &amount)| format!("{key:?}: {}", decimal(amount))).collect();
        let budget = budget.join(", ");
        format!(
            "    (name: {name:?}, compute: {compute}, burst_cap: {burst_cap}, budget: {{{budget}}}),\n"
        )
    };
    format!("// Best first.\n[\n{}]\n", tiers.iter().map(line).collect::<String>())
}
