//! The whole editor, driven by the labels of its controls.

use egui::{Key, Modifiers, vec2};
use mizzle::Pack;

use crate::harness::{EditorHarness, Folder, MANIFEST, PUFF, TIERS};

const COMMAND: Modifiers = Modifiers::COMMAND;
const NONE: Modifiers = Modifiers::NONE;

#[test]
fn the_inspector_rewrites_the_file_and_undo_takes_each_control_back() {
    let mut harness = EditorHarness::new();
    harness.enter("Time", "0.5");
    let [red, green, _] = harness.light();
    assert!(red > 0.0 && green == 0.0);

    harness.enter("dots born life", "1.5");
    harness.click("dots draw sprite blend");
    harness.click("over");
    harness.click("Parameters tint");
    harness.enter("Hex colour", "#0f0");
    harness.press(NONE, Key::Escape);
    let expected =
        PUFF.replace("life = 1", "life = 1.5").replace("add", "over").replace("#ff0000", "#00ff00");
    assert_eq!(harness.text("puff.fx"), expected);
    let [red, green, _] = harness.light();
    assert!(red == 0.0 && green > 0.0, "the paused picture shows the edit");

    harness.drag(harness.node("Parameters power").rect().center(), vec2(900.0, 0.0));
    harness.drag(harness.node("dots draw sprite size key 1").rect().center(), vec2(0.0, 90.0));
    let dragged = expected.replace("power = 10", "power = 45").replace("0: 0.5", "0: 0");
    assert_eq!(harness.text("puff.fx"), dragged);
    assert_eq!(harness.folder.read("puff.fx"), PUFF);
    harness.press(COMMAND, Key::S);
    assert_eq!(harness.folder.read("puff.fx"), dragged);

    for _ in 0..5 {
        harness.press(COMMAND, Key::Z);
    }
    assert_eq!(harness.text("puff.fx"), PUFF);
    harness.press(COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(harness.text("puff.fx"), PUFF.replace("life = 1", "life = 1.5"));
}

#[test]
fn the_code_pane_completes_indents_finds_and_shows_errors_over_the_last_good_effect() {
    let mut harness = EditorHarness::new();
    harness.enter("Time", "0.5");
    let [good, ..] = harness.light();
    harness.press(COMMAND, Key::F);
    harness.write("life = 1");
    assert!(harness.shows("1 of 1"));
    harness.press(NONE, Key::Escape);
    harness.press(NONE, Key::End);
    harness.press(NONE, Key::Enter);
    harness.write("posit");
    harness.press(NONE, Key::Tab);
    harness.write(" = velocty ");
    assert_eq!(
        harness.text("puff.fx"),
        PUFF.replace("life = 1\n", "life = 1\n        position = velocty \n")
    );

    assert_eq!(harness.light()[0], good);
    assert!(harness.shows("puff.fx:10") && harness.shows("did you mean `velocity`?"));
    harness.click("Generated code");
    assert!(harness.node("Listing").value().unwrap().starts_with("dots: "));
}

#[test]
fn tiers_are_switched_compared_and_edited() {
    let mut harness = EditorHarness::new();
    let alive = |harness: &mut EditorHarness| {
        harness.settle();
        harness.editor().preview().views().iter().map(|it| it.report.alive()).collect::<Vec<_>>()
    };
    harness.enter("Time", "0.5");
    assert_eq!(alive(&mut harness), [80 + 12]);
    harness.click("Compare two tiers");
    assert_eq!(alive(&mut harness), [80 + 12, 20 + 4]);
    harness.click("Tiers");
    harness.enter("rain on low", "30");
    harness.enter("dots burst on low", "5");
    assert_eq!(alive(&mut harness), [80 + 12, 30 + 5]);
    harness.press(COMMAND, Key::S);
    assert_eq!(harness.folder.read("tiers.ron"), TIERS.replace("20}", "30}"));
}

#[test]
fn events_fire_emitters_mute_and_costs_are_measured() {
    let mut harness = EditorHarness::new();
    assert_eq!(harness.light()[0], 0.0);
    harness.click("Fire hit");
    harness.click("Viewport");
    let [red, _, blue] = harness.light();
    assert!(red > 0.0 && blue > 0.0);
    assert_eq!(harness.editor().preview().main_view().report.emitter("dots").unwrap().alive, 24);
    harness.click("Solo dots");
    assert_eq!(harness.light(), [red, 0.0, 0.0]);
    harness.click("Solo dots");
    harness.click("Mute dots");
    assert_eq!(harness.light(), [0.0, 0.0, blue]);

    harness.click("Step forward");
    harness.click("Costs");
    harness.settle();
    let costs = &harness.editor().preview().stats.costs;
    assert_eq!(
        costs.iter().map(|it| (&*it.name, it.pixels > 0.0)).collect::<Vec<_>>(),
        [("motes", true), ("dots", true)]
    );
}

#[test]
fn an_outside_save_shows_or_asks() {
    let mut harness = EditorHarness::new();
    let green = PUFF.replace("#ff0000", "#00ff00");
    harness.folder.write("puff.fx", &green);
    harness.until("the save is seen", |harness| harness.text("puff.fx") == green);
    harness.enter("dots born life", "2");
    harness.folder.write("puff.fx", PUFF);
    harness.until("the editor asks", |harness| harness.shows("changed on disk"));
    harness.settle();
    harness.click("Merge both");
    assert_eq!(harness.text("puff.fx"), PUFF.replace("life = 1", "life = 2"));
}

#[test]
fn effects_are_made_copied_renamed_and_exported() {
    let mut harness = EditorHarness::new();
    harness.click("New effect…");
    harness.enter("Name", "puff");
    assert!(harness.shows("already an effect named puff"));
    harness.enter("Name", "jet");
    harness.press(COMMAND, Key::D);
    harness.press(NONE, Key::Enter);
    harness.press(NONE, Key::F2);
    harness.enter("Name", "geyser");

    let [archive, sheet] = ["out.fxpack", "sheet.png"].map(|name| harness.folder.path(name));
    harness.press(COMMAND, Key::E);
    harness.enter("Path", archive.to_str().unwrap());
    let pack = Pack::load(&archive).unwrap();
    assert_eq!(pack.effects().keys().collect::<Vec<_>>(), ["geyser", "haze", "jet", "puff"]);

    harness.click("File");
    harness.click("Menu Export flipbook…");
    for (field, value) in
        [("Width", "32"), ("Height", "16"), ("Columns", "3"), ("Rows", "2"), ("Seconds", "1")]
    {
        harness.enter(field, value);
    }
    harness.enter("Path", sheet.to_str().unwrap());
    harness.until("the flipbook is saved", |harness| {
        harness.shows("sheet.png") && !harness.shows("Export flipbook")
    });
    let size = std::fs::read(sheet).unwrap()[16..24].to_vec();
    assert_eq!(size, [96u32, 32].map(u32::to_be_bytes).concat());
}

#[test]
fn unsaved_edits_are_asked_about_and_outlive_a_lost_device() {
    let mut harness = EditorHarness::new();
    harness.enter("dots born life", "3");
    harness.press(COMMAND, Key::Q);
    assert!(harness.shows("unsaved edits in puff.fx"));
    harness.click("Cancel");

    harness.editor().gpu().device.destroy();
    harness.click("Step forward");
    let EditorHarness { window, folder } = harness;
    drop(window);
    let path = Some(folder.path("pack"));
    assert_eq!(
        EditorHarness::on(folder, path).text("puff.fx"),
        PUFF.replace("life = 1", "life = 3")
    );
}

#[test]
fn an_archive_asks_for_a_folder_at_the_first_edit() {
    let folder = Folder::new();
    let archive = folder.path("puff.fxpack");
    std::fs::write(&archive, Pack::load(folder.path("pack")).unwrap().to_archive().unwrap())
        .unwrap();
    let mut harness = EditorHarness::on(folder, Some(archive));
    harness.enter("dots born life", "3");
    harness.click("Choose a folder…");
    let kept = harness.folder.path("kept");
    harness.enter("Path", kept.to_str().unwrap());
    assert_eq!(harness.folder.read("../kept/puff.fx"), PUFF.replace("life = 1", "life = 3"));
}

#[test]
fn a_smoke_run_shows_its_result_and_a_tuning_is_applied() {
    let folder = Folder::new();
    folder.write(
        "scenes/demo.ron",
        r#"(duration: 0.1, cues: [(event: "hit", position: (0, 2, 0))])"#,
    );
    folder.write(
        "pack.ron",
        MANIFEST
            .replace("name:", r#"tuning: {"rain": (max: 120), "burst_cap": (weight: 0)}, name:"#),
    );
    let path = Some(folder.path("pack"));
    let mut harness = EditorHarness::on(folder, path);
    harness.click("Smoke");
    harness.enter("Soak", "0");
    harness.enter("Target", "9999");
    harness.click("Tune ultra");
    harness.until("the tuning ends", |harness| harness.shows("Run all tiers"));
    harness.click("Apply");
    assert_eq!(harness.text("tiers.ron"), TIERS.replace("80", "120"));
    harness.press(COMMAND, Key::Z);
    assert_eq!(harness.text("tiers.ron"), TIERS);

    harness.click("Run all tiers");
    harness.until("the run ends", |harness| harness.shows("Run all tiers"));
    assert!(harness.shows("Passed") && harness.shows("webgl2"));
    harness.click("Save report…");
    let report = harness.folder.path("report.html");
    harness.enter("Path", report.to_str().unwrap());
    assert!(harness.folder.read("../report.html").contains("Passed"));
}

#[test]
fn an_instance_is_dragged_by_its_ring_and_the_camera_by_the_picture() {
    let mut harness = EditorHarness::new();
    harness.press(NONE, Key::A);
    harness.settle();
    let before = harness.node("Instance").rect().center();
    let camera = harness.editor().preview().camera();
    harness.drag(before, vec2(120.0, -40.0));
    assert!(
        (harness.node("Instance").rect().center() - before - vec2(120.0, -40.0)).length() < 1.0
    );
    assert_eq!(harness.editor().preview().camera(), camera);

    harness.drag(before - vec2(200.0, 0.0), vec2(60.0, 0.0));
    assert!(harness.editor().preview().camera().eye.x < camera.eye.x);
    harness.click("Game camera");
    assert_eq!(harness.editor().preview().camera(), camera);
}

#[test]
fn a_lone_effect_that_starts_broken_plays_once_it_is_mended() {
    let folder = Folder::new();
    folder.write("puff.fx", PUFF.replace("velocity", "velocty"));
    let path = Some(folder.path("pack/puff.fx"));
    let mut harness = EditorHarness::on(folder, path);
    assert_eq!(harness.light(), [0.0; 3]);
    harness.click("Go to puff.fx:10");
    harness.write("velocity");
    assert_eq!(harness.text("puff.fx"), PUFF);
    assert!(harness.light()[0] > 0.0 && !harness.shows("puff.fx:10"));
}

#[test]
fn a_fix_is_applied_from_the_list_of_problems_and_undone() {
    let broken = PUFF.replace("velocity", "/* é */ velocty").replace('\n', "\r\n");
    let folder = Folder::new();
    folder.write("puff.fx", &broken);
    let path = Some(folder.path("pack"));
    let mut harness = EditorHarness::on(folder, path);
    assert!(harness.shows("error at puff.fx:10"));
    harness.click("Change to velocity");
    assert_eq!(harness.text("puff.fx"), broken.replace("velocty", "velocity"));
    harness.settle();
    assert!(!harness.shows("error at"));
    harness.press(COMMAND, Key::Z);
    assert_eq!(harness.text("puff.fx"), broken);
}

#[test]
fn a_warning_is_listed_and_stops_neither_the_effect_nor_an_export() {
    let mut harness = EditorHarness::new();
    harness.enter("Time", "0.5");
    assert!(harness.light()[0] > 0.0);
    // The effect never reads its parameter `power`.
    assert!(harness.shows("warning at puff.fx:2") && !harness.shows("error at"));
    let archive = harness.folder.path("out.fxpack");
    harness.press(COMMAND, Key::E);
    harness.enter("Path", archive.to_str().unwrap());
    assert!(Pack::load(&archive).unwrap().effects().contains_key("puff"));

    harness.folder.write("puff.fx", format!("\n{}", PUFF.replace("velocity", "velocty")));
    harness.until("the error is listed", |harness| harness.shows("error at puff.fx:11"));
    assert!(!harness.shows("warning at"), "the warning's line is out of date");
}
