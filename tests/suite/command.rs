//! The `mizzle` command, run as a user runs it.

mod files;
mod lsp;
mod render;
mod sim;
mod smoke;

use std::{
    fs,
    process::{Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

/// A folder to run the command in.
struct Harness {
    folder: TempDir,
    has_adapter: bool,
}

struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Harness {
    fn new(files: &[(&str, &str)]) -> Self {
        Self { folder: crate::pack::folder(files), has_adapter: true }
    }

    fn without_adapter(files: &[(&str, &str)]) -> Self {
        Self { has_adapter: false, ..Self::new(files) }
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mizzle"));
        command.args(line.split_whitespace()).current_dir(&self.folder);
        if !self.has_adapter {
            command.env("WGPU_ADAPTER_NAME", "no adapter has this name");
        }
        command
    }

    fn run(&self, line: &str) -> Ran {
        let output = self.command(line).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Ran { status: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    fn ok(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.status, 0, "mizzle {line}\n{}", ran.err);
        ran.out
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(line)).unwrap()
    }

    #[track_caller]
    fn fails(&self, line: &str, status: i32, words: &str) {
        let ran = self.run(line);
        assert_eq!((ran.status, &*ran.out), (status, ""), "mizzle {line}\n{}", ran.err);
        assert!(ran.err.contains(words), "mizzle {line}\nlacks {words:?}:\n{}", ran.err);
    }

    fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.folder.path().join(path)).unwrap()
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        crate::pack::write(self.folder.path(), path, bytes);
    }

    fn has(&self, path: &str) -> bool {
        self.folder.path().join(path).exists()
    }
}

const DOT: &str = "param power = 1\nemitter dot { burst = 1; draw sprite { size = power } }\n";

#[test]
fn wrong_usage_gives_2_and_a_faulty_input_gives_1() {
    let harness = Harness::without_adapter(&[("dot.fx", DOT), ("empty/notes.txt", "")]);
    for (line, status, words) in [
        ("", 2, "Usage"),
        ("rendr", 2, "render"),
        ("render dot.fx", 2, "--output"),
        ("render dot.fx -o dot.fx", 2, "must end in .png"),
        ("render dot.fx -o a.png --size 0x4", 2, "above 0"),
        ("render dot.fx -o a.png --eye 1,2", 2, "three numbers"),
        ("render dot.fx -o a.png --sheet 99x99", 2, "one cell"),
        ("render dot.fx -o a.exr --duration 1", 2, "####"),
        ("render dot.fx -o a.gif --rate 60", 2, "at most 50"),
        ("sim dot.fx --time nan", 2, "seconds"),
        ("sim dot.fx --time=-1", 2, "seconds"),
        ("sim dot.fx --fps 0", 2, "a number from"),
        ("sim dot.fx --set power", 2, "power=18"),
        ("pack . -o dot.fx", 2, ".fxpack"),
        ("sim dott.fx", 1, "did you mean `dot.fx`"),
        ("sim dot.fx --tier hihg", 1, "did you mean `high`"),
        ("sim dot.fx --set powr=2", 1, "did you mean `power`"),
        ("sim dot.fx --set power=1,2,3", 1, "takes a value such as 1"),
        ("sim . --scene brawl", 1, "no scene `brawl`"),
        ("explain . --effect dott", 1, "did you mean `dot`"),
        ("check empty", 1, "no effects"),
        ("bench .", 1, "nothing to measure"),
    ] {
        harness.fails(line, status, words);
    }
    assert_eq!(harness.read("dot.fx"), DOT.as_bytes());
}

#[test]
fn without_an_adapter_what_needs_one_says_what_to_install() {
    let harness = Harness::without_adapter(&[("a.fx", "emitter a { rate = 10 }")]);
    for line in ["render a.fx -o a.png", "bench a.fx", "sim a.fx"] {
        harness.fails(line, 1, "mesa-vulkan-drivers");
    }
    assert!(!harness.has("a.png"));
    for line in ["sim a.fx --backend cpu", "sim a.fx --tier low"] {
        assert_eq!(harness.json(line)["emitters"][0]["born"], 10);
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let harness = Harness::without_adapter(&[("a.fx", "emitter a { burst = 1000 }")]);
    for line in ["sim a.fx --time 0 --particles", "explain a.fx --recipe", "completions bash"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = harness.command(line).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]), "{line}");
    }
}

#[test]
fn the_manual_names_every_flag() {
    let harness = Harness::new(&[]);
    let manual =
        concat!(include_str!("../../docs/command.md"), include_str!("../../docs/tiers.md"));
    let commands = "new check explain sim render bench smoke pack convert fmt lsp completions";
    for command in commands.split(' ') {
        assert!(manual.contains(&format!("`{command}")), "{command}");
        let help = harness.ok(&format!("{command} --help"));
        for flag in help.split_whitespace().filter(|word| word.starts_with("--")) {
            assert!(manual.contains(flag), "{command} {flag}");
        }
    }
}
