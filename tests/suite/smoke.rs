//! Smoke runs: what they measure, and what they write.

mod failures;
mod tuning;

use std::ops::ControlFlow;

use mizzle::{
    Backend, Pack,
    smoke::{self, Error, Outcome, Settings},
    stage::{
        Backdrop,
        export::{Framing, Playback, Setup},
    },
};

use crate::rig::{assert_near, gpu, shipped};

const TIERS: &str = r#"[
    (name: "high", compute: true, burst_cap: 50, budget: {"dust": 12}),
    (name: "low", compute: false, burst_cap: 5, budget: {"dust": 0}),
]"#;
const POP: &str = "emitter flash { burst = 8; born { life = 0.1 }; draw sprite { size = 3 } }";

/// A pack whose event `hit` starts `pop`, with these files added or replaced.
fn pack(files: &[(&str, &str)]) -> Pack {
    let usual =
        [("tiers.ron", TIERS), ("pack.ron", r#"(events: {"hit": ["pop"]})"#), ("pop.fx", POP)];
    Pack::from_files(usual.iter().chain(files).copied()).unwrap()
}

/// The same, with an ambient effect as well.
fn with_dust(text: &str) -> Pack {
    pack(&[("pack.ron", r#"(ambient: ["dust"], events: {"hit": ["pop"]})"#), ("dust.fx", text)])
}

fn settings(tiers: &[&str]) -> Settings {
    Settings {
        tiers: tiers.iter().map(|&tier| tier.into()).collect(),
        size: Some([64, 36]),
        backdrop: Backdrop::Black,
        target_ms: Some(1e5),
        soak_seconds: 1.0,
        ..Settings::default()
    }
}

fn run(pack: &Pack, settings: &Settings) -> Outcome {
    smoke::run(&gpu(), pack, settings, |_, _| ControlFlow::Continue(())).unwrap()
}

#[test]
fn a_sound_pack_passes_on_every_tier_and_under_webgl2() {
    // It covers the whole picture, twelve times over.
    let pack = with_dust(
        "emitter motes { count = budget.dust; draw sprite { color = #fff * 0.01; place { position += (corner * 99, 0) }; shade {} } }",
    );
    let mut shares = Vec::new();
    let outcome = smoke::run(&gpu(), &pack, &settings(&[]), |share, _| {
        shares.push(share);
        ControlFlow::Continue(())
    });
    let outcome = outcome.unwrap();
    assert_eq!((outcome.ok, &outcome.failures), (true, &vec![]));
    assert!(shares.is_sorted() && shares[0] == 0.0 && shares[shares.len() - 1] > 0.9);
    let runs: Vec<_> = outcome
        .runs
        .iter()
        .map(|it| (&*it.name, &*it.tier, &*it.scene, it.alive, it.dropped))
        .collect();
    let expected = [
        ("high", "high", "events", 20, 0),
        ("low", "low", "events", 5, 3),
        ("webgl2", "low", "events", 5, 3),
    ];
    assert_eq!(runs, expected);

    let high = &outcome.runs[0];
    let motes = high.emitters.iter().find(|it| it.name == "motes").unwrap();
    assert_eq!((motes.backend, motes.alive), (Backend::Gpu, 12));
    assert_near(motes.overdraw.median, 12.0, 0.1);
    assert_near(high.moments[high.moments.len() - 1].brightness, 0.12, 0.005);
    assert_eq!(high.frames.len(), 30);
    let worst = high.frames.iter().find(|frame| frame.time == high.frame_ms.worst_at).unwrap();
    assert!(high.frames.iter().all(|frame| frame.ms <= worst.ms && frame.cpu_ms > 0.0));
}

#[test]
fn a_run_can_be_cancelled_and_refuses_unknown_names() {
    let pack = pack(&[]);
    let stop = |share: f64, _: &str| {
        if share > 0.2 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    assert!(matches!(smoke::run(&gpu(), &pack, &settings(&["low"]), stop), Err(Error::Cancelled)));
    let refusal = |settings| smoke::run(&gpu(), &pack, &settings, stop).unwrap_err().to_string();
    assert!(refusal(settings(&["lwo"])).contains("did you mean `low`?"));
    assert!(
        refusal(Settings { scenes: vec!["duel".into()], ..settings(&[]) })
            .contains("no scene `duel`")
    );
}

#[test]
fn the_report_holds_its_pictures_and_keeps_names_as_text() {
    let pack = pack(&[
        ("pack.ron", r#"(name: "<script>x</script>", events: {"\"><u>": ["pop"]})"#),
        ("tiers.ron", r#"[(name: "<u>'&", compute: false, burst_cap: 9)]"#),
        ("<u>.fx", "emitter idle { burst = 1 }"),
    ]);
    let page = run(&pack, &settings(&["<u>'&"])).to_html();
    assert!(!page.contains("<script") && !page.contains("<u>") && !page.contains("http:"));
    assert!(page.contains("&#60;script&#62;x") && page.contains("&#60;u&#62;&#39;&#38;"));
    assert!(page.contains("in no scene that played") && page.contains("pop.flash"));
    // Two moments, each with its overdraw.
    assert_eq!(page.matches("src=\"data:image/png;base64,iVBOR").count(), 4);
    assert_eq!(page.matches("src=").count(), 4);
}

#[test]
fn the_arenas_rain_and_fog_are_as_bright_on_any_budget() {
    let arena = shipped("arena");
    for (effect, budgets) in [("rain", [1000, 8000]), ("fog", [600, 4000])] {
        let [thin, dense] = budgets.map(|budget| {
            let tiers = format!(
                r#"[(name: "ultra", compute: true, burst_cap: 9, budget: {{"rain": {budget}, "fog": {budget}}}),
                    (name: "high", compute: true, burst_cap: 9, budget: {{"rain": 0, "fog": 0}})]"#
            );
            let pack = arena.with_file("tiers.ron", tiers).unwrap();
            let setup = Setup { script: mizzle::tools::Script::Effect(effect.into()), ..Setup::new(&pack) };
            let mut playback = Playback::new(Some(&gpu()), &pack, &setup, Some(Backdrop::Black)).unwrap();
            playback.submit(Some(&Framing { size: [160, 90], ..Framing::default() }), None).unwrap();
            let light = playback.stage().unwrap().capture_linear(&gpu()).unwrap();
            light.pixels().map(|pixel| f64::from(pixel[2])).sum::<f64>()
        });
        assert!((0.75..1.33).contains(&(thin / dense)), "{effect}: {thin} and {dense}");
    }
}
