//! One step of a group of emitters on the GPU. Each dispatch covers all of the instances in a page.

use super::{
    Job, Jobs,
    jobs::{PageJobs, Window},
};
use crate::{
    compiled::{EmitterRef, EntryPoint},
    frame::{Buffers, Command, DispatchParams, KernelKind},
    sim::{
        column::Row,
        data::grids_of,
        effect::EffectContext,
        inputs::{Moment, Subject},
        step::DueBirths,
    },
};

/// The counter of dropped particles, as in `shaders/sim/bindings.wgsl`.
const DROPPED: u32 = 2;

impl EffectContext<'_> {
    /// Records the current step of a group in `rows`. Children go first, so that none is stepped in
    /// the step that it is born in.
    pub fn step_on_gpu(&mut self, group: usize, rows: &[Row]) {
        self.data.upload(&mut self.shared.recorder);
        self.write_timestamp();
        let effect = self.effect;
        for &index in effect.groups[group].members.iter().rev() {
            if self.pools[index].fault.is_none() {
                self.update_on_gpu(index, rows);
                self.give_birth_on_gpu(index, rows);
            }
            if self.pools[index].fault.is_some() {
                self.switch_off(index, rows);
            }
        }
        self.resolve_grids_on_gpu(group, rows);
        self.write_timestamp();
        self.shared.recorder.checkpoint();
    }

    fn write_timestamp(&mut self) {
        if self.shared.probe.wants_timestamps {
            self.shared.recorder.push(Command::Timestamp);
        }
    }

    pub fn emitter_ref(&self, index: usize) -> EmitterRef {
        EmitterRef { effect: self.effect.clone(), index }
    }

    /// What a kernel or draw binds to work on one page of an emitter.
    pub fn buffers(&self, index: usize, page: usize) -> Buffers {
        let heap = self.pools[index].heap.as_ref();
        self.data.bind(heap.map(|heap| heap.buffers(page)).unwrap_or_default())
    }

    /// Makes a ring long enough for `needed` particles, and for all that its amounts lead to.
    fn grow_ring(&mut self, index: usize, row: Row, needed: u64) {
        let emitter = &self.effect.ir.emitters[index];
        let (pool, affordable) =
            (&self.pools[index], self.shared.affordable(emitter.particle_bytes()));
        let max = pool.instances[row].max_particles(pool.rings[row].len().into(), affordable);
        let wanted = (self.required_slots(index, row) as u64).max(needed).min(max);
        let pool = &mut self.pools[index];
        let (len, before) = (u64::from(pool.rings[row].len()), pool.bytes());
        let Some(heap) = pool.heap.as_mut().filter(|_| wanted > len) else { return };
        let (len, window) =
            (wanted.max(len + len / 2).min(max), pool.instances[row].window.clone());
        if let Err(cause) =
            heap.resize(&mut pool.rings[row], len as u32, window, &mut self.shared.recorder)
        {
            pool.fail(emitter, cause);
        }
        self.shared.account(before, pool.bytes());
    }

    fn update_on_gpu(&mut self, index: usize, rows: &[Row]) {
        let emitter = &self.effect.ir.emitters[index];
        self.expire(index, rows);
        if emitter.payload().is_some() {
            // Only the GPU knows how many children come, so their rings get all that could be needed.
            for &row in rows {
                if self.pools[index].rings[row].len() < self.required_slots(index, row) as u32 {
                    self.grow_ring(index, row, 0);
                }
                let pool = &mut self.pools[index];
                if std::mem::take(&mut pool.instances[row].is_ring_stale)
                    && let Some(heap) = &pool.heap
                {
                    heap.rewind(&pool.rings[row], true, &mut self.shared.recorder);
                }
            }
        }
        if emitter.update.is_none() {
            return;
        }
        let (mut jobs, pool) = (self.shared.take_jobs(), &self.pools[index]);
        for &row in rows {
            let state = &pool.instances[row];
            if !state.is_empty() {
                jobs.add(&pool.rings[row], state.window.clone(), Subject::of(row));
            }
        }
        self.dispatch(index, EntryPoint::Update, &jobs, DispatchParams::default());
        self.shared.spare_jobs.push(jobs);
    }

    /// Records the births that an emitter's own amounts call for in its current step.
    pub fn give_birth_on_gpu(&mut self, index: usize, rows: &[Row]) {
        let emitter = &self.effect.ir.emitters[index];
        if emitter.payload().is_some() {
            return;
        }
        let (mut fresh, mut replaced) = (self.shared.take_jobs(), self.shared.take_jobs());
        let affordable = self.shared.affordable(emitter.particle_bytes());
        let births = self.find_births(index, rows, &mut fresh.batches, |state, slots| {
            state.max_particles(slots, affordable)
        });
        let mut admitted = self.admit_on_gpu(index, &births, false, [&mut fresh, &mut replaced]);
        while let Some(&DueBirths { row, count, .. }) = births.get(admitted) {
            self.grow_ring(index, row, self.pools[index].instances[row].len() + count);
            admitted +=
                self.admit_on_gpu(index, &births[admitted..], true, [&mut fresh, &mut replaced]);
        }
        self.shared.due_births = births;
        self.count_dropped(index, &replaced);
        self.dispatch(index, EntryPoint::Born, &fresh, DispatchParams::default());
        self.shared.spare_jobs.extend([replaced, fresh]);
    }

    /// Moves windows for `births`, and adds jobs for the particles that are born and replaced. Returns
    /// how many of `births` it took: it stops at a ring that is too short, so that its loop never has
    /// to grow one. `has_grown` says that the first ring is already as long as it can be.
    fn admit_on_gpu(
        &mut self,
        index: usize,
        births: &[DueBirths],
        has_grown: bool,
        [fresh, replaced]: [&mut Jobs; 2],
    ) -> usize {
        let (emitter, pool) = (&self.effect.ir.emitters[index], &mut self.pools[index]);
        let stores_births = !emitter.born.code.program.outputs.is_empty();
        let (states, rings) = (pool.instances.as_mut_slice(), pool.rings.as_slice());
        let (steps, dt) = (self.instances.steps[emitter.group].as_slice(), self.instances.dt);
        let (mut born, mut skipped, mut taken) = (0, 0, 0);
        for &DueBirths { row, count, ref batches } in births {
            let (state, ring) = (&mut states[row], &rings[row]);
            let (capacity, slots) = (state.capacity(), u64::from(ring.len()));
            if (state.len() + count).min(capacity) > slots && !(has_grown && taken == 0) {
                break;
            }
            let admission = state.admission(count, capacity.min(slots));
            if !admission.replaced.is_empty() {
                pool.snapshots.for_each_stretch(
                    emitter,
                    row,
                    admission.replaced.clone(),
                    |subject, stretch| replaced.add(ring, stretch, subject),
                );
            }
            state.admit(emitter, &admission, steps[row], dt);
            if stores_births {
                for batch in batches.clone() {
                    let particles = fresh.batches[batch as usize].among(&admission.fresh);
                    fresh.add(ring, particles, Subject { batch, ..Subject::of(row) });
                }
            }
            born += count;
            skipped += admission.skipped;
            taken += 1;
        }
        pool.totals.add(born, skipped);
        if emitter.has_snapshots() {
            for DueBirths { row, batches, .. } in &births[..taken] {
                for batch in batches.clone() {
                    pool.snapshots.record(
                        emitter,
                        self.instances,
                        *row,
                        fresh.batches[batch as usize],
                    );
                }
            }
        }
        taken
    }

    /// Adds the live ones among particles that are about to be replaced to the dropped counter.
    fn count_dropped(&mut self, index: usize, replaced: &Jobs) {
        let base = DispatchParams { counter: DROPPED, ..DispatchParams::default() };
        self.dispatch(index, EntryPoint::IsAlive, replaced, base);
    }

    /// Runs a kernel, then gives birth to the children that it asked for. `base` has every parameter
    /// but those of the jobs.
    fn dispatch(&mut self, index: usize, entry: EntryPoint, jobs: &Jobs, base: DispatchParams) {
        let compiled = &self.effect.emitters[index];
        let planes = match entry {
            EntryPoint::Born => Some(&compiled.born_planes),
            EntryPoint::Update => Some(&compiled.update_planes),
            _ => None,
        };
        for (number, page) in jobs.pages() {
            let DispatchParams { jobs, job_count, job_rows, lanes, .. } =
                self.write_jobs((index, entry), Moment::Step, page, &jobs.batches);
            let params = DispatchParams { jobs, job_count, job_rows, lanes, ..base };
            let (emitter, buffers) = (self.emitter_ref(index), self.buffers(index, number));
            self.shared.recorder.dispatch_entry(&emitter, entry, buffers, params, lanes);
            let Some(planes) = planes else { continue };
            let end = params.scratch + planes.count * lanes;
            self.shared.recorder.reserve_scratch(end.into());
            for &(site, plane) in &planes.sites {
                let counts = DispatchParams { scratch: params.scratch + plane * lanes, ..params };
                self.spawn_children_on_gpu((index, site), page, counts, end);
            }
        }
    }

    /// `counts` is the parents' dispatch, with `scratch` at the planes of this `emit`. The scratch
    /// buffer is unused from the word `free` on.
    fn spawn_children_on_gpu(
        &mut self,
        (parent, site): (usize, usize),
        parents: &PageJobs,
        counts: DispatchParams,
        free: u32,
    ) {
        let index = self.effect.ir.emitters[parent].sites[site].child;
        if self.pools[index].fault.is_some() {
            return;
        }
        let [mut rings, mut replaced, mut fresh] = [(); 3].map(|()| self.shared.take_jobs());
        let (group, mut first_job) = (self.effect.ir.emitters[index].group, 0);
        for family in parents.subjects.chunk_by(|a, b| a.row == b.row) {
            let (row, jobs) = (family[0].row, &parents.jobs[first_job..][..family.len()]);
            first_job += family.len();
            let required = self.required_slots(index, row);
            let children_each = self.pools[parent].peaks[row].sites[site].1.ceil();
            let pool = &mut self.pools[index];
            let Some((page, ring)) = pool.rings[row].jobs(0..0).next() else { continue };
            let lanes = [jobs[0].first_lane, jobs[jobs.len() - 1].end()];
            let max_children = f64::from(lanes[1] - lanes[0]) * children_each;
            let ring = Job { lanes: (max_children as u32).clamp(1, ring.len), ..ring };
            let (state, subject) = (&mut pool.instances[row], Subject::of(row));
            state.mark_fed(self.instances.steps[group][row]);
            rings.push_children(0, ring, subject, lanes);
            // A ring that is longer than all that can be alive replaces only the dead.
            if required >= state.capacity() as f64 || required > ring.len.into() {
                replaced.push(page, ring.over(Window::Replaced), subject);
            }
            fresh.push_children(page, ring.over(Window::Fresh), subject, lanes);
        }
        if let Some(((_, rings), heap)) = rings.pages().next().zip(self.pools[index].heap.as_ref())
        {
            let recorder = &mut self.shared.recorder;
            let jobs = recorder.write_plain_jobs(&rings.jobs, &rings.parents);
            let params = DispatchParams { lanes: counts.lanes, scratch: counts.scratch, ..jobs };
            for (kernel, threads) in [
                (KernelKind::ScanBlocks, params.lanes.div_ceil(4)),
                (KernelKind::AllocateChildren, 1),
            ] {
                recorder.dispatch(
                    (&heap.emitter, kernel),
                    heap.counters_alone(),
                    params,
                    [],
                    threads,
                );
            }
        }
        self.count_dropped(index, &replaced);
        let base = DispatchParams {
            scratch: free,
            parent_planes: counts.scratch,
            parent_lanes: counts.lanes,
            ..DispatchParams::default()
        };
        self.dispatch(index, EntryPoint::Born, &fresh, base);
        self.shared.spare_jobs.extend([fresh, replaced, rings]);
    }

    fn resolve_grids_on_gpu(&mut self, group: usize, rows: &[Row]) {
        let effect = self.effect;
        let mut members = effect.groups[group].members.iter().copied();
        let has_grids = effect.ir.grids.iter().any(|grid| grid.group == Some(group));
        let Some(index) = members.find(|&it| has_grids && effect.emitters[it].fault.is_none())
        else {
            return;
        };
        let mut jobs = self.shared.take_jobs();
        for &row in rows {
            for grid in grids_of(&effect.ir, &self.instances.states[row], group) {
                let len = grid.len() as u32;
                let job = Job { base: grid.start, len, lanes: len, ..Job::default() };
                jobs.push(0, job, Subject::of(row));
            }
        }
        for (_, page) in jobs.pages() {
            let (emitter, buffers) = (self.emitter_ref(index), self.data.bind(Buffers::default()));
            let params = self.shared.recorder.write_plain_jobs(&page.jobs, &[]);
            let kernel = (&emitter, KernelKind::ResolveGrids);
            self.shared.recorder.dispatch(kernel, buffers, params, [], params.lanes);
        }
        self.shared.spare_jobs.push(jobs);
    }
}
