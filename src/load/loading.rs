//! Loading a pack while the game goes on drawing.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
    mpsc::{self, Receiver, TryRecvError},
};

use super::{Loaded, Loader};
use crate::{Pack, Tier, compiled::CompiledEffect};

/// A pack on its way to being [`Loaded`], with the pipelines of every tier.
///
/// ```no_run
/// # fn game(loader: mizzle::Loader, pack: mizzle::Pack, tier: mizzle::Tier) -> Result<(), mizzle::Diagnostics> {
/// let mut loading = loader.start(&pack, &tier);
/// let loaded = loop {
///     match loading.poll() {
///         Some(loaded) => break loaded,
///         None => println!("{:.0}%", loading.progress() * 100.0), // Draw a frame here.
///     }
/// };
/// let fx = mizzle::Effects::from_loaded(loaded.strict()?);
/// # Ok(()) }
/// ```
#[must_use]
pub struct Loading {
    loader: Loader,
    pack: Pack,
    tier: Tier,
    /// Each effect counts once for each tier.
    done: Arc<AtomicUsize>,
    state: State,
}

enum State {
    OnThreads(Receiver<Loaded>),
    /// The effects that `poll` has built so far. They are held because a loader keeps only what is in use.
    Incremental(Vec<Arc<CompiledEffect>>),
    Ready(Loaded),
}

impl std::fmt::Debug for Loading {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Loading").field("progress", &self.progress()).finish_non_exhaustive()
    }
}

impl Loader {
    /// Begins to [load every tier](Self::load_every_tier), and returns at once.
    pub fn start(&self, pack: &Pack, tier: &Tier) -> Loading {
        let mut loading = self.start_in_turns(pack, tier);
        // A separate pool leaves rayon's global one free for the steps of a running game. If the load
        // panics, `poll` repeats it on the game's thread, where the panic is seen.
        let builder = rayon::ThreadPoolBuilder::new().thread_name(|_| "mizzle loader".into());
        if let Ok(threads) = builder.panic_handler(drop).build() {
            let (loader, pack, tier, done) =
                (self.clone(), pack.clone(), tier.clone(), loading.done.clone());
            let (sender, receiver) = mpsc::channel();
            threads.spawn(move || {
                let count = || _ = done.fetch_add(1, Ordering::Relaxed);
                sender.send(loader.load_tiers(&pack, &tier, count)).ok();
            });
            loading.state = State::OnThreads(receiver);
        }
        loading
    }

    /// Loads without threads, as [`start`](Self::start) does in a browser: each
    /// [`poll`](Loading::poll) builds the pipelines of one effect on one tier.
    pub fn start_in_turns(&self, pack: &Pack, tier: &Tier) -> Loading {
        Loading {
            loader: self.clone(),
            pack: pack.clone(),
            tier: tier.clone(),
            done: Arc::default(),
            state: State::Incremental(Vec::new()),
        }
    }
}

impl Loading {
    /// Gives the pack once it is ready. DispatchParams it once a frame.
    pub fn poll(&mut self) -> Option<Loaded> {
        let Self { loader, pack, tier, done, state } = self;
        match state {
            State::OnThreads(receiver) => match receiver.try_recv() {
                Ok(loaded) => *state = State::Ready(loaded),
                Err(TryRecvError::Disconnected) => *state = State::Incremental(Vec::new()),
                Err(TryRecvError::Empty) => {}
            },
            State::Incremental(built) => {
                let on_tier = |tier| pack.effects().keys().map(move |name| (tier, name));
                let mut left =
                    pack.tiers().iter().flat_map(on_tier).skip(done.load(Ordering::Relaxed));
                match left.next() {
                    Some((tier, name)) => {
                        built.extend(loader.load_effect(pack, name, tier).0);
                        done.fetch_add(1, Ordering::Relaxed);
                    }
                    None => *state = State::Ready(loader.load_every_tier(pack, tier)),
                }
            }
            State::Ready(_) => {}
        }
        if let State::Ready(loaded) = state { Some(loaded.clone()) } else { None }
    }

    /// The fraction that is done. It reaches 1 when [`poll`](Self::poll) has given the pack.
    pub fn progress(&self) -> f32 {
        let all = self.pack.tiers().len() * self.pack.effects().len() + 1;
        match self.state {
            State::Ready(_) => 1.0,
            _ => self.done.load(Ordering::Relaxed) as f32 / all as f32,
        }
    }
}
