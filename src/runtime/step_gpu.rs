//! One step of a group of emitters on the GPU: each dispatch covers all of the instances.

use std::ops::Range;

use super::{
    built::{Built, Engine},
    data::{Data, grids_of},
    facts::Facts,
    flow::Flow,
    instance::Instance,
    show::Layer,
    workshop::Workshop,
};
use crate::{
    gpu::{Buffers, DispatchParams, Job, Jobs, Kernels, Pass, Recorder, Table, Window},
    ir::{Code, Emitter},
};

/// The tally that a census adds to, as in `shaders/sim/bindings.wgsl`.
const DROPPED: u32 = 2;

pub struct GpuStep<'a> {
    pub built: &'a Built,
    pub layers: &'a mut [Layer],
    pub instances: &'a mut [Instance],
    pub data: &'a Data,
    pub shop: &'a mut Workshop,
    pub recorder: &'a mut Recorder,
    pub group: usize,
}

impl Workshop {
    /// Adds the uniforms of `codes` to a table, one after another, and gives their row.
    pub fn record(&mut self, table: &mut Table, codes: &[&Code], facts: Facts, data: &Data) -> u32 {
        table.record(|words| {
            codes
                .iter()
                .for_each(|code| facts.write(&code.uniforms, &data.words, &mut self.numbers, words))
        })
    }

    /// Adds the jobs that run `codes` on a subject.
    pub fn assign(
        &mut self,
        jobs: &mut Jobs,
        table: &mut Table,
        codes: &[&Code],
        subject: Subject,
        data: &Data,
    ) {
        let Subject { emitter, flow, particles, facts, owner } = subject;
        for (particles, facts) in flow.stretches(emitter, particles, facts) {
            jobs.add(&flow.ring, particles, self.record(table, codes, facts, data), owner);
        }
    }
}

/// One instance's particles of one emitter, for a dispatch or draw.
pub struct Subject<'a> {
    pub emitter: &'a Emitter,
    pub flow: &'a Flow,
    pub particles: Range<u64>,
    pub facts: Facts<'a>,
    /// The instance's place in its effect's list.
    pub owner: usize,
}

impl Instance {
    /// All of one emitter's particles, at its last step.
    pub fn subject<'a>(&'a self, emitter: &'a Emitter, index: usize, owner: usize) -> Subject<'a> {
        let flow = &self.flows[index];
        let facts = self.stance.facts(emitter, flow, self.steps[emitter.group]);
        Subject { emitter, flow, particles: flow.window.clone(), facts, owner }
    }
}

impl Built {
    pub fn on_gpu(&self, index: usize) -> Option<(&Emitter, &Kernels)> {
        match self.engine(index)? {
            Engine::Gpu(kernels) => Some((&self.ir.emitters[index], kernels)),
            Engine::Cpu(_) => None,
        }
    }
}

impl<'a> GpuStep<'a> {
    /// Children go first, so that none is stepped in the step that it is born in.
    pub fn run(&mut self, active: &[usize]) {
        let members = &self.built.groups[self.group];
        for &index in members.iter().rev() {
            if let Some(program) = self.program(index) {
                self.update(index, program, active);
                self.give_birth(index, program, active);
            }
            if self.program(index).is_none() {
                let emitter = &self.built.ir.emitters[index];
                active
                    .iter()
                    .for_each(|&owner| self.instances[owner].flows[index].switch_off(emitter));
            }
        }
        self.settle_grids(active);
    }

    /// Brings the group's standing populations to their counts, without taking a step.
    pub fn refill(&mut self, active: &[usize]) {
        for &index in &self.built.groups[self.group] {
            if let Some(program) = self.program(index).filter(|(emitter, _)| emitter.is_standing())
            {
                self.give_birth(index, program, active);
            }
        }
    }

    fn program(&self, index: usize) -> Option<(&'a Emitter, &'a Kernels)> {
        self.built.on_gpu(index).filter(|_| self.layers[index].fault.is_none())
    }

    /// The most particles that an emitter may keep in one instance.
    fn most(&self, index: usize, emitter: &Emitter, owner: usize) -> u64 {
        let flow = &self.instances[owner].flows[index];
        flow.capacity().min(self.shop.affordable(flow.ring.len().into(), emitter.particle_bytes()))
    }

    /// Makes a ring long enough for `needed` particles, and for all that its amounts lead to.
    fn fit(
        &mut self,
        index: usize,
        (emitter, kernels): (&Emitter, &Kernels),
        owner: usize,
        needed: u64,
    ) {
        let most = self.most(index, emitter, owner);
        let wanted = (self.instances[owner].room(index) as u64).max(needed).min(most);
        let (flow, layer) = (&mut self.instances[owner].flows[index], &mut self.layers[index]);
        let (len, before) = (u64::from(flow.ring.len()), layer.bytes());
        let Some(heap) = layer.heap.as_mut().filter(|_| wanted > len) else { return };
        let len = wanted.max(len + len / 2).min(most) as u32;
        if let Err(cause) =
            heap.resize(&mut flow.ring, len, flow.window.clone(), kernels, self.recorder)
        {
            layer.fail(emitter, &cause);
        }
        self.shop.room = (self.shop.room + before).saturating_sub(layer.bytes());
    }

    fn update(
        &mut self,
        index: usize,
        program @ (emitter, kernels): (&Emitter, &'a Kernels),
        active: &[usize],
    ) {
        let mut jobs = self.shop.take_jobs();
        for &owner in active {
            if emitter.payload().is_some()
                && self.instances[owner].flows[index].ring.len()
                    < self.instances[owner].room(index) as u32
            {
                self.fit(index, program, owner, 0);
            }
            let Instance { stance, flows, steps, .. } = &mut self.instances[owner];
            let (flow, step) = (&mut flows[index], steps[self.group]);
            flow.expire(emitter, step, stance.dt, stance.state.stop);
            if std::mem::take(&mut flow.stale) {
                self.layers[index]
                    .heap
                    .iter()
                    .for_each(|heap| heap.rewind(&flow.ring, true, kernels, self.recorder));
            }
            if let Some(update) = emitter.update.as_ref().filter(|_| !flow.is_empty()) {
                let codes =
                    &[&update.code, &emitter.born.code][..1 + usize::from(update.reborn.is_some())];
                let record = self.shop.record(
                    &mut self.recorder.table,
                    codes,
                    stance.facts(emitter, flow, step),
                    self.data,
                );
                jobs.add(&flow.ring, flow.window.clone(), record, owner);
            }
        }
        if let Some(update) = &kernels.update {
            self.dispatch(index, update, &jobs, DispatchParams::default());
        }
        self.shop.jobs.push(jobs);
    }

    fn give_birth(
        &mut self,
        index: usize,
        program @ (emitter, kernels): (&Emitter, &'a Kernels),
        active: &[usize],
    ) {
        let (mut jobs, mut replaced) = (self.shop.take_jobs(), self.shop.take_jobs());
        for &owner in active.iter().filter(|_| emitter.payload().is_none()) {
            let most = self.most(index, emitter, owner);
            let Instance { stance, flows, steps, .. } = &mut self.instances[owner];
            let step = steps[self.group];
            let batches = flows[index].due(emitter, stance.interval(step), most);
            if batches.is_empty() {
                continue;
            }
            let count: u64 = batches.iter().map(|batch| batch.size).sum();
            let needed = (flows[index].len() + count).min(most);
            if needed > flows[index].ring.len().into() {
                self.fit(index, program, owner, needed);
            }
            let Instance { stance, flows, .. } = &mut self.instances[owner];
            let (flow, table) = (&mut flows[index], &mut self.recorder.table);
            let admission = flow.admission(count, most.min(flow.ring.len().into()));
            self.layers[index].tally.add(count, admission.skipped);
            if !admission.replaced.is_empty() {
                let (particles, facts) =
                    (admission.replaced.clone(), stance.facts(emitter, flow, step));
                let subject = Subject { emitter, flow, particles, facts, owner };
                self.shop.assign(&mut replaced, table, &[&emitter.is_alive], subject, self.data);
            }
            flow.admit(emitter, &admission, step);
            for batch in batches {
                let facts = stance.birth_facts(emitter, flow, step, batch);
                if !emitter.born.code.program.outputs.is_empty() {
                    let record = self.shop.record(table, &[&emitter.born.code], facts, self.data);
                    jobs.add(&flow.ring, batch.among(&admission.fresh), record, owner);
                }
            }
        }
        self.count_dropped(index, kernels, &replaced);
        self.dispatch(index, &kernels.born, &jobs, DispatchParams::default());
        self.shop.jobs.extend([jobs, replaced]);
    }

    fn buffers(&self, index: usize, page: usize) -> Buffers {
        self.data.with(
            self.layers[index].heap.as_ref().map(|heap| heap.buffers(page)).unwrap_or_default(),
        )
    }

    fn count_dropped(&mut self, index: usize, kernels: &Kernels, replaced: &Jobs) {
        for (page, jobs) in replaced.pages() {
            let call = DispatchParams { counter: DROPPED, ..self.recorder.table.jobs(jobs) };
            self.recorder.run(
                &kernels.survey.pipeline,
                self.buffers(index, page),
                call,
                &kernels.survey.tunables,
                call.lanes,
            );
        }
    }

    /// Runs a kernel, then gives birth to the children that it asked for. `place` says where in
    /// the scratch buffer its own planes and its parents' are.
    fn dispatch(&mut self, index: usize, pass: &Pass, jobs: &Jobs, place: DispatchParams) {
        for (page, jobs) in jobs.pages() {
            let call = DispatchParams {
                scratch: place.scratch,
                parent_planes: place.parent_planes,
                parent_lanes: place.parent_lanes,
                ..self.recorder.table.jobs(jobs)
            };
            let end = call.scratch + pass.planes.count * call.lanes;
            self.recorder.reserve_scratch(end.into());
            self.recorder.run(
                &pass.pipeline,
                self.buffers(index, page),
                call,
                &pass.tunables,
                call.lanes,
            );
            for &(site, plane) in &pass.planes.sites {
                self.adopt(
                    index,
                    site,
                    jobs,
                    DispatchParams { scratch: call.scratch + plane * call.lanes, ..call },
                    end,
                );
            }
        }
    }

    /// `counts` is the call of the parents, at the planes of this `emit`. The scratch buffer is
    /// unused from `free` on.
    fn adopt(
        &mut self,
        parent: usize,
        site: usize,
        parents: &[Job],
        counts: DispatchParams,
        free: u32,
    ) {
        let index = self.built.ir.emitters[parent].sites[site].child;
        let Some((emitter, kernels)) = self.program(index) else { return };
        let Some(children) = &kernels.children else { return };
        let (mut rings, mut replaced, mut fresh) =
            (self.shop.take_jobs(), self.shop.take_jobs(), self.shop.take_jobs());
        for family in parents.chunk_by(|a, b| a.owner == b.owner) {
            let owner = family[0].owner;
            let instance = &mut self.instances[owner as usize];
            let room = instance.room(index);
            let Instance { stance, flows, steps, demands, .. } = instance;
            let (flow, step) = (&mut flows[index], steps[self.group]);
            let Some((page, ring)) = flow.ring.jobs(0..0).next() else { continue };
            let parents = [family[0].first, family[family.len() - 1].end()];
            let most = f64::from(parents[1] - parents[0]) * demands[parent].sites[site].1.ceil();
            let ring = Job { lanes: (most as u32).clamp(1, ring.len), parents, owner, ..ring };
            flow.last_fed = Some(step);
            let (facts, table) = (stance.facts(emitter, flow, step), &mut self.recorder.table);
            rings.push(0, ring);
            // A ring that is longer than all that can be alive replaces only the dead.
            if room >= flow.capacity() as f64 || room > ring.len.into() {
                let record = self.shop.record(table, &[&emitter.is_alive], facts, self.data);
                replaced.push(page, Job { record, ..ring.over(Window::Replaced) });
            }
            let record = self.shop.record(table, &[&emitter.born.code], facts, self.data);
            fresh.push(page, Job { record, ..ring.over(Window::Fresh) });
        }
        if let Some((_, rings)) = rings.pages().next() {
            let counters = Buffers {
                counters: self.layers[index].heap.as_ref().map(|heap| heap.counters.clone()),
                ..Buffers::default()
            };
            let call = DispatchParams {
                lanes: counts.lanes,
                scratch: counts.scratch,
                ..self.recorder.table.jobs(rings)
            };
            self.recorder.run(
                &children.scan_blocks,
                counters.clone(),
                call,
                &[],
                call.lanes.div_ceil(4),
            );
            self.recorder.run(&children.place_children, counters, call, &[], 1);
        }
        self.count_dropped(index, kernels, &replaced);
        let place = DispatchParams {
            scratch: free,
            parent_planes: counts.scratch,
            parent_lanes: counts.lanes,
            ..DispatchParams::default()
        };
        self.dispatch(index, &kernels.born, &fresh, place);
        self.shop.jobs.extend([rings, replaced, fresh]);
    }

    fn settle_grids(&mut self, active: &[usize]) {
        let mut members =
            self.built.groups[self.group].iter().filter_map(|&index| self.built.on_gpu(index));
        let Some(pipeline) = members.find_map(|(_, kernels)| kernels.settle_grids.as_ref()) else {
            return;
        };
        let mut jobs = self.shop.take_jobs();
        for &owner in active {
            for grid in grids_of(&self.built.ir, &self.instances[owner].stance.state, self.group) {
                jobs.push(
                    0,
                    Job {
                        base: grid.start,
                        len: grid.len() as u32,
                        lanes: grid.len() as u32,
                        ..Job::default()
                    },
                );
            }
        }
        for (_, jobs) in jobs.pages() {
            let call = self.recorder.table.jobs(jobs);
            self.recorder.run(pipeline, self.data.with(Buffers::default()), call, &[], call.lanes);
        }
        self.shop.jobs.push(jobs);
    }
}
