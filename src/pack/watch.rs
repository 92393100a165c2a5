//! Reloading a pack when its files change.
//!
//! A file system event is only a hint. The files are read again and compared, so scratch files,
//! repeated events and saves that change nothing have no effect.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, PoisonError,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use notify::{Config, Event, EventKindMask, PollWatcher, RecommendedWatcher, Watcher as _};

use super::{Pack, disk, files::Files, watch_list::WatchList};
use crate::{Diagnostic, Diagnostics};

/// After this long without an event, a save is taken to be over.
const QUIET: Duration = Duration::from_millis(15);
/// The longest that an unbroken run of events may put off a reload.
const LONGEST_DELAY: Duration = Duration::from_millis(250);
/// How long a file that has vanished or become empty is taken to be in the middle of a save.
const GRACE: Duration = Duration::from_millis(750);
/// How soon a watch that could not be renewed is tried again.
const RETRY: Duration = Duration::from_millis(250);

type Mailbox = Arc<Mutex<Option<Result<Pack, Diagnostics>>>>;

/// Watches a folder, an archive, or a lone effect and the files that it names. Watching ends when
/// the watcher is dropped.
///
/// Make the watcher first and then call [`Pack::load`], so that no save falls between the two. The
/// pack need not load, or even exist, at first.
#[derive(Debug)]
pub struct Watcher {
    mailbox: Mailbox,
    messages: Sender<Message>,
}

enum Message {
    Changed(notify::Result<Event>),
    Stop,
}

impl Watcher {
    /// Watches through the system's notifications. `wake` is called, on another thread, whenever
    /// [`poll`](Self::poll) has something new.
    ///
    /// # Errors
    ///
    /// The system refuses the watch, or the watching thread cannot start.
    pub fn new(
        path: impl AsRef<Path>,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self, Diagnostics> {
        Self::start(path.as_ref(), None, wake)
    }

    /// Watches by looking at the files every `interval`. This is for network drives and shared
    /// folders, where notifications can silently fail to arrive.
    ///
    /// # Errors
    ///
    /// The files cannot be scanned, or the watching thread cannot start.
    pub fn polling(
        path: impl AsRef<Path>,
        interval: Duration,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self, Diagnostics> {
        Self::start(path.as_ref(), Some(interval), wake)
    }

    /// The newest snapshot, or why it does not load, if the files have changed since the last
    /// call. It never waits for the disk.
    pub fn poll(&self) -> Option<Result<Pack, Diagnostics>> {
        self.mailbox.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    fn start(
        path: &Path,
        interval: Option<Duration>,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self, Diagnostics> {
        let refuse = |error: &dyn std::error::Error| {
            Diagnostic::in_file(&path.to_string_lossy(), format!("it cannot be watched: {error}"))
        };
        let (sender, receiver) = mpsc::channel();
        let watcher = Self { mailbox: Mailbox::default(), messages: sender.clone() };
        let location = std::path::absolute(path).map_err(|error| refuse(&error))?;
        let mut state = WatchThread {
            location,
            label: path.into(),
            interval,
            sender,
            list: WatchList::default(),
            backend: None,
        };
        let (current, watched) = state.read();
        watched.map_err(|error| refuse(&error))?;

        let mailbox = watcher.mailbox.clone();
        let deliver = move |pack| {
            *mailbox.lock().unwrap_or_else(PoisonError::into_inner) = Some(pack);
            wake();
        };
        (thread::Builder::new().name("mizzle watcher".into()))
            .spawn(move || state.run(&receiver, current, deliver))
            .map_err(|error| refuse(&error))?;
        Ok(watcher)
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        // An error means that the thread has already ended.
        self.messages.send(Message::Stop).ok();
    }
}

type Reading = Result<Files, Diagnostic>;

/// The watching thread's state.
struct WatchThread {
    location: PathBuf,
    label: PathBuf,
    interval: Option<Duration>,
    sender: Sender<Message>,
    list: WatchList,
    backend: Option<Box<dyn notify::Watcher + Send>>,
}

impl WatchThread {
    fn run(
        mut self,
        messages: &Receiver<Message>,
        mut current: Reading,
        deliver: impl Fn(Result<Pack, Diagnostics>),
    ) {
        let mut last_good = None;
        let mut grace_ends: Option<Instant> = None;
        let mut retry = None;
        while self.wait(messages, grace_ends.into_iter().chain(retry).min()) {
            let (reading, watched) = self.read();
            let now = Instant::now();
            retry = watched.err().map(|_| now + RETRY);
            if looks_half_saved(&current, &reading) && now < *grace_ends.get_or_insert(now + GRACE)
            {
                continue;
            }
            grace_ends = None;
            if reading != current {
                current = reading.clone();
                let pack =
                    reading.map_err(Into::into).and_then(|new| Pack::new(new, last_good.as_ref()));
                last_good = pack.as_ref().ok().cloned().or(last_good);
                deliver(pack);
            }
        }
    }

    /// Waits for a change to settle, or for `deadline`. False means stop.
    fn wait(&mut self, messages: &Receiver<Message>, mut deadline: Option<Instant>) -> bool {
        let mut latest = None;
        loop {
            let left = deadline.map_or(Duration::MAX, |at| at.duration_since(Instant::now()));
            if left.is_zero() {
                return true;
            }
            let event = match messages.recv_timeout(left) {
                Ok(Message::Changed(event)) => event,
                Err(RecvTimeoutError::Timeout) => return true,
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return false,
            };
            match event {
                Ok(event) if self.list.is_broken_by(&event) => self.backend = None,
                Ok(event) if !self.list.concerns(&event) => continue,
                _ => {}
            }
            let now = Instant::now();
            deadline = Some((now + QUIET).min(*latest.get_or_insert(now + LONGEST_DELAY)));
        }
    }

    /// Reads the pack, and renews the watches if the files that matter have changed. A change made
    /// before a new watch began would be missed, so the pack is read again after each renewal.
    fn read(&mut self) -> (Reading, notify::Result<()>) {
        loop {
            let reading = disk::open(&self.location, &self.label);
            let list = WatchList::new(&self.location, reading.as_ref().ok());
            if self.backend.is_some() && list == self.list {
                return (reading, Ok(()));
            }
            self.list = list;
            if let Err(error) = self.watch() {
                return (reading, Err(error));
            }
        }
    }

    fn watch(&mut self) -> notify::Result<()> {
        self.backend = None;
        let sender = self.sender.clone();
        let forward = move |event| drop(sender.send(Message::Changed(event)));
        // The default also reports that a file was opened, and so our own reads.
        let config =
            Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let mut backend: Box<dyn notify::Watcher + Send> = match self.interval {
            Some(every) => Box::new(PollWatcher::new(forward, config.with_poll_interval(every))?),
            None => Box::new(RecommendedWatcher::new(forward, config)?),
        };
        for (folder, mode) in self.list.folders() {
            backend.watch(folder, mode)?;
        }
        self.backend = Some(backend);
        Ok(())
    }
}

/// Whether a file has vanished or been emptied, as editors briefly leave one that they are saving.
/// Delivering that state would blank a running effect. On Windows, a new file may be locked
/// instead, and no event is sent when the lock ends.
fn looks_half_saved(before: &Reading, after: &Reading) -> bool {
    let (Ok(before), Ok(after)) = (before, after) else { return before.is_ok() };
    let has_content = |files: &Files, path| matches!(files.contents.get(path), Some(Ok(bytes)) if !bytes.is_empty());
    let is_needed = |path| after.lone.as_ref().is_none_or(|lone| lone.needs.contains(path));
    (before.contents.keys())
        .any(|path| is_needed(path) && has_content(before, path) && !has_content(after, path))
        || after
            .contents
            .iter()
            .any(|(path, it)| it.is_err() && !before.contents.contains_key(path))
}
