//! Compiling off the frame's thread.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::Duration,
};

use mizzle::{EmitterPlan, Loaded, Loader, Pack, Tier};

/// How each effect's emitters run, by the effect's name.
pub type Plans = BTreeMap<String, Arc<Vec<EmitterPlan>>>;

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
            let (mut planner, mut next) = (Planner::default(), None);
            let deliver = |result| {
                outbox.send(result).ok();
                wake();
            };
            while let Some(request) = next.take().or_else(|| inbox.recv().ok()) {
                let (number, pack, tier) = inbox.try_iter().last().unwrap_or(request);
                deliver((number, Built::Effects(loader.load(&pack, &tier))));
                planner.follow(&pack, &tier);
                while next.is_none() && planner.plan_one() {
                    next = inbox.try_recv().ok();
                }
                if next.is_none() {
                    deliver((number, Built::Plans(planner.plans.clone())));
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

/// Works out the plans of only those effects that an edit can have reached.
#[derive(Default)]
struct Planner {
    plans: Plans,
    known: Option<(Pack, Tier)>,
    outdated: BTreeSet<String>,
}

impl Planner {
    fn follow(&mut self, pack: &Pack, tier: &Tier) {
        let old = self.known.replace((pack.clone(), tier.clone()));
        let old = old.filter(|(old, old_tier)| {
            (old_tier, old.tiers(), old.step()) == (tier, pack.tiers(), pack.step())
        });
        let has_changed =
            |path: &str| old.as_ref().is_none_or(|(old, _)| old.bytes(path) != pack.bytes(path));
        let is_any_changed = pack.files().any(|(path, _)| has_changed(path));
        for (effect, path) in pack.effects() {
            // Only text in quotes can name another file.
            let names_files = pack.bytes(path).is_ok_and(|bytes| bytes.contains(&b'"'));
            if has_changed(path) || names_files && is_any_changed {
                self.outdated.insert(effect.clone());
            }
        }
        self.plans.retain(|effect, _| pack.effects().contains_key(effect));
    }

    /// Gives whether there was one left to do.
    fn plan_one(&mut self) -> bool {
        let Some((effect, (pack, tier))) = self.outdated.pop_first().zip(self.known.as_ref())
        else {
            return false;
        };
        // An effect with errors keeps running as it was, and so keeps its plans.
        if let Ok(plans) = mizzle::explain(pack, &effect, tier, None) {
            self.plans.insert(effect, plans.into());
        }
        true
    }
}
