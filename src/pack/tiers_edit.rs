//! Editing `tiers.ron` in place, for tuning and for the editor, so that its comments and layout
//! survive.

use std::collections::BTreeMap;

use ron::{Options, extensions::Extensions, value::RawValue};
use serde::Deserialize;

#[cfg(feature = "stage")]
use super::{Pack, path};
#[cfg(feature = "stage")]
use crate::{Diagnostics, Source};
use crate::{Tier, diagnostic::Span};

/// Where one tier's values are written in the text of a `tiers.ron`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TierSpans {
    /// The tier's name.
    pub name: String,
    /// The whole tier, up to and including its closing bracket.
    pub whole: Span,
    /// The `true` or `false` of `compute`, if the field is there.
    pub compute: Option<Span>,
    /// The map of `budget` with its braces, if the field is there.
    pub budget: Option<Span>,
    /// Each number by the name that [`Tier::amount`] takes: `burst_cap`, then the budgets in the
    /// order written.
    pub amounts: Vec<(String, Span)>,
}

/// Finds each tier's values in the text of a `tiers.ron`, best tier first.
///
/// Fields may be missing, unknown or out of range, so that an editor can show a table that does not
/// load. The result is `None` if the text is not a RON list of tiers at all.
///
/// ```
/// let text = r#"[(name: "low", compute: false, burst_cap: 300, budget: {"rain": 20})]"#;
/// let tiers = mizzle::pack::tier_spans(text).unwrap();
/// let (name, span) = &tiers[0].amounts[1];
/// assert_eq!((name.as_str(), &text[span.range()]), ("rain", "20"));
/// ```
pub fn tier_spans(text: &str) -> Option<Vec<TierSpans>> {
    #[derive(Default, Deserialize)]
    #[serde(default, rename = "Tier")]
    struct Fields<'a> {
        name: String,
        #[serde(borrow)]
        compute: Option<&'a RawValue>,
        burst_cap: Option<&'a RawValue>,
        budget: Option<&'a RawValue>,
    }

    // `ron` keeps no positions, but a raw value is a slice of the text.
    let span_of = |value: &RawValue| {
        let written = value.trim().get_ron();
        let start = written.as_ptr().addr() - text.as_ptr().addr();
        Span { start, end: start + written.len() }
    };
    let options = Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
    let mut tiers = Vec::new();
    for tier in options.from_str::<Vec<&RawValue>>(text).ok()? {
        let Fields { name, compute, burst_cap, budget } = options.from_str(tier.get_ron()).ok()?;
        let budgets: BTreeMap<String, &RawValue> = match budget {
            Some(map) => options.from_str(map.get_ron()).ok()?,
            None => BTreeMap::new(),
        };
        let mut amounts: Vec<_> =
            budgets.into_iter().map(|(name, value)| (name, span_of(value))).collect();
        amounts.sort_by_key(|(_, span)| span.start);
        if let Some(burst_cap) = burst_cap {
            amounts.insert(0, (Tier::BURST_CAP.into(), span_of(burst_cap)));
        }
        tiers.push(TierSpans {
            name,
            whole: span_of(tier),
            compute: compute.map(span_of),
            budget: budget.map(span_of),
            amounts,
        });
    }
    Some(tiers)
}

/// The text of a new `tiers.ron` that holds `tiers`, for a pack that has no such file.
pub fn tier_table_text(tiers: &[Tier]) -> String {
    let mut text = String::from("// Best first.\n[\n");
    for Tier { name, compute, burst_cap, budget } in tiers {
        let budget: Vec<_> =
            budget.iter().map(|(name, amount)| format!("{name:?}: {amount}")).collect();
        let budget = budget.join(", ");
        text += &format!(
            "    (name: {name:?}, compute: {compute}, burst_cap: {burst_cap}, budget: {{{budget}}}),\n"
        );
    }
    text + "]\n"
}

/// A pack's `tiers.ron` before and after some of its numbers change.
#[cfg(feature = "stage")]
#[derive(Clone, Debug)]
pub(crate) struct TiersEdit {
    pub path: String,
    /// Empty if the pack has no such file.
    pub before: String,
    /// Empty if the pack has no such file and no number changes.
    pub after: String,
    /// The new table, in the file's encoding.
    pub bytes: Vec<u8>,
}

#[cfg(feature = "stage")]
impl Pack {
    /// Rewrites the numbers in which `tiers` differ from the pack's own. Nothing else may differ.
    pub(crate) fn edit_tiers(&self, tiers: &[Tier]) -> Result<TiersEdit, Diagnostics> {
        let files = &self.0.files;
        let Some(path) = files.find(path::TIERS) else {
            let text = tier_table_text(tiers);
            let after = if tiers == self.tiers() { String::new() } else { text.clone() };
            return Ok(TiersEdit {
                path: path::TIERS.into(),
                before: String::new(),
                after,
                bytes: text.into(),
            });
        };
        let original = files.bytes(path).map_err(|error| error.in_file(&files.shown(path)))?;
        let before = Source::decode_whole(path, &original)?.text.to_string();
        let written = tier_spans(&before)
            .ok_or_else(|| files.error_in(path, "its numbers cannot be changed in place"))?;

        let mut changes = Vec::new();
        for ((spans, old), new) in written.iter().zip(self.tiers()).zip(tiers) {
            for (name, span) in &spans.amounts {
                if let Some(amount) = new.amount(name)
                    && Some(amount) != old.amount(name)
                {
                    changes.push((*span, amount));
                }
            }
        }
        // From the end of the text, so that a change does not move the spans still to come.
        changes.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        let mut after = before.clone();
        for (span, amount) in changes {
            after.replace_range(span.range(), &amount.to_string());
        }
        let bytes = Source::encode_like(&original, &after);
        Ok(TiersEdit { path: path.into(), before, after, bytes })
    }
}
