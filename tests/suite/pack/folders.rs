//! Folders, lone effects, and the paths inside them.

use std::fs;

use mizzle::{Pack, Tier, pack::FileError, pack::write_atomically};

use super::{SPARKS, assert_refused, folder, paths, write};

const ONE_TIER: &str = r#"[(name: "only", compute: false, burst_cap: 5)]"#;

#[test]
fn effects_are_named_after_their_files_in_any_folder() {
    let files = ["rain.fx", "big hits/火花.fx", "LOUD.FX", "data/fog.fx.ron"];
    let root = folder(&files.map(|path| (path, SPARKS)));
    let pack = Pack::load(root.path()).unwrap();
    assert!(pack.effects().keys().eq(["LOUD", "fog", "rain", "火花"]));
    assert_eq!(pack.effects()["火花"], "big hits/火花.fx");
    assert_eq!(pack.name(), root.path().file_name().unwrap());
    assert_eq!((pack.lone(), pack.step(), pack.tiers()), (None, 1.0 / 60.0, &*Tier::built_in()));
    let source = pack.source("rain.fx").unwrap();
    assert_eq!(fs::read_to_string(&*source.name).unwrap(), *source.text);
}

#[test]
fn scratch_files_and_originals_are_left_out() {
    let others = ["a.fx~", ".a.fx.swp", "#a.fx#", "._a.fx", "~$a.fx", "4913", ".git/a.fx", "a.psd"];
    let root = folder(&others.map(|path| (path, "junk")));
    write(root.path(), "a.fx", SPARKS);
    assert_eq!(paths(&Pack::load(root.path()).unwrap()), ["a.fx"]);
}

#[test]
fn two_effects_cannot_share_a_name() {
    let pack = Pack::from_files([("a/hit.fx", SPARKS), ("b/hit.fx.ron", "()")]);
    assert_refused(pack, "`a/hit.fx` and `b/hit.fx.ron` are both the effect `hit`");
}

#[test]
fn a_wrong_name_gets_a_suggestion() {
    let root = folder(&[("rain.fx", SPARKS), ("art/smoke.png", ""), ("notes.txt", "")]);
    assert_refused(Pack::load(root.path().join("rian.fx")), "did you mean `rain.fx`?");
    assert_refused(Pack::load(root.path().join("notes.txt")), "not an effect or a pack");
    let pack = Pack::load(root.path()).unwrap();
    assert_refused(pack.texture("Smoke.png"), "did you mean `art/smoke.png`?");
    assert_refused(pack.texture("smoke.jpg"), "a pack holds only");
    assert_refused(pack.tier("hihg"), "did you mean `high`?");
}

#[test]
fn a_lone_effect_takes_the_settings_above_it_and_only_the_files_it_names() {
    let root = folder(&[
        ("pack.ron", r#"(step: 0.01, ambient: ["rain"], events: {"hit": ["rain"]})"#),
        ("tiers.ron", ONE_TIER),
        ("rain.fx", SPARKS),
        ("scenes/broken.ron", "("),
        ("combat/hit.fx", r#"use "../lib/shared.fx""#),
        ("lib/shared.fx", r#"use "shared.fx"; fn dot(uv) { sample("dot.png", uv) }"#),
        ("lib/dot.png", ""),
    ]);
    let pack = Pack::load(root.path().join("combat/hit.fx")).unwrap();
    assert_eq!((pack.lone(), pack.step(), &*pack.tiers()[0].name), (Some("hit"), 0.01, "only"));
    assert!(pack.effects().keys().eq(["hit"]));
    assert!(pack.ambient().is_empty() && pack.events().is_empty() && pack.scenes().is_empty());
    let needed = ["combat/hit.fx", "lib/dot.png", "lib/shared.fx", "pack.ron", "tiers.ron"];
    assert_eq!(paths(&pack), needed);

    let edited = pack.with_file("combat/hit.fx", r#"use "../rain.fx""#).unwrap();
    assert!(paths(&edited).contains(&"rain.fx"));
    assert_refused(pack.to_archive(), "pack the folder");
}

#[test]
fn a_lone_effect_outside_any_pack_has_the_built_in_tiers() {
    let root = folder(&[("hit.fx", SPARKS), ("other.fx", SPARKS)]);
    let pack = Pack::load(root.path().join("hit.fx")).unwrap();
    assert_eq!((pack.name(), paths(&pack)), ("hit", vec!["hit.fx"]));
    assert_eq!(pack.tiers(), Tier::built_in());
}

#[test]
fn paths_are_relative_to_their_file_and_stay_in_the_pack() {
    let outer = folder(&[("pack/a/hit.fx", SPARKS), ("outside.fx", SPARKS)]);
    let pack = Pack::load(outer.path().join("pack")).unwrap();
    for (relative, path) in [("x.png", "a/x.png"), ("./b//x", "a/b/x"), (r"..\c\x", "c/x")] {
        assert_eq!(pack.resolve("a/hit.fx", relative).as_deref(), Ok(path));
    }
    let absolute = outer.path().join("outside.fx");
    for leaving in ["../../outside.fx", r"b\..\..\..\x", r"C:\x", absolute.to_str().unwrap()] {
        assert_refused(pack.resolve("a/hit.fx", leaving), "outside the pack");
        assert_refused(pack.bytes(leaving), "outside the pack");
        assert_refused(pack.with_file(leaving, ""), "outside the pack");
    }
    assert_refused(pack.resolve("a/hit.fx", ""), "does not name a file");
}

#[cfg(unix)]
#[test]
fn links_are_followed_only_within_the_pack() {
    // A lone effect holds only the files that it names.
    let hit = format!("{SPARKS} // \"a.png\", \"b.png\", \"art/out.png\"");
    let outer = folder(&[("pack/hit.fx", &hit), ("pack/in.png", "in"), ("art/out.png", "out")]);
    let root = outer.path().join("pack");
    let links =
        [("in.png", "a.png"), ("../art/out.png", "b.png"), ("../art", "art"), (".", "loop")];
    for (target, link) in links {
        std::os::unix::fs::symlink(target, root.join(link)).unwrap();
    }
    for pack in [Pack::load(&root).unwrap(), Pack::load(root.join("hit.fx")).unwrap()] {
        assert_eq!(*pack.bytes("a.png").unwrap(), *b"in");
        assert_refused(pack.bytes("b.png"), "outside the pack");
        assert_refused(pack.bytes("art/out.png"), "outside the pack");
    }
    assert_refused(Pack::load(&root).unwrap().to_archive(), "outside the pack");
}

#[test]
fn an_oversized_file_is_refused_unread() {
    let root = folder(&[]);
    fs::File::create(root.path().join("huge.png")).unwrap().set_len(257 << 20).unwrap();
    assert_refused(Pack::load(root.path()), "`huge.png` takes the pack past the limit of 256 MiB");
}

#[test]
fn writing_a_pack_out_replaces_nothing() {
    let pack = Pack::from_files([("a/first.fx", SPARKS), ("second.fx", SPARKS)]).unwrap();
    let root = folder(&[("second.fx", "mine")]);
    assert_refused(pack.write_to(root.path()), "already exists");
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(root.path().join("second.fx")).unwrap(), "mine");

    pack.write_to(root.path().join("new")).unwrap();
    assert!(Pack::load(root.path().join("new")).unwrap().files().eq(pack.files()));
}

#[cfg(unix)]
#[test]
fn an_atomic_write_keeps_links_and_permissions_and_leaves_no_draft() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let root = folder(&[("real.fx", "old")]);
    let (real, link) = (root.path().join("real.fx"), root.path().join("link.fx"));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    write_atomically(&link, "new").unwrap();
    assert_eq!(fs::read_to_string(&real).unwrap(), "new");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert!(link.is_symlink());
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 2);
}

#[test]
fn an_accent_may_be_saved_apart_from_its_letter() {
    let root = folder(&[
        ("pack.ron", r#"(ambient: ["fumée"])"#),
        ("fume\u{301}e.fx", "use \"火 e\u{301}/Größe.fx\"\nemitter a { count = many }"),
        ("火 é/Gro\u{308}ße.fx", "let many = 3"),
    ]);
    let pack = Pack::load(root.path()).unwrap();
    assert!(pack.effects().keys().eq(["Größe", "fumée"]));
    mizzle::check(&pack).unwrap();
    assert_eq!(
        Pack::load(root.path().join("fume\u{301}e.fx")).map(|it| it.lone() == Some("fumée")),
        Ok(true)
    );
}

#[test]
fn an_atomic_write_never_touches_the_old_file_or_shows_a_part_of_the_new() {
    let versions = [b'a', b'b'].map(|byte| vec![byte; 1 << 18]);
    let root = folder(&[("tiers.ron", "old")]);
    let (file, old) = (root.path().join("tiers.ron"), root.path().join("old"));
    fs::hard_link(&file, &old).unwrap();
    write_atomically(&file, &versions[0]).unwrap();
    std::thread::scope(|scope| {
        let writer = scope
            .spawn(|| (0..20).for_each(|nth| write_atomically(&file, &versions[nth % 2]).unwrap()));
        // What a reader sees at any moment is what a kill at that moment would leave.
        while !writer.is_finished() {
            assert!(versions.contains(&fs::read(&file).unwrap()));
        }
    });
    assert_eq!(fs::read(old).unwrap(), b"old");
}

#[test]
fn a_lone_effect_finds_settings_with_upper_case_names() {
    let root = folder(&[("TIERS.RON", ONE_TIER), ("my effects/Sparks.FX", SPARKS)]);
    let pack = Pack::load(root.path().join("my effects/Sparks.FX")).unwrap();
    assert_eq!((pack.lone(), &*pack.tiers()[0].name), (Some("Sparks"), "only"));
}

#[test]
fn a_lone_effect_does_not_see_files_that_are_written_after_it_is_loaded() {
    const TEXT: &str = "use \"shared.fx\"\nemitter a { burst = many }";
    let root = folder(&[("a.fx", TEXT), ("shard.fx", "let many = 1")]);
    let pack = Pack::load(root.path().join("a.fx")).unwrap();
    let tiers = r#"[(name: "only", compute: false, burst_cap: 9)]"#;
    for (path, text) in
        [("shared.fx", "let many = 2"), ("other.fx", "let many = 3"), ("tiers.ron", tiers)]
    {
        fs::write(root.path().join(path), text).unwrap();
    }
    for snapshot in [&pack, &pack.with_file("a.fx", format!("{TEXT}\n")).unwrap()] {
        for path in ["shared.fx", "other.fx", "tiers.ron"] {
            assert!(matches!(snapshot.bytes(path), Err(FileError::Missing { .. })), "{path}");
        }
        assert_refused(mizzle::check(snapshot), "did you mean `shard.fx`?");
        assert_eq!(snapshot.tiers().len(), 4);
    }

    // Unsaved text may name a file for the first time, and a new load sees everything.
    mizzle::check(&pack.with_file("a.fx", TEXT.replace("shared", "other")).unwrap()).unwrap();
    let reloaded = Pack::load(root.path().join("a.fx")).unwrap();
    mizzle::check(&reloaded).unwrap();
    assert_eq!(reloaded.tiers().len(), 1);
}

#[test]
fn a_lone_effect_holds_a_file_whose_name_is_written_with_an_escape() {
    let text = r#"[Use("\u{5b57}.fx"), Emitter(name: "a", burst: many)]"#;
    let root = folder(&[("a.fx.ron", text), ("字.fx", "let many = 1")]);
    mizzle::check(&Pack::load(root.path().join("a.fx.ron")).unwrap()).unwrap();
}
