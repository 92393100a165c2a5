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
    /// Print the errors as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { paths, json }: Arguments) -> Outcome {
    let results: Vec<_> =
        paths.par_iter().map(|path| Ok(load_checked(path)?.effects().len())).collect();
    let effects: usize = results.iter().flatten().sum();
    let errors = Diagnostics::merged(results.into_iter().filter_map(Result::err)).0;
    if json {
        output::print(format!("{:#}\n", json!({"ok": errors.is_empty(), "errors": errors})))?;
        return if errors.is_empty() { Ok(()) } else { Err(Failure::Reported) };
    }
    failure::unless_any(errors)?;
    output::print(format!("no errors in {}\n", output::counted(effects, "effect")))
}

/// The pack at `path`, if nothing is wrong with it.
pub fn load_checked(path: &Path) -> Result<Pack, Diagnostics> {
    let pack = Pack::load(path)?;
    if pack.effects().is_empty() {
        let hint = "an effect is a `.fx` or `.fx.ron` file; `mizzle new` writes some";
        return Err(error_in(path, "there are no effects in it").hint(hint).into());
    }
    mizzle::check(&pack)?;
    let errors = refused_cues(&pack);
    if errors.is_empty() { Ok(pack) } else { Err(Diagnostics(errors)) }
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
        let Err(mizzle::Error::Value(cause) | mizzle::Error::Name(cause)) =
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
