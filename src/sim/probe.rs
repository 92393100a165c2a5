//! What tools attach to a simulation to see where its time goes and which numbers overflow.

use std::time::Instant;

use super::{context::StepContext, effect::EffectContext};
use crate::{Diagnostic, compiled::CompiledEffect, ir::Emitter};

/// An effect's name and an emitter's.
pub type EmitterName = (String, String);

/// The cost of one step of a group of emitters.
#[cfg_attr(not(feature = "stage"), expect(dead_code, reason = "the stage's profiler reads it"))]
pub struct StepTiming {
    /// Each emitter's share of the group's slots in use.
    pub shares: Vec<(EmitterName, f64)>,
    pub cpu_seconds: f64,
    /// Whether the step's GPU work was put between two timestamps.
    pub has_timestamps: bool,
}

/// The default changes nothing and measures nothing.
#[derive(Default)]
pub struct Probe {
    /// The only emitter to draw, even if it is hidden.
    pub solo: Option<EmitterName>,
    /// The steps so far, while steps are being timed.
    pub timings: Option<Vec<StepTiming>>,
    pub wants_timestamps: bool,
    /// The name and location of each emitter in which a number overflowed while that was watched for.
    overflows: Vec<(String, Diagnostic)>,
}

impl Probe {
    pub(super) fn hides(&self, effect: &CompiledEffect, index: usize, is_hidden: bool) -> bool {
        self.solo.as_ref().map_or(is_hidden, |(effect_name, emitter)| {
            *effect_name != effect.name || *emitter != effect.ir.emitters[index].name
        })
    }

    pub(super) fn start(&self) -> Option<Instant> {
        self.timings.is_some().then(Instant::now)
    }
}

fn name_of(effect: &CompiledEffect, index: usize) -> EmitterName {
    (effect.name.clone(), effect.ir.emitters[index].name.clone())
}

impl EffectContext<'_> {
    /// Records the time since [`Probe::start`] as one step of a group.
    pub fn stop_timing(&mut self, started: Option<Instant>, group: usize, ran_on_gpu: bool) {
        let probe = &mut self.shared.probe;
        let (Some(started), Some(timings)) = (started, &mut probe.timings) else { return };
        let cpu_seconds = started.elapsed().as_secs_f64();
        let members = self.effect.groups[group].members.iter().copied();
        let members = members.filter(|&index| !self.effect.ir.emitters[index].relay);
        let slots = |index: usize| {
            let rows = self.instances.running.iter();
            rows.map(|&row| self.pools[index].instances[row].len() as f64).sum::<f64>().max(1.0)
        };
        let all: f64 = members.clone().map(slots).sum();
        timings.push(StepTiming {
            shares: members
                .map(|index| (name_of(self.effect, index), slots(index) / all))
                .collect(),
            cpu_seconds,
            has_timestamps: ran_on_gpu && probe.wants_timestamps,
        });
    }
}

impl StepContext {
    /// Blames an emitter for any number that has overflowed since the last call.
    pub fn note_overflow(&mut self, emitter: &Emitter) {
        if self.vm.take_overflow() {
            let culprit = (emitter.name.clone(), emitter.location.clone());
            if !self.probe.overflows.contains(&culprit) {
                self.probe.overflows.push(culprit);
            }
        }
    }
}

#[cfg(feature = "stage")]
impl super::Simulation {
    pub(crate) fn probe(&mut self) -> &mut Probe {
        &mut self.context.probe
    }

    /// Starts or stops watching for overflows on the CPU, which is slow. Gives the name and location
    /// of each emitter in which a number has overflowed since the last call.
    pub(crate) fn watch_overflows(&mut self, watched: bool) -> Vec<(String, Diagnostic)> {
        self.context.vm.watch(watched);
        std::mem::take(&mut self.context.probe.overflows)
    }

    /// Computes the CPU's draws and keeps nothing, so that their overflows are noticed.
    pub(crate) fn check_draws_for_overflows(&mut self) {
        self.catch_up();
        self.context.vm.take_overflow();
        for effect in self.effects.iter_mut().filter(|effect| effect.is_running()) {
            effect.with(&mut self.context).check_draws_for_overflows();
        }
    }

    /// The pipeline key of each of an emitter's draws, other than its lights.
    pub(crate) fn pipeline_keys(&self, effect: &str, emitter: &str) -> Vec<crate::ir::PipelineKey> {
        let effects = self.compiled.effects.iter().filter(|it| it.name == effect);
        let emitters = effects.flat_map(|it| &it.ir.emitters).filter(|it| it.name == emitter);
        let keys = emitters.flat_map(|it| &it.draws).map(|draw| draw.key);
        keys.filter(|key| key.kind != crate::ir::DrawKind::Light).collect()
    }

    /// The emitters that hold particles.
    pub(crate) fn busy_emitters(&self) -> Vec<EmitterName> {
        let mut busy = Vec::new();
        for effect in &self.effects {
            for &index in &effect.compiled.declared {
                let mut rows = effect.instances.running.iter();
                if rows.any(|&row| !effect.pools[index].instances[row].is_empty()) {
                    busy.push(name_of(&effect.compiled, index));
                }
            }
        }
        busy
    }
}
