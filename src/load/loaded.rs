//! What a loader gives.

use std::{borrow::Borrow, sync::Arc};

use super::Loader;
use crate::{CompiledPack, Diagnostics, Pack, Tier};

/// A pack that is ready to run on one tier, with the errors that were found in it. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub(super) loader: Loader,
    pub(super) compiled: CompiledPack,
    pub(super) errors: Diagnostics,
    /// The same pack on every tier, if those were loaded with it.
    pub(super) every_tier: Arc<[Loaded]>,
}

impl AsRef<CompiledPack> for Loaded {
    fn as_ref(&self) -> &CompiledPack {
        &self.compiled
    }
}

impl Loaded {
    /// The errors in the pack's effects. An effect that has one is here as it last compiled in this
    /// loader, or else is absent.
    pub fn errors(&self) -> &Diagnostics {
        &self.errors
    }

    /// The compiler's warnings about the effects that were loaded. A warning never fails a load.
    pub fn warnings(&self) -> Diagnostics {
        Diagnostics::merged(self.compiled.effects.iter().map(|effect| effect.ir.warnings.clone()))
    }

    /// Whether both hold the very same compiled effects, as after an edit that did not compile.
    pub fn has_effects_of(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|it| it.compiled.effects.iter().map(Arc::as_ptr));
        own.eq(other)
    }

    /// Gives the pack back if none of its effects has an error.
    ///
    /// # Errors
    /// The [`errors`](Self::errors), if there are any.
    pub fn strict(self) -> Result<Self, Diagnostics> {
        if self.errors.0.is_empty() { Ok(self) } else { Err(self.errors) }
    }

    /// The loader that made it.
    pub fn loader(&self) -> &Loader {
        &self.loader
    }

    /// The pack that it was made from.
    pub fn pack(&self) -> &Pack {
        &self.compiled.pack
    }

    /// The same pack on its [nearest tier](Pack::nearest_tier) to `tier`. Nothing is built if
    /// [every tier was loaded](Loader::load_every_tier); otherwise that tier is loaded on this thread.
    pub fn on_tier(&self, tier: impl Borrow<Tier>) -> Loaded {
        let tier = self.pack().nearest_tier(tier.borrow());
        match self.every_tier.iter().find(|loaded| loaded.compiled.tier == *tier) {
            Some(ready) => Loaded { every_tier: self.every_tier.clone(), ..ready.clone() },
            None => self.loader.load(self.pack(), tier),
        }
    }

    /// Keeps the other tiers that `earlier` has ready, if they are of the same pack and loader.
    pub(crate) fn inherit_tiers(&mut self, earlier: &Loaded) {
        if self.every_tier.is_empty()
            && Arc::ptr_eq(&self.compiled.host, &earlier.compiled.host)
            && self.pack().is(earlier.pack())
        {
            self.every_tier = earlier.every_tier.clone();
        }
    }
}
