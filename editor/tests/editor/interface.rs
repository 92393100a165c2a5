//! The whole editor, worked by the labels of its controls.

use egui::{Key, Modifiers, vec2};
use mizzle::Pack;

use crate::desk::{Desk, Folder, MANIFEST, PUFF, TIERS};

const COMMAND: Modifiers = Modifiers::COMMAND;
const NONE: Modifiers = Modifiers::NONE;

#[test]
fn the_inspector_rewrites_the_file_and_undo_takes_each_control_back() {
    let mut desk = Desk::new();
    desk.enter("Time", "0.5");
    let [red, green, _] = desk.light();
    assert!(red > 0.0 && green == 0.0);

    desk.enter("dots born life", "1.5");
    desk.click("dots draw sprite blend");
    desk.click("over");
    desk.click("Parameters tint");
    desk.enter("Hex colour", "#0f0");
    desk.press(NONE, Key::Escape);
    let expected =
        PUFF.replace("life = 1", "life = 1.5").replace("add", "over").replace("#ff0000", "#00ff00");
    assert_eq!(desk.text("puff.fx"), expected);
    let [red, green, _] = desk.light();
    assert!(red == 0.0 && green > 0.0, "the paused picture shows the edit");

    desk.drag(desk.node("Parameters power").rect().center(), vec2(900.0, 0.0));
    desk.drag(desk.node("dots draw sprite size key 1").rect().center(), vec2(0.0, 90.0));
    let dragged = expected.replace("power = 10", "power = 45").replace("0: 0.5", "0: 0");
    assert_eq!(desk.text("puff.fx"), dragged);
    assert_eq!(desk.folder.read("puff.fx"), PUFF);
    desk.press(COMMAND, Key::S);
    assert_eq!(desk.folder.read("puff.fx"), dragged);

    (0..5).for_each(|_| desk.press(COMMAND, Key::Z));
    assert_eq!(desk.text("puff.fx"), PUFF);
    desk.press(COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(desk.text("puff.fx"), PUFF.replace("life = 1", "life = 1.5"));
}

#[test]
fn the_code_pane_completes_indents_finds_and_shows_errors_over_the_last_good_effect() {
    let mut desk = Desk::new();
    desk.enter("Time", "0.5");
    let [good, ..] = desk.light();
    desk.press(COMMAND, Key::F);
    desk.write("life = 1");
    assert!(desk.shows("1 of 1"));
    desk.press(NONE, Key::Escape);
    desk.press(NONE, Key::End);
    desk.press(NONE, Key::Enter);
    desk.write("posit");
    desk.press(NONE, Key::Tab);
    desk.write(" = velocty ");
    assert_eq!(
        desk.text("puff.fx"),
        PUFF.replace("life = 1\n", "life = 1\n        position = velocty \n")
    );

    assert_eq!(desk.light()[0], good);
    assert!(desk.shows("puff.fx:10") && desk.shows("did you mean `velocity`?"));
    desk.click("Generated code");
    assert!(desk.node("Listing").value().unwrap().starts_with("dots: "));
}

#[test]
fn tiers_are_switched_compared_and_edited() {
    let mut desk = Desk::new();
    let alive = |desk: &mut Desk| {
        desk.settle();
        desk.editor().preview().sessions().iter().map(|it| it.report.alive()).collect::<Vec<_>>()
    };
    desk.enter("Time", "0.5");
    assert_eq!(alive(&mut desk), [80 + 12]);
    desk.click("Compare two tiers");
    assert_eq!(alive(&mut desk), [80 + 12, 20 + 4]);
    desk.click("Tiers");
    desk.enter("rain on low", "30");
    desk.enter("dots burst on low", "5");
    assert_eq!(alive(&mut desk), [80 + 12, 30 + 5]);
    desk.press(COMMAND, Key::S);
    assert_eq!(desk.folder.read("tiers.ron"), TIERS.replace("20}", "30}"));
}

#[test]
fn events_fire_layers_mute_and_costs_are_measured() {
    let mut desk = Desk::new();
    assert_eq!(desk.light()[0], 0.0);
    desk.click("Fire hit");
    desk.click("Viewport");
    let [red, _, blue] = desk.light();
    assert!(red > 0.0 && blue > 0.0);
    assert_eq!(desk.editor().preview().main().report.emitter("dots").unwrap().alive, 24);
    desk.click("Solo dots");
    assert_eq!(desk.light(), [red, 0.0, 0.0]);
    desk.click("Solo dots");
    desk.click("Mute dots");
    assert_eq!(desk.light(), [0.0, 0.0, blue]);

    desk.click("Step forward");
    desk.click("Costs");
    desk.settle();
    let costs = &desk.editor().preview().meter.costs;
    assert_eq!(
        costs.iter().map(|it| (&*it.name, it.pixels > 0.0)).collect::<Vec<_>>(),
        [("motes", true), ("dots", true)]
    );
}

#[test]
fn an_outside_save_shows_or_asks() {
    let mut desk = Desk::new();
    let green = PUFF.replace("#ff0000", "#00ff00");
    desk.folder.write("puff.fx", &green);
    desk.until("the save is seen", |desk| desk.text("puff.fx") == green);
    desk.enter("dots born life", "2");
    desk.folder.write("puff.fx", PUFF);
    desk.until("the editor asks", |desk| desk.shows("changed on disk"));
    desk.settle();
    desk.click("Merge both");
    assert_eq!(desk.text("puff.fx"), PUFF.replace("life = 1", "life = 2"));
}

#[test]
fn effects_are_made_copied_renamed_and_exported() {
    let mut desk = Desk::new();
    desk.click("New effect…");
    desk.enter("Name", "puff");
    assert!(desk.shows("already an effect named puff"));
    desk.enter("Name", "jet");
    desk.press(COMMAND, Key::D);
    desk.press(NONE, Key::Enter);
    desk.press(NONE, Key::F2);
    desk.enter("Name", "geyser");

    let [archive, sheet] = ["out.fxpack", "sheet.png"].map(|name| desk.folder.path(name));
    desk.press(COMMAND, Key::E);
    desk.enter("Path", archive.to_str().unwrap());
    let pack = Pack::load(&archive).unwrap();
    assert_eq!(pack.effects().keys().collect::<Vec<_>>(), ["geyser", "haze", "jet", "puff"]);

    desk.click("File");
    desk.click("Menu Export flipbook…");
    for (field, value) in
        [("Width", "32"), ("Height", "16"), ("Columns", "3"), ("Rows", "2"), ("Seconds", "1")]
    {
        desk.enter(field, value);
    }
    desk.enter("Path", sheet.to_str().unwrap());
    desk.until("the flipbook is saved", |desk| {
        desk.shows("sheet.png") && !desk.shows("Export flipbook")
    });
    let size = std::fs::read(sheet).unwrap()[16..24].to_vec();
    assert_eq!(size, [96u32, 32].map(u32::to_be_bytes).concat());
}

#[test]
fn unsaved_edits_are_asked_about_and_outlive_a_lost_device() {
    let mut desk = Desk::new();
    desk.enter("dots born life", "3");
    desk.press(COMMAND, Key::Q);
    assert!(desk.shows("unsaved edits in puff.fx"));
    desk.click("Cancel");

    desk.editor().gpu().device.destroy();
    desk.click("Step forward");
    let Desk { harness, folder } = desk;
    drop(harness);
    let path = Some(folder.path("pack"));
    assert_eq!(Desk::on(folder, path).text("puff.fx"), PUFF.replace("life = 1", "life = 3"));
}

#[test]
fn an_archive_asks_for_a_folder_at_the_first_edit() {
    let folder = Folder::new();
    let archive = folder.path("puff.fxpack");
    std::fs::write(&archive, Pack::load(folder.path("pack")).unwrap().to_archive().unwrap())
        .unwrap();
    let mut desk = Desk::on(folder, Some(archive));
    desk.enter("dots born life", "3");
    desk.click("Choose a folder…");
    let kept = desk.folder.path("kept");
    desk.enter("Path", kept.to_str().unwrap());
    assert_eq!(desk.folder.read("../kept/puff.fx"), PUFF.replace("life = 1", "life = 3"));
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
    let mut desk = Desk::on(folder, path);
    desk.click("Smoke");
    desk.enter("Soak", "0");
    desk.enter("Target", "9999");
    desk.click("Tune ultra");
    desk.until("the tuning ends", |desk| desk.shows("Run all tiers"));
    desk.click("Apply");
    assert_eq!(desk.text("tiers.ron"), TIERS.replace("80", "120"));
    desk.press(COMMAND, Key::Z);
    assert_eq!(desk.text("tiers.ron"), TIERS);

    desk.click("Run all tiers");
    desk.until("the run ends", |desk| desk.shows("Run all tiers"));
    assert!(desk.shows("Passed") && desk.shows("webgl2"));
    desk.click("Save report…");
    let report = desk.folder.path("report.html");
    desk.enter("Path", report.to_str().unwrap());
    assert!(desk.folder.read("../report.html").contains("Passed"));
}

#[test]
fn an_instance_is_dragged_by_its_ring_and_the_camera_by_the_picture() {
    let mut desk = Desk::new();
    desk.press(NONE, Key::A);
    desk.settle();
    let (before, camera) =
        (desk.node("Instance").rect().center(), desk.editor().preview().camera());
    desk.drag(before, vec2(120.0, -40.0));
    assert!((desk.node("Instance").rect().center() - before - vec2(120.0, -40.0)).length() < 1.0);
    assert_eq!(desk.editor().preview().camera(), camera);

    desk.drag(before - vec2(200.0, 0.0), vec2(60.0, 0.0));
    assert!(desk.editor().preview().camera().eye.x < camera.eye.x);
    desk.click("Game camera");
    assert_eq!(desk.editor().preview().camera(), camera);
}

#[test]
fn a_lone_effect_that_starts_broken_plays_once_it_is_mended() {
    let folder = Folder::new();
    folder.write("puff.fx", PUFF.replace("velocity", "velocty"));
    let path = Some(folder.path("pack/puff.fx"));
    let mut desk = Desk::on(folder, path);
    assert_eq!(desk.light(), [0.0; 3]);
    desk.click("Go to puff.fx:10");
    desk.write("velocity");
    assert_eq!(desk.text("puff.fx"), PUFF);
    assert!(desk.light()[0] > 0.0 && !desk.shows("puff.fx:10"));
}
