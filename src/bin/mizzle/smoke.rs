//! `mizzle smoke`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use mizzle::{
    Pack, Source,
    smoke::{self, Baseline, Change, Limit, Run, Settings, Stats, Tuning},
    stage::Gpu,
};
use serde_json::json;

use crate::{
    failure::{Failure, Outcome, error_in},
    flags::{self, StageName},
    output,
    progress::Progress,
};

/// Play a pack on every tier, measure it, and fail on what is wrong; or tune a tier's budgets
///
/// It plays the pack's scenes on each tier, and once more under WebGL2's limits. A pack without
/// scenes gets one that fires each of its events.
#[derive(clap::Args)]
pub struct Arguments {
    /// A pack's folder, a `.fxpack` or an effect file
    #[arg(value_name = "PACK")]
    path: PathBuf,
    /// Only this tier, or `webgl2`; may be repeated [default: all; for `--tune`, the first]
    #[arg(long, value_name = "NAME")]
    tier: Vec<String>,
    /// Only this scene; may be repeated
    #[arg(long, value_name = "NAME")]
    scene: Vec<String>,
    /// The size of a timed frame, in pixels [default: 1920x1080, or 640x360 on a software adapter]
    #[arg(long, value_name = "WxH", value_parser = flags::dimensions)]
    size: Option<[u32; 2]>,
    /// What the effects may cost in 99 frames of 100 [default: 16.67, or no limit on a software adapter]
    #[arg(long, value_name = "MS", value_parser = flags::between(1e-6, 1e6))]
    target_ms: Option<f64>,
    /// The random seed
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = flags::seed, allow_negative_numbers = true)]
    seed: u32,
    /// The seconds for which ambient effects are fast-forwarded; 0 leaves that check out
    #[arg(long, value_name = "S", default_value_t = Settings::default().soak_seconds, value_parser = flags::seconds, conflicts_with = "tune")]
    soak: f64,
    /// Write index.html, with pictures, plots and advice, and smoke.json into this folder
    #[arg(long, value_name = "DIR", conflicts_with = "tune")]
    report: Option<PathBuf>,
    /// What stands behind the effects in the report's pictures
    #[arg(long, default_value = "arena", conflicts_with = "tune")]
    stage: StageName,
    /// The JSON of an earlier run: also fail on a changed picture or a slower frame
    #[arg(long, value_name = "FILE", conflicts_with = "tune")]
    baseline: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Find the densest budgets that hold the target, and print the change to tiers.ron
    #[arg(long, requires = "target_ms", help_heading = "Tuning")]
    tune: bool,
    /// Apply the change to tiers.ron, keeping the file's comments
    #[arg(long, requires = "tune", help_heading = "Tuning")]
    write: bool,
    /// Allow `--write` after measuring on a software adapter
    #[arg(long, requires = "write", help_heading = "Tuning")]
    allow_software: bool,
}

pub fn run(arguments: Arguments) -> Outcome {
    if arguments.tune && arguments.tier.len() > 1 {
        return Err(Failure::Usage("`--tune` takes one `--tier`".into()));
    }
    let pack = Pack::load(&arguments.path)?;
    let settings = Settings {
        tiers: arguments.tier.clone(),
        scenes: arguments.scene.clone(),
        size: arguments.size,
        // Only the report shows the pictures, and scenery takes time to build.
        backdrop: arguments.report.as_ref().map_or(StageName::Black, |_| arguments.stage).into(),
        target_ms: arguments.target_ms,
        soak_seconds: arguments.soak,
        seed: arguments.seed,
        baseline: arguments.baseline.as_deref().map(read_baseline).transpose()?,
    };
    let gpu = Gpu::open()?;
    if arguments.tune {
        tune(&arguments, &gpu, &pack, &settings)
    } else {
        play(&arguments, &gpu, &pack, &settings)
    }
}

/// A scene that the pack lacks gives exit status 1, as in the other commands, and not 2.
fn failed(error: smoke::Error) -> Failure {
    match error {
        smoke::Error::Settings(cause) => Failure::Failed(cause),
        other => other.into(),
    }
}

fn read_baseline(path: &Path) -> Outcome<Baseline> {
    let hint = "`--json` prints a baseline, and `--report` writes one as smoke.json";
    let bytes = fs::read(path)
        .map_err(|cause| error_in(path, format!("it cannot be read: {cause}")).hint(hint))?;
    let baseline = Baseline::from_json(&Source::decode("", &bytes).text);
    Ok(baseline.map_err(|cause| error_in(path, cause).hint(hint))?)
}

fn play(arguments: &Arguments, gpu: &Gpu, pack: &Pack, settings: &Settings) -> Outcome {
    if let Some(folder) = &arguments.report {
        fs::create_dir_all(folder)
            .map_err(|cause| error_in(folder, format!("it cannot be made: {cause}")))?;
    }
    let bar = Progress::new("starting");
    let outcome = smoke::run(gpu, pack, settings, move |share, doing| bar.show_doing(share, doing));
    let outcome = outcome.map_err(failed)?;
    output::print(if arguments.json { outcome.to_json() } else { table(&outcome) })?;
    for note in &outcome.notes {
        output::note(format!("note: {note}"));
    }
    for (failure, runs) in outcome.causes() {
        output::note(format!("error: on {}: {}", runs.join(", "), failure.cause()));
    }
    if let Some(folder) = &arguments.report {
        let (page, figures) = (folder.join("index.html"), folder.join("smoke.json"));
        output::write_file(&page, outcome.to_html().as_bytes())?;
        // A failed run must not become the baseline that it failed against.
        let baseline = arguments.baseline.as_ref().and_then(|path| path.canonicalize().ok());
        if baseline.is_none() || baseline != figures.canonicalize().ok() {
            output::write_file(&figures, outcome.to_json().as_bytes())?;
        }
        output::note(format!("wrote {}", page.display()));
    }
    if outcome.ok { Ok(()) } else { Err(Failure::Reported) }
}

fn table(outcome: &smoke::Outcome) -> String {
    let row = |run: &Run| {
        let Stats { median, p99, worst, worst_at, .. } = run.frame_ms;
        [
            run.name.clone(),
            run.scene.clone(),
            format!("{median:.2}"),
            format!("{p99:.2}"),
            format!("{worst:.2} at {worst_at:.2} s"),
            run.alive.to_string(),
            run.dropped.to_string(),
            indicatif::BinaryBytes(run.bytes + run.drawing_bytes).to_string(),
            format!("{:.2}x", run.overdraw.worst),
            run.emitters.first().map_or("-".into(), |it| format!("{}.{}", it.effect, it.name)),
        ]
    };
    let head = "tier,scene,median ms,p99 ms,worst ms,alive,dropped,memory,overdraw,costliest";
    let head: Vec<_> = head.split(',').map(String::from).collect();
    let rows: Vec<_> =
        [head].into_iter().chain(outcome.runs.iter().map(|it| row(it).into())).collect();
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0) + 2;
    let line = |row: &Vec<String>| {
        let cells =
            row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}", width(column)));
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    let smoke::Outcome { pack, adapter, size: [width, height], .. } = outcome;
    let target =
        outcome.target_ms.map_or("no frame target".into(), |ms| format!("target {ms:.2} ms"));
    let verdict = if outcome.ok { "passed" } else { "FAILED" };
    let lines: String = rows.iter().map(line).collect();
    format!("{pack} on {adapter}, {width}x{height}, {target}\n{lines}{verdict}\n")
}

fn tune(arguments: &Arguments, gpu: &Gpu, pack: &Pack, settings: &Settings) -> Outcome {
    if arguments.write && gpu.is_software() && !arguments.allow_software {
        output::note("note: this is a software adapter, so `--write` needs `--allow-software`");
    }
    let (tier, bar) =
        (arguments.tier.first().unwrap_or(&pack.tiers()[0].name), Progress::new("starting"));
    let tuning =
        smoke::tune(gpu, pack, tier, settings, move |share, doing| bar.show_doing(share, doing));
    let tuning = tuning.map_err(failed)?;
    output::print(if arguments.json {
        format!("{:#}\n", json!(tuning))
    } else {
        tuning.diff.clone()
    })?;
    let Tuning { adapter, target_ms, p99_ms, budgets, .. } = &tuning;
    let budgets: String = budgets.iter().map(describe).collect();
    let budgets =
        if budgets.is_empty() { "\n  it has no budget that tuning may move" } else { &budgets };
    if !tuning.holds {
        return Err(Failure::Failed(format!(
            "no setting of {tier} meets {target_ms} ms on {adapter}: at its lowest it takes {p99_ms:.2} ms at p99{budgets}\n\
             Raise the target, widen `tuning` in pack.ron, or see what `--report` says to try."
        )));
    }
    output::note(format!(
        "{tier} takes {p99_ms:.2} of {target_ms} ms at p99 on {adapter}{budgets}"
    ));
    match tuning.file() {
        None => output::note("nothing needs to change"),
        Some((name, _)) if arguments.write => {
            tuning.write(arguments.allow_software)?;
            output::note(format!("wrote {name}"));
        }
        Some(_) => output::note("add `--write` to make this change"),
    }
    Ok(())
}

fn describe(Change { name, from, to, limit, .. }: &Change) -> String {
    let why = limit.map_or("", |limit| match limit {
        Limit::Min => ", the bottom of its range",
        Limit::Max => ", the top of its range",
        Limit::TierAbove => ", as much as the tier above",
    });
    format!("\n  {name}: {from} -> {to}{why}")
}
