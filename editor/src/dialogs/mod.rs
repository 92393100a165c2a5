//! Modal dialogs, which collect what a command needs before it can run.

mod form;
mod pictures;

use std::path::{Path, PathBuf};

use egui::{Id, Modal, ScrollArea, Ui};

pub use pictures::{PictureKind, Pictures};

use self::form::{Browse, Form};
use crate::{
    command::Command,
    files::{Project, Template, templates},
    preview::Preview,
    theme,
};

const WIDTH: f32 = 440.0;

pub enum DialogKind {
    NewEffect(&'static Template),
    /// Duplicates the effect with this name.
    Duplicate(String),
    Rename(String),
    Open,
    NewPack,
    /// Asks for a folder for the built-in pack or an archive, and then runs the command that needed
    /// it.
    ChooseFolder(Option<Command>),
    ExportPack,
    ExportReport,
    Pictures(Box<Pictures>),
    /// Asks whether to save or discard unsaved edits, and then runs the command that would lose
    /// them.
    Unsaved(Command),
}

pub enum DialogResult {
    Cancel,
    Confirm,
    /// Go on without saving.
    Discard,
    /// The dialog has done the work itself, and this message reports it.
    Done(String),
}

pub struct Dialog {
    pub kind: DialogKind,
    /// The name or path in the dialog's text field.
    pub text: String,
    /// Why the last confirmation failed.
    pub error: Option<String>,
    is_new: bool,
}

impl Dialog {
    pub fn new(kind: DialogKind, project: &Project) -> Self {
        let free_name = |stem: &str| {
            let mut names = (1..1000)
                .map(|index| if index == 1 { stem.into() } else { format!("{stem}_{index}") });
            names.find(|name| project.check_name(name).is_ok()).unwrap_or_default()
        };
        let name = project.pack().name();
        let text = match &kind {
            DialogKind::NewEffect(template) => free_name(&template.name),
            DialogKind::Duplicate(effect) => free_name(effect),
            DialogKind::Rename(effect) => effect.clone(),
            DialogKind::Open | DialogKind::Unsaved(_) => String::new(),
            DialogKind::NewPack => free_path(project, "effects", ""),
            DialogKind::ChooseFolder(_) => free_path(project, name, ""),
            DialogKind::ExportReport => free_path(project, name, "-smoke.html"),
            DialogKind::ExportPack => free_path(project, name, ".fxpack"),
            DialogKind::Pictures(pictures) => free_path(project, &pictures.stem, pictures.ending()),
        };
        Self { kind, text, error: None, is_new: true }
    }

    /// The path in the text field, with `~` expanded to the home folder.
    pub fn path(&self) -> PathBuf {
        // Explorer's "Copy as path" adds quotes.
        let path = Path::new(self.text.trim().trim_matches('"'));
        path.strip_prefix("~")
            .ok()
            .zip(std::env::home_dir())
            .map_or(path.into(), |(rest, home)| home.join(rest))
    }

    pub fn show(
        &mut self,
        context: &egui::Context,
        project: &Project,
        preview: &Preview,
        recent: &[String],
    ) -> Option<DialogResult> {
        let frame = egui::Frame::window(&context.global_style());
        let modal = Modal::new(Id::unique("dialog")).frame(frame).show(context, |ui| {
            ui.set_width(WIDTH);
            ui.spacing_mut().item_spacing.y = 1.5 * theme::GAP;
            self.contents(ui, project, preview, recent)
        });
        let is_escaped = modal.is_top_modal
            && !modal.any_popup_open
            && context.input(|it| it.key_pressed(egui::Key::Escape));
        modal.inner.or(is_escaped.then_some(DialogResult::Cancel))
    }

    fn contents(
        &mut self,
        ui: &mut Ui,
        project: &Project,
        preview: &Preview,
        recent: &[String],
    ) -> Option<DialogResult> {
        let path = self.path();
        let mut form = Form {
            ui,
            text: &mut self.text,
            error: &mut self.error,
            is_new: std::mem::take(&mut self.is_new),
        };
        match &mut self.kind {
            DialogKind::NewEffect(chosen) => {
                form.title("New effect", "");
                if let Some(template) = template_list(form.ui, chosen) {
                    // A name that the artist has typed stays.
                    let [old, new] = [*chosen, template]
                        .map(|it| Self::new(DialogKind::NewEffect(it), project).text);
                    if *form.text == old {
                        *form.text = new;
                    }
                    *chosen = template;
                    form.is_new = true;
                }
                form.name_field();
                form.buttons("Create")
            }
            DialogKind::Duplicate(effect) => {
                form.title(&format!("Duplicate {effect}"), "");
                form.name_field();
                form.buttons("Duplicate")
            }
            DialogKind::Rename(effect) => {
                form.title(
                    &format!("Rename {effect}"),
                    "Events, scenes and other effects that name it are changed too.",
                );
                form.name_field();
                form.buttons("Rename")
            }
            DialogKind::Open => {
                form.title(
                    "Open",
                    "A pack's folder, a .fxpack, or one effect file. You can also drop one on the \
                     window.",
                );
                form.path_field(Browse::Pack);
                for known in recent {
                    let button = egui::Button::new(theme::muted(known))
                        .frame_when_inactive(false)
                        .truncate();
                    if form.ui.add(button).clicked() {
                        *form.text = known.clone();
                        return Some(DialogResult::Confirm);
                    }
                }
                form.buttons("Open")
            }
            DialogKind::NewPack => {
                form.title(
                    "New pack",
                    "A folder with a few effects, a scene and a tier table to start from.",
                );
                form.path_field(Browse::Folder);
                form.buttons("Create")
            }
            DialogKind::ChooseFolder(_) => {
                form.title(
                    "Keep this pack in a folder",
                    "It is not on disk as files yet. Its files and your edits are copied to this \
                     folder, and you carry on there.",
                );
                form.path_field(Browse::Folder);
                form.buttons("Keep here")
            }
            DialogKind::ExportPack => {
                form.title(
                    "Export .fxpack",
                    "One file for the game to load, with your unsaved edits.",
                );
                form.path_field(Browse::NewFile);
                form.buttons(if path.exists() { "Replace" } else { "Export" })
            }
            DialogKind::ExportReport => {
                form.title(
                    "Export smoke report",
                    "One HTML page, with its pictures and plots inside it.",
                );
                form.path_field(Browse::NewFile);
                form.buttons(if path.exists() { "Replace" } else { "Export" })
            }
            DialogKind::Pictures(pictures) => pictures.show(form, path, preview),
            DialogKind::Unsaved(_) => {
                let files: Vec<_> = project.unsaved().map(String::as_str).collect();
                form.title(
                    "Save your edits?",
                    &format!("There are unsaved edits in {}.", files.join(", ")),
                );
                form.buttons_with("Save all", Some("Discard edits"))
            }
        }
    }
}

fn template_list(ui: &mut Ui, chosen: &Template) -> Option<&'static Template> {
    let mut clicked = None;
    ScrollArea::vertical().max_height(238.0).show(ui, |ui| {
        ui.spacing_mut().item_spacing = egui::vec2(4.0, 4.0);
        ui.horizontal_wrapped(|ui| {
            for template in templates() {
                let button = egui::Button::new(&template.name)
                    .selected(template.name == chosen.name)
                    .truncate();
                if ui
                    .add_sized([(WIDTH - 12.0) / 4.0 - 0.5, theme::ROW + 8.0], button)
                    .accessible_name(format!("Template {}", template.name))
                    .clicked()
                {
                    clicked = Some(template);
                }
            }
        });
    });
    ui.allocate_ui(egui::vec2(WIDTH, 34.0), |ui| {
        ui.set_min_height(34.0);
        ui.label(theme::muted(chosen.summary()));
    });
    clicked
}

/// An unused path beside the pack's folder. A picture inside the folder would become an asset.
fn free_path(project: &Project, stem: &str, ending: &str) -> String {
    let beside = project.root().and_then(Path::parent).map(Path::to_owned);
    let folder = beside.or_else(std::env::home_dir).unwrap_or_default();
    let stem = stem.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "_");
    let names = (1..1000).map(|index| {
        if index == 1 { format!("{stem}{ending}") } else { format!("{stem}-{index}{ending}") }
    });
    names
        .map(|name| folder.join(name))
        .find(|path| !path.exists())
        .unwrap_or_default()
        .display()
        .to_string()
}
