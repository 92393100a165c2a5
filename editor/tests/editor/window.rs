//! The real program, in a window on a virtual display.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use crate::harness::{Folder, eventually};

/// Ends the process when the test does, however it does.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// How many pixels of the screen are of one pure colour. Xvfb keeps them in a file, as BGRX.
fn pixels(folder: &Folder, channel: usize) -> usize {
    let screen = fs::read(folder.path("Xvfb_screen0")).unwrap();
    let is_pure = |pixel: &&[u8]| {
        (0..3).all(|it| if it == channel { pixel[it] > 200 } else { pixel[it] < 30 })
    };
    screen.rchunks_exact(4).filter(is_pure).count()
}

#[test]
fn a_save_from_outside_changes_the_picture() {
    const RED: usize = 2;
    const GREEN: usize = 1;
    let wall = |color| {
        format!(
            "emitter wall {{ count = 1; draw sprite {{ size = 99; shade {{ color = {color} }} }} }}"
        )
    };
    let folder = Folder::new();
    folder.write("haze.fx", wall("#ff0000"));
    folder.write("scenes/demo.ron", "(duration: 9)");
    fs::write(folder.path("layout.ron"), r#"{"app": "(scenery: Black, scale: 0.25)"}"#).unwrap();

    let mut server = Command::new("Xvfb");
    server
        .args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x720x24", "-fbdir"])
        .arg(folder.path(""));
    let mut server = Running(server.stdout(Stdio::piped()).spawn().expect("this test needs Xvfb"));
    let display = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let mut editor = Command::new(env!("CARGO_BIN_EXE_mizzle-editor"));
    editor.arg(folder.path("pack")).arg("--state").arg(folder.path(""));
    let mut editor = Running(
        editor.env("DISPLAY", format!(":{display}")).env_remove("WAYLAND_DISPLAY").spawn().unwrap(),
    );

    let mut wait_for = |channel| {
        eventually("the viewport fills with the colour", || {
            assert_eq!(editor.0.try_wait().unwrap(), None, "the editor has ended");
            std::thread::sleep(std::time::Duration::from_millis(200));
            pixels(&folder, channel) > 100_000
        })
    };
    wait_for(RED);
    folder.write("haze.fx", wall("#00ff00"));
    wait_for(GREEN);
    assert!(pixels(&folder, RED) < 10_000);
}
