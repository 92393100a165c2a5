//! Every benchmark. `cargo bench -p mizzle --bench speed` runs them all, and names after `--` pick
//! some. Each row that has a target is a ratio to a baseline measured in the same run.

mod arena;
mod cpu;
mod effects;
mod features;
mod host;
mod measure;
mod points;
mod simulation;

const SUITES: &[(&str, fn())] = &[
    ("cpu", cpu::run),
    ("compiling", arena::compiling),
    ("playing", arena::playing),
    ("frames", host::frames),
    ("start-up", host::start_up),
    ("simulation", simulation::run),
    ("instances", simulation::instances),
    ("points", points::run),
    ("kinds", features::kinds),
    ("emit", features::emit),
    ("library", features::library),
    ("effects", effects::run),
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    if let Some(unknown) = wanted.iter().find(|it| SUITES.iter().all(|(name, _)| name != it)) {
        let names: Vec<_> = SUITES.iter().map(|(name, _)| *name).collect();
        eprintln!("there is no benchmark `{unknown}`; the choices are {}", names.join(", "));
        std::process::exit(2);
    }
    for (name, run) in SUITES {
        if wanted.is_empty() || wanted.iter().any(|it| it == name) {
            println!("\n## {name}");
            run();
        }
    }
}
