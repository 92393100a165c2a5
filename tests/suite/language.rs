//! The language: values, the library, statements and errors.

mod diagnostics;
mod errors;
mod generated;
mod library;
mod limits;
mod random;
mod statements;
mod whole_effects;

use mizzle::Backend;

use crate::rig::{BOTH, Rig};

/// Works out each expression for a particle, on each back end and in the compiler, and compares
/// it with its expected components. `X` is 1, but the compiler cannot always see that.
fn assert_values(top: &str, cases: &[(&str, &[f64])], tolerance: f64) {
    let attributes = cases.iter().zip(0..).map(|((_, expected), nth)| {
        format!("attr v{nth} = ({})\n", vec!["0"; expected.len()].join(", "))
    });
    let assignments =
        cases.iter().zip(0..).map(|((expression, _), nth)| format!("v{nth} = {expression}\n"));
    let (attributes, assignments) =
        (attributes.collect::<String>(), assignments.collect::<String>());
    for (backend, one) in [(Backend::Cpu, "1"), (BOTH[0], "index + 1"), (BOTH[1], "index + 1")] {
        let text = format!(
            "{top}\nemitter a {{ burst = 1\n{attributes} born {{ let X = {one}\n{assignments} }} }}"
        );
        let particle = &Rig::started(&text, backend).particles("a")[0];
        assert_eq!(particle.custom.len(), cases.len());
        let wrong = cases.iter().zip(&particle.custom).filter(|((_, expected), (_, found))| {
            !expected
                .iter()
                .zip(found.components())
                .all(|(a, b)| (a - b).abs() <= tolerance * a.abs().max(1.0))
        });
        let wrong: Vec<_> = wrong
            .map(|((text, expected), (_, found))| format!("{text} is {found}, not {expected:?}"))
            .collect();
        assert!(wrong.is_empty(), "on the {backend}, with X = {one}:\n{}", wrong.join("\n"));
    }
}
