//! One running copy of an effect.

use glam::DVec3;
use smallvec::SmallVec;

use super::{
    Group, Handle, Pose,
    built::Built,
    facts::{Facts, Shown, State},
    flow::Flow,
    memo::Versioned,
    reach::Reach,
    schedule::{Batch, Interval, SLACK, later},
    track::{Placement, Track},
};
use crate::ir::{Demand, Emitter, MAX_PREWARM, horizon};

/// Anchors lie on a grid this many metres wide, so that an `f32` holds one exactly.
const ANCHOR_GRID: f64 = 64.0;

/// What an instance's emitters share.
#[derive(Default)]
pub struct Stance {
    pub state: Versioned<State>,
    pub placement: Versioned<Placement>,
    pub dt: f64,
    /// In the frame before the last prepared one.
    pub shown: Shown,
}

#[derive(Default)]
pub struct Instance {
    pub handle: Handle,
    /// Its place in the order of all spawns.
    pub serial: u64,
    /// The game's clock when its own was 0.
    pub started: f64,
    pub group: Group,
    pub speed: f64,
    pub hidden: bool,
    pub clock: f64,
    /// Seconds that the last prepared frame is ahead of its last step.
    pub lead: f64,
    /// Earlier steps only catch up, and send no signals.
    pub first_live_step: i64,
    pub stance: Stance,
    pub track: Track,
    /// Where it will be at the end of the next update.
    pub destination: Option<Pose>,
    /// The step that the placement is for, while it moves.
    pub placed: Option<i64>,
    /// The last step that each group of emitters has completed.
    pub steps: SmallVec<[i64; 8]>,
    pub flows: Vec<Flow>,
    /// Each emitter's, at its peak.
    pub demands: Vec<Demand>,
    /// The slots that those need; empty when they have changed.
    pub rooms: Vec<f64>,
    /// Whether a parameter has changed since the amounts were worked out.
    pub touched: bool,
    /// In the last prepared frame, unless it has jumped since.
    pub shown: Option<Shown>,
    pub reach: Reach,
}

impl Stance {
    pub fn facts<'a>(&'a self, emitter: &Emitter, flow: &'a Flow, step: i64) -> Facts<'a> {
        Facts {
            state: &self.state,
            placement: &self.placement,
            emitter_seed: emitter.seed,
            step,
            dt: self.dt,
            lead: 0.0,
            shown: &self.shown,
            emitting: (step as f64 + SLACK) * self.dt < flow.amounts.end(self.state.stop),
            batch: Batch { size: flow.window.end, ..Batch::default() },
            birth: flow.births.front().filter(|_| !emitter.is_replayed()),
            memo: Some((&flow.memo, self.state.version() + self.placement.version())),
        }
    }

    /// The facts for one batch of births. A single birth is remembered, as is each that is replayed.
    pub fn birth_facts<'a>(
        &'a self,
        emitter: &Emitter,
        flow: &'a mut Flow,
        step: i64,
        batch: Batch,
    ) -> Facts<'a> {
        let batch =
            if emitter.is_standing() { self.facts(emitter, flow, step).batch } else { batch };
        if emitter.single_birth && flow.births.is_empty() || emitter.is_replayed() && batch.size > 0
        {
            let memo = std::mem::take(&mut flow.spare_memo);
            let birth = Facts { batch, ..self.facts(emitter, flow, step) }.snapshot(memo);
            flow.births.push_back(birth);
        }
        Facts { batch, ..self.facts(emitter, flow, step) }
    }

    pub fn interval(&self, step: i64) -> Interval {
        let (dt, stop) = (self.dt, self.state.stop);
        Interval {
            from: (step - 1) as f64 * dt,
            to: step as f64 * dt,
            dt,
            stop,
            distance: self.placement.distance,
        }
    }
}

impl Instance {
    /// The last step that its clock has reached.
    pub fn target(&self) -> i64 {
        (self.clock / self.stance.dt + SLACK).floor() as i64
    }

    /// The last step that a group may take. One that is prewarmed waits for its `delay`, and then
    /// catches up.
    pub fn target_of(&self, built: &Built, group: usize) -> i64 {
        let own = built.groups[group]
            .iter()
            .filter(|&&index| built.ir.emitters[index].payload().is_none());
        let mut amounts = own.map(|&index| &self.flows[index].amounts);
        let (mut start, dt) = (f64::INFINITY, self.stance.dt);
        let waits = amounts.all(|it| {
            start = start.min(it.start());
            it.prewarm > 0.0 && self.clock + SLACK * dt < it.delay
        });
        if waits { self.target().min((start / dt - 1.0).floor() as i64) } else { self.target() }
    }

    /// Puts it somewhere without a path that leads there.
    pub fn place(&mut self, pose: Pose) {
        self.track.restart(self.clock, pose);
        (self.destination, self.placed) = (None, None);
        *self.stance.placement = Placement::still(&pose, self.stance.state.anchor);
    }

    pub fn anchor_at(&mut self, position: DVec3) {
        self.stance.state.anchor = (position / ANCHOR_GRID).round() * ANCHOR_GRID;
    }

    pub fn advance(&mut self, seconds: f64) {
        let needed = (self.target() - 1) as f64 * self.stance.dt;
        let before = self.clock;
        self.clock = later(before, seconds, self.stance.dt);
        if self.track.is_still() {
            if self.destination.is_none() {
                return;
            }
            self.track.restart(before, *self.track.latest());
        }
        self.track.extend(self.clock, self.destination.take(), needed);
        if self.track.is_still() {
            self.place(*self.track.latest());
        }
    }

    /// Starts the next step of a group, and gives its number.
    pub fn begin_step(
        &mut self,
        built: &Built,
        group: usize,
        data: &[f32],
        scratch: &mut Vec<f64>,
    ) -> i64 {
        self.steps[group] += 1;
        let (step, dt) = (self.steps[group], self.stance.dt);
        if !self.track.is_still() && self.placed.replace(step) != Some(step) {
            *self.stance.placement =
                self.track.placement(step as f64 * dt, dt, self.stance.state.anchor);
        }
        if std::mem::take(&mut self.touched) {
            (0..self.flows.len()).for_each(|index| self.measure(built, index, step, data, scratch));
        }
        for &index in &built.groups[group] {
            if !built.steady[index] {
                self.measure(built, index, step, data, scratch);
            }
            let (flow, peak) = (&self.flows[index], &mut self.demands[index].amounts);
            let rate = flow.amounts.rate
                + flow.amounts.per_meter.min(1e15) * self.stance.placement.distance / dt;
            if rate > peak.rate {
                peak.rate = rate;
                self.rooms.clear();
            }
        }
        step
    }

    /// Works out every emitter's amounts, with no peaks from before, and has all groups at `step`.
    pub fn measure_afresh(
        &mut self,
        built: &Built,
        step: i64,
        data: &[f32],
        scratch: &mut Vec<f64>,
    ) {
        self.demands.clear();
        (0..self.flows.len()).for_each(|index| self.measure(built, index, step, data, scratch));
        self.steps.clear();
        self.steps.resize(built.groups.len(), step);
        self.touched = false;
    }

    fn measure(
        &mut self,
        built: &Built,
        index: usize,
        step: i64,
        data: &[f32],
        scratch: &mut Vec<f64>,
    ) {
        let (emitter, flow) = (&built.ir.emitters[index], &mut self.flows[index]);
        let facts = self.stance.facts(emitter, flow, step);
        let demand = Demand::read(
            emitter.births,
            &emitter.sites,
            emitter.amounts.evaluate(|it| facts.input(it), data, scratch),
        );
        flow.longest_life = flow.longest_life.max(demand.amounts.longest_life);
        flow.amounts = demand.amounts;
        match self.demands.get_mut(index) {
            Some(peak) => peak.raise_to(&demand),
            None => self.demands.push(demand),
        }
        self.rooms.clear();
    }

    pub fn room(&mut self, index: usize) -> f64 {
        if self.rooms.is_empty() {
            Demand::capacities_into(&self.demands, self.stance.dt, &mut self.rooms);
        }
        self.rooms[index]
    }

    /// Sets a new group back to where it must be simulated from, to be right by now. One whose
    /// past never stops mattering gets `patience` seconds.
    pub fn rewind(&mut self, built: &Built, group: usize, patience: f64) {
        let (members, dt, stop) = (&built.groups[group], self.stance.dt, self.stance.state.stop);
        let start =
            members.iter().map(|&index| self.flows[index].amounts.start()).fold(0.0, f64::min);
        let mut first = (start.max(-1e9) / dt + SLACK).floor() as i64;
        if first < self.target() {
            let reach = horizon(&self.demands, members.iter().copied());
            let reach =
                if reach == f64::INFINITY { patience } else { (reach + 4.0 * dt).min(MAX_PREWARM) };
            let earliest = self.target() - (reach / dt).ceil() as i64;
            for &index in members.iter().filter(|_| earliest > first) {
                self.flows[index].skip_to(
                    &built.ir.emitters[index],
                    (earliest - 1) as f64 * dt,
                    dt,
                    stop,
                );
            }
            first = first.max(earliest);
        }
        self.steps[group] = first - 1;
    }

    /// Whether a group has no particles, and will have none.
    pub fn is_spent(&self, built: &Built, group: usize) -> bool {
        let (dt, stop) = (self.stance.dt, self.stance.state.stop);
        built.groups[group].iter().all(|&index| {
            let flow = &self.flows[index];
            flow.is_empty()
                && !flow.has_future(
                    &built.ir.emitters[index],
                    self.steps[group] as f64 * dt,
                    dt,
                    stop,
                )
        })
    }

    pub fn is_finished(&self, built: &Built) -> bool {
        let waits = built.ir.endless && self.stance.state.stop == f64::INFINITY;
        !waits && (0..built.groups.len()).all(|group| self.is_spent(built, group))
    }
}
