//! `mizzle smoke`.

use super::Desk;

const TIERS: &str =
    "[(name: \"only\", compute: false, burst_cap: 9, budget: {\"dust\": 4})] // few\n";
const SMOKE: &str = "smoke p --tier only --size 64x36";

fn desk() -> Desk {
    Desk::new(&[
        ("p/pack.ron", r#"(ambient: ["dust"], tuning: {"dust": (min: 2, max: 6)})"#),
        ("p/tiers.ron", TIERS),
        ("p/scenes/brief.ron", "(duration: 0.1)"),
        ("p/dust.fx", "emitter motes { count = budget.dust; draw sprite { size = 5 } }"),
    ])
}

#[test]
fn a_report_serves_as_the_next_runs_baseline() {
    let (desk, smoke) =
        (desk(), format!("{SMOKE} --soak 1 --target-ms 1e5 --stage black --report out"));
    let figures = desk.json(&format!("{smoke} --json"));
    assert_eq!(
        (&figures["ok"], &figures["runs"][0]["emitters"][0]["alive"]),
        (&true.into(), &4.into())
    );
    let stored = desk.read("out/smoke.json");
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&stored).unwrap(), figures);

    desk.write("p/dust.fx", "emitter motes { count = budget.dust; draw sprite { size = 9 } }");
    let ran = desk.run(&format!("{smoke} --baseline out/smoke.json"));
    assert!(ran.status == 1 && ran.out.ends_with("FAILED\n"), "{}{}", ran.out, ran.err);
    assert!(ran.err.contains("error: on only: the picture at 0.05 s of `brief` has changed"));
    assert!(String::from_utf8(desk.read("out/index.html")).unwrap().contains("has changed"));
    assert_eq!(desk.read("out/smoke.json"), stored);
    desk.fails("smoke p --size 8x8 --baseline out/smoke.json", 1, "made at 64x36");
    desk.fails("smoke p --baseline p/pack.ron", 1, "not the JSON of a smoke run");
}

#[test]
fn a_tuning_is_written_only_when_told() {
    let (desk, tune) = (desk(), format!("{SMOKE} --tune --target-ms"));
    desk.fails("smoke p --tune", 2, "--target-ms");
    desk.fails(&format!("{tune} 0.000001 --write --allow-software"), 1, "no setting of only meets");
    let expected = TIERS.replace('4', "6");
    assert!(desk.ok(&format!("{tune} 1e5")).ends_with(&format!("-{TIERS}+{expected}")));
    if crate::rig::gpu().is_software() {
        let ran = desk.run(&format!("{tune} 1e5 --write"));
        assert!(ran.status == 1 && ran.err.contains("is a software renderer"), "{}", ran.err);
    }
    assert_eq!(desk.read("p/tiers.ron"), TIERS.as_bytes());
    desk.ok(&format!("{tune} 1e5 --write --allow-software"));
    assert_eq!(desk.read("p/tiers.ron"), expected.as_bytes());
}
