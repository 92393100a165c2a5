//! Finding a pack's errors, without a device.

use rayon::prelude::*;

use super::explain::{compile_for, wgsl};
use crate::{Diagnostics, Pack};

/// Compiles every effect for every tier, and validates each shader that this makes.
pub fn check(pack: &Pack) -> Result<(), Diagnostics> {
    let validated = std::sync::Mutex::new(rustc_hash::FxHashSet::default());
    let is_new = |text: &str| {
        let hash = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, text);
        validated.lock().is_ok_and(|mut seen| seen.insert(hash))
    };
    let on_tier = |path: &str, tier| -> Result<(), Diagnostics> {
        for emitter in &compile_for(pack, path, tier, None)?.emitters {
            let mut shaders = wgsl(emitter).into_iter().filter(|(_, text)| is_new(text));
            shaders.try_for_each(|(name, text)| {
                validate(&text).map_err(|cause| {
                    super::built::fault(
                        emitter,
                        &format!("its `{name}` shader is not valid: {cause}"),
                    )
                })
            })?;
        }
        Ok(())
    };
    let errors = pack.effects().par_iter().flat_map_iter(|(_, path)| {
        let mut failures = Vec::<Diagnostics>::new();
        for tier in pack.tiers() {
            if !failures.last().is_some_and(Diagnostics::names_a_limit) {
                failures.extend(on_tier(path, tier).err());
            }
        }
        failures
    });
    let errors = Diagnostics::merged(errors.collect::<Vec<_>>());
    if errors.0.is_empty() { Ok(()) } else { Err(errors) }
}

fn validate(text: &str) -> Result<(), String> {
    let module = naga::front::wgsl::parse_str(text).map_err(|error| error.emit_to_string(text))?;
    let mut validator = naga::valid::Validator::new(
        naga::valid::ValidationFlags::all(),
        naga::valid::Capabilities::default(),
    );
    validator.validate(&module).map(drop).map_err(|error| error.emit_to_string(text))
}
