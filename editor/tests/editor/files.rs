//! Saving, conflicts, recovery and file commands, without a window.

use std::fs;

use mizzle::Pack;
use mizzle_editor::files::{Project, Resolution, Setup, Splice, templates};

use crate::harness::{Folder, MANIFEST, PUFF, SCENE, TIERS, eventually};

fn open(folder: &Folder) -> Project {
    let setup = Setup { recovery_folder: Some(folder.path("state")), ..Setup::default() };
    Project::open(Some(&folder.path("pack")), setup).unwrap()
}

fn text(project: &Project, path: &str) -> String {
    project.documents()[path].text().to_string()
}

fn make_read_only(folder: &Folder, path: &str) {
    let mut permissions = fs::metadata(folder.path(path)).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path(path), permissions).unwrap();
}

/// Replaces words as typing in the code pane does.
fn retype(project: &mut Project, path: &str, old: &str, new: &str) {
    let document = &project.documents()[path];
    let splice = document.splice_from_lf_text(&document.lf_text().replacen(old, new, 1));
    project.edit(path, &[splice], None);
}

#[test]
fn a_save_keeps_the_encoding_and_each_line_ending() {
    let mixed = "// é\r\nlet a = 1\nlet b = 2\r\n";
    let expected = "// é\r\nlet a = 1\nlet b = 3\r\nlet c = 4\r\n";
    let encodings: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.replace("\r\n", "\n").replace('\n', "\r").into(),
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.chars().map(|latin| latin as u8).collect(),
    ];
    for encode in encodings {
        let folder = Folder::new();
        folder.write("values.fx", encode(mixed));
        let mut project = open(&folder);
        retype(&mut project, "values.fx", "2", "3\nlet c = 4");
        project.save_all().unwrap();
        assert_eq!(fs::read(folder.path("pack/values.fx")).unwrap(), encode(expected));
        assert_eq!(project.unsaved().count(), 0);
    }
}

#[test]
fn one_gesture_is_one_step_and_the_history_spans_files() {
    let folder = Folder::new();
    let mut project = open(&folder);
    for letter in ["a", "b", "c"] {
        project.edit("puff.fx", &[Splice::new(2..2, letter)], Some(1));
    }
    retype(&mut project, "tiers.ron", "80", "90");
    assert_eq!(project.pack().tiers()[0].budget["rain"], 90.0);
    project.undo();
    assert_eq!(project.pack().tiers()[0].budget["rain"], 80.0);
    project.undo();
    assert_eq!(text(&project, "puff.fx"), PUFF);
    assert!(!project.can_undo() && project.can_redo());
    project.redo();
    assert!(text(&project, "puff.fx").starts_with("//cba A puff."));
}

#[test]
fn an_outside_change_over_unsaved_edits_loses_neither() {
    let mine = PUFF.replace("life = 1", "life = 2");
    let theirs = PUFF.replace("#ff0000", "#00ff00");
    let cases = [
        (Resolution::KeepMine, mine.clone(), Some(&theirs)),
        (Resolution::TakeTheirs, theirs.clone(), Some(&mine)),
        (Resolution::Merge, theirs.replace("life = 1", "life = 2"), None),
    ];
    for (how, kept, backup) in cases {
        let folder = Folder::new();
        let mut project = open(&folder);
        retype(&mut project, "puff.fx", "life = 1", "life = 2");
        folder.write("puff.fx", &theirs);
        // The watcher has not been asked, so the save has to notice for itself.
        assert!(project.save("puff.fx").unwrap_err().contains("changed on disk"));
        assert_eq!(
            (folder.read("puff.fx"), text(&project, "puff.fx")),
            (theirs.clone(), mine.clone())
        );

        let copy = project.resolve("puff.fx", how).unwrap();
        project.save("puff.fx").unwrap();
        assert_eq!(folder.read("puff.fx"), kept);
        assert_eq!(copy.map(|copy| folder.read(&copy)).as_ref(), backup);
    }
}

#[test]
fn unsaved_work_outlives_a_crash_and_meets_what_changed_meanwhile() {
    let folder = Folder::new();
    let mut crashed = open(&folder);
    retype(&mut crashed, "puff.fx", "life = 1", "life = 7");
    retype(&mut crashed, "tiers.ron", "80", "81");
    std::mem::forget(crashed);
    eventually("the edits are kept", || open_copy(&folder).unsaved().count() == 2);
    folder.write("tiers.ron", TIERS.replace("80", "82"));

    let mut project = open(&folder);
    assert_eq!(text(&project, "puff.fx"), PUFF.replace("life = 1", "life = 7"));
    assert!(project.was_recovered() && project.documents()["tiers.ron"].has_conflict());
    project.revert_all();
    drop(project);
    assert!(!open(&folder).was_recovered());
}

/// Opens the pack on a copy of the recovery folder, so that looking changes nothing.
fn open_copy(folder: &Folder) -> Project {
    let copy = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(folder.path("state")).into_iter().flatten().flatten() {
        fs::copy(entry.path(), copy.path().join(entry.file_name())).ok();
    }
    let setup = Setup { recovery_folder: Some(copy.path().into()), ..Setup::default() };
    let mut project = Project::open(Some(&folder.path("pack")), setup).unwrap();
    project.finish();
    project
}

#[test]
fn a_deleted_file_keeps_its_unsaved_edits() {
    let folder = Folder::new();
    folder.write("spare.fx", PUFF);
    let mut project = open(&folder);
    retype(&mut project, "spare.fx", "life = 1", "life = 2");
    fs::remove_file(folder.path("pack/spare.fx")).unwrap();
    let revision = project.revision();
    eventually("the deletion is seen", || {
        project.poll();
        project.revision() > revision
    });
    project.save_all().unwrap();
    assert!(folder.read("spare.fx").contains("life = 2"));
}

#[test]
fn a_rename_reaches_all_that_names_the_effect_and_nothing_else() {
    let folder = Folder::new();
    folder.write("echo.fx", "use \"puff.fx\" // not \"puff.fx\"\n");
    let mut project = open(&folder);
    retype(&mut project, "puff.fx", "life = 1", "life = 2");
    retype(&mut project, "scenes/demo.ron", "duration: 2", "duration: 3");
    assert!(project.rename("puff", "Haze").unwrap_err().contains("already"));
    assert!(project.rename("puff", "../out").is_err());

    assert_eq!(project.rename("puff", "cloud").unwrap(), "cloud.fx");
    assert_eq!(folder.read("pack.ron"), MANIFEST.replace("[\"puff\"]", "[\"cloud\"]"));
    assert_eq!(folder.read("scenes/demo.ron"), SCENE.replace("puff", "cloud"));
    assert_eq!(folder.read("echo.fx"), "use \"cloud.fx\" // not \"puff.fx\"\n");
    assert_eq!(folder.read("cloud.fx"), PUFF);
    assert!(text(&project, "cloud.fx").contains("life = 2") && project.errors().count() == 0);
    Pack::load(folder.path("pack")).unwrap();

    while project.undo().is_some() {}
    assert_eq!(text(&project, "scenes/demo.ron"), SCENE.replace("puff", "cloud"));
    assert_eq!((text(&project, "cloud.fx"), project.unsaved().count()), (PUFF.into(), 0));
}

#[test]
fn a_rename_that_cannot_be_finished_changes_nothing() {
    let folder = Folder::new();
    make_read_only(&folder, "pack/scenes/demo.ron");
    let mut project = open(&folder);
    assert!(project.rename("puff", "cloud").unwrap_err().contains("read-only"));
    assert!(project.rename("haze", &"long".repeat(100)).is_err());
    assert!(project.rename("haze", "Aux").unwrap_err().contains("Windows"));

    assert_eq!((folder.read("pack.ron"), folder.read("puff.fx")), (MANIFEST.into(), PUFF.into()));
    assert_eq!((text(&project, "pack.ron"), project.unsaved().count()), (MANIFEST.into(), 0));
    let on_disk = Pack::load(folder.path("pack")).unwrap();
    assert_eq!(on_disk.effects().keys().collect::<Vec<_>>(), ["haze", "puff"]);
}

#[test]
fn a_new_effect_replaces_no_file_and_takes_no_name_twice() {
    let folder = Folder::new();
    let mut project = open(&folder);
    let globe = templates().iter().find(|it| it.name == "plasma_globe").unwrap();
    folder.write("unseen.fx", PUFF);
    assert!(project.create("unseen", &templates()[0]).unwrap_err().contains("already exists"));
    assert!(project.create("jagged", globe).unwrap_err().contains("shared/jagged.fx"));
    project.duplicate("puff.fx", "jagged").unwrap();
    assert!(project.create("globe", globe).unwrap_err().contains("shared/jagged.fx"));

    assert_eq!(project.create("霓虹_café", &templates()[0]).unwrap(), "霓虹_café.fx");
    assert_eq!((folder.read("unseen.fx"), project.errors().count()), (PUFF.into(), 0));
}

#[test]
fn only_a_saved_effect_that_nothing_names_is_deleted_and_its_text_is_kept() {
    let folder = Folder::new();
    let mut project = open(&folder);
    assert!(project.delete("puff").unwrap_err().contains("pack.ron names puff"));
    project.duplicate("puff.fx", "spare").unwrap();
    retype(&mut project, "spare.fx", "life = 1", "life = 2");
    assert!(project.delete("spare").unwrap_err().contains("unsaved"));
    project.save_all().unwrap();

    let copy = project.delete("spare").unwrap();
    assert_eq!(folder.read(&copy), PUFF.replace("life = 1", "life = 2"));
    assert_eq!(project.pack().effects().keys().collect::<Vec<_>>(), ["haze", "puff"]);
    assert_eq!((project.documents().get("spare.fx").is_none(), project.undo()), (true, None));
}

#[test]
fn every_effect_of_the_gallery_is_a_template_that_works_in_a_new_pack() {
    let folder = Folder::new();
    Project::write_starter(&folder.path("new")).unwrap();
    let mut project = Project::open(Some(&folder.path("new")), Setup::default()).unwrap();
    for template in templates() {
        project.create(&format!("my_{}", template.name), template).unwrap();
    }
    mizzle::check(project.pack()).unwrap_or_else(|errors| panic!("{errors}"));
    let gallery = Pack::load(concat!(env!("MIZZLE_EFFECTS"), "/gallery")).unwrap();
    let made = project.pack().effects();
    for (name, path) in gallery.effects().iter().filter(|it| !it.1.starts_with("shared/")) {
        assert!(made.contains_key(&format!("my_{name}")), "{path}");
    }
}

#[test]
fn a_pack_with_broken_settings_opens_to_be_mended() {
    let folder = Folder::new();
    folder.write("tiers.ron", TIERS.replace("burst_cap: 300", "burst_cop: 300"));
    let mut project = open(&folder);
    let error = project.errors().next().unwrap().clone();
    assert_eq!((project.path_of(&error), error.line), (Some("tiers.ron"), 4));
    retype(&mut project, "tiers.ron", "cop", "cap");
    project.save_all().unwrap();
    assert_eq!((project.errors().count(), project.pack().effects().len()), (0, 2));
}

#[test]
fn the_built_in_pack_moves_to_a_folder_with_its_edits() {
    let folder = Folder::new();
    let mut project = Project::open(None, Setup::default()).unwrap();
    project.edit("rain.fx", &[Splice::new(0..0, "// Mine.\n")], None);
    assert!(project.move_to(&folder.path("pack")).unwrap_err().contains("already exists"));
    assert_eq!(folder.read("pack.ron"), MANIFEST);

    project.move_to(&folder.path("arena")).unwrap();
    assert!(folder.read("../arena/rain.fx").starts_with("// Mine.\n"));
    assert_eq!((project.unsaved().count(), project.can_undo()), (0, true));
    assert!(Pack::load(folder.path("arena")).unwrap().scenes().contains_key("brawl"));
}

#[test]
fn a_read_only_file_is_not_replaced() {
    let folder = Folder::new();
    make_read_only(&folder, "pack/puff.fx");
    let mut project = open(&folder);
    retype(&mut project, "puff.fx", "life = 1", "life = 2");
    assert!(project.save_all().unwrap_err().contains("read-only"));
    assert_eq!((folder.read("puff.fx"), project.unsaved().count()), (PUFF.into(), 1));
}
