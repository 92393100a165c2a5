//! The tab that starts a smoke run or a tuning, and shows its result.

use std::{ops::ControlFlow, sync::Arc};

use egui::{DragValue, Grid, Label, RichText, ScrollArea, Ui};
use mizzle::{
    Pack, Source,
    smoke::{self, Change, Error, Outcome, Run, Settings, Tuning},
    stage::Gpu,
};

use super::costs::milliseconds;
use crate::{
    command::{Action, Command},
    files::{Project, Splice, TIERS},
    job::Job,
    theme, widgets,
};

const INTRODUCTION: &str = "A smoke run plays the pack's scenes on every tier and checks them.\n\
    Tuning finds the densest budgets that hold the target on this machine.";

enum JobOutput {
    Outcome(Outcome),
    Tuning(Box<Tuning>),
}

#[derive(Default)]
pub struct SmokePane {
    settings: Settings,
    job: Option<Job<JobOutput>>,
    output: Option<Result<JobOutput, String>>,
    /// The tier table that the last job started from.
    table: Option<Arc<str>>,
}

impl SmokePane {
    pub fn is_running(&self) -> bool {
        self.job.is_some()
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        if let Some(Ok(JobOutput::Outcome(outcome))) = &self.output { Some(outcome) } else { None }
    }

    /// Starts tuning the tier `tuned`, or else a smoke run of every tier. Both include unsaved
    /// edits.
    pub fn start(&mut self, context: &egui::Context, project: &Project, tuned: Option<String>) {
        let pack = project.pack().clone();
        let settings = self.settings.clone();
        self.table = project.tier_table().map(|(_, document)| document.text().clone());
        self.output = None;
        self.job =
            Some(Job::start(context, move |progress| work(&pack, &settings, tuned, progress)));
    }

    /// `tier` names the main view's tier.
    pub fn show(&mut self, ui: &mut Ui, project: &Project, tier: &str, actions: &mut Vec<Action>) {
        if let Some(result) = self.job.as_ref().and_then(Job::finished) {
            self.output = Some(result);
            self.job = None;
        }
        ui.horizontal(|ui| match &self.job {
            Some(job) => {
                let is_stopped = ui.button("Stop").clicked();
                ui.vertical(|ui| job.progress_bar(ui));
                if is_stopped {
                    self.job = None;
                }
            }
            None => self.controls(ui, tier, actions),
        });
        let area = ScrollArea::vertical().id_salt("smoke").auto_shrink(false);
        area.min_scrolled_height(0.0).show(ui, |ui| match &self.output {
            Some(Ok(JobOutput::Outcome(outcome))) => show_outcome(ui, project, outcome, actions),
            Some(Ok(JobOutput::Tuning(tuning))) => self.show_tuning(ui, project, tuning, actions),
            Some(Err(error)) => {
                ui.colored_label(theme::ERROR, error);
            }
            None if self.is_running() => {}
            None => widgets::placeholder(ui, INTRODUCTION),
        });
    }

    fn controls(&mut self, ui: &mut Ui, tier: &str, actions: &mut Vec<Action>) {
        if widgets::primary_button(ui, "Run all tiers").clicked() {
            actions.push(Action::Run(Command::SmokeRun));
        }
        if ui.button(format!("Tune {tier}")).clicked() {
            actions.push(Action::Run(Command::Tune));
        }
        let mut target = self.settings.target_ms.unwrap_or(smoke::DEFAULT_TARGET_MS);
        ui.label(theme::muted("target"));
        let field = DragValue::new(&mut target)
            .range(0.01..=10_000.0)
            .speed(0.05)
            .max_decimals(2)
            .suffix(" ms");
        if ui
            .add(field)
            .accessible_name("Target")
            .on_hover_text("What 99 frames in 100 may cost.")
            .changed()
        {
            self.settings.target_ms = Some(target);
        }
        ui.label(theme::muted("soak"));
        let field = DragValue::new(&mut self.settings.soak_seconds)
            .range(0.0..=3600.0)
            .max_decimals(0)
            .suffix(" s");
        ui.add(field).accessible_name("Soak").on_hover_text(
            "How far the ambient effects are fast-forwarded, to see whether they drain or clump.",
        );
        if self.outcome().is_some() && ui.button("Save report…").clicked() {
            actions.push(Action::Run(Command::ExportReport));
        }
    }

    fn show_tuning(
        &self,
        ui: &mut Ui,
        project: &Project,
        tuning: &Tuning,
        actions: &mut Vec<Action>,
    ) {
        let Tuning { tier, adapter, .. } = tuning;
        let [cost, target] = [tuning.p99_ms, tuning.target_ms].map(milliseconds);
        let summary = match tuning.holds {
            true => format!(
                "With these budgets {tier} takes {cost} ms at p99, of {target} ms, on {adapter}."
            ),
            false => format!(
                "Even with its lowest budgets {tier} takes {cost} ms at p99, over {target} ms, on {adapter}."
            ),
        };
        verdict(
            ui,
            if tuning.holds { "Tuned" } else { "Too slow" },
            tuning.holds,
            &summary,
            tuning.software,
        );
        if !tuning.holds {
            return;
        }
        Grid::new("budgets").spacing([3.0 * theme::GAP, 0.0]).show(ui, |ui| {
            for Change { name, from, to, limit, .. } in &tuning.budgets {
                ui.label(name);
                ui.label(RichText::new(format!("{from} → {to}")).color(theme::BRIGHT));
                ui.label(theme::muted(if limit.is_some() { "at its limit" } else { "" }));
                ui.end_row();
            }
        });
        let (Some((_, bytes)), Some((path, document))) = (tuning.file(), project.tier_table())
        else {
            return;
        };
        let tuned = Source::decode(TIERS, bytes).text;
        if tuned == *document.text() {
            ui.label(theme::muted(format!("Applied to {path}. Undo takes it back.")));
        } else if Some(document.text()) != self.table.as_ref() {
            ui.label(theme::muted(format!("{path} has changed since. Tune again.")));
        } else if widgets::primary_button(ui, "Apply")
            .on_hover_text(RichText::new(&tuning.diff).font(theme::SMALL_CODE))
            .clicked()
        {
            actions.push(Action::Edit(path.into(), vec![Splice::between(document.text(), &tuned)]));
        }
    }
}

/// Runs the job on its own device, so that losing that device does not close the window.
fn work(
    pack: &Pack,
    settings: &Settings,
    tuned: Option<String>,
    progress: &dyn Fn(f64, &str) -> ControlFlow<()>,
) -> Result<JobOutput, Error> {
    let gpu = Gpu::open()?;
    match tuned {
        Some(tier) => {
            Ok(JobOutput::Tuning(smoke::tune(&gpu, pack, &tier, settings, progress)?.into()))
        }
        None => smoke::run(&gpu, pack, settings, progress).map(JobOutput::Outcome),
    }
}

fn verdict(ui: &mut Ui, word: &str, is_good: bool, summary: &str, is_software: bool) {
    ui.horizontal(|ui| {
        widgets::badge(ui, word, if is_good { theme::GOOD } else { theme::ERROR });
        if is_software {
            widgets::badge(ui, "software adapter", theme::WARNING)
                .on_hover_text("Its times say little about a player's machine.");
        }
        ui.add(Label::new(summary).truncate());
    });
}

fn show_outcome(ui: &mut Ui, project: &Project, outcome: &Outcome, actions: &mut Vec<Action>) {
    let Outcome { ok, adapter, size: [width, height], target_ms, .. } = outcome;
    let target = target_ms
        .map_or("with no frame target".into(), |ms| format!("against {} ms", milliseconds(ms)));
    verdict(
        ui,
        if *ok { "Passed" } else { "Failed" },
        *ok,
        &format!("{width}×{height} on {adapter}, {target}"),
        outcome.software,
    );
    for (failure, runs) in outcome.causes() {
        match &failure.diagnostic {
            Some(error) => super::problems::entry(ui, project, error, actions),
            None => drop(ui.colored_label(
                theme::ERROR,
                format!("{}: {}", runs.join(", "), failure.message.replace('`', "")),
            )),
        }
    }
    ui.spacing_mut().interact_size.y = theme::ROW - 4.0;
    Grid::new("runs").striped(true).spacing([3.0 * theme::GAP, 0.0]).show(ui, |ui| {
        for title in
            ["Tier", "Scene", "Median ms", "p99 ms", "Live", "Dropped", "Overdraw", "Costliest"]
        {
            ui.label(theme::caption(title));
        }
        ui.end_row();
        for Run { name, scene, frame_ms, alive, dropped, overdraw, emitters, .. } in &outcome.runs {
            ui.label(RichText::new(name).color(theme::BRIGHT));
            ui.label(scene);
            ui.label(milliseconds(frame_ms.median));
            let is_slow = target_ms.is_some_and(|target| frame_ms.p99 > target);
            ui.colored_label(
                if is_slow { theme::ERROR } else { theme::TEXT },
                milliseconds(frame_ms.p99),
            );
            ui.label(widgets::grouped(*alive));
            ui.label(widgets::grouped(*dropped));
            ui.label(format!("{:.1}×", overdraw.worst));
            if let Some(costliest) = emitters.first() {
                ui.label(format!("{} {}", costliest.effect, costliest.name))
                    .on_hover_text(costliest.advice.replace('`', ""));
            }
            ui.end_row();
        }
    });
    for note in &outcome.notes {
        ui.label(theme::muted(note.replace('`', "")));
    }
}
