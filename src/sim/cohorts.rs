//! The step in which each particle was born, which tells when it must be dead.
//!
//! A *cohort* is the particles of one step. A steady stream's cohorts follow a straight line, so
//! they are run-length encoded: however long its particles live, it needs one [`CohortRun`].

use std::collections::VecDeque;

/// Consecutive steps, each with a cohort that may be empty.
#[derive(Clone, Copy)]
struct CohortRun {
    first_step: i64,
    last_step: i64,
    /// One past the last index of the first cohort.
    first_end: u64,
    /// `n` steps later, `floor(phase + per_step * n)` more particles have been born.
    phase: f64,
    per_step: f64,
}

impl CohortRun {
    /// One past the last index that is born by `step`.
    #[inline]
    fn end_at(&self, step: i64) -> u64 {
        let born = self.phase + self.per_step * (step - self.first_step) as f64;
        self.first_end + born as i64 as u64
    }

    fn end(&self) -> u64 {
        self.end_at(self.last_step)
    }

    /// Moves `start` past the run's particles that were born by `step`.
    #[inline]
    fn expire(&self, step: i64, start: &mut u64) {
        if self.first_step <= step {
            *start = self.end_at(step.min(self.last_step)).max(*start);
        }
    }

    /// The step and the end of the cohort that holds `index`, which must be below the run's end.
    fn cohort_of(&self, index: u64) -> (i64, u64) {
        let (mut low, mut high) = (self.first_step, self.last_step);
        while low < high {
            let middle = low + (high - low) / 2;
            if self.end_at(middle) > index {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        (low, self.end_at(low))
    }
}

const NO_RUN: CohortRun = CohortRun {
    first_step: -(1 << 60),
    last_step: -(1 << 60),
    first_end: 0,
    phase: 0.0,
    per_step: 0.0,
};

pub struct Cohorts {
    newest: CohortRun,
    /// Oldest first. A box is smaller than the list, which most streams never need.
    #[expect(clippy::box_collection)]
    older: Option<Box<VecDeque<CohortRun>>>,
    has_older: bool,
}

impl Default for Cohorts {
    fn default() -> Self {
        Self { newest: NO_RUN, older: None, has_older: false }
    }
}

impl Cohorts {
    pub fn clear(&mut self) {
        self.newest = NO_RUN;
        self.has_older = false;
        if let Some(older) = &mut self.older {
            older.clear();
        }
    }

    /// Notes that the particles up to `window.end` are born by `step`. `forecast` gives the
    /// `phase` and `per_step` that later births are expected to follow; a wrong one costs only memory.
    #[inline(always)]
    pub fn push(
        &mut self,
        step: i64,
        window: &std::ops::Range<u64>,
        forecast: impl FnOnce() -> (f64, f64),
    ) {
        let run = &mut self.newest;
        if run.last_step < step
            && run.end_at(step) == window.end
            && (run.last_step == step - 1 || run.end_at(step - 1) == run.end())
        {
            run.last_step = step;
            return;
        }
        if run.first_step != step && run.end() > window.start {
            self.older.get_or_insert_default().push_back(*run);
            self.has_older = true;
        }
        let (phase, per_step) = forecast();
        *run =
            CohortRun { first_step: step, last_step: step, first_end: window.end, phase, per_step };
    }

    /// Moves `start` past the particles that were born by `step`, and forgets those before it.
    #[inline(always)]
    pub fn expire(&mut self, step: i64, start: &mut u64) {
        if self.has_older {
            return self.expire_older(step, start);
        }
        self.newest.expire(step, start);
    }

    fn expire_older(&mut self, step: i64, start: &mut u64) {
        if let Some(older) = &mut self.older {
            while let Some(run) = older.front() {
                run.expire(step, start);
                if run.end() > *start {
                    return;
                }
                older.pop_front();
            }
            self.has_older = false;
        }
        self.newest.expire(step, start);
    }

    /// The step and the end of each cohort that has particles from `start` on, oldest first.
    pub fn iter(&self, mut start: u64) -> impl Iterator<Item = (i64, u64)> {
        let mut runs =
            self.older.iter().flat_map(|older| &**older).chain([&self.newest]).peekable();
        std::iter::from_fn(move || {
            while runs.next_if(|run| run.end() <= start).is_some() {}
            let (step, end) = runs.peek()?.cohort_of(start);
            start = end;
            Some((step, end))
        })
    }
}
