//! Making a report without waiting for the GPU.

use std::sync::{Arc, atomic::Ordering};

use glam::{DVec3, Vec3};

use super::{
    Detail, EmitterReport, Handle, Particle, Report, Simulation,
    column::Row,
    effect::EffectContext,
    gpu::Jobs,
    inputs::{Moment, Subject},
    pool::Totals,
};
use crate::{
    Value,
    compiled::EntryPoint,
    frame::{DispatchParams, Readback},
    ir::{
        Backend, ENDLESS,
        slot::{AGE, ALPHA, ANGLE, COLOR, CUSTOM, LIFE, POSITION, SIZE, VELOCITY},
    },
};

/// The most words of particles that come back in one buffer.
const CHUNK_WORDS: u64 = 1 << 22;
/// The words before a particle's attributes: whether it is alive, and its index.
const HEAD_WORDS: usize = 2;

/// The report that has been asked for, if any.
#[derive(Default)]
pub struct Reporting {
    /// A report that the next frame is to start.
    wanted: Option<Detail>,
    /// A report that has been started, and may still be waiting for the GPU.
    started: Option<(Detail, Vec<PendingEmitter>)>,
}

impl Reporting {
    pub fn cancel(&mut self) {
        self.started = None;
    }

    /// Has the next frame start the report again, since the commands that it waits for are gone.
    pub fn retry(&mut self) {
        let unanswered =
            self.started.take_if(|(_, all)| !all.iter().all(PendingEmitter::has_arrived));
        self.wanted = self.wanted.max(unanswered.map(|(detail, _)| detail));
    }
}

struct PendingEmitter {
    report: EmitterReport,
    totals: Arc<Totals>,
    /// The GPU's counts: alive, born and dropped.
    counters: Option<Readback>,
    /// The words of each particle.
    particle_words: usize,
    /// Each custom attribute's name, with a value of its type.
    custom: Vec<(Arc<str>, Value)>,
    chunks: Vec<Chunk>,
}

/// What a report needs of the instance that some particles belong to.
#[derive(Clone, Copy)]
struct Owner {
    first_lane: u32,
    serial: u64,
    handle: Handle,
    /// The point that its particles' positions are relative to.
    origin: DVec3,
}

/// The particles of consecutive lanes.
struct Chunk {
    words: Readback,
    first_lane: u32,
    /// In order of lane.
    owners: Arc<[Owner]>,
}

impl Simulation {
    /// Asks for a report, which [`report`](Self::report) gives. This does nothing while an earlier
    /// report is waiting to be taken.
    ///
    /// If no emitter runs on the GPU, the report is of this moment and is ready at once. Otherwise it
    /// is of the next frame, and is ready when the device has finished that frame.
    pub fn request_report(&mut self, detail: Detail) {
        if self.is_reporting() {
            return;
        }
        self.catch_up();
        self.reporting.wanted = self.reporting.wanted.max(Some(detail));
        if self.effects.iter().flat_map(|effect| &effect.pools).all(|pool| pool.heap.is_none()) {
            self.start_wanted_report();
        }
    }

    /// Takes the report that was asked for, if it is ready.
    pub fn report(&mut self) -> Option<Report> {
        let started = &mut self.reporting.started;
        let (_, emitters) =
            started.take_if(|(_, all)| all.iter().all(PendingEmitter::has_arrived))?;
        Some(Report { emitters: emitters.into_iter().map(PendingEmitter::finish).collect() })
    }

    /// Whether a report has been started, and not yet taken.
    pub fn is_reporting(&self) -> bool {
        self.reporting.started.is_some()
    }

    pub(super) fn start_wanted_report(&mut self) {
        let Some(detail) = self.reporting.wanted.take() else { return };
        let mut emitters = Vec::new();
        for effect in self.effects.iter_mut().filter(|effect| effect.has_run) {
            let mut effect = effect.with(&mut self.context);
            for &index in &effect.effect.declared {
                let mut pending = PendingEmitter::new(&effect, index);
                match pending.report.backend {
                    Backend::Cpu => effect.read_cpu_particles(index, detail, &mut pending),
                    Backend::Gpu => effect.read_gpu_particles(index, detail, &mut pending),
                }
                emitters.push(pending);
            }
        }
        self.reporting.started = Some((detail, emitters));
    }
}

impl EffectContext<'_> {
    fn owner(&self, index: usize, row: Row, first_lane: u32) -> Owner {
        let details = &self.instances.details[row];
        let is_local = self.effect.ir.emitters[index].local;
        let origin = if is_local { DVec3::ZERO } else { self.instances.states[row].anchor };
        Owner { first_lane, serial: details.serial, handle: details.handle, origin }
    }

    fn read_cpu_particles(&mut self, index: usize, detail: Detail, pending: &mut PendingEmitter) {
        pending.report.alive = self.count_all_alive(index);
        if detail == Detail::Counts {
            return;
        }
        let mut work = self.shared.take_work();
        let (mut words, mut owners) = (Vec::new(), Vec::new());
        for nth in 0..self.instances.running.len() {
            let row = self.instances.running[nth];
            owners.push(self.owner(index, row, (words.len() / pending.particle_words) as u32));
            work.clear();
            work.push(Subject::of(row), self.pools[index].instances[row].window.clone(), 0);
            self.run_recipe((index, EntryPoint::Inspect), Moment::Step, &mut work, |it| {
                it.particles.inspect(it.run, it.vm, &mut words)
            });
        }
        self.shared.spare_work.push(work);
        pending.chunks.push(Chunk {
            words: Arc::new(words.into()),
            first_lane: 0,
            owners: owners.into(),
        });
    }

    /// Adds jobs for all of an instance's particles of an emitter on the GPU.
    pub fn add_whole_window(&self, index: usize, row: Row, jobs: &mut Jobs) {
        let (emitter, pool) = (&self.effect.ir.emitters[index], &self.pools[index]);
        if pool.fault.is_none() && !pool.instances[row].is_empty() {
            pool.snapshots.for_each_stretch(
                emitter,
                row,
                pool.instances[row].window.clone(),
                |subject, stretch| jobs.add(&pool.rings[row], stretch, subject),
            );
        }
    }

    fn read_gpu_particles(&mut self, index: usize, detail: Detail, pending: &mut PendingEmitter) {
        let Some(counters) = self.pools[index].heap.as_ref().map(|heap| heap.counters.clone())
        else {
            return;
        };
        self.data.upload(&mut self.shared.recorder);
        let mut jobs = self.shared.take_jobs();
        for &row in &self.instances.running {
            self.add_whole_window(index, row, &mut jobs);
        }
        let (entry, row_words) = match detail {
            Detail::Counts => (EntryPoint::IsAlive, 0),
            Detail::Particles => (EntryPoint::Inspect, pending.particle_words as u32),
        };
        let chunk_words = CHUNK_WORDS.min(self.shared.recorder.limits.binding_bytes / 4) as u32;
        let chunk_lanes = chunk_words.checked_div(row_words).unwrap_or(u32::MAX);
        let emitter = self.emitter_ref(index);
        for (number, page) in jobs.pages() {
            let all = self.write_jobs((index, entry), Moment::Step, page, &[]);
            let owners = page.jobs.iter().zip(&page.subjects);
            let owners =
                Arc::from_iter(owners.map(|(job, it)| self.owner(index, it.row, job.first_lane)));
            for first_lane in (0..all.lanes).step_by(chunk_lanes as usize) {
                let lanes = chunk_lanes.min(all.lanes - first_lane);
                let params =
                    DispatchParams { lanes: first_lane + lanes, row_words, first_lane, ..all };
                let (buffers, recorder) = (self.buffers(index, number), &mut self.shared.recorder);
                recorder.dispatch_entry(&emitter, entry, buffers, params, lanes);
                if row_words > 0 {
                    let words = u64::from(lanes) * u64::from(row_words);
                    recorder.reserve_scratch(words);
                    let words = recorder.read(None, words);
                    pending.chunks.push(Chunk { words, first_lane, owners: owners.clone() });
                }
            }
        }
        pending.counters = Some(self.shared.recorder.read(Some(&counters), 3));
        self.shared.spare_jobs.push(jobs);
    }
}

impl PendingEmitter {
    fn new(effect: &EffectContext, index: usize) -> Self {
        let (emitter, pool) = (&effect.effect.ir.emitters[index], &effect.pools[index]);
        let mut slots = 0;
        let custom = emitter.attributes.iter().skip_while(|(_, example)| {
            slots += example.components().len();
            slots <= CUSTOM
        });
        Self {
            report: EmitterReport {
                effect: effect.effect.name.clone(),
                name: emitter.name.clone(),
                backend: emitter.backend,
                instances: effect.instances.running.len(),
                alive: 0,
                born: pool.totals.born.load(Ordering::Relaxed),
                dropped: pool.totals.dropped.load(Ordering::Relaxed),
                bytes: pool.bytes(),
                particles: Vec::new(),
            },
            totals: pool.totals.clone(),
            counters: None,
            particle_words: emitter.inspect.program.outputs.len(),
            custom: custom.map(|(name, example)| (name.as_str().into(), *example)).collect(),
            chunks: Vec::new(),
        }
    }

    fn has_arrived(&self) -> bool {
        let chunks = self.chunks.iter().map(|chunk| &chunk.words);
        self.counters.iter().chain(chunks).all(|readback| readback.get().is_some())
    }

    fn finish(mut self) -> EmitterReport {
        let counters = self.counters.as_ref().and_then(|it| it.get());
        if let Some(&[alive, born, dropped]) = counters.map(Vec::as_slice) {
            self.totals.add(born.into(), dropped.into());
            self.report.alive = alive.into();
            self.report.born += u64::from(born);
            self.report.dropped += u64::from(dropped);
        }
        let mut particles = Vec::new();
        for Chunk { words, first_lane, owners } in &self.chunks {
            let all = words.get().into_iter().flat_map(|words| words.chunks(self.particle_words));
            for (words, lane) in all.zip(*first_lane..).filter(|(words, _)| words[0] != 0) {
                let owner = &owners[owners.partition_point(|it| it.first_lane <= lane) - 1];
                particles.push((owner.serial, self.particle(words, owner)));
            }
        }
        particles.sort_by_key(|(serial, particle)| (*serial, particle.index));
        let particles = particles.into_iter().map(|(_, particle)| particle).collect();
        EmitterReport { particles, ..self.report }
    }

    fn particle(&self, words: &[u32], owner: &Owner) -> Particle {
        let numbers: &[f32] = bytemuck::cast_slice(&words[HEAD_WORDS..]);
        let vector = |first: usize| Vec3::from_slice(&numbers[first..]);
        let mut rest = numbers[CUSTOM..].iter().map(|&number| f64::from(number));
        let custom = self.custom.iter().map(|(name, example)| {
            let components: Vec<_> = rest.by_ref().take(example.components().len()).collect();
            (name.clone(), Value::of(&components, matches!(example, Value::Bool(_))))
        });
        Particle {
            instance: owner.handle,
            index: words[1],
            position: owner.origin + vector(POSITION).as_dvec3(),
            velocity: vector(VELOCITY),
            age: numbers[AGE],
            life: Some(numbers[LIFE]).filter(|&life| f64::from(life) < ENDLESS),
            size: numbers[SIZE],
            color: vector(COLOR),
            alpha: numbers[ALPHA],
            angle: numbers[ANGLE],
            custom: custom.collect(),
        }
    }
}
