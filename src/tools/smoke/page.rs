//! The report: one HTML page that needs no other file and runs no script.

use std::{fmt, io::Cursor};

use base64::{Engine, prelude::BASE64_STANDARD};
use image::{RgbImage, RgbaImage, buffer::ConvertBuffer};

use super::{EmitterStats, Moment, Outcome, Run, Stats, plot};
use crate::stage::HEAT_SCALE;

/// How many of a run's emitters are shown before the full table is unfolded.
const COSTLIEST: usize = 3;

/// Displays text escaped for an HTML element or attribute.
pub struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            '&' | '<' | '>' | '"' | '\'' => write!(f, "&#{};", u32::from(letter)),
            _ => write!(f, "{letter}"),
        })
    }
}

/// A message, with what stands between backticks as code.
fn prose(message: &str) -> String {
    let part = |(nth, part)| match nth % 2 {
        0 => Escaped(part).to_string(),
        _ => format!("<code>{}</code>", Escaped(part)),
    };
    message.split('`').enumerate().map(part).collect()
}

fn each<T>(items: impl IntoIterator<Item = T>, html: impl FnMut(T) -> String) -> String {
    items.into_iter().map(html).collect()
}

impl Outcome {
    /// The report, as one HTML page with its pictures embedded.
    pub fn to_html(&self) -> String {
        let Self { size: [width, height], .. } = self;
        let (pack, adapter, causes) = (Escaped(&self.pack), Escaped(&self.adapter), self.causes());
        let (class, verdict) = if self.ok { ("pass", "Passed") } else { ("fail", "Failed") };
        let target = self
            .target_ms
            .map_or("no frame target".into(), |ms| format!("target {ms:.2} ms at p99"));
        let software =
            if self.software { " · a software renderer, so times say little" } else { "" };
        let failures = each(causes, |(failure, runs)| {
            let cause = match failure.diagnostic {
                Some(_) => format!("<pre>{}</pre>", Escaped(&failure.cause())),
                None => prose(&failure.message),
            };
            format!(r#"<li class="fail"><b>{}</b> {cause}</li>"#, Escaped(&runs.join(", ")))
        });
        let notes = each(&self.notes, |note| format!("<li><b>Note</b> {}</li>", prose(note)));
        let mut scenes: Vec<_> = self.runs.iter().map(|run| &*run.scene).collect();
        scenes.sort_unstable();
        scenes.dedup();
        let scenes = each(scenes, |scene| self.scene(scene));
        let style = include_str!("page.css");
        format!(
            r#"<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{verdict}: {pack}</title><style>{style}</style>
<header><h1>{pack} <span class="verdict {class}">{verdict}</span></h1>
<p>Mizzle smoke run · {adapter} · {width}×{height} · {target}{software}</p></header>
<ul class="findings">{failures}{notes}</ul>
{scenes}</html>
"#
        )
    }

    fn scene(&self, scene: &str) -> String {
        let runs: Vec<_> = self.runs.iter().filter(|run| run.scene == scene).collect();
        let top = runs.iter().map(|run| run.frame_ms.p99).fold(1e-3, f64::max) * 1.25;
        let top = self.target_ms.filter(|&ms| ms < top * 1.5).map_or(top, |ms| top.max(ms * 1.1));
        let rows = each(&runs, |run| self.summary(run));
        let plots = each(&runs, |run| plot::frames(run, top, self.target_ms));
        let heads = each(&runs, |run| format!("<h4>{}</h4>", title(run)));
        let grid = |cells: &str| {
            format!(r#"<div class="grid" style="--columns:{}">{heads}{cells}</div>"#, runs.len())
        };
        let pictures = |image: fn(&Moment) -> &RgbaImage| {
            let count = runs.iter().map(|run| run.moments.len()).min().unwrap_or(0);
            grid(&each(0..count, |nth| each(&runs, |run| figure(run, &run.moments[nth], image))))
        };
        let scale = each(HEAT_SCALE.iter().zip(0..), |([r, g, b], power)| {
            format!(r#"<i style="background:rgb({r},{g},{b})"></i>{} "#, 1 << power)
        });
        format!(
            r#"<section><h2>Scene <code>{}</code></h2>
<div class="wide"><table>{}{rows}</table></div>
<h3>Key moments <small>Hold the pointer down on a picture to enlarge it.</small></h3>{}
<h3>Frame times <small>Milliseconds against seconds <i class="gpu"></i>GPU <i class="cpu"></i>CPU <i class="target"></i>target, if near</small></h3>{}
<h3>Overdraw <small>Times that each pixel is shaded {scale}or more</small></h3>{}
<h3>Costliest emitters <small>Each is measured alone, so they do not add up to the frame.</small></h3>{}</section>
"#,
            Escaped(scene),
            heading("Tier", "<th>Frame p99"),
            pictures(|moment| &moment.picture),
            grid(&plots),
            pictures(|moment| &moment.heat),
            each(&runs, |run| emitters(run)),
        )
    }

    fn summary(&self, run: &Run) -> String {
        let Run { cpu_ms, gpu_ms, alive, dropped, overdraw, .. } = *run;
        let verdict = |failed| if failed { "fail" } else { "pass" };
        format!(
            r#"<tr><th><i class="{}"></i>{}{}<td class="{}"><b>{:.2} ms</b>"#,
            verdict(self.failures.iter().any(|failure| failure.run == run.name)),
            title(run),
            figures(cpu_ms, gpu_ms, [alive, dropped, run.bytes + run.drawing_bytes], overdraw),
            verdict(self.target_ms.is_some_and(|ms| run.frame_ms.p99 > ms)),
            run.frame_ms.p99,
        )
    }
}

fn title(run: &Run) -> String {
    let tier = if run.name == run.tier { String::new() } else { format!(" ({})", run.tier) };
    Escaped(&(run.name.clone() + &tier)).to_string()
}

fn heading(first: &str, last: &str) -> String {
    let times = |whose| format!(r#"<th class="group">{whose} median<th>p99<th>worst"#);
    format!(
        r#"<tr class="head"><th>{first}{}{}<th class="group">Alive<th>Dropped<th>Memory<th>Overdraw{last}"#,
        times("CPU ms:"),
        times("GPU ms:")
    )
}

/// The cells under a [`heading`].
fn figures(
    cpu: Stats,
    gpu: Option<Stats>,
    [alive, dropped, bytes]: [u64; 3],
    overdraw: Stats,
) -> String {
    let times = |Stats { median, p99, worst, worst_at }| {
        format!(
            r#"<td class="group">{median:.2}<td>{p99:.2}<td>{worst:.2} <small>at {worst_at:.1} s</small>"#
        )
    };
    let memory = match bytes as f64 / 1024.0 {
        kib @ ..1024.0 => format!("{kib:.0} KiB"),
        kib => format!("{:.1} MiB", kib / 1024.0),
    };
    format!(
        r#"{}{}<td class="group">{alive}<td>{dropped}<td>{memory}<td>{:.2}×"#,
        times(cpu),
        gpu.map_or(r#"<td class="group" colspan="3">no timestamps"#.into(), times),
        overdraw.worst
    )
}

fn emitters(run: &Run) -> String {
    let name = |it: &EmitterStats| {
        format!("{}.{} <small>{}</small>", Escaped(&it.effect), Escaped(&it.name), it.backend)
    };
    let most = run.emitters.first().map_or(1.0, EmitterStats::cost_ms).max(1e-9);
    let costliest = each(run.emitters.iter().take(COSTLIEST), |emitter| {
        format!(
            r#"<span>{}</span><span class="bar" style="--share:{:.0}%">{:.2} ms</span><span>{}</span>"#,
            name(emitter),
            emitter.cost_ms() / most * 100.0,
            emitter.cost_ms(),
            prose(&emitter.advice)
        )
    });
    let rows = each(&run.emitters, |emitter| {
        let EmitterStats { cpu_ms, gpu_ms, alive, dropped, bytes, overdraw, .. } = *emitter;
        format!(
            "<tr><th>{}{}",
            name(emitter),
            figures(cpu_ms, gpu_ms, [alive, dropped, bytes], overdraw)
        )
    });
    format!(
        r#"<article><h4>{}</h4><div class="emitters">{costliest}</div>
<details><summary>All emitters ({})</summary><div class="wide"><table>{}{rows}</table></div></details></article>"#,
        title(run),
        run.emitters.len(),
        heading("Emitter", ""),
    )
}

fn figure(run: &Run, moment: &Moment, image: fn(&Moment) -> &RgbaImage) -> String {
    let (opaque, mut png): (RgbImage, _) = (image(moment).convert(), Cursor::new(Vec::new()));
    // Only a picture with no pixels cannot be encoded, and its caption then stands alone.
    opaque.write_to(&mut png, image::ImageFormat::Png).ok();
    let caption = format!("{} · {:.2} s", Escaped(&moment.label), moment.time);
    format!(
        r#"<figure><img alt="{}: {caption}" src="data:image/png;base64,{}"><figcaption>{caption}</figcaption></figure>"#,
        Escaped(&run.name),
        BASE64_STANDARD.encode(png.into_inner())
    )
}
