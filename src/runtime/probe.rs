//! What tools attach to the runtime to see where its time and its pixels go.

use std::{sync::Arc, time::Instant};

use super::{
    Effects, Loader,
    built::{Built, Equipment},
    instance::Instance,
    show::Layer,
};
use crate::{
    gpu::{Mark, Recorder},
    ir::{Blend, Draw, Emitter, PipelineKey},
    render::Material,
};

/// An effect's name and an emitter's.
pub type EmitterName = (String, String);

/// One step of the emitters that `emit` joins.
#[cfg_attr(not(feature = "stage"), expect(dead_code, reason = "the stage's profiler reads it"))]
pub struct Lap {
    /// Each emitter's share of the slots in use.
    pub shares: Vec<(EmitterName, f64)>,
    pub cpu_seconds: f64,
    /// Whether it put two marks around work for the GPU.
    pub is_marked: bool,
}

/// By default it changes nothing and measures nothing.
#[derive(Default)]
pub struct Probe {
    pub overdraw: bool,
    /// The only emitter to draw, whatever is hidden.
    pub solo: Option<EmitterName>,
    /// The laps so far, while steps are being timed.
    pub laps: Option<Vec<Lap>>,
    pub mark: Option<Mark>,
    /// The emitters in which a number overflowed while that was watched for, and their places.
    pub overflows: Vec<(String, crate::Diagnostic)>,
}

impl Probe {
    pub(super) fn hides(&self, built: &Built, index: usize, layer: &Layer) -> bool {
        self.solo.as_ref().map_or(layer.hidden, |(effect, emitter)| {
            *effect != built.name || *emitter != built.ir.emitters[index].name
        })
    }

    /// What an emitter's draws are to be drawn with.
    pub(super) fn materials<'a>(
        &self,
        loader: &Loader,
        emitter: &Emitter,
        equipment: &'a Equipment,
    ) -> &'a [Option<Arc<Material>>] {
        let Some(kit) = loader.0.kit.as_ref().filter(|_| self.overdraw) else {
            return &equipment.materials;
        };
        equipment.counters.get_or_init(|| {
            let counter = |(draw, material): (&Draw, &Option<Arc<Material>>)| {
                let label = format!("{} overdraw", material.as_ref()?.label);
                let key = PipelineKey {
                    blend: Blend::Add,
                    soft: false,
                    lit: false,
                    counted: true,
                    ..draw.key
                };
                Material::new(kit, label, emitter, &Draw { key, ..draw.clone() }, None)
                    .ok()
                    .map(Arc::new)
            };
            emitter.draws.iter().zip(&equipment.materials).map(counter).collect()
        })
    }

    pub(super) fn start(&self) -> Option<Instant> {
        self.laps.is_some().then(Instant::now)
    }

    pub(super) fn mark(&self, recorder: &mut Recorder) {
        self.mark.iter().for_each(|mark| recorder.mark(mark.clone()));
    }

    pub(super) fn stop(
        &mut self,
        started: Option<Instant>,
        built: &Built,
        group: usize,
        instances: &[Instance],
        ran_on_gpu: bool,
    ) {
        let (Some(started), Some(laps)) = (started, &mut self.laps) else { return };
        let cpu_seconds = started.elapsed().as_secs_f64();
        let members = built.groups[group].iter().filter(|&&index| !built.ir.emitters[index].relay);
        let slots = |&index: &usize| {
            instances.iter().map(|it| it.flows[index].len() as f64).sum::<f64>().max(1.0)
        };
        let all: f64 = members.clone().map(slots).sum();
        let share = |index: &usize| {
            ((built.name.clone(), built.ir.emitters[*index].name.clone()), slots(index) / all)
        };
        let is_marked = ran_on_gpu && self.mark.is_some();
        laps.push(Lap { shares: members.map(share).collect(), cpu_seconds, is_marked });
    }
}

impl Effects {
    /// From the next [`prepare`](Self::prepare), every draw adds 1 to each pixel that it shades, in
    /// place of its colour; one at half `resolution` adds a quarter. The target must be a float
    /// format. This is for tools: the pipelines are built by the frame that first needs them.
    pub fn set_overdraw(&mut self, counted: bool) {
        self.shop.probe.overdraw = counted;
    }

    #[cfg(feature = "stage")]
    pub(crate) fn probe(&mut self) -> &mut Probe {
        &mut self.shop.probe
    }

    /// How each of an emitter's draws is painted, its lights aside.
    #[cfg(feature = "stage")]
    pub(crate) fn pipeline_keys(&self, effect: &str, emitter: &str) -> Vec<PipelineKey> {
        let shows = self.shows.iter().filter(|show| show.built.name == effect);
        let emitters = shows.flat_map(|it| &it.built.ir.emitters).filter(|it| it.name == emitter);
        let pipeline_keys = emitters.flat_map(|it| &it.draws).map(|draw| draw.key);
        pipeline_keys.filter(|key| key.kind != crate::ir::DrawKind::Light).collect()
    }

    /// The emitters that hold particles.
    #[cfg(feature = "stage")]
    pub(crate) fn busy_emitters(&self) -> Vec<EmitterName> {
        let of_show = |show: &super::show::Show| -> Vec<_> {
            let is_busy =
                |&index: &usize| show.instances.iter().any(|it| !it.flows[index].is_empty());
            let name = |index: usize| {
                (show.built.name.clone(), show.built.ir.emitters[index].name.clone())
            };
            show.built.as_declared().filter(is_busy).map(name).collect()
        };
        self.shows.iter().flat_map(of_show).collect()
    }
}
