//! The native window, and starting afresh when its device is lost.

use std::{
    error::Error,
    panic::{self, AssertUnwindSafe},
    path::PathBuf,
    process::Command,
    sync::{
        Arc, Mutex, OnceLock, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use egui_wgpu::{WgpuConfiguration, WgpuSetup, WgpuSetupCreateNew};
use mizzle::stage::{Gpu, INSTALL_HINT};

use crate::{Editor, Start};

const APP_ID: &str = "mizzle-editor";
/// A device that is lost sooner than this would only be lost again.
const SHORTEST_RUN: Duration = Duration::from_secs(10);

/// What outlives the window.
#[derive(Default)]
struct Fate {
    is_lost: AtomicBool,
    location: Mutex<Option<PathBuf>>,
    /// Held so that closing the window does not count as losing it.
    device: OnceLock<wgpu::Device>,
    /// What the window's thread panicked with.
    panic: OnceLock<String>,
}

struct Window {
    editor: Editor,
    fate: Arc<Fate>,
}

impl eframe::App for Window {
    fn logic(&mut self, context: &egui::Context, frame: &mut eframe::Frame) {
        *self.fate.location.lock().unwrap_or_else(PoisonError::into_inner) =
            self.editor.project().location().map(Into::into);
        if self.fate.is_lost.load(Relaxed) {
            self.editor.abandon();
        }
        self.editor.logic(context, frame);
    }

    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        if !self.fate.is_lost.load(Relaxed) {
            self.editor.ui(ui, frame);
        }
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        self.editor.save(storage);
    }

    fn on_exit(&mut self) {
        self.editor.on_exit();
    }
}

/// Runs the editor until its window is closed. `state_folder` holds the layout and unsaved work,
/// in place of the system's folder for such things.
///
/// egui cannot carry on with another device, so after a loss the program starts itself again,
/// and that run recovers the unsaved work.
pub fn run(mut start: Start, state_folder: Option<PathBuf>) -> Result<(), Box<dyn Error>> {
    // A mistyped path is reported without a window flashing up.
    if let Some(path) = start.path.as_ref().filter(|path| !path.is_dir()) {
        mizzle::Pack::load(path)?;
    }
    let folder = state_folder.clone().or_else(|| eframe::storage_dir(APP_ID));
    start.recovery_folder.clone_from(&folder);
    let (fate, began, polls) = (Arc::<Fate>::default(), Instant::now(), start.polling.is_some());

    // egui panics when it draws with a lost device, at times before the loss is known.
    let (usual_hook, watched, window_thread) =
        (panic::take_hook(), fate.clone(), thread::current().id());
    panic::set_hook(Box::new(move |info| {
        if thread::current().id() == window_thread {
            watched.panic.get_or_init(|| info.to_string());
        } else {
            usual_hook(info);
        }
    }));
    let create = Box::new(|creation: &eframe::CreationContext| {
        let editor = Editor::new(creation, start)?;
        let (watched, context) = (fate.clone(), creation.egui_ctx.clone());
        fate.device.get_or_init(|| editor.gpu().device.clone()).set_device_lost_callback(
            move |_, _| {
                watched.is_lost.store(true, Relaxed);
                context.request_repaint();
            },
        );
        Ok(Box::new(Window { editor, fate: fate.clone() }) as _)
    });
    let ended = panic::catch_unwind(AssertUnwindSafe(|| {
        eframe::run_native(APP_ID, options(folder.clone()), create)
    }));

    if let (Err(_), Some(device)) = (&ended, fate.device.get()) {
        // This delivers the news of a loss, and may itself panic after one.
        let wait = wgpu::PollType::Wait { submission_index: None, timeout: Some(SHORTEST_RUN) };
        panic::catch_unwind(AssertUnwindSafe(|| device.poll(wait))).ok();
    }

    if fate.is_lost.load(Relaxed) {
        if began.elapsed() < SHORTEST_RUN {
            let folder = folder.unwrap_or_default();
            let advice =
                format!("Unsaved edits are in {}, and come back with the pack.", folder.display());
            return Err(format!("the graphics device was lost\n{advice}").into());
        }
        let mut again = Command::new(std::env::current_exe()?);
        again.args(polls.then_some("--poll"));
        again.args(state_folder.iter().flat_map(|folder| ["--state".as_ref(), folder.as_os_str()]));
        again.arg("--").args(fate.location.lock().unwrap_or_else(PoisonError::into_inner).take());
        return Ok(again.spawn().map(drop)?);
    }
    match ended {
        Ok(Ok(())) => Ok(()),
        Ok(Err(eframe::Error::AppCreation(error))) => Err(error),
        Ok(Err(eframe::Error::Wgpu(error))) => {
            Err(format!("no usable graphics adapter: {error}\n{INSTALL_HINT}").into())
        }
        Ok(Err(error)) => {
            // The start of the message is a place in winit's source.
            let message = error.to_string();
            let cause = message.rsplit(": ").next().unwrap_or_default();
            let advice = "Without a display, `mizzle render` draws to a file.";
            Err(format!("no window can be opened: {cause}\n{advice}").into())
        }
        Err(_) => {
            let cause = fate.panic.get().map_or("", String::as_str);
            let advice = "Unsaved edits come back when the pack is next opened.";
            Err(format!("the editor has crashed: {cause}\n{advice}").into())
        }
    }
}

fn options(state_folder: Option<PathBuf>) -> eframe::NativeOptions {
    let setup = WgpuSetupCreateNew {
        device_descriptor: Arc::new(Gpu::descriptor),
        ..WgpuSetupCreateNew::without_display_handle()
    };
    eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default()
            .with_title("Mizzle")
            .with_app_id(APP_ID)
            .with_inner_size([1600.0, 900.0])
            .with_min_inner_size([900.0, 540.0]),
        wgpu_options: WgpuConfiguration {
            wgpu_setup: WgpuSetup::CreateNew(setup),
            ..Default::default()
        },
        persistence_path: state_folder.map(|folder| folder.join("layout.ron")),
        ..Default::default()
    }
}
