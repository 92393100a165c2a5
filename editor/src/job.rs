//! Long work on a thread of its own, with a progress bar.

use std::{
    ops::ControlFlow,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, Receiver, TryRecvError},
    },
    thread,
};

use egui::{ProgressBar, Ui};
use mizzle::stage::export::ExportError;

use crate::{files::first_error, theme};

#[derive(Default)]
struct Shared {
    progress: Mutex<(f32, String)>,
    is_cancelled: AtomicBool,
}

impl Shared {
    fn progress(&self) -> MutexGuard<'_, (f32, String)> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Dropping a job cancels it.
pub struct Job<T> {
    shared: Arc<Shared>,
    result: Receiver<Result<T, ExportError>>,
}

impl<T: Send + 'static> Job<T> {
    /// Runs `work` on a new thread. `work` reports to its callback the fraction done and the
    /// current task, and stops when the callback returns `Break`.
    pub fn start(
        context: &egui::Context,
        work: impl FnOnce(&dyn Fn(f64, &str) -> ControlFlow<()>) -> Result<T, ExportError>
        + Send
        + 'static,
    ) -> Self {
        let (sender, result) = mpsc::channel();
        let shared = Arc::<Shared>::default();
        let context = context.clone();
        let job = Self { shared: shared.clone(), result };
        thread::spawn(move || {
            let outcome = work(&|share, doing| {
                let now = ((share * 200.0).floor() as f32 / 200.0, doing.to_owned());
                // A repaint takes time from the work, so only a visible change requests one.
                if std::mem::replace(&mut *shared.progress(), now.clone()) != now {
                    context.request_repaint();
                }
                if shared.is_cancelled.load(Relaxed) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
            sender.send(outcome).ok();
            context.request_repaint();
        });
        job
    }

    /// The job's result or error message, or `None` while it is still running.
    pub fn finished(&self) -> Option<Result<T, String>> {
        match self.result.try_recv() {
            Ok(Err(ExportError::Diagnostics(errors))) => Some(Err(first_error(errors))),
            Ok(result) => Some(result.map_err(|error| error.to_string())),
            Err(TryRecvError::Disconnected) => Some(Err("The work ended unexpectedly.".into())),
            Err(TryRecvError::Empty) => None,
        }
    }

    pub fn progress_bar(&self, ui: &mut Ui) {
        let (share, doing) = self.shared.progress().clone();
        ui.label(theme::muted(format!("{:.0}%  {doing}", share * 100.0)));
        ui.add(ProgressBar::new(share).desired_height(theme::GAP).fill(theme::ACCENT))
            .accessible_name("Progress");
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.shared.is_cancelled.store(true, Relaxed);
    }
}
