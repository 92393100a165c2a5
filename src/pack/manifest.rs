//! `pack.ron` and `tiers.ron`.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Deserializer, de};

use super::data_file::{DataFile, ValuePath};
use crate::{Tier, Value};

const MAX_TIERS: usize = 32;

/// The newest format that this version reads, and the one that it writes.
pub(super) const FORMAT: u32 = 1;

pub(super) fn check_format(format: u32) -> Result<(), String> {
    match format {
        1..=FORMAT => Ok(()),
        0 => Err("there is no format 0; the first is 1".into()),
        _ => Err(format!(
            "the pack has format {format}, and needs a newer Mizzle: this one reads up to {FORMAT}"
        )),
    }
}

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Pack")]
pub(super) struct Manifest {
    pub name: Option<String>,
    #[serde(alias = "version")]
    format: u32,
    #[serde(deserialize_with = "seconds")]
    pub step: f64,
    pub ambient: Vec<String>,
    pub events: BTreeMap<String, Vec<String>>,
    pub tuning: BTreeMap<String, super::BudgetRange>,
}

impl Default for Manifest {
    fn default() -> Self {
        Self {
            name: None,
            format: FORMAT,
            step: 1.0 / 60.0,
            ambient: Vec::new(),
            events: BTreeMap::new(),
            tuning: BTreeMap::new(),
        }
    }
}

/// All that can be read of a newer pack, whose other fields may be unknown.
#[derive(Deserialize)]
#[serde(rename = "Pack")]
struct Header {
    #[serde(alias = "version")]
    format: u32,
}

impl Manifest {
    /// Reports a format that this version does not read.
    pub fn check_header(file: &mut DataFile) -> Option<()> {
        let message = check_format(file.peek::<Header>()?.format).err()?;
        file.parse::<Header>();
        file.report(&[&"format"], message, format!("update Mizzle, or write `format: {FORMAT}`"));
        None
    }

    pub fn read(file: &mut DataFile) -> Option<Self> {
        let manifest: Self = file.parse()?;
        if !(0.001..=1.0).contains(&manifest.step) {
            let hint = "it is in seconds: write `step: \"1/60\"` for 60 steps a second";
            file.report(&[&"step"], "the step must be from 1 ms to 1 s", hint);
        }
        Some(manifest)
    }

    pub fn check_names(&self, file: &mut DataFile, effects: &[&str]) {
        for (nth, name) in self.ambient.iter().enumerate() {
            file.expect_name(&[&"ambient", &nth], "effect", name, effects);
        }
        for (event, names) in &self.events {
            for (nth, name) in names.iter().enumerate() {
                file.expect_name(&[&"events", event, &nth], "effect", name, effects);
            }
        }
    }
}

/// `0.01`, `"10ms"`, or `"1/60"`, which no decimal gives exactly.
fn seconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let number = |text: &str| match text.parse() {
        Ok(Value::Number(number)) => Some(number),
        _ => None,
    };
    let seconds = match ron::Value::deserialize(deserializer)? {
        ron::Value::Number(seconds) => Some(seconds.into_f64()),
        ron::Value::String(text) => match text.split_once('/') {
            Some((above, below)) => number(above).zip(number(below)).map(|(a, b)| a / b),
            None => number(&text),
        },
        _ => None,
    };
    let forms = "a time such as `0.01`, `\"10ms\"` or `\"1/60\"`";
    seconds.ok_or_else(|| de::Error::invalid_value(de::Unexpected::Other("this step"), &forms))
}

pub(super) fn read_tiers(file: &mut DataFile) -> Option<Vec<Tier>> {
    let tiers: Vec<Tier> = file.parse()?;
    if tiers.is_empty() {
        let hint = "add one, or delete the file to use the built-in tiers";
        file.report(&[], "there are no tiers", hint);
    }
    if tiers.len() > MAX_TIERS {
        let message = format!("this is past the limit of {MAX_TIERS} tiers");
        file.report(&[&MAX_TIERS], message, "every effect is compiled for each: keep fewer");
    }
    let mut names = BTreeSet::new();
    for (nth, Tier { name, budget, .. }) in tiers.iter().enumerate() {
        if name.is_empty() {
            file.report(&[&nth, &"name"], "a tier needs a name", "write one such as \"high\"");
        } else if !names.insert(name) {
            file.report(&[&nth, &"name"], format!("two tiers are named `{name}`"), "rename one");
        }
        for (key, &amount) in budget {
            let keys: ValuePath = &[&nth, &"budget", key];
            if key == Tier::BURST_CAP {
                file.report(keys, "`budget.burst_cap` is the tier's own cap", "rename this budget");
            } else if amount < 0.0 {
                file.report(
                    keys,
                    "a budget cannot be negative",
                    "write 0 to switch an emitter off",
                );
            }
        }
    }
    Some(tiers)
}
