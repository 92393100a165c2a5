//! Making a report without waiting for the GPU.

use std::sync::{Arc, atomic::Ordering};

use glam::{DVec3, Vec3};

use super::{
    Detail, Effects, EmitterReport, Handle, Particle, Report, Usage,
    instance::Instance,
    show::{Show, Tally},
    workshop::Workshop,
};
use crate::{
    Value,
    compile::lowered::{AGE, ALPHA, ANGLE, COLOR, LIFE, POSITION, SIZE, VELOCITY},
    gpu::{DispatchParams, Job, Reading, Recorder},
    ir::{ENDLESS, Emitter},
    render::Frame,
};

/// The words of particles that come back in one buffer.
const CHUNK_WORDS: u64 = 1 << 22;
/// The words before a row's attributes: whether it is alive, and its index.
const ROW_HEAD: usize = 2;

/// A report that may still be waiting for words.
pub struct Survey(Vec<Entry>);

struct Entry {
    report: EmitterReport,
    tally: Arc<Tally>,
    /// The GPU's tallies: alive, born and dropped.
    counters: Option<Reading>,
    row_words: usize,
    /// Each custom attribute's name, with a value of its type.
    custom: Vec<(Arc<str>, Value)>,
    /// Each instance, with what its positions are relative to.
    owners: Vec<(Handle, DVec3)>,
    chunks: Vec<Chunk>,
}

/// Rows for the lanes of `jobs` from `first` on.
struct Chunk {
    rows: Reading,
    jobs: Arc<[Job]>,
    first: u32,
}

impl Effects {
    /// Asks for a report, which [`report`](Self::report) gives. It is of this moment if nothing is
    /// running on the GPU, and otherwise of the next [`prepare`](Self::prepare), arriving once the
    /// device has done that frame. It does nothing while a report is waiting to be taken.
    pub fn request_report(&mut self, detail: Detail) {
        if self.survey.is_some() {
            return;
        }
        self.settle();
        if self.shows.iter().flat_map(|show| &show.layers).any(|layer| layer.heap.is_some()) {
            self.wanted_report = self.wanted_report.max(Some(detail));
        } else {
            self.survey = Some(self.survey(detail));
        }
    }

    /// Takes the report that was asked for, if it has arrived.
    pub fn report(&mut self) -> Option<Report> {
        let has_arrived = |entry: &Entry| {
            entry
                .counters
                .iter()
                .chain(entry.chunks.iter().map(|it| &it.rows))
                .all(|it| it.get().is_some())
        };
        let survey = self.survey.take_if(|survey| survey.0.iter().all(has_arrived))?;
        Some(Report { emitters: survey.0.into_iter().map(Entry::finish).collect() })
    }

    /// Whether a report has been made, and not yet taken.
    pub fn is_reporting(&self) -> bool {
        self.survey.is_some()
    }

    /// What the runtime holds now.
    pub fn usage(&self) -> Usage {
        let (pipelines, pipelines_built) = self.loaded.loader.pipelines();
        Usage {
            instances: self.handles.len(),
            refused: self.refused,
            simulation_bytes: self
                .shows
                .iter()
                .map(Show::bytes)
                .chain(self.shop.recorder.as_ref().map(Recorder::bytes))
                .sum(),
            drawing_bytes: self.frame.as_ref().map_or(0, Frame::bytes),
            culled: self.frame.as_ref().map_or(0, |frame| frame.culling.culled),
            pipelines,
            pipelines_built,
        }
    }

    pub(super) fn survey(&mut self, detail: Detail) -> Survey {
        let mut entries = Vec::new();
        for show in self.shows.iter_mut().filter(|show| show.started > 0) {
            for index in show.built.as_declared() {
                let mut entry = Entry::new(show, index);
                show.survey_cpu(index, detail, &mut entry, &mut self.shop);
                if let Some(mut recorder) = self.shop.recorder.take() {
                    show.survey_gpu(index, detail, &mut entry, &mut self.shop, &mut recorder);
                    self.shop.recorder = Some(recorder);
                }
                entries.push(entry);
            }
        }
        Survey(entries)
    }
}

impl Show {
    fn survey_cpu(&mut self, index: usize, detail: Detail, entry: &mut Entry, shop: &mut Workshop) {
        for owner in 0..self.instances.len() {
            let window = self.instances[owner].flows[index].window.clone();
            entry.report.alive += self.census(owner, index, window.clone(), u64::MAX, shop).0;
            let Some(program @ (emitter, _)) =
                self.built.on_cpu(index).filter(|_| detail == Detail::Particles)
            else {
                continue;
            };
            let Instance { stance, flows, steps, .. } = &mut self.instances[owner];
            let facts = stance.facts(emitter, &flows[index], steps[emitter.group]);
            let (run, vm) = shop.ready(program, &emitter.inspect, facts, &self.data);
            let mut rows = Vec::new();
            flows[index].pool.inspect(run, window, vm, &mut rows);
            let jobs = [Job { owner: owner as u32, ..Job::default() }].into();
            entry.chunks.push(Chunk { rows: Arc::new(rows.into()), jobs, first: 0 });
        }
    }

    fn survey_gpu(
        &self,
        index: usize,
        detail: Detail,
        entry: &mut Entry,
        shop: &mut Workshop,
        recorder: &mut Recorder,
    ) {
        let (Some((emitter, kernels)), Some(heap)) =
            (self.built.on_gpu(index), &self.layers[index].heap)
        else {
            return;
        };
        let mut jobs = shop.take_jobs();
        let codes =
            &[&emitter.is_alive, &emitter.inspect][..1 + usize::from(detail == Detail::Particles)];
        for (owner, instance) in self.instances.iter().enumerate() {
            if !instance.flows[index].is_empty() && self.layers[index].fault.is_none() {
                let subject = instance.subject(emitter, index, owner);
                shop.assign(&mut jobs, &mut recorder.table, codes, subject, &self.data);
            }
        }
        let row_words = if detail == Detail::Particles { entry.row_words as u64 } else { 0 };
        let chunk = CHUNK_WORDS
            .min(recorder.compute.binding_bytes / 4)
            .checked_div(row_words)
            .map_or(u32::MAX, |it| it as u32);
        for (page, jobs) in jobs.pages() {
            let (all, jobs): (_, Arc<[Job]>) = (recorder.table.jobs(jobs), jobs.into());
            for first in (0..all.lanes).step_by(chunk as usize) {
                let lanes = chunk.min(all.lanes - first);
                let call = DispatchParams {
                    lanes: first + lanes,
                    row_words: row_words as u32,
                    first_lane: first,
                    ..all
                };
                recorder.run(
                    &kernels.survey.pipeline,
                    self.data.with(heap.buffers(page)),
                    call,
                    &kernels.survey.tunables,
                    lanes,
                );
                if row_words > 0 {
                    recorder.reserve_scratch(u64::from(lanes) * row_words);
                    entry.chunks.push(Chunk {
                        rows: recorder.take(None, u64::from(lanes) * row_words),
                        jobs: jobs.clone(),
                        first,
                    });
                }
            }
        }
        entry.counters = Some(recorder.take(Some(&heap.counters), 3));
        shop.jobs.push(jobs);
    }
}

impl Entry {
    fn new(show: &Show, index: usize) -> Self {
        let (emitter, layer): (&Emitter, _) = (&show.built.ir.emitters[index], &show.layers[index]);
        let origin = |it: &Instance| {
            (it.handle, if emitter.local { DVec3::ZERO } else { it.stance.state.anchor })
        };
        let custom = emitter.attributes.iter().filter(|(name, _)| {
            crate::compile::Builtin::find(name)
                .is_none_or(|it| it.kind != crate::compile::BuiltinKind::Attribute)
        });
        Self {
            report: EmitterReport {
                effect: show.built.name.clone(),
                name: emitter.name.clone(),
                backend: emitter.backend,
                instances: show.instances.len(),
                alive: 0,
                born: layer.tally.born.load(Ordering::Relaxed),
                dropped: layer.tally.dropped.load(Ordering::Relaxed),
                bytes: layer.bytes(),
                particles: Vec::new(),
            },
            tally: layer.tally.clone(),
            counters: None,
            row_words: emitter.inspect.program.outputs.len(),
            custom: custom.map(|(name, example)| (name.as_str().into(), *example)).collect(),
            owners: show.instances.iter().map(origin).collect(),
            chunks: Vec::new(),
        }
    }

    fn finish(mut self) -> EmitterReport {
        if let Some(&[alive, born, dropped]) =
            self.counters.as_ref().and_then(|it| it.get()).map(Vec::as_slice)
        {
            self.tally.add(born.into(), dropped.into());
            self.report.alive = alive.into();
            self.report.born += u64::from(born);
            self.report.dropped += u64::from(dropped);
        }
        let mut particles = Vec::new();
        for Chunk { rows, jobs, first } in &self.chunks {
            let rows = rows.get().into_iter().flat_map(|words| words.chunks(self.row_words));
            particles.extend(rows.zip(*first..).filter(|(row, _)| row[0] != 0).map(
                |(row, lane)| {
                    let owner = jobs[jobs.partition_point(|job| job.first <= lane) - 1].owner;
                    (owner, self.particle(row, owner))
                },
            ));
        }
        particles.sort_by_key(|(owner, particle)| (*owner, particle.index));
        EmitterReport {
            particles: particles.into_iter().map(|(_, particle)| particle).collect(),
            ..self.report
        }
    }

    fn particle(&self, row: &[u32], owner: u32) -> Particle {
        let (instance, origin) = self.owners[owner as usize];
        let numbers: &[f32] = bytemuck::cast_slice(&row[ROW_HEAD..]);
        let vector = |first: usize| Vec3::from_slice(&numbers[first..]);
        let mut rest = numbers[AGE + 1..].iter().map(|&number| f64::from(number));
        let custom = self.custom.iter().map(|(name, example)| {
            let components: Vec<_> = rest.by_ref().take(example.components().len()).collect();
            (name.clone(), Value::of(&components, matches!(example, Value::Bool(_))))
        });
        Particle {
            instance,
            index: row[1],
            position: origin + vector(POSITION).as_dvec3(),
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
