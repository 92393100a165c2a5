//! Adding an effect's draws and lights to a frame.

use glam::Vec3;

use super::{
    column::Row,
    context::CpuWork,
    effect::EffectContext,
    emitter::EmitterInstance,
    inputs::{Moment, Subject},
    instances::{Clock, Display, Instances},
};
use crate::{
    Light,
    compiled::EntryPoint,
    frame::{DispatchParams, DrawCall, FrameData, Frustum},
    ir::{Backend, Draw, DrawKind},
};

/// An emitter on the CPU has more particles than the feed's texture holds.
#[derive(Debug, thiserror::Error)]
#[error("its {0} particles are more than this device can draw from the CPU")]
struct FeedTooLarge(usize);

impl EffectContext<'_> {
    /// Works out how each instance is at the moment of display. `ahead` gives the seconds by which
    /// that is past an instance's clock, and `views` are those of the last frame.
    pub fn prepare_display(
        &mut self,
        ahead: impl Fn(&Clock) -> f64,
        views: &[Frustum],
        has_motion_vectors: bool,
    ) {
        let Instances { running, clocks, displays, positions, dt, .. } = &mut *self.instances;
        let (clocks, displays, positions) =
            (clocks.as_slice(), displays.as_mut_slice(), positions.as_slice());
        let mut any_moves = false;
        for &row in &*running {
            let clock = &clocks[row];
            any_moves |= clock.is_moving;
            displays[row] = Display {
                extrapolation: clock.extrapolation(ahead(clock), *dt),
                may_be_culled: views.iter().any(|view| view.excludes_point(positions[row])),
            };
        }
        if !any_moves && !has_motion_vectors {
            return;
        }
        for nth in 0..self.instances.running.len() {
            let row = self.instances.running[nth];
            if self.instances.clocks[row].is_moving {
                self.instances.show_latest_pose(row);
            }
            if has_motion_vectors {
                self.instances.remember_shown(row);
            }
        }
    }

    /// Adds every draw that is not hidden. [`prepare_display`](Self::prepare_display) comes first.
    pub fn add_draws(&mut self, frame: &mut FrameData) {
        let effect = self.effect;
        self.data.upload(&mut self.shared.recorder);
        for &index in &effect.declared {
            let (emitter, pool) = (&effect.ir.emitters[index], &self.pools[index]);
            if pool.fault.is_some() || self.shared.probe.hides(effect, index, pool.is_hidden) {
                continue;
            }
            for (nth, draw) in emitter.draws.iter().enumerate() {
                match (draw.key.kind, emitter.backend, frame.host.max_feed_words) {
                    (DrawKind::Light, ..) => self.add_lights(index, nth, &mut frame.lights),
                    (_, _, None) => {}
                    (_, Backend::Gpu, _) => self.add_gpu_draw(index, nth, frame),
                    (_, Backend::Cpu, Some(max_words)) => {
                        if let Err(cause) = self.add_cpu_draw(index, nth, max_words, frame) {
                            self.pools[index].fail(emitter, cause);
                            break;
                        }
                    }
                }
            }
        }
    }

    /// The instances in which an emitter has something to draw.
    #[inline(always)]
    fn shown_rows(&self, index: usize) -> impl Iterator<Item = (Row, &EmitterInstance)> {
        let (states, clocks) =
            (self.pools[index].instances.as_slice(), self.instances.clocks.as_slice());
        self.instances.running.iter().filter_map(move |&row| {
            let (state, clock) = (&states[row], &clocks[row]);
            let is_warming_up = state.amounts().prewarm > 0.0 && clock.time < state.amounts().delay;
            (!clock.is_hidden && !state.is_empty() && !is_warming_up).then_some((row, state))
        })
    }

    /// Lists the shown particles of an emitter on the CPU, with `gap` empty lanes after each
    /// instance. Also gives the number of lanes.
    fn shown_particles(&mut self, index: usize, gap: usize) -> (CpuWork, usize) {
        let (mut work, mut lanes) = (self.shared.take_work(), 0);
        for (row, state) in self.shown_rows(index) {
            work.push(Subject::of(row), state.window.clone(), lanes);
            lanes += state.len() as usize + gap;
        }
        (work, lanes)
    }

    /// The words of a draw's feed for each lane.
    fn feed_words(&self, index: usize, draw: usize) -> usize {
        let draw = &self.effect.ir.emitters[index].draws[draw];
        draw.first_stage().program.outputs.len() * draw.points as usize
    }

    /// Appends a draw's planes, each `lanes` long, to `planes`.
    fn feed(
        &mut self,
        (index, draw): (usize, usize),
        work: &mut CpuWork,
        lanes: usize,
        planes: &mut Vec<u32>,
    ) {
        let start = planes.len();
        planes.resize(start + lanes * self.feed_words(index, draw), 0);
        self.run_recipe((index, EntryPoint::Draw(draw)), Moment::Display, work, |it| {
            it.particles.feed(it.run, draw, it.vm, &mut planes[start..], lanes)
        });
    }

    fn add_cpu_draw(
        &mut self,
        index: usize,
        draw: usize,
        max_words: usize,
        frame: &mut FrameData,
    ) -> Result<(), FeedTooLarge> {
        // An empty lane keeps one instance's strip from joining the next one's.
        let gap = self.effect.ir.emitters[index].draws[draw].key.kind.is_strip().into();
        let ((mut work, lanes), start) = (self.shown_particles(index, gap), frame.feed.len());
        if start + lanes * self.feed_words(index, draw) > max_words {
            return Err(FeedTooLarge(lanes));
        }
        if lanes > 0 {
            self.feed((index, draw), &mut work, lanes, &mut frame.feed);
            let first_bounds = frame.bounds.len();
            for segment in &work.segments {
                if !self.instances.displays[Row(segment.owner)].may_be_culled {
                    continue;
                }
                let len = (segment.particles.end - segment.particles.start) as usize + gap;
                let own = segment.offset..segment.offset + len;
                let bounds =
                    self.measure_bounds((index, draw), &frame.feed[start..], lanes, own.clone());
                frame.bounds.extend(bounds.map(|it| (own.start as u32..own.end as u32, it)));
            }
            frame.draws.push(DrawCall {
                emitter: self.emitter_ref(index),
                draw,
                params: DispatchParams {
                    lanes: lanes as u32,
                    scratch: start as u32,
                    ..Default::default()
                },
                buffers: None,
                bounds: first_bounds..frame.bounds.len(),
            });
        }
        self.shared.spare_work.push(work);
        Ok(())
    }

    /// Computes a draw's feed outside any frame, and lets `read` see its planes and their length.
    fn with_feed(&mut self, index: usize, draw: usize, read: impl FnOnce(&[u32], usize)) {
        let (mut work, lanes) = self.shown_particles(index, 0);
        let mut planes = std::mem::take(&mut self.shared.planes);
        planes.clear();
        self.feed((index, draw), &mut work, lanes, &mut planes);
        read(&planes, lanes);
        self.shared.planes = planes;
        self.shared.spare_work.push(work);
    }

    fn add_lights(&mut self, index: usize, draw: usize, lights: &mut Vec<Light>) {
        self.with_feed(index, draw, |planes, lanes| {
            for lane in (0..lanes).filter(|lane| planes[Draw::SHOWN * lanes + lane] != 0) {
                let number = |plane: usize| f32::from_bits(planes[plane * lanes + lane]);
                let vector = |first| Vec3::new(number(first), number(first + 1), number(first + 2));
                lights.push(Light {
                    position: vector(0),
                    radius: number(Draw::LIGHT).abs() / 2.0,
                    color: vector(Draw::LIGHT + 1).max(Vec3::ZERO),
                });
            }
        });
    }

    /// Computes every draw on the CPU and keeps nothing, so that its overflows are noticed.
    #[cfg(feature = "stage")]
    pub fn check_draws_for_overflows(&mut self) {
        let effect = self.effect;
        self.prepare_display(|_| 0.0, &[], false);
        for (index, emitter) in effect.ir.emitters.iter().enumerate() {
            if emitter.backend == Backend::Cpu {
                (0..emitter.draws.len()).for_each(|draw| self.with_feed(index, draw, |_, _| {}));
                self.shared.note_overflow(emitter);
            }
        }
    }

    fn add_gpu_draw(&mut self, index: usize, draw: usize, frame: &mut FrameData) {
        let mut jobs = self.shared.take_jobs();
        let (emitter, pool) = (&self.effect.ir.emitters[index], &self.pools[index]);
        let (rings, displays) = (pool.rings.as_slice(), self.instances.displays.as_slice());
        let mut may_cull = false;
        for (row, state) in self.shown_rows(index) {
            may_cull |= displays[row].may_be_culled;
            pool.snapshots.for_each_stretch(
                emitter,
                row,
                state.window.clone(),
                #[inline(always)]
                |subject, stretch| jobs.add(&rings[row], stretch, subject),
            );
        }
        for (number, page) in jobs.pages() {
            let params =
                self.write_jobs((index, EntryPoint::Draw(draw)), Moment::Display, page, &[]);
            let first_bounds = frame.bounds.len();
            if may_cull {
                // A job's bounds also cover the empty lanes before it.
                let mut start = 0;
                for (job, &Subject { row, .. }) in page.jobs.iter().zip(&page.subjects) {
                    if self.instances.displays[row].may_be_culled
                        && let Some(bounds) = self.predict_bounds((index, draw), row)
                    {
                        frame.bounds.push((start..job.end(), bounds));
                    }
                    start = job.end();
                }
            }
            frame.draws.push(DrawCall {
                emitter: self.emitter_ref(index),
                draw,
                params,
                buffers: Some(self.buffers(index, number)),
                bounds: first_bounds..frame.bounds.len(),
            });
        }
        self.shared.spare_jobs.push(jobs);
    }
}
