//! Reloading, under each way in which editors and version control change files.

use std::{
    fs,
    path::Path,
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread::sleep,
    time::Duration,
};

use mizzle::{
    Diagnostics, Pack,
    pack::{Watcher, write_atomically},
};

use crate::pack::{assert_refused, folder, write};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(20);

struct Session {
    watcher: Watcher,
    wakes: Receiver<()>,
}

impl Session {
    fn new(path: impl AsRef<Path>) -> Self {
        let (sender, wakes) = mpsc::channel();
        Self { watcher: Watcher::new(path, move || _ = sender.send(())).unwrap(), wakes }
    }

    #[track_caller]
    fn next(&self) -> Result<Pack, Diagnostics> {
        loop {
            self.wakes.recv_timeout(PATIENCE).expect("no reload came");
            if let Some(reload) = self.watcher.poll() {
                return reload;
            }
        }
    }

    /// Checks that the very next reload has `text` at `path`.
    #[track_caller]
    fn assert_next(&self, path: &str, text: &str) {
        assert_eq!(&*self.next().unwrap().source(path).unwrap().text, text);
    }

    #[track_caller]
    fn assert_idle(&self) {
        // Longer than the watcher holds back a file that has vanished.
        assert_eq!(self.wakes.recv_timeout(Duration::from_secs(1)), Err(RecvTimeoutError::Timeout));
    }
}

#[test]
fn every_style_of_save_gives_exactly_one_reload() {
    let saves: [fn(&Path, &str); 4] = [
        |file, text| fs::write(file, text).unwrap(),
        |file, text| write_atomically(file, text).unwrap(),
        |file, text| {
            fs::write(file.with_extension("tmp"), text).unwrap();
            fs::rename(file.with_extension("tmp"), file).unwrap();
        },
        |file, text| {
            fs::rename(file, file.with_extension("fx~")).unwrap();
            sleep(Duration::from_millis(40));
            fs::write(file, text).unwrap();
        },
    ];
    for watched in ["", "rain.fx"] {
        let root = folder(&[("rain.fx", "// first")]);
        let session = Session::new(root.path().join(watched));
        for (nth, save) in saves.iter().cycle().take(20).enumerate() {
            save(&root.path().join("rain.fx"), &format!("// {nth}"));
            session.assert_next("rain.fx", &format!("// {nth}"));
        }
        session.assert_idle();
    }
}

#[test]
fn scratch_files_reads_and_saves_that_change_nothing_give_none() {
    let root = folder(&[("rain.fx", "// same")]);
    let session = Session::new(root.path());
    for scratch in ["4913", ".rain.fx.swp", "rain.fx~", "#rain.fx#", ".git/rain.fx"] {
        write(root.path(), scratch, "junk");
    }
    Pack::load(root.path()).unwrap();
    write(root.path(), "rain.fx", "// same");
    session.assert_idle();
}

#[test]
fn a_slow_write_never_shows_an_emptied_file_and_ends_with_the_whole_text() {
    let root = folder(&[("rain.fx", "emitter drops { count = 1 }")]);
    let session = Session::new(root.path());
    write(root.path(), "rain.fx", "");
    sleep(Duration::from_millis(300));
    // Whether half an effect is good is for the compiler to say.
    for text in ["emitter drops {", "emitter drops { count = 2 }"] {
        write(root.path(), "rain.fx", text);
        session.assert_next("rain.fx", text);
    }
}

#[test]
fn files_and_folders_may_come_and_go() {
    let root = folder(&[("rain.fx", "// rain")]);
    let session = Session::new(root.path());
    for text in ["// new", "// edited"] {
        write(root.path(), "deep/down/hit.fx", text);
        session.assert_next("deep/down/hit.fx", text);
    }
    fs::rename(root.path().join("deep"), root.path().join("moved")).unwrap();
    session.assert_next("moved/down/hit.fx", "// edited");
    write(root.path(), "moved/down/hit.fx", "// moved");
    session.assert_next("moved/down/hit.fx", "// moved");
    fs::remove_dir_all(root.path().join("moved")).unwrap();
    assert!(session.next().unwrap().effects().keys().eq(["rain"]));
}

#[test]
fn a_pack_that_fails_to_load_is_still_watched() {
    let root = folder(&[("pack.ron", "(ambient: [")]);
    let session = Session::new(root.path());
    write(root.path(), "pack.ron", r#"(ambient: ["rain"])"#);
    assert_refused(session.next(), "no effect named `rain`");
    write(root.path(), "rain.fx", "// rain");
    assert_eq!(session.next().unwrap().ambient(), ["rain"]);
}

#[test]
fn a_lone_effect_follows_the_files_it_names_even_before_they_exist() {
    let root = folder(&[("hit.fx", "// alone")]);
    let session = Session::new(root.path().join("hit.fx"));
    write(root.path(), "hit.fx", r#"use "lib/deep/shared.fx""#);
    session.next().unwrap();
    for text in ["// made", "// edited"] {
        write(root.path(), "lib/deep/shared.fx", text);
        session.assert_next("lib/deep/shared.fx", text);
    }
    write(root.path(), "unrelated.fx", "// other");
    session.assert_idle();
}

#[test]
fn the_root_may_be_deleted_or_swapped_and_then_edited() {
    let outer = folder(&[("game/pack/rain.fx", "// first"), ("spare/rain.fx", "// swapped")]);
    let root = outer.path().join("game/pack");
    let session = Session::new(&root);
    let assert_edits_arrive = |texts: [&str; 2]| {
        for text in texts {
            write(&root, "rain.fx", text);
            session.assert_next("rain.fx", text);
        }
    };
    fs::remove_dir_all(&root).unwrap();
    assert_edits_arrive(["// restored at once", "// edited"]);

    fs::remove_dir_all(outer.path().join("game")).unwrap();
    assert_refused(session.next(), "no such file or folder");
    assert_edits_arrive(["// restored later", "// edited"]);

    fs::rename(&root, outer.path().join("old")).unwrap();
    fs::rename(outer.path().join("spare"), &root).unwrap();
    session.assert_next("rain.fx", "// swapped");
    assert_edits_arrive(["// edited", "// again"]);
}

#[test]
fn an_archive_is_reloaded_when_it_is_made_again() {
    let root = folder(&[]);
    let file = root.path().join("game.fxpack");
    let session = Session::new(&file);
    for text in ["// first", "// second"] {
        let archive = Pack::from_files([("rain.fx", text)]).unwrap().to_archive().unwrap();
        write_atomically(&file, archive).unwrap();
        session.assert_next("rain.fx", text);
    }
}

#[test]
fn polling_sees_saves_and_stops_with_its_watcher() {
    let root = folder(&[("rain.fx", "// 0")]);
    let (sender, wakes) = mpsc::channel();
    let wake = move || _ = sender.send(());
    let watcher = Watcher::polling(root.path(), Duration::from_millis(20), wake).unwrap();
    let session = Session { watcher, wakes };
    for text in ["// 1", "// 2"] {
        write(root.path(), "rain.fx", text);
        session.assert_next("rain.fx", text);
    }
    drop(session.watcher);
    assert_eq!(session.wakes.recv_timeout(PATIENCE), Err(RecvTimeoutError::Disconnected));
}
