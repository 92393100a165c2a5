//! `mizzle check`.

use std::path::{Path, PathBuf};

use mizzle::{Diagnostic, Diagnostics, Effects, Loader, Options, Pack, Spawn};
use rayon::prelude::*;
use serde_json::json;

use crate::{
    failure::{self, Failure, Outcome, error_in},
    output,
};

/// Compile for every tier, validate the shaders, and report every error
#[derive(clap::Args)]
pub struct Arguments {
    /// Effect files, packs' folders or `.fxpack`s
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print the errors and warnings as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { paths, json }: Arguments) -> Outcome {
    let results: Vec<_> = paths.par_iter().map(|path| load_with_warnings(path)).collect();
    let effects: usize = results.iter().flatten().map(|(pack, _)| pack.effects().len()).sum();
    let found = results.into_iter().map(|it| it.map_or_else(|found| found, |(_, found)| found));
    let (Diagnostics(errors), warnings) = Diagnostics::merged(found).split();
    if json {
        let mut report = json!({"ok": errors.is_empty(), "errors": errors});
        if !warnings.0.is_empty() {
            report["warnings"] = json!(warnings);
        }
        output::print(format!("{report:#}\n"))?;
        return if errors.is_empty() { Ok(()) } else { Err(Failure::Reported) };
    }
    if !warnings.0.is_empty() {
        output::note(format!("{warnings}\n"));
    }
    failure::fail_if_any(errors)?;
    output::print(format!("no errors in {}\n", output::counted(effects, "effect")))
}

/// The pack at `path`, if nothing is wrong with it.
pub fn load_checked(path: &Path) -> Result<Pack, Diagnostics> {
    load_with_warnings(path).map(|(pack, _)| pack)
}

/// The pack at `path` and its warnings, or else its errors and warnings.
fn load_with_warnings(path: &Path) -> Result<(Pack, Diagnostics), Diagnostics> {
    let pack = Pack::load(path)?;
    if pack.effects().is_empty() {
        let hint = "an effect is a `.fx` or `.fx.ron` file; `mizzle new` writes some";
        return Err(error_in(path, "there are no effects in it").hint(hint).into());
    }
    let mut found = mizzle::tools::diagnose(&pack);
    if !found.has_errors() {
        found.0.extend(refused_cues(&pack));
    }
    if found.has_errors() { Err(found) } else { Ok((pack, found)) }
}

/// Only a compiled effect can tell whether it has the parameters that a scene sets.
fn refused_cues(pack: &Pack) -> Vec<Diagnostic> {
    let cues =
        pack.scenes().iter().flat_map(|(name, it)| it.cues.iter().map(move |cue| (name, cue)));
    let mut effects = None;
    let load = || {
        let loader = Loader::new(None, None, Options { ambient: false, ..Options::default() });
        Effects::from_loaded(loader.load(pack, &pack.tiers()[0]))
    };
    let refused = cues.filter(|(_, cue)| !cue.set.is_empty()).filter_map(|(scene, cue)| {
        let effects = effects.get_or_insert_with(load);
        effects.clear();
        let spawn =
            cue.set.iter().fold(Spawn::default(), |spawn, (name, &it)| spawn.with(name, it));
        let Err(cause @ (mizzle::Error::Value(_) | mizzle::Error::Name(_))) =
            effects.trigger(&cue.event, spawn)
        else {
            return None;
        };
        let path = format!("scenes/{scene}.ron");
        let file = pack.source(&path).map_or(path.into(), |source| source.name);
        Some(Diagnostic::in_file(
            &file,
            format!("in the cue `{}` at {} s, {cause}", cue.event, cue.time),
        ))
    });
    refused.collect()
}
