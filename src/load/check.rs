//! Finding a pack's errors, without a device.

use rayon::prelude::*;

use crate::{
    Backend, Diagnostics, Pack, Tier,
    compile::{Request, compile},
    compiled::fault,
    diagnostic::DiagnosticCode,
    ir::Effect,
    render::shader_listings,
};

/// Compiles every effect for every tier, and validates each shader that this makes.
///
/// # Errors
///
/// Every error in the pack's effects. Warnings are left out.
pub fn check(pack: &Pack) -> Result<(), Diagnostics> {
    let (errors, _warnings) = diagnose(pack).split();
    if errors.0.is_empty() { Ok(()) } else { Err(errors) }
}

/// The errors and warnings of every effect on every tier, and of the shaders that they make.
pub fn diagnose(pack: &Pack) -> Diagnostics {
    let validated = std::sync::Mutex::new(rustc_hash::FxHashSet::default());
    let is_new = |text: &str| {
        let hash = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, text);
        validated.lock().is_ok_and(|mut seen| seen.insert(hash))
    };
    let on_tier = |path: &str, tier| -> Result<Diagnostics, Diagnostics> {
        let effect = compile_without_device(pack, path, tier, None)?;
        for emitter in &effect.emitters {
            let shaders = shader_listings(emitter).map_err(|cause| fault(emitter, &cause))?;
            let mut shaders = shaders.into_iter().filter(|(_, text)| is_new(text));
            shaders.try_for_each(|(name, text)| {
                validate(&text).map_err(|cause| {
                    fault(emitter, format!("its `{name}` shader is not valid: {cause}"))
                        .code(DiagnosticCode::Internal)
                })
            })?;
        }
        Ok(effect.warnings)
    };
    let found = pack.effects().par_iter().flat_map_iter(|(_, path)| {
        let mut found = Vec::<Diagnostics>::new();
        for tier in pack.tiers() {
            // Reaching a limit can take most of a second, so it is not done again for each tier.
            if !found.last().is_some_and(|last| last.has_code(DiagnosticCode::Limit)) {
                found.push(on_tier(path, tier).unwrap_or_else(|errors| errors));
            }
        }
        found
    });
    Diagnostics::merged(found.collect::<Vec<_>>())
}

/// Compiles the effect at `path` as for a device that has compute shaders.
pub fn compile_without_device(
    pack: &Pack,
    path: &str,
    tier: &Tier,
    forced: Option<Backend>,
) -> Result<Effect, Diagnostics> {
    compile(
        pack,
        path,
        Request {
            rewrites: true,
            tier,
            tiers: pack.tiers(),
            step: pack.step(),
            no_compute: None,
            forced,
            motion: false,
        },
    )
}

fn validate(text: &str) -> Result<(), String> {
    let module = naga::front::wgsl::parse_str(text).map_err(|error| error.emit_to_string(text))?;
    let mut validator = naga::valid::Validator::new(
        naga::valid::ValidationFlags::all(),
        naga::valid::Capabilities::default(),
    );
    validator.validate(&module).map(drop).map_err(|error| error.emit_to_string(text))
}
