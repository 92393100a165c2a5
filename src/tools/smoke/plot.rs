//! A scene's frame times, as SVG.

use super::{Frame, Run, page::Escaped};

const SIZE: [f64; 2] = [360.0, 190.0];
/// Left, top, right and bottom of the plotted area.
const AREA: [f64; 4] = [30.0, 18.0, 352.0, 170.0];

/// The least of 1, 2, 5, 10 and so on that divides `span` into no more than `parts`.
fn tick(span: f64, parts: f64) -> f64 {
    let least = span.max(1e-3) / parts;
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].map(|it| it * power).into_iter().find(|&it| it >= least).unwrap_or(power * 10.0)
}

/// Each mark's value and label, from 0 to `end`.
fn marks(end: f64, parts: f64) -> impl Iterator<Item = (f64, String)> {
    let step = tick(end, parts);
    let decimals = (-step.log10().floor()).max(0.0) as usize;
    let values =
        (0..).map(move |nth| f64::from(nth) * step).take_while(move |&it| it <= end * 1.001);
    values.map(move |value| (value, format!("{value:.decimals$}")))
}

/// Milliseconds from 0 to `top`, which the plots of one scene share. Longer frames are cut off.
pub fn frames(run: &Run, top: f64, target: Option<f64>) -> String {
    let [left, upper, right, bottom] = AREA;
    let end = run.frames.last().map_or(1.0, |frame| frame.time);
    let x = |time: f64| left + time / end * (right - left);
    let y = |ms: f64| bottom - (ms / top).min(1.0) * (bottom - upper);
    let level = |class: &str, ms: f64| {
        format!(r#"<path class="{class}" d="M{left} {:.1}H{right}"/>"#, y(ms))
    };

    let mut svg = format!(
        r#"<svg viewBox="0 0 {} {}" role="img" aria-label="Frame times">"#,
        SIZE[0], SIZE[1]
    );
    for (ms, label) in marks(top, 5.0) {
        svg += &level("rule", ms);
        svg += &format!(
            r#"<text x="{}" y="{:.1}" text-anchor="end">{label}</text>"#,
            left - 5.0,
            y(ms) + 4.0
        );
    }
    for (time, label) in marks(end, 6.0) {
        svg += &format!(
            r#"<text x="{:.1}" y="{}" text-anchor="middle">{label}</text>"#,
            x(time),
            bottom + 15.0
        );
    }
    for moment in &run.moments {
        let (x, label) = (x(moment.time), Escaped(&moment.label));
        let anchor = if moment.time > end * 0.9 { "end" } else { "middle" };
        svg += &format!(
            r#"<path class="moment" d="M{x:.1} {upper}V{bottom}"/><text x="{x:.1}" y="12" text-anchor="{anchor}">{label}</text>"#
        );
    }
    let line = |class: &str, ms: fn(&Frame) -> Option<f64>| {
        let point = |frame: &Frame| Some(format!("{:.1},{:.1} ", x(frame.time), y(ms(frame)?)));
        format!(
            r#"<polyline class="{class}" points="{}"/>"#,
            run.frames.iter().filter_map(point).collect::<String>()
        )
    };
    svg += &line("cpu", |frame| Some(frame.cpu_ms));
    svg += &line("gpu", |frame| frame.gpu_ms.or(Some(frame.ms)));
    svg.extend(target.filter(|&ms| ms <= top).map(|ms| level("target", ms)));
    svg + "</svg>"
}
