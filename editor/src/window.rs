//! The native window, and restarting the program when its graphics device is lost.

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
/// If the device is lost sooner than this after the start, a restart would only lose it again.
const MIN_RUN_BEFORE_RESTART: Duration = Duration::from_secs(10);

/// What [`run`] needs to know after the window has closed, to restart or to report a crash.
#[derive(Default)]
struct WindowState {
    is_lost: AtomicBool,
    location: Mutex<Option<PathBuf>>,
    /// A handle to the device, because dropping the last one would report the device as lost.
    device: OnceLock<wgpu::Device>,
    /// The message of a panic on the window's thread.
    panic: OnceLock<String>,
}

struct Window {
    editor: Editor,
    state: Arc<WindowState>,
}

impl eframe::App for Window {
    fn logic(&mut self, context: &egui::Context, frame: &mut eframe::Frame) {
        *self.state.location.lock().unwrap_or_else(PoisonError::into_inner) =
            self.editor.project().location().map(Into::into);
        if self.state.is_lost.load(Relaxed) {
            self.editor.close_without_asking();
        }
        self.editor.logic(context, frame);
    }

    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        if !self.state.is_lost.load(Relaxed) {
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
///
/// # Errors
///
/// If the pack does not load, there is no display or adapter, the device is lost just after the
/// start, or the editor panics. The message is for the user.
pub fn run(mut start: Start, state_folder: Option<PathBuf>) -> Result<(), Box<dyn Error>> {
    // A mistyped path is reported without a window flashing up.
    if let Some(path) = start.path.as_ref().filter(|path| !path.is_dir()) {
        mizzle::Pack::load(path)?;
    }
    let folder = state_folder.clone().or_else(|| eframe::storage_dir(APP_ID));
    start.recovery_folder.clone_from(&folder);
    let state = Arc::<WindowState>::default();
    let began = Instant::now();
    let polls = start.polling.is_some();

    // egui panics when it draws with a lost device, at times before the loss is known.
    let default_hook = panic::take_hook();
    let watched = state.clone();
    let window_thread = thread::current().id();
    panic::set_hook(Box::new(move |info| {
        if thread::current().id() == window_thread {
            watched.panic.get_or_init(|| info.to_string());
        } else {
            default_hook(info);
        }
    }));
    let create = Box::new(|creation: &eframe::CreationContext| {
        let editor = Editor::new(creation, start)?;
        let watched = state.clone();
        let context = creation.egui_ctx.clone();
        state.device.get_or_init(|| editor.gpu().device.clone()).set_device_lost_callback(
            move |_, _| {
                watched.is_lost.store(true, Relaxed);
                context.request_repaint();
            },
        );
        Ok(Box::new(Window { editor, state: state.clone() }) as _)
    });
    let ended = panic::catch_unwind(AssertUnwindSafe(|| {
        eframe::run_native(APP_ID, options(folder.clone()), create)
    }));

    if let (Err(_), Some(device)) = (&ended, state.device.get()) {
        // Polling runs the device-lost callback, and may itself panic on a lost device.
        let wait =
            wgpu::PollType::Wait { submission_index: None, timeout: Some(MIN_RUN_BEFORE_RESTART) };
        panic::catch_unwind(AssertUnwindSafe(|| device.poll(wait))).ok();
    }

    if state.is_lost.load(Relaxed) {
        if began.elapsed() < MIN_RUN_BEFORE_RESTART {
            let folder = folder.unwrap_or_default();
            let advice =
                format!("Unsaved edits are in {}, and come back with the pack.", folder.display());
            return Err(format!("the graphics device was lost\n{advice}").into());
        }
        let mut again = Command::new(std::env::current_exe()?);
        again.args(polls.then_some("--poll"));
        again.args(state_folder.iter().flat_map(|folder| ["--state".as_ref(), folder.as_os_str()]));
        again.arg("--").args(state.location.lock().unwrap_or_else(PoisonError::into_inner).take());
        return Ok(again.spawn().map(drop)?);
    }
    match ended {
        Ok(Ok(())) => Ok(()),
        Ok(Err(eframe::Error::AppCreation(error))) => Err(error),
        Ok(Err(eframe::Error::Wgpu(error))) => {
            Err(format!("no usable graphics adapter: {error}\n{INSTALL_HINT}").into())
        }
        Ok(Err(error)) => {
            // winit starts the message with a location in its own source.
            let message = error.to_string();
            let cause = message.rsplit(": ").next().unwrap_or_default();
            let advice = "Without a display, `mizzle render` draws to a file.";
            Err(format!("no window can be opened: {cause}\n{advice}").into())
        }
        Err(_) => {
            let cause = state.panic.get().map_or("", String::as_str);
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
