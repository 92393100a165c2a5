//! The dialog that exports a screenshot, an animation or a flipbook.

use std::path::PathBuf;

use egui::{DragValue, Grid, Ui};
use mizzle::{
    stage::{Backdrop, export::Frames},
    tools::Script,
};

use super::{
    DialogResult,
    form::{Browse, Form},
};
use crate::{
    job::Job,
    preview::{MAX_SECONDS, Preview},
    settings::BackdropChoice,
    theme, widgets,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PictureKind {
    Screenshot,
    Animation,
    Flipbook,
}

pub struct Pictures {
    kind: PictureKind,
    pub(super) stem: String,
    size: [u32; 2],
    backdrop: Backdrop,
    start: f64,
    duration: f64,
    rate: f64,
    cells: [u32; 2],
    job: Option<Job<Vec<PathBuf>>>,
}

impl Pictures {
    pub fn new(kind: PictureKind, preview: &Preview) -> Self {
        let stem = match &preview.timeline().script {
            Script::Effect(name) | Script::Scene(name) => name.clone(),
            Script::Ambient => "ambient".into(),
        };
        let (size, backdrop, start) = match kind {
            PictureKind::Screenshot => ([1920, 1080], preview.backdrop, preview.time()),
            PictureKind::Animation => ([960, 540], preview.backdrop, 0.0),
            PictureKind::Flipbook => ([256, 256], Backdrop::Black, 0.0),
        };
        let duration = (preview.length() * 100.0).round() / 100.0;
        Self { kind, stem, size, backdrop, start, duration, rate: 25.0, cells: [8, 8], job: None }
    }

    pub(super) fn ending(&self) -> &'static str {
        if self.kind == PictureKind::Animation { ".gif" } else { ".png" }
    }

    pub(super) fn show(
        &mut self,
        mut form: Form,
        path: PathBuf,
        preview: &Preview,
    ) -> Option<DialogResult> {
        let Self { duration, rate, cells, .. } = *self;
        let (title, formats, frames) = match self.kind {
            PictureKind::Screenshot => (
                "Export screenshot",
                "A .png as you see it, or an .exr of linear light.",
                Frames::Still,
            ),
            PictureKind::Animation => (
                "Export animation",
                "A .gif or an animated .png. With ### in the name, one .png or .exr for each frame.",
                Frames::Animation { duration, rate },
            ),
            PictureKind::Flipbook => (
                "Export flipbook",
                "Evenly spaced frames in one .png or .exr. The size is that of one cell.",
                Frames::Sheet { duration, cells },
            ),
        };
        form.title(title, formats);
        if let Some(job) = &self.job {
            job.progress_bar(form.ui);
            match job.finished() {
                Some(Ok(_)) => {
                    return Some(DialogResult::Done(format!("Saved {}", path.display())));
                }
                Some(Err(error)) => {
                    *form.error = Some(error);
                    self.job = None;
                }
                None if form.ui.button("Stop").clicked() => self.job = None,
                None => {}
            }
            return None;
        }

        Grid::new("export")
            .spacing([3.0 * theme::GAP, theme::GAP])
            .show(form.ui, |ui| self.fields(ui));
        form.path_field(Browse::NewFile);
        let result = form.buttons(if path.exists() { "Replace" } else { "Export" });
        let Some(DialogResult::Confirm) = result else { return result };
        let export = preview.export(frames, self.start, self.size, self.backdrop);
        *form.error = export.check(&path).err().map(|error| error.to_string());
        if form.error.is_none() {
            let save = preview.exporter(export, path);
            self.job =
                Some(Job::start(form.ui.ctx(), |progress| save(&|share| progress(share, ""))));
        }
        None
    }

    fn fields(&mut self, ui: &mut Ui) {
        let mut row = |label: &str, contents: &mut dyn FnMut(&mut Ui)| {
            ui.label(label);
            ui.horizontal(|ui| contents(ui));
            ui.end_row();
        };
        let pair = |ui: &mut Ui, values: &mut [u32; 2], names: [&str; 2], max: u32| {
            ui.add(DragValue::new(&mut values[0]).range(1..=max)).accessible_name(names[0]);
            ui.label(theme::muted("×"));
            ui.add(DragValue::new(&mut values[1]).range(1..=max)).accessible_name(names[1]);
        };
        let seconds = |ui: &mut Ui, value: &mut f64, name: &str| {
            ui.add(
                DragValue::new(value)
                    .range(0.0..=MAX_SECONDS)
                    .speed(0.02)
                    .max_decimals(2)
                    .suffix(" s"),
            )
            .accessible_name(name);
        };
        row("Size", &mut |ui| pair(ui, &mut self.size, ["Width", "Height"], 16_384));
        row("Backdrop", &mut |ui| {
            widgets::segmented(
                ui,
                &mut self.backdrop,
                BackdropChoice::ALL.map(|it| (it.backdrop(), format!("{it:?}"))),
            );
        });
        if self.kind == PictureKind::Screenshot {
            return;
        }
        row("Start", &mut |ui| seconds(ui, &mut self.start, "Start time"));
        row("Duration", &mut |ui| seconds(ui, &mut self.duration, "Seconds"));
        if self.kind == PictureKind::Flipbook {
            row("Cells", &mut |ui| pair(ui, &mut self.cells, ["Columns", "Rows"], 64));
        } else {
            row("Rate", &mut |ui| {
                ui.add(DragValue::new(&mut self.rate).range(1.0..=120.0).suffix(" fps"))
                    .accessible_name("Frames a second");
            });
        }
    }
}
