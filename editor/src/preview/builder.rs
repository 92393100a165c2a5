//! Compiling off the frame's thread.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::Duration,
};

use mizzle::{EmitterPlan, Loaded, Loader, Pack, Tier};

/// How each effect's emitters run, by the effect's name.
pub type Plans = BTreeMap<String, Vec<EmitterPlan>>;

pub(super) enum Built {
    Effects(Loaded),
    /// These follow, so that they never hold up the picture.
    Plans(Plans),
}

/// Only the newest request is worked on. Dropping the builder ends its thread.
pub(super) struct Builder {
    requests: Sender<(u64, Pack, Tier)>,
    results: Receiver<(u64, Built)>,
    asked: u64,
    loaded: u64,
    answered: u64,
}

impl Builder {
    pub fn start(loader: Loader, wake: Arc<dyn Fn() + Send + Sync>) -> Self {
        let (requests, inbox) = mpsc::channel::<(u64, Pack, Tier)>();
        let (outbox, results) = mpsc::channel();
        thread::spawn(move || {
            let (mut plans, mut next) = (Plans::new(), None);
            let deliver = |result| {
                outbox.send(result).ok();
                wake();
            };
            while let Some(request) = next.take().or_else(|| inbox.recv().ok()) {
                let (number, pack, tier) = inbox.try_iter().last().unwrap_or(request);
                deliver((number, Built::Effects(loader.load(&pack, &tier))));
                // An effect with errors keeps running as it was, and so keeps its plans.
                plans.retain(|effect, _| pack.effects().contains_key(effect));
                for effect in pack.effects().keys() {
                    next = next.or_else(|| inbox.try_recv().ok());
                    if next.is_none()
                        && let Ok(plan) = mizzle::explain(&pack, effect, &tier, None)
                    {
                        plans.insert(effect.clone(), plan);
                    }
                }
                if next.is_none() {
                    deliver((number, Built::Plans(plans.clone())));
                }
            }
        });
        Self { requests, results, asked: 0, loaded: 0, answered: 0 }
    }

    pub fn request(&mut self, pack: &Pack, tier: &Tier) {
        self.asked += 1;
        self.requests.send((self.asked, pack.clone(), tier.clone())).ok();
    }

    /// Takes what has been built, waiting up to `patience` for the first of it.
    pub fn results(&mut self, patience: Duration) -> Vec<Built> {
        let first = self.results.recv_timeout(patience).ok();
        let results: Vec<_> = first.into_iter().chain(self.results.try_iter()).collect();
        let planned = results.iter().filter(|(_, built)| matches!(built, Built::Plans(_)));
        self.answered = planned.map(|&(number, _)| number).max().unwrap_or(self.answered);
        self.loaded = results.last().map_or(self.loaded, |&(number, _)| number);
        results.into_iter().map(|(_, built)| built).collect()
    }

    pub fn has_loaded_all(&self) -> bool {
        self.loaded == self.asked
    }

    pub fn is_busy(&self) -> bool {
        self.answered < self.asked
    }
}
