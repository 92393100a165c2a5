//! `mizzle smoke`.

use super::Harness;

const TIERS: &str =
    "[(name: \"only\", compute: false, burst_cap: 9, budget: {\"dust\": 4})] // few\n";
const SMOKE: &str = "smoke p --tier only --size 64x36";

fn harness() -> Harness {
    Harness::new(&[
        ("p/pack.ron", r#"(ambient: ["dust"], tuning: {"dust": (min: 2, max: 6)})"#),
        ("p/tiers.ron", TIERS),
        ("p/scenes/brief.ron", "(duration: 0.1)"),
        ("p/dust.fx", "emitter motes { count = budget.dust; draw sprite { size = 5 } }"),
    ])
}

#[test]
fn a_report_serves_as_the_next_runs_baseline() {
    let (harness, smoke) =
        (harness(), format!("{SMOKE} --soak 1 --target-ms 1e5 --stage black --report out"));
    let figures = harness.json(&format!("{smoke} --json"));
    assert_eq!(
        (&figures["ok"], &figures["runs"][0]["emitters"][0]["alive"]),
        (&true.into(), &4.into())
    );
    let stored = harness.read("out/smoke.json");
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&stored).unwrap(), figures);

    harness.write("p/dust.fx", "emitter motes { count = budget.dust; draw sprite { size = 9 } }");
    let ran = harness.run(&format!("{smoke} --baseline out/smoke.json"));
    assert!(ran.status == 1 && ran.out.ends_with("FAILED\n"), "{}{}", ran.out, ran.err);
    assert!(ran.err.contains("error: on only: the picture at 0.05 s of `brief` has changed"));
    assert!(String::from_utf8(harness.read("out/index.html")).unwrap().contains("has changed"));
    assert_eq!(harness.read("out/smoke.json"), stored);
    harness.fails("smoke p --size 8x8 --baseline out/smoke.json", 1, "made at 64x36");
    harness.fails("smoke p --baseline p/pack.ron", 1, "not the JSON of a smoke run");
}

#[test]
fn a_tuning_is_written_only_when_told() {
    let (harness, tune) = (harness(), format!("{SMOKE} --tune --target-ms"));
    harness.fails("smoke p --tune", 2, "--target-ms");
    harness.fails(
        &format!("{tune} 0.000001 --write --allow-software"),
        1,
        "no setting of only meets",
    );
    let expected = TIERS.replace('4', "6");
    assert!(harness.ok(&format!("{tune} 1e5")).ends_with(&format!("-{TIERS}+{expected}")));
    if crate::rig::gpu().is_software() {
        let ran = harness.run(&format!("{tune} 1e5 --write"));
        assert!(ran.status == 1 && ran.err.contains("is a software renderer"), "{}", ran.err);
    }
    assert_eq!(harness.read("p/tiers.ron"), TIERS.as_bytes());
    harness.ok(&format!("{tune} 1e5 --write --allow-software"));
    assert_eq!(harness.read("p/tiers.ron"), expected.as_bytes());
}
