//! `mizzle explain`.

use std::{collections::HashSet, path::PathBuf};

use mizzle::{
    Diagnostics, Pack, Tier,
    tools::{EmitterPlan, Listing},
};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::{
    failure::{self, Outcome},
    flags::BackendName,
    output,
};

/// Say where each emitter runs on each tier and why, and what it stores
#[derive(clap::Args)]
pub struct Arguments {
    /// An effect file, a pack's folder or a `.fxpack`
    path: PathBuf,
    /// Only this effect
    #[arg(long, value_name = "NAME")]
    effect: Option<String>,
    /// Only this tier
    #[arg(long, value_name = "NAME")]
    tier: Option<String>,
    /// Force this back end on every emitter that can use it
    #[arg(long)]
    backend: Option<BackendName>,
    /// Print the kernels and the draws' shaders
    #[arg(long)]
    wgsl: bool,
    /// Print the CPU's recipes
    #[arg(long)]
    recipe: bool,
    /// Print the programs in the compiler's intermediate form
    #[arg(long)]
    ir: bool,
    /// Print it all as JSON
    #[arg(long)]
    json: bool,
}

/// One effect's plans on each tier.
struct Explained<'a> {
    effect: &'a str,
    tiers: Vec<(&'a str, Vec<EmitterPlan>)>,
}

pub fn run(arguments: Arguments) -> Outcome {
    let pack = Pack::load(&arguments.path)?;
    let tiers = match &arguments.tier {
        Some(name) => std::slice::from_ref(pack.tier(name)?),
        None => pack.tiers(),
    };
    let names: Vec<_> = match &arguments.effect {
        Some(name) => vec![name],
        None => pack.effects().keys().collect(),
    };
    let results = names.into_par_iter().map(|effect| arguments.explain(&pack, effect, tiers));
    let results: Vec<_> = results.collect();
    failure::fail_if_any(
        Diagnostics::merged(results.iter().filter_map(|it| it.as_ref().err().cloned())).0,
    )?;
    let explained = results.iter().flatten();
    output::print(if arguments.json {
        let emitters: Vec<_> =
            explained.flat_map(Explained::rows).map(|row| arguments.json(row)).collect();
        format!("{:#}\n", json!({"emitters": emitters}))
    } else {
        let text = |effect: &Explained| format!("{}{}", effect.table(), arguments.code(effect));
        explained.map(text).collect::<Vec<_>>().join("\n")
    })
}

/// An effect's name, a tier's name, and the plan of one emitter on that tier.
type Row<'a> = (&'a str, &'a str, &'a EmitterPlan);

impl Arguments {
    fn explain<'a>(
        &self,
        pack: &Pack,
        effect: &'a str,
        tiers: &'a [Tier],
    ) -> Result<Explained<'a>, Diagnostics> {
        let on_tier = |tier: &'a Tier| {
            Ok((
                &*tier.name,
                mizzle::tools::explain(pack, effect, tier, self.backend.map(Into::into))?,
            ))
        };
        Ok(Explained {
            effect,
            tiers: tiers.iter().map(on_tier).collect::<Result<_, Diagnostics>>()?,
        })
    }

    fn listings<'a>(
        &self,
        plan: &'a EmitterPlan,
    ) -> impl Iterator<Item = (&'static str, &'a [Listing])> {
        let all = [
            (self.ir, "ir", &plan.ir),
            (self.wgsl, "wgsl", &plan.wgsl),
            (self.recipe, "recipes", &plan.recipes),
        ];
        all.into_iter().filter(|(is_wanted, ..)| *is_wanted).map(|(_, key, code)| (key, &code[..]))
    }

    /// Code that several tiers share is printed once.
    fn code(&self, explained: &Explained) -> String {
        let (mut printed, mut text) = (HashSet::new(), String::new());
        for (effect, tier, plan) in explained.rows() {
            for Listing { name, text: code } in self.listings(plan).flat_map(|(_, code)| code) {
                if printed.insert((&plan.name, code)) {
                    text += &format!(
                        "\n// {effect}.{} on {tier}: {name}\n{}\n",
                        plan.name,
                        code.trim_end()
                    );
                }
            }
        }
        text
    }

    fn json(&self, (effect, tier, plan): Row) -> Value {
        let mut row = json!({
            "effect": effect,
            "name": plan.name,
            "tier": tier,
            "backend": plan.backend.to_string(),
            "reason": plan.reason, "rewrites": plan.rewrites,
            "capacity": plan.capacity,
            "bytes_per_particle": plan.bytes_per_particle,
            "stored": plan.columns,
        });
        for (key, code) in self.listings(plan) {
            row[key] = code.iter().map(|it| json!({"name": it.name, "text": it.text})).collect();
        }
        row
    }
}

impl Explained<'_> {
    fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.tiers
            .iter()
            .flat_map(|(tier, plans)| plans.iter().map(|plan| (self.effect, *tier, plan)))
    }

    fn table(&self) -> String {
        let mut emitters: Vec<_> = self.rows().map(|(_, _, plan)| plan).collect();
        emitters.sort_by_key(|plan| plan.line);
        let mut seen = HashSet::new();
        emitters.retain(|plan| seen.insert(&plan.name));
        if emitters.is_empty() {
            return format!("{}: no emitters\n", self.effect);
        }
        let width = self.tiers.iter().map(|(tier, _)| tier.chars().count()).max().unwrap_or(0);
        let mut text = String::new();
        for best in emitters {
            text += &format!("{}.{}\n", self.effect, best.name);
            let (mut stored_above, mut rewrites_above) = (None, None);
            for (tier, plans) in &self.tiers {
                let plan = plans.iter().find(|plan| plan.name == best.name);
                if let Some(EmitterPlan { rewrites, .. }) = plan
                    && rewrites_above.replace(rewrites) != Some(rewrites)
                {
                    text.extend(rewrites.iter().map(|note| format!("  {note}\n")));
                }
                if let Some(EmitterPlan { columns, .. }) = plan
                    && stored_above.replace(columns) != Some(columns)
                {
                    text += &format!("  storing {}:\n", listed(columns));
                }
                let line = match plan {
                    Some(EmitterPlan {
                        backend,
                        capacity,
                        bytes_per_particle: bytes,
                        reason,
                        ..
                    }) => {
                        format!(
                            "{backend}  capacity {capacity:<8} {bytes:>3} bytes per particle  {reason}"
                        )
                    }
                    None => "off  it makes no particles on this tier".into(),
                };
                text += &format!("    {tier:width$}  {line}\n");
            }
        }
        text
    }
}

/// Lists the columns with each vector's components together, as in `position.xyz, life`.
fn listed(columns: &[String]) -> String {
    let parts: Vec<_> = columns.iter().map(|it| it.split_once('.').unwrap_or((it, ""))).collect();
    let names = parts.chunk_by(|a, b| a.0 == b.0).map(|vector| {
        let components: String = vector.iter().map(|(_, component)| *component).collect();
        format!("{}.{components}", vector[0].0).trim_end_matches('.').to_owned()
    });
    names.reduce(|list, name| format!("{list}, {name}")).unwrap_or("nothing".into())
}
