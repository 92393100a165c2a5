//! Evaluating emitters' amounts, and the slots that they need.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{
    column::Row,
    effect::EffectContext,
    inputs::{Moment, Subject},
    pool::EmitterPool,
    uniforms::CHUNK,
};
use crate::ir::{Demand, ENDLESS};

/// Whether the peaks of earlier amounts still count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Peaks {
    Keep,
    Forget,
}

/// Sets a demand that instances may share, and says whether it changed. It allocates only if the
/// old value is shared and the new one is not the `neighbour`'s.
fn assign(slot: &mut Arc<Demand>, value: &Demand, neighbour: Option<&Arc<Demand>>) -> bool {
    if **slot == *value {
        return false;
    }
    match (Arc::get_mut(slot), neighbour) {
        (Some(own), _) => own.clone_from(value),
        (None, Some(neighbour)) if **neighbour == *value => *slot = neighbour.clone(),
        (None, _) => *slot = Arc::new(value.clone()),
    }
    true
}

/// The demands of all of an instance's emitters, at their peaks.
pub fn peaks_of(pools: &[EmitterPool], row: Row) -> SmallVec<[&Demand; 16]> {
    pools.iter().map(|pool| &*pool.peaks[row]).collect()
}

fn forget_required_slots(pools: &mut [EmitterPool], row: Row) {
    for pool in pools {
        pool.required_slots[row] = f64::NAN;
    }
}

impl EffectContext<'_> {
    /// Evaluates one emitter's amounts in these instances, at its current step.
    pub fn evaluate_amounts(&mut self, index: usize, rows: &[Row], peaks: Peaks) {
        let (effect, dt) = (self.effect, self.instances.dt);
        let emitter = &effect.ir.emitters[index];
        let mut evaluator = std::mem::take(&mut self.shared.evaluator);
        let mut subjects = std::mem::take(&mut self.shared.subjects);
        for rows in rows.chunks(CHUNK) {
            subjects.clear();
            subjects.extend(rows.iter().copied().map(Subject::of));
            let (inputs, _) = self.inputs(index, Moment::Step, &[]);
            let outputs = evaluator.evaluate(emitter.amounts.program(), &inputs, &subjects);
            for (nth, &row) in rows.iter().enumerate() {
                let demand = Demand::read(emitter.births, &emitter.sites, outputs.of_instance(nth));
                let pool = &mut self.pools[index];
                let (own, neighbour) = pool.instances.with_previous(row);
                assign(&mut own.demand, &demand, neighbour.map(|it| &it.demand));
                own.raise_longest_life(dt);
                let (peak, neighbour) = pool.peaks.with_previous(row);
                let raised = match peaks {
                    Peaks::Keep => peak.raised_to(&demand),
                    Peaks::Forget => demand,
                };
                if assign(peak, &raised, neighbour) || peaks == Peaks::Forget {
                    forget_required_slots(self.pools, row);
                }
            }
        }
        self.shared.evaluator = evaluator;
        self.shared.subjects = subjects;
    }

    /// Adds the births of a moving instance's `per_meter` to an emitter's peak rate.
    pub fn raise_peak_for_movement(&mut self, index: usize, row: Row) {
        let Some(movement) = self.instances.movement(row) else { return };
        let pool = &mut self.pools[index];
        let (amounts, speed) =
            (pool.instances[row].amounts(), movement.transform.distance / self.instances.dt);
        let rate = amounts.rate + amounts.per_meter.min(ENDLESS) * speed;
        if rate > pool.peaks[row].amounts.rate {
            Arc::make_mut(&mut pool.peaks[row]).amounts.rate = rate;
            forget_required_slots(self.pools, row);
        }
    }

    /// The slots that an emitter needs in one instance so that no particle is dropped.
    #[inline]
    pub fn required_slots(&mut self, index: usize, row: Row) -> f64 {
        if self.pools[index].required_slots[row].is_nan() {
            let required = Demand::capacities(&peaks_of(self.pools, row), self.instances.dt);
            for (pool, slots) in self.pools.iter_mut().zip(required) {
                pool.required_slots[row] = slots;
            }
        }
        self.pools[index].required_slots[row]
    }
}
