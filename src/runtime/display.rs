//! Gathering what a frame draws.

use std::sync::Arc;

use glam::Vec3;

use super::{
    Effects,
    built::Built,
    data::Data,
    facts::{Facts, Shown},
    instance::Instance,
    show::{Layer, Show},
    track::Placement,
    workshop::Workshop,
};
use crate::{
    Light,
    gpu::Job,
    ir::{Draw, DrawKind, Emitter},
    render::{Bounds, Frame, Material},
};

/// More lights than any renderer would use.
const MAX_LIGHTS: usize = 1024;

impl Effects {
    pub(super) fn gather(&mut self, queue: &wgpu::Queue) {
        let Self { shows, shop, frame, lights, speeds, preview, loaded, .. } = self;
        frame.iter_mut().for_each(Frame::begin);
        lights.clear();
        shop.surveyor.next_frame();
        for Show { built, layers, instances, data, .. } in
            shows.iter_mut().filter(|show| !show.instances.is_empty())
        {
            for instance in instances.iter_mut() {
                instance
                    .look_ahead(*preview * instance.speed * speeds[usize::from(instance.group.0)]);
                if loaded.loader.0.options.motion.is_some() {
                    instance.remember_shown();
                }
            }
            for index in built.as_declared() {
                let (layer, emitter) = (&mut layers[index], &built.ir.emitters[index]);
                let (Ok(equipment), None, false) =
                    (&built.equipment[index], &layer.fault, shop.probe.hides(built, index, layer))
                else {
                    continue;
                };
                let materials = shop.probe.materials(&loaded.loader, emitter, equipment);
                let mut gathering = Gathering { built, index, emitter, instances, data, shop };
                let gathered = materials.iter().enumerate().try_for_each(|(draw, material)| {
                    match (material, frame.as_mut()) {
                        _ if emitter.draws[draw].key.kind == DrawKind::Light => {
                            gathering.lights(draw, lights)
                        }
                        (Some(material), Some(frame)) if layer.heap.is_some() => {
                            gathering.pull(draw, layer, material, frame)?
                        }
                        (Some(material), Some(frame)) => gathering.feed(draw, material, frame)?,
                        _ => {}
                    }
                    Ok(())
                });
                gathered.unwrap_or_else(|cause: String| layer.fail(emitter, &cause));
            }
        }
        let strength = |light: &Light| light.color.max_element() * light.radius;
        lights.sort_unstable_by(|a, b| strength(b).total_cmp(&strength(a)));
        lights.truncate(MAX_LIGHTS);
        frame.iter_mut().for_each(|frame| frame.finish(queue));
    }
}

#[cfg(feature = "stage")]
impl Effects {
    /// Works out the CPU's draws and keeps nothing, so that their overflows are noticed.
    pub(crate) fn rehearse_draws(&mut self) {
        self.settle();
        let Self { shows, shop, .. } = self;
        let mut planes = std::mem::take(&mut shop.planes);
        shop.vm.take_overflow();
        for Show { built, instances, data, .. } in shows {
            instances.iter_mut().for_each(|instance| instance.look_ahead(0.0));
            for (index, emitter) in built.ir.emitters.iter().enumerate() {
                let mut gathering = Gathering { built, index, emitter, instances, data, shop };
                for (draw, Draw { points, .. }) in emitter.draws.iter().enumerate() {
                    let (lanes, words) = gathering.extent(draw, 0);
                    planes.resize(lanes * words * *points as usize, 0);
                    gathering.fill(draw, 0, &mut planes, lanes);
                }
                shop.note_overflow(emitter);
            }
        }
        shop.planes = planes;
    }
}

impl Built {
    /// The places of its emitters, in the order of the file.
    pub fn as_declared(&self) -> impl Iterator<Item = usize> + use<> {
        let mut order: smallvec::SmallVec<[usize; 16]> =
            (0..self.ir.emitters.len()).filter(|&it| !self.ir.emitters[it].relay).collect();
        order.sort_unstable_by_key(|&index| self.ir.emitters[index].declared);
        order.into_iter()
    }
}

impl Instance {
    /// Seconds from its last step to `extra` past its clock.
    pub(super) fn lead_at(&self, extra: f64) -> f64 {
        let dt = self.stance.dt;
        let lead = self.clock + extra - self.target() as f64 * dt;
        // What the clock's rounding leaves is no time, and a draw reads less for exactly none.
        if lead < dt * 1e-6 { 0.0 } else { lead.min(dt) }
    }

    /// Notes how the instance is at the moment of display, `extra` seconds past its clock.
    fn look_ahead(&mut self, extra: f64) {
        self.lead = self.lead_at(extra);
        if !self.track.is_still() {
            let still = Placement::still(self.track.latest(), self.stance.state.anchor);
            (*self.stance.placement, self.placed) =
                (Placement { velocity: self.stance.placement.velocity, ..still }, None);
        }
    }

    /// Keeps how it is displayed, for the next frame's motion vectors.
    fn remember_shown(&mut self) {
        let time = self.target() as f64 * self.stance.dt + self.lead;
        let shown = Shown { time, frame: self.stance.placement.frame };
        self.stance.shown = self.shown.replace(shown).unwrap_or(shown);
    }

    fn shows(&self, index: usize) -> bool {
        let flow = &self.flows[index];
        let warming_up = flow.amounts.prewarm > 0.0 && self.clock < flow.amounts.delay;
        !self.hidden && !flow.is_empty() && !warming_up
    }

    fn display_facts(&self, emitter: &Emitter, index: usize) -> Facts<'_> {
        Facts {
            lead: self.lead,
            ..self.stance.facts(emitter, &self.flows[index], self.steps[emitter.group])
        }
    }
}

/// One emitter's draws.
struct Gathering<'a> {
    built: &'a Built,
    index: usize,
    emitter: &'a Emitter,
    instances: &'a mut [Instance],
    data: &'a Data,
    shop: &'a mut Workshop,
}

impl Gathering<'_> {
    /// The lanes of a feed, with `gap` empty ones after each instance, and its words for each.
    fn extent(&self, draw: usize, gap: usize) -> (usize, usize) {
        let shown = self.instances.iter().filter(|instance| instance.shows(self.index));
        let lanes = shown.map(|instance| instance.flows[self.index].len() as usize + gap).sum();
        (lanes, self.emitter.draws[draw].first_stage().program.outputs.len())
    }

    fn fill(&mut self, draw: usize, gap: usize, planes: &mut [u32], lanes: usize) {
        let Some(program) = self.built.on_cpu(self.index) else { return };
        let mut start = 0;
        for instance in self.instances.iter_mut().filter(|instance| instance.shows(self.index)) {
            let facts = instance.display_facts(self.emitter, self.index);
            let (run, vm) =
                self.shop.ready(program, self.emitter.draws[draw].first_stage(), facts, self.data);
            let flow = &mut instance.flows[self.index];
            flow.pool.feed(run, draw, flow.window.clone(), vm, &mut planes[start..], lanes);
            start += flow.len() as usize + gap;
        }
    }

    fn feed(
        &mut self,
        draw: usize,
        material: &Arc<Material>,
        frame: &mut Frame,
    ) -> Result<(), String> {
        // An empty lane keeps one instance's strip from joining the next one's.
        let gap = material.key.kind.is_strip().into();
        let (lanes, words) = self.extent(draw, gap);
        if lanes > 0 {
            self.fill(draw, gap, frame.feed(material, lanes, words)?, lanes);
        }
        let (draw, mut end) = ((&self.emitter.draws[draw], &**material), 0);
        for instance in self.instances.iter().filter(|instance| instance.shows(self.index)) {
            let own = end..end + instance.flows[self.index].len() as usize + gap;
            end = own.end;
            if frame.may_cull(instance.track.latest().position)
                && let Some(bounds) =
                    self.shop.surveyor.measure(&self.shop.vm, draw, frame.fed(), lanes, own.clone())
            {
                frame.bound(own.start as u32..own.end as u32, bounds);
            }
        }
        Ok(())
    }

    fn lights(&mut self, draw: usize, lights: &mut Vec<Light>) {
        let (lanes, words) = self.extent(draw, 0);
        let mut planes = std::mem::take(&mut self.shop.planes);
        planes.resize(lanes * words, 0);
        self.fill(draw, 0, &mut planes, lanes);
        for lane in (0..lanes).filter(|lane| planes[Draw::SHOWN * lanes + lane] != 0) {
            let number = |plane: usize| f32::from_bits(planes[plane * lanes + lane]);
            let vector = |first| Vec3::new(number(first), number(first + 1), number(first + 2));
            let (radius, color) =
                (number(Draw::LIGHT).abs() / 2.0, vector(Draw::LIGHT + 1).max(Vec3::ZERO));
            lights.push(Light { position: vector(0), radius, color });
        }
        self.shop.planes = planes;
    }

    fn pull(
        &mut self,
        draw: usize,
        layer: &Layer,
        material: &Arc<Material>,
        frame: &mut Frame,
    ) -> Result<(), String> {
        let mut jobs = self.shop.take_jobs();
        for (owner, instance) in
            self.instances.iter().enumerate().filter(|(_, instance)| instance.shows(self.index))
        {
            let mut subject = instance.subject(self.emitter, self.index, owner);
            subject.facts.lead = instance.lead;
            let codes = [&self.emitter.draws[draw].vertex];
            self.shop.assign(&mut jobs, &mut frame.table, &codes, subject, self.data);
        }
        for ((page, jobs), heap) in jobs.pages().zip(layer.heap.iter().cycle()) {
            frame.pull(material, jobs, self.data.with(heap.buffers(page)))?;
            // A job's span takes in the empty lanes before it.
            for (job, start) in jobs.iter().zip([0].into_iter().chain(jobs.iter().map(Job::end))) {
                let owner = job.owner as usize;
                if frame.may_cull(self.instances[owner].track.latest().position)
                    && let Some(bounds) = self.predict(owner, draw, material)
                {
                    frame.bound(start..job.end(), bounds);
                }
            }
        }
        self.shop.jobs.push(jobs);
        Ok(())
    }

    fn predict(&mut self, owner: usize, draw: usize, material: &Material) -> Option<Bounds> {
        let Self { emitter, index, instances, shop, .. } = self;
        let Instance { reach, stance, flows, clock, .. } = &mut instances[owner];
        let (flow, life) = (&flows[*index], flows[*index].longest_life);
        reach.get((*index, draw), *clock - life - 2.0 * stance.dt, || {
            let facts = stance.facts(emitter, flow, 0);
            shop.surveyor.predict(emitter, (&emitter.draws[draw], material), facts, life)
        })
    }
}
