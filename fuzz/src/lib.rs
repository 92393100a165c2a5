//! What every target does with the pack that it has made of its input.

use mizzle::syntax::{self, Form};
use mizzle::{Detail, Diagnostics, Effects, Loader, Options, Pack, tools::{Player, Script}};

/// Larger effects are slow to run by design, and are only compiled.
const MAX_SLOTS: u64 = 20_000;

const TIERS: &str = r#"[
    (name: "ultra", compute: true, burst_cap: 30, budget: {"rain": 80, "fog": 40, "fireflies": 9}),
    (name: "high", compute: true, burst_cap: 30), (name: "medium", compute: false, burst_cap: 30),
    (name: "low", compute: false, burst_cap: 30, budget: {"rain": 20, "fog": 0, "fireflies": 9}),
]"#;

/// Keeps all work on the fuzzer's thread, so that coverage is repeatable.
pub fn use_one_thread() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
}

/// The value, after rendering the errors if there is none.
pub fn shown<T>(result: Result<T, Diagnostics>) -> Option<T> {
    result.map_err(|errors| assert!(!errors.to_string().is_empty())).ok()
}

/// Reads, formats, converts, compiles and runs one effect file.
pub fn effect(name: &str, bytes: &[u8]) -> Option<()> {
    let source = mizzle::Source::decode(name, bytes);
    shown(syntax::parse(&source))?;
    if let Some(tidy) = shown(syntax::format(&source)) {
        assert_eq!(syntax::format(&mizzle::Source::new(name, &tidy)).unwrap(), tidy);
    }
    shown(syntax::convert(
        &source,
        if Form::of(name) == Form::Ron { Form::Text } else { Form::Ron },
    ));

    let pack = Pack::from_files([
        (name, bytes),
        ("tiers.ron", TIERS.as_bytes()),
        ("art/petal.png", include_bytes!("../../effects/gallery/art/petal.png")),
        ("art/stone.glb", include_bytes!("../../effects/gallery/art/stone.glb")),
    ]);
    let pack = pack.unwrap();
    let plans = shown(mizzle::tools::explain(&pack, "a", &pack.tiers()[0], None))?;
    if let Err(errors) = mizzle::check(&pack) {
        assert!(!errors.has_code(mizzle::error::DiagnosticCode::Internal), "{errors}");
    }
    if plans.iter().map(|plan| plan.capacity).sum::<u64>() <= MAX_SLOTS {
        play(&pack, Script::Effect("a".into()), 0.1);
    }
    Some(())
}

/// Plays a script on the CPU, and checks that every stored number is finite.
pub fn play(pack: &Pack, script: Script, seconds: f64) -> Option<()> {
    let loader = Loader::new(None, None, Options { memory_limit: 1 << 22, ..Options::default() });
    let mut fx = Effects::from_loaded(shown(loader.load(pack, &pack.tiers()[0]).strict())?);
    Player::new(&mut fx, script, 0, Vec::new()).ok()?.advance(&mut fx, seconds).ok()?;
    fx.request_report(Detail::Particles);
    for particle in fx.report()?.emitters.iter().flat_map(|emitter| &emitter.particles) {
        let vectors = [particle.velocity, particle.color];
        let numbers = [particle.age, particle.size, particle.alpha, particle.angle];
        assert!(
            particle.position.is_finite()
                && vectors.iter().all(|vector| vector.is_finite())
                && numbers.iter().all(|number| number.is_finite()),
            "{particle:?}"
        );
    }
    Some(())
}
