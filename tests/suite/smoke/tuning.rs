//! The search, against costs that are made up, and the file that it writes.

use std::fs;

use mizzle::{
    Pack, Tier,
    smoke::{Effort, Limit, Tuning, tune_with},
};

use crate::pack::{assert_refused, folder};

const TIERS: &str = r#"// Best first: 8000 is a downpour.
[
    (name: "ultra", compute: true, burst_cap: 1500, budget: {"rain": 8_000, /* 霧 */ "fog": 4000}),
    (name: "high", compute: true, burst_cap: 1000, budget: {"rain": 5000, "fog": 2500}), // laptops
    (name: "low", compute: false, burst_cap: 300, budget: {"rain": 500, "fog": 0}),
]
"#;
const RANGES: &str = r#""rain": (min: 100, max: 100000), "fog": (min: 100, max: 100000)"#;

fn pack(ranges: &str) -> Pack {
    Pack::from_files([("tiers.ron", TIERS.into()), ("pack.ron", format!("(tuning: {{{ranges}}})"))])
        .unwrap()
}

/// 5.3 ms on ultra as it is.
fn cost(tier: &Tier) -> f64 {
    0.5 + tier.budget["rain"] * 1e-4 + tier.budget["fog"] * 1e-3
}

fn tuned(pack: &Pack, tier_index: usize, target: f64) -> Tuning {
    tune_with(pack, &pack.tiers()[tier_index].name, target, |tiers, _| Ok(cost(&tiers[tier_index])))
        .unwrap()
}

fn applied(pack: &Pack, tuning: &Tuning) -> Vec<Tier> {
    let (path, bytes) = tuning.file().unwrap();
    pack.with_file(path, bytes).unwrap().tiers().to_vec()
}

#[test]
fn the_search_lands_under_the_target_through_noise_spikes_and_bias() {
    let pack = pack(RANGES);
    for (target, bias) in [(2.0, 1.0), (9.0, 0.8), (40.0, 1.2)] {
        let mut fogs = Vec::new();
        for seed in 1..=30_u64 {
            let (mut state, mut measurements) = (seed.wrapping_mul(0x9e37_79b9_7f4a_7c15), 0);
            let mut random = || {
                state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                (state >> 40) as f64 / f64::from(1 << 24)
            };
            // Up to 4% either way, and one measurement in twenty takes three times as long.
            let noisy = |tiers: &[Tier], effort| {
                measurements += 1;
                let noise = (0.96 + 0.08 * random()) * if random() < 0.05 { 3.0 } else { 1.0 };
                Ok(cost(&tiers[0]) * noise * if effort == Effort::Quick { bias } else { 1.0 })
            };
            let tuning = tune_with(&pack, "ultra", target, noisy).unwrap();
            let tier = &applied(&pack, &tuning)[0];
            let share = cost(tier) / target;
            assert!(
                tuning.holds && (0.8..=1.0).contains(&share),
                "{target} ms, seed {seed}: {share}"
            );
            assert!(measurements < 90, "{measurements}");
            fogs.push(tier.budget["fog"]);
        }
        fogs.sort_by(f64::total_cmp);
        assert!(fogs[26] < fogs[3] * 1.1, "{fogs:?}");
    }
}

#[test]
fn weights_share_out_gains_and_losses() {
    let pack = pack(r#""rain": (weight: 2), "fog": (), "burst_cap": (weight: 0)"#);
    let factors = |target| {
        let tier = &applied(&pack, &tuned(&pack, 0, target))[0];
        assert_eq!(tier.burst_cap, 1500);
        [tier.budget["rain"] / 8000.0, tier.budget["fog"] / 4000.0]
    };
    let ([more_rain, more_fog], [less_rain, less_fog]) = (factors(20.0), factors(2.0));
    assert!(more_fog > 2.0 && (more_rain / more_fog.powi(2) - 1.0).abs() < 0.02);
    assert!(less_fog < 0.5 && (less_rain.powi(2) / less_fog - 1.0).abs() < 0.02);
}

#[test]
fn ranges_and_the_order_of_tiers_hold() {
    let pack = pack(
        r#""rain": (min: 111, max: 12345), "fog": (min: 100, max: 4321), "burst_cap": (max: 2000)"#,
    );
    let ends = |tier_index, target| -> Vec<_> {
        tuned(&pack, tier_index, target)
            .budgets
            .iter()
            .map(|it| (it.to, it.limit.unwrap()))
            .collect()
    };
    assert_eq!(ends(0, 99.0), [2000.0, 4321.0, 12345.0].map(|to| (to, Limit::Max)));
    assert_eq!(ends(1, 99.0), [1500.0, 4000.0, 8000.0].map(|to| (to, Limit::TierAbove)));
    assert_eq!(
        applied(&pack, &tuned(&pack, 2, 99.0))[2].budget["fog"],
        0.0,
        "what is off stays off"
    );

    let [ultra, high, low] = &applied(&pack, &tuned(&pack, 0, 2.0))[..] else { panic!() };
    assert!(ultra.budget["fog"] < 2500.0);
    assert_eq!((&ultra.budget, ultra.burst_cap), (&high.budget, high.burst_cap));
    assert_eq!(low, &pack.tiers()[2]);
}

#[test]
fn it_says_when_no_setting_meets_the_target() {
    let tuning = tuned(&pack(RANGES), 0, 0.55);
    assert_eq!((tuning.holds, &*tuning.diff, tuning.file()), (false, "", None));
    assert!((tuning.p99_ms - 0.61).abs() < 1e-9);
    assert!(tuning.budgets.iter().all(|it| it.limit == Some(Limit::Min)));
    assert!(tuned(&pack(RANGES), 0, 0.62).holds);
}

#[test]
fn writing_changes_the_numbers_alone_in_any_encoding() {
    let expected = TIERS.replace("8_000", "9000").replace("4000", "4500");
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let plain: fn(&str) -> Vec<u8> = |text| text.into();
    let marked_crlf = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")).into();
    for encode in [plain, marked_crlf, utf16] {
        let root =
            folder(&[("pack.ron", r#"(tuning: {"rain": (max: 9000), "fog": (max: 4500)})"#)]);
        let path = root.path().join("tiers.ron");
        fs::write(&path, encode(TIERS)).unwrap();
        let tuning = tuned(&Pack::load(&root).unwrap(), 0, 99.0);
        let changed: Vec<_> = tuning.diff.lines().filter(|it| it.starts_with(['+', '-'])).collect();
        let [old, new] = [TIERS, &expected].map(|text| text.lines().nth(2).unwrap());
        assert_eq!(
            changed,
            ["--- tiers.ron", "+++ tiers.ron", &format!("-{old}"), &format!("+{new}")]
        );
        tuning.write(false).unwrap();
        assert_eq!(fs::read(&path).unwrap(), encode(&expected));
        assert_refused(tuning.write(false), "changed since the tuning began");
    }
}

#[test]
fn a_pack_without_tiers_or_ranges_gets_a_table() {
    let root = folder(&[("rain.fx", "")]);
    tuned(&Pack::load(&root).unwrap(), 0, 20.0).write(false).unwrap();
    let pack = Pack::load(&root).unwrap();
    assert!((16.0..20.0).contains(&cost(&pack.tiers()[0])));
    assert_eq!((pack.tiers()[0].burst_cap, &pack.tiers()[1..]), (1500, &Tier::built_in()[1..]));
}

#[test]
fn a_bad_range_is_refused_where_it_is_written() {
    let with = |ranges| Pack::from_files([("pack.ron", format!("(tuning: {{{ranges}}})"))]);
    assert_refused(with(r#""fgo": ()"#), "did you mean `fog`?");
    assert_refused(with(r#""fog": (min: 9, max: 3)"#), "pack.ron:1:24");
    assert_refused(with(r#""fog": (weight: -1)"#), "a weight is from");
}
