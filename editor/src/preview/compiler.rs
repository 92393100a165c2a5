//! Compiles on a background thread, so that the interface keeps drawing.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::Duration,
};

use mizzle::{Loaded, Loader, Pack, Tier, tools::EmitterPlan};

/// How each effect's emitters run, by the effect's name.
pub type Plans = BTreeMap<String, Arc<Vec<EmitterPlan>>>;

pub(super) enum CompileOutput {
    Effects(Loaded),
    /// Plans are sent after the effects, so that they never delay the picture.
    Plans(Plans),
}

/// Compiles the newest request, and skips older ones. Dropping it ends its thread.
pub(super) struct BackgroundCompiler {
    requests: Sender<(u64, Pack, Tier)>,
    results: Receiver<(u64, CompileOutput)>,
    /// The serial number of the last request.
    requested: u64,
    /// The last request whose effects have arrived.
    loaded: u64,
    /// The last request whose plans have arrived.
    planned: u64,
}

impl BackgroundCompiler {
    pub fn start(loader: Loader, wake: Arc<dyn Fn() + Send + Sync>) -> Self {
        let (requests, request_receiver) = mpsc::channel::<(u64, Pack, Tier)>();
        let (result_sender, results) = mpsc::channel();
        thread::spawn(move || {
            let (mut planner, mut next) = (Planner::default(), None);
            let deliver = |result| {
                result_sender.send(result).ok();
                wake();
            };
            while let Some(request) = next.take().or_else(|| request_receiver.recv().ok()) {
                let (number, pack, tier) = request_receiver.try_iter().last().unwrap_or(request);
                deliver((number, CompileOutput::Effects(loader.load(&pack, &tier))));
                planner.mark_outdated(&pack, &tier);
                while next.is_none() && planner.plan_one() {
                    next = request_receiver.try_recv().ok();
                }
                if next.is_none() {
                    deliver((number, CompileOutput::Plans(planner.plans.clone())));
                }
            }
        });
        Self { requests, results, requested: 0, loaded: 0, planned: 0 }
    }

    pub fn request(&mut self, pack: &Pack, tier: &Tier) {
        self.requested += 1;
        self.requests.send((self.requested, pack.clone(), tier.clone())).ok();
    }

    /// Takes the finished results, waiting up to `timeout` for the first.
    pub fn results(&mut self, timeout: Duration) -> Vec<CompileOutput> {
        let first = self.results.recv_timeout(timeout).ok();
        let results: Vec<_> = first.into_iter().chain(self.results.try_iter()).collect();
        for (number, output) in &results {
            self.loaded = *number;
            if matches!(output, CompileOutput::Plans(_)) {
                self.planned = *number;
            }
        }
        results.into_iter().map(|(_, output)| output).collect()
    }

    pub fn has_loaded_all(&self) -> bool {
        self.loaded == self.requested
    }

    pub fn is_busy(&self) -> bool {
        self.planned < self.requested
    }
}

/// Keeps each effect's plans, and recomputes only those that an edit can have affected.
#[derive(Default)]
struct Planner {
    plans: Plans,
    known: Option<(Pack, Tier)>,
    outdated: BTreeSet<String>,
}

impl Planner {
    fn mark_outdated(&mut self, pack: &Pack, tier: &Tier) {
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

    /// Plans one outdated effect. Returns false if there was none.
    fn plan_one(&mut self) -> bool {
        let Some((effect, (pack, tier))) = self.outdated.pop_first().zip(self.known.as_ref())
        else {
            return false;
        };
        // An effect with errors keeps running as it was, and so keeps its plans.
        if let Ok(plans) = mizzle::tools::explain(pack, &effect, tier, None) {
            self.plans.insert(effect, plans.into());
        }
        true
    }
}
