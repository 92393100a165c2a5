//! Long work on a thread of its own, with a progress bar.

use std::{
    ops::ControlFlow,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
        mpsc::{self, Receiver},
    },
    thread,
};

use egui::{ProgressBar, Ui};

use crate::theme;

#[derive(Default)]
struct Shared {
    permille: AtomicU32,
    is_cancelled: AtomicBool,
}

/// Dropping a job cancels it.
pub struct Job<T> {
    shared: Arc<Shared>,
    result: Receiver<T>,
}

impl<T: Send + 'static> Job<T> {
    /// `work` is given a callback that takes the share done, and says whether to go on.
    pub fn start(
        context: &egui::Context,
        work: impl FnOnce(&dyn Fn(f64) -> ControlFlow<()>) -> T + Send + 'static,
    ) -> Self {
        let ((sender, result), shared, context) =
            (mpsc::channel(), Arc::<Shared>::default(), context.clone());
        let job = Self { shared: shared.clone(), result };
        thread::spawn(move || {
            let outcome = work(&|share| {
                let permille = (share * 1e3) as u32;
                if shared.permille.swap(permille, Relaxed) != permille {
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

    pub fn finished(&self) -> Option<T> {
        self.result.try_recv().ok()
    }

    pub fn progress_bar(&self, ui: &mut Ui) {
        let share = self.shared.permille.load(Relaxed) as f32 / 1e3;
        ui.add(ProgressBar::new(share).desired_height(theme::GAP).fill(theme::ACCENT))
            .accessible_name("Progress");
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.shared.is_cancelled.store(true, Relaxed);
    }
}
