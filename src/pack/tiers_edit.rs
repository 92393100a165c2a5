//! Changing the numbers of `tiers.ron` in place.

use super::{
    Pack,
    data_file::{DataFile, Place},
    path,
};
use crate::{Diagnostics, Source, Span, Tier};

/// `tiers.ron` with other numbers.
#[derive(Clone, Debug)]
pub(crate) struct TiersEdit {
    pub path: String,
    /// Empty, like `after`, if the pack has no such file and needs none.
    pub before: String,
    pub after: String,
    /// `after`, in the file's encoding.
    pub bytes: Vec<u8>,
}

impl Pack {
    /// `tiers` differ from the pack's own in their numbers alone.
    pub(crate) fn edit_tiers(&self, tiers: &[Tier]) -> Result<TiersEdit, Diagnostics> {
        let files = &self.0.files;
        let Some(path) = files.find(path::TIERS) else {
            let text = table(tiers);
            let after = if tiers == self.tiers() { String::new() } else { text.clone() };
            return Ok(TiersEdit {
                path: path::TIERS.into(),
                before: String::new(),
                after,
                bytes: text.into(),
            });
        };
        let old = files.bytes(path).map_err(|message| files.error_in(path, message))?;
        let before = Source::decode_whole(path, &old)?.text.to_string();
        let mut errors = Vec::new();
        let changed = |file: &mut DataFile| Some(changes(&file.parse::<Vec<Tier>>()?, tiers, file));
        let mut changes =
            DataFile::read(files, path, &mut errors, changed).ok_or(Diagnostics(errors))?;
        changes.sort_by_key(|(span, _)| span.start);
        let mut after = before.clone();
        changes
            .iter()
            .rev()
            .for_each(|(span, to)| after.replace_range(span.range(), &to.to_string()));
        Ok(TiersEdit { path: path.into(), bytes: Source::encode_like(&old, &after), before, after })
    }
}

/// Where each number that differs is written, and what it becomes.
fn changes(old: &[Tier], new: &[Tier], file: &DataFile) -> Vec<(Span, f64)> {
    let mut changes = Vec::new();
    for (nth, (old, new)) in old.iter().zip(new).enumerate() {
        let mut change = |place: Place, name| {
            let to = new.amount(name).filter(|&to| Some(to) != old.amount(name));
            changes.extend(to.map(|to| (file.span(place), to)));
        };
        change(&[&nth, &Tier::BURST_CAP], Tier::BURST_CAP);
        old.budget.keys().for_each(|name| change(&[&nth, &"budget", name], name));
    }
    changes
}

fn table(tiers: &[Tier]) -> String {
    let row = |Tier { name, compute, burst_cap, budget }: &Tier| {
        let budget: Vec<_> =
            budget.iter().map(|(name, amount)| format!("{name:?}: {amount}")).collect();
        let budget = budget.join(", ");
        format!(
            "    (name: {name:?}, compute: {compute}, burst_cap: {burst_cap}, budget: {{{budget}}}),\n"
        )
    };
    format!("[\n{}]\n", tiers.iter().map(row).collect::<String>())
}
