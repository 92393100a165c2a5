//! `mizzle sim`.

use std::io::{self, Write};

use mizzle::{Detail, EmitterReport, Particle, Value, stage::export::Playback};
use serde_json::json;

use crate::{
    failure::Outcome,
    flags::{self, Play},
    output,
    progress::Progress,
};

/// Simulate, and print each emitter's counts or particles as JSON
#[derive(clap::Args)]
pub struct Arguments {
    /// The seconds to simulate
    #[arg(long, value_name = "S", default_value_t = 1.0, value_parser = flags::seconds)]
    time: f64,
    /// Stop what is running at this moment, as a game would, to see how it ends
    #[arg(long, value_name = "S", value_parser = flags::seconds)]
    stop: Option<f64>,
    /// List every live particle
    #[arg(long)]
    particles: bool,
    /// The output is JSON in any case
    #[arg(long, hide = true)]
    json: bool,
    #[command(flatten)]
    play: Play,
}

pub fn run(Arguments { time, stop, particles, play, .. }: Arguments) -> Outcome {
    let (pack, mut setup) = play.load()?;
    setup.stop = stop;
    let gpu = flags::device_if_needed(&pack, &setup)?;
    let mut playback = Playback::new(gpu.as_ref(), &pack, &setup, None)?;
    let progress = Progress::new("simulating");
    playback.play_to(time, move |now| progress.show(now / time))?;
    let report = playback.report(if particles { Detail::Particles } else { Detail::Counts })?;
    // Millions of particles are written as they come, one to a line.
    output::print_with(|out| {
        write!(out, r#"{{"time": {time:?}, "tier": {}, "emitters": ["#, json!(setup.tier.name))?;
        write_lines(out, "  ", report.emitters, |out, emitter| {
            write_emitter(out, emitter, particles)
        })?;
        writeln!(out, "]}}")
    })
}

fn write_lines<T>(
    out: &mut dyn Write,
    indent: &str,
    items: Vec<T>,
    write_item: impl Fn(&mut dyn Write, T) -> io::Result<()>,
) -> io::Result<()> {
    for (nth, item) in items.into_iter().enumerate() {
        write!(out, "{}\n{indent}", if nth > 0 { "," } else { "" })?;
        write_item(out, item)?;
    }
    Ok(())
}

fn write_emitter(
    out: &mut dyn Write,
    emitter: EmitterReport,
    with_particles: bool,
) -> io::Result<()> {
    let EmitterReport { effect, name, backend, alive, born, dropped, mut particles, .. } = emitter;
    let [effect, name, backend] = [&effect, &name, &backend.to_string()].map(|it| json!(it));
    write!(out, r#"{{"effect": {effect}, "name": {name}, "backend": {backend}, "#)?;
    write!(out, r#""alive": {alive}, "born": {born}, "dropped": {dropped}"#)?;
    if with_particles {
        particles.sort_by_key(|particle| particle.index);
        write!(out, r#", "particles": ["#)?;
        write_lines(out, "    ", particles, write_particle)?;
        write!(out, "]")?;
    }
    write!(out, "}}")
}

fn write_particle(out: &mut dyn Write, particle: Particle) -> io::Result<()> {
    let built_in = [
        ("position", Some(Value::Vec3(particle.position.into()))),
        ("velocity", Some(particle.velocity.into())),
        ("age", Some(particle.age.into())),
        ("life", particle.life.map(Value::from)),
        ("size", Some(particle.size.into())),
        ("color", Some(particle.color.into())),
        ("alpha", Some(particle.alpha.into())),
        ("angle", Some(particle.angle.into())),
    ];
    let custom = particle.custom.iter().map(|(name, value)| (&**name, Some(*value)));
    write!(out, r#"{{"index": {}"#, particle.index)?;
    for (name, value) in built_in.into_iter().chain(custom) {
        write!(out, r#", "{name}": "#)?;
        match value {
            None => write!(out, "null")?,
            Some(Value::Bool(switch)) => write!(out, "{switch}")?,
            Some(Value::Number(number)) => write_number(out, number)?,
            Some(vector) => {
                for (nth, &number) in vector.components().iter().enumerate() {
                    write!(out, "{}", if nth == 0 { "[" } else { ", " })?;
                    write_number(out, number)?;
                }
                write!(out, "]")?;
            }
        }
    }
    write!(out, "}}")
}

/// Writes a value that fits an `f32` with the digits of an `f32`: 0.1, and not 0.10000000149011612.
fn write_number(out: &mut dyn Write, number: f64) -> io::Result<()> {
    Ok(match number as f32 {
        narrow if f64::from(narrow) == number => serde_json::to_writer(out, &narrow),
        _ => serde_json::to_writer(out, &number),
    }?)
}
