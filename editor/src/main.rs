//! The `mizzle-editor` command.

use std::{path::PathBuf, process::ExitCode, time::Duration};

use clap::Parser;
use mizzle_editor::Start;

/// Edits particle effects while they play.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// A pack's folder, a .fxpack or an effect file [default: the built-in arena]
    path: Option<PathBuf>,
    /// Look for changed files twice a second, for network drives that send no notifications
    #[arg(long)]
    poll: bool,
    /// Keep the layout and unsaved work in this folder
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
}

fn main() -> ExitCode {
    let Arguments { path, poll, state } = Arguments::parse();
    let start =
        Start { path, polling: poll.then_some(Duration::from_millis(500)), ..Start::default() };
    let Err(error) = mizzle_editor::run(start, state) else { return ExitCode::SUCCESS };
    // Diagnostics name their own severity.
    let label = if error.is::<mizzle::Diagnostics>() { "" } else { "error: " };
    eprintln!("{label}{error}");
    ExitCode::FAILURE
}
