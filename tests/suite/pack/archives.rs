//! The `.fxpack`.

use std::{
    fs::File,
    io::{Cursor, Write},
    time::SystemTime,
};

use mizzle::Pack;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{SPARKS, assert_refused, folder, paths, write};

const FILES: [(&str, &str); 4] = [
    ("pack.ron", r#"(name: "duel", events: {"hit": ["sparks"]})"#),
    ("combat/sparks.fx", SPARKS),
    ("scenes/jab.ron", r#"(duration: 2, cues: [(time: 1, event: "hit")])"#),
    ("雨.fx", "emitter drops { count = 10 }"),
];

fn archive() -> Vec<u8> {
    Pack::from_files(FILES).unwrap().to_archive().unwrap()
}

fn zip(comment: &str, files: &[(&str, &str)], options: SimpleFileOptions) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.set_comment(comment).unwrap();
    for (name, text) in files {
        zip.start_file(name, options).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// An archive of one small file, whose directory entry states `size` for it.
fn stating_size(size: u32) -> Vec<u8> {
    let mut bytes = zip("", &[("sparks.fx", SPARKS)], SimpleFileOptions::default());
    let entry = bytes.array_windows().position(|magic| magic == b"PK\x01\x02").unwrap();
    bytes[entry + 24..][..4].copy_from_slice(&size.to_le_bytes());
    bytes
}

#[test]
fn an_archive_opens_from_bytes_or_a_path_with_the_same_files() {
    let root = folder(&[]);
    write(root.path(), "game.FXPACK", archive());
    for pack in [Pack::from_bytes(&archive()), Pack::load(root.path().join("game.FXPACK"))] {
        let pack = pack.unwrap();
        assert!(pack.files().eq(Pack::from_files(FILES).unwrap().files()));
        assert_eq!((pack.name(), pack.root()), ("duel", None));
    }
}

#[test]
fn an_archive_of_format_1_always_opens() {
    let pack = Pack::from_bytes(include_bytes!("format_1.fxpack")).unwrap();
    assert_eq!(paths(&pack), ["combat/sparks.fx", "pack.ron", "scenes/jab.ron", "雨.fx"]);
    assert_eq!(*pack.source("combat/sparks.fx").unwrap().text, *SPARKS);
    assert_eq!(pack.events()["hit"], ["sparks"]);
    assert_eq!(pack.scenes()["jab"].cues[0].time, 1.0);
}

#[test]
fn the_same_files_give_the_same_bytes_whatever_their_order_and_age() {
    let mut reversed = FILES;
    reversed.reverse();
    let root = folder(&reversed);
    write(root.path(), ".pack.ron.swp", "junk");
    let aged = File::options().write(true).open(root.path().join("pack.ron")).unwrap();
    aged.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let bytes = Pack::load(root.path()).unwrap().to_archive().unwrap();
    assert_eq!(bytes, archive());
    // The first entry's time and date: midnight on 1 January 1980, and so not the clock's.
    assert_eq!(bytes[10..14], [0, 0, 0x21, 0]);
}

#[test]
fn a_cut_archive_is_refused() {
    let whole = archive();
    for length in 0..whole.len() {
        assert_refused(Pack::from_bytes(&whole[..length]), "the archive is damaged");
    }
}

#[test]
fn a_changed_byte_is_refused_or_harmless() {
    let (whole, original) = (archive(), Pack::from_files(FILES).unwrap());
    for (at, flip) in (0..whole.len()).flat_map(|at| [0x01, 0x20, 0xff].map(|flip| (at, flip))) {
        let mut damaged = whole.clone();
        damaged[at] ^= flip;
        if let Ok(pack) = Pack::from_bytes(&damaged) {
            assert!(pack.files().eq(original.files()), "{at} ^ {flip}: {:?}", paths(&pack));
        }
    }
}

#[test]
fn a_newer_archive_is_refused_and_a_plain_zip_opens() {
    let with_comment = |comment| Pack::from_bytes(&zip(comment, &FILES, Default::default()));
    assert_refused(with_comment("mizzle pack format 2, of a new kind"), "needs a newer Mizzle");
    assert_eq!(with_comment("").unwrap().name(), "duel");
    let paths = FILES.map(|(path, _)| format!("My pack/{path}"));
    let in_folder: Vec<_> =
        paths.iter().zip(FILES).map(|(path, (_, text))| (&**path, text)).collect();
    let pack = Pack::from_bytes(&zip("", &in_folder, Default::default())).unwrap();
    assert_eq!((pack.name(), pack.effects()), ("duel", with_comment("").unwrap().effects()));
}

#[test]
fn an_archive_cannot_unpack_past_its_limits_or_its_stated_sizes() {
    assert_refused(Pack::from_bytes(&stating_size(3 << 30)), "past the limit of 256 MiB");
    assert_refused(Pack::from_bytes(&stating_size(4)), "the archive is damaged");
    assert_refused(Pack::from_bytes(&stating_size(4000)), "the archive is damaged");

    let names: Vec<_> = (0..10_001).map(|nth| format!("{nth}.bin")).collect();
    let files: Vec<_> = names.iter().map(|name| (name.as_str(), "")).collect();
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    assert_refused(Pack::from_bytes(&zip("", &files, stored)), "limit of 10000 files");
    assert_refused(Pack::from_files(files).unwrap().to_archive(), "limit of 10000 files");
}

#[test]
fn an_entry_cannot_leave_the_pack() {
    for name in ["../up.fx", r"a\..\..\up.fx", "/root.fx", "C:/drive.fx"] {
        let bytes = zip("", &[(name, SPARKS)], Default::default());
        assert_refused(Pack::from_bytes(&bytes), "outside the pack");
    }
}
