//! The editor's state, and one frame of it.

mod commands;
mod dialog_results;
mod layout;
mod notices;
mod side;

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use egui::{Context, ViewportCommand};
use mizzle::{Diagnostic, stage::Gpu, tools::Script};

use self::notices::Toast;
use crate::{
    command::{Action, Command},
    dialogs::{Dialog, DialogKind},
    files::{Project, Setup},
    panes::{
        code::CodePane, effect_at, inspector::Inspector, smoke::SmokePane, viewport::Viewport,
    },
    preview::Preview,
    settings::{Settings, SideView},
    theme,
};

/// A pause in typing of this many seconds starts a new undo step.
const TYPING_PAUSE: f64 = 1.0;

/// The options that the editor starts with.
#[derive(Clone, Debug, Default)]
pub struct Start {
    /// A pack's folder, a `.fxpack` or an effect file. `None` opens the built-in arena.
    pub path: Option<PathBuf>,
    /// The folder for copies of unsaved edits, which are recovered after a crash.
    pub recovery_folder: Option<PathBuf>,
    /// Polls the files at this interval, instead of waiting for the system's notifications.
    pub polling: Option<Duration>,
}

/// The whole editor, as an `eframe` application.
pub struct Editor {
    context: Context,
    gpu: Gpu,
    setup: Setup,
    project: Project,
    preview: Preview,
    settings: Settings,
    /// The path of the file that the inspector and the code pane show.
    selected: String,
    /// The event that the artist last chose for a click in the viewport.
    click_event: Option<String>,
    /// The script to return to when the selected effect stops playing alone.
    script_before_alone: Option<Script>,
    /// The errors of the project and of every view, then the warnings.
    diagnostics: Vec<Diagnostic>,
    viewport: Viewport,
    inspector: Inspector,
    code: CodePane,
    smoke: SmokePane,
    dialog: Option<Dialog>,
    toast: Option<Toast>,
    /// Whether the artist has answered "Later" to the notice that asks for a folder.
    is_folder_postponed: bool,
    is_closing_confirmed: bool,
    /// Identifies the current drag or run of typing, whose edits form one undo step.
    gesture: u64,
    last_typed: f64,
    title: String,
}

impl Editor {
    /// Opens a pack in a window that draws with wgpu.
    ///
    /// # Errors
    ///
    /// If the window does not draw with wgpu, or the pack cannot be opened.
    pub fn new(
        creation: &eframe::CreationContext,
        start: Start,
    ) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> {
        let graphics =
            creation.wgpu_render_state.clone().ok_or("the window does not draw with wgpu")?;
        let gpu = Gpu::from_device(
            graphics.adapter.clone(),
            graphics.device.clone(),
            graphics.queue.clone(),
        );
        let context = creation.egui_ctx.clone();
        theme::install(&context);
        let settings =
            creation.storage.and_then(|storage| eframe::get_value(storage, eframe::APP_KEY));
        let settings: Settings = settings.unwrap_or(Settings {
            scale: if gpu.is_software() { 0.5 } else { 1.0 },
            ..Settings::default()
        });

        let waker = context.clone();
        let setup = Setup {
            recovery_folder: start.recovery_folder,
            polling: start.polling,
            wake: Arc::new(move || waker.request_repaint()),
        };
        let project = Project::open(start.path.as_deref(), setup.clone())?;
        let mut editor = Self {
            preview: Preview::new(
                gpu.clone(),
                project.pack(),
                settings.backdrop(),
                setup.wake.clone(),
            ),
            context,
            gpu,
            setup,
            project,
            settings,
            selected: String::new(),
            click_event: None,
            script_before_alone: None,
            diagnostics: Vec::new(),
            viewport: Viewport::new(graphics),
            inspector: Inspector::default(),
            code: CodePane::default(),
            smoke: SmokePane::default(),
            dialog: None,
            toast: None,
            is_folder_postponed: false,
            is_closing_confirmed: false,
            gesture: 0,
            last_typed: f64::NEG_INFINITY,
            title: String::new(),
        };
        editor.select_first_file();
        Ok(editor)
    }

    /// The pack and its unsaved edits.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// What the viewport is playing.
    pub fn preview(&self) -> &Preview {
        &self.preview
    }

    /// The window's device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Closes the window without asking, and leaves unsaved work for the next run to recover.
    pub fn close_without_asking(&mut self) {
        self.project.finish();
        self.is_closing_confirmed = true;
        self.context.send_viewport_cmd(ViewportCommand::Close);
    }

    fn open(&mut self, path: &Path) -> Result<(), String> {
        self.project =
            Project::open(Some(path), self.setup.clone()).map_err(crate::files::first_error)?;
        self.preview = Preview::new(
            self.gpu.clone(),
            self.project.pack(),
            self.settings.backdrop(),
            self.setup.wake.clone(),
        );
        self.click_event = None;
        self.script_before_alone = None;
        self.is_folder_postponed = false;
        self.smoke = SmokePane::default();
        self.select_first_file();
        Ok(())
    }

    /// For a pack that has just been opened, selects a file with recovered edits, or else an effect
    /// that is playing.
    fn select_first_file(&mut self) {
        let pack = self.project.pack();
        let cues = pack.scenes().values().flat_map(|scene| &scene.cues);
        let cued = cues.flat_map(|cue| pack.effects_of(&cue.event));
        let scripted = self.preview.scripted_effects();
        let first = cued
            .chain(&scripted)
            .chain(pack.effects().keys())
            .find_map(|effect| pack.effects().get(effect));
        self.selected = self.project.unsaved().next().or(first).cloned().unwrap_or_default();
        if let Some(path) = self.project.location() {
            self.settings.add_recent(path);
        }
        if self.project.was_recovered() {
            self.notify("Your unsaved edits from last time are back. Undo takes them out.");
        }
    }

    fn selected_effect(&self) -> Option<&String> {
        effect_at(self.project.pack(), &self.selected)
    }

    fn select(&mut self, path: String) {
        if path == self.selected {
            return;
        }
        self.selected = path;
        self.click_event = None;
        // An edit should be seen, so an effect that is not playing is played alone.
        if self
            .selected_effect()
            .is_some_and(|effect| !self.preview.scripted_effects().contains(effect))
        {
            self.play_alone();
        }
    }

    /// What a click in the viewport fires: the chosen event, or else what starts the selected
    /// effect.
    fn event_to_fire(&self) -> Option<String> {
        let pack = self.project.pack();
        let effect = self.selected_effect();
        let own =
            pack.events().iter().find(|(_, effects)| effect.is_some_and(|it| effects.contains(it)));
        let alone = effect.filter(|effect| !pack.ambient().contains(effect));
        let chosen = self.click_event.as_ref().filter(|event| pack.events().contains_key(*event));
        chosen.or(own.map(|(event, _)| event)).or(alone).or(pack.events().keys().next()).cloned()
    }

    fn side(&self) -> SideView {
        let is_wide = self.context.content_rect().width() >= 1900.0;
        self.settings.side.unwrap_or(if is_wide { SideView::Both } else { SideView::Inspector })
    }

    fn show_code(&mut self) {
        self.settings.is_viewport_only = false;
        if self.side() == SideView::Inspector && self.selected_effect().is_some() {
            self.settings.side = Some(SideView::Code);
        }
    }

    fn open_dialog(&mut self, kind: DialogKind) {
        self.dialog = Some(Dialog::new(kind, &self.project));
    }

    fn perform(&mut self, actions: Vec<Action>) {
        let (now, is_held) = self
            .context
            .input(|input| (input.time, input.pointer.any_down() || input.pointer.any_released()));
        // Splices are made against the text that the frame began with, so only one set can apply.
        let mut is_edited = false;
        if !actions.is_empty() {
            self.context.request_repaint();
        }
        for action in actions {
            match action {
                Action::Edit(..) | Action::Type(..) if std::mem::replace(&mut is_edited, true) => {}
                Action::Edit(path, splices) => {
                    self.project.edit(&path, &splices, is_held.then_some(self.gesture))
                }
                Action::Type(path, splice) => {
                    let has_paused =
                        now - std::mem::replace(&mut self.last_typed, now) > TYPING_PAUSE;
                    self.gesture += u64::from(has_paused || splice.text.contains('\n'));
                    self.project.edit(&path, &[splice], Some(self.gesture));
                }
                Action::Run(command) => self.run(command),
                Action::Select(path) => self.select(path),
                Action::Reveal(path, range) => {
                    self.select(path);
                    self.show_code();
                    if let Some(document) = self.project.documents().get(&self.selected) {
                        self.code.reveal(document.text(), range, true);
                    }
                }
                Action::Resolve(path, how) => match self.project.resolve(&path, how) {
                    Ok(Some(copy)) => self.notify(&format!("The other version is kept as {copy}")),
                    Ok(None) => {}
                    Err(error) => self.notify_error(&error),
                },
            }
        }
    }

    /// Handles changes on disk, dropped files and shortcuts, before any pane is laid out.
    fn handle_input(&mut self) {
        self.project.poll();
        if !self.project.documents().contains_key(&self.selected) {
            let first = self
                .project
                .pack()
                .effects()
                .values()
                .chain(self.project.documents().keys())
                .next();
            self.selected = first.cloned().unwrap_or_default();
        }
        let (is_pressed, dropped) = self.context.input(|input| {
            (
                input.pointer.any_pressed(),
                input.raw.dropped_files.first().map(|file| file.path().to_owned()),
            )
        });
        self.gesture += u64::from(is_pressed);
        if let Some(path) = dropped {
            self.run(Command::Open);
            if let Some(dialog) = &mut self.dialog {
                dialog.text = path.display().to_string();
            }
        }
        if self.dialog.is_none() {
            self.perform(Command::pressed(&self.context).into_iter().map(Action::Run).collect());
        }
    }

    fn gather_diagnostics(&mut self) {
        let views = self.preview.views();
        let mut diagnostics: Vec<Diagnostic> = Vec::new();
        for error in self.project.errors().chain(views.iter().flat_map(|view| view.errors())) {
            if !diagnostics.contains(error) {
                diagnostics.push(error.clone());
            }
        }
        for warning in views.iter().flat_map(|view| view.warnings()) {
            // A file with errors runs as it last compiled, so its warnings are about older text.
            let is_stale = |known: &Diagnostic| known.is_error() && known.file == warning.file;
            if !diagnostics.iter().any(|known| known == warning || is_stale(known)) {
                diagnostics.push(warning.clone());
            }
        }
        if diagnostics != self.diagnostics {
            self.diagnostics = diagnostics;
            self.context.request_repaint();
        }
    }

    fn update_title(&mut self) {
        let mark = if self.project.unsaved().next().is_some() { "• " } else { "" };
        let title = format!("{mark}{} – {} – Mizzle", self.selected, self.project.pack().name());
        if title != self.title {
            self.context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for Editor {
    fn logic(&mut self, context: &Context, _frame: &mut eframe::Frame) {
        let is_closing = context.input(|input| input.viewport().close_requested());
        if is_closing && !self.is_closing_confirmed && self.project.unsaved().next().is_some() {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.open_dialog(DialogKind::Unsaved(Command::Quit));
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _frame: &mut eframe::Frame) {
        self.handle_input();
        self.lay_out(ui);
        self.show_dialog();
        self.gather_diagnostics();
        self.update_title();
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, eframe::APP_KEY, &self.settings);
    }

    fn on_exit(&mut self) {
        self.project.finish();
    }

    fn clear_color(&self, _visuals: &egui::Visuals) -> [f32; 4] {
        theme::WELL.to_normalized_gamma_f32()
    }
}

impl fmt::Debug for Editor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Editor")
            .field("project", &self.project)
            .field("selected", &self.selected)
            .finish_non_exhaustive()
    }
}
