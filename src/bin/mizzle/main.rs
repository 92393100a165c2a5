//! The `mizzle` command. Each subcommand is one module over the library's public API.

mod bench;
mod check;
mod convert;
mod explain;
mod failure;
mod flags;
mod fmt;
mod lsp;
mod new;
mod output;
mod pack;
mod progress;
mod render;
mod sim;
mod smoke;
mod text_file;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use failure::{Failure, Outcome};

const AFTER_HELP: &str = "\
Start with:
  mizzle new sparks
  mizzle render sparks --scene demo --duration 4 --size 640x360 -o sparks.gif

The exit status is 0 for success, 1 for a faulty input or a failed check, and 2 for wrong usage.";

/// Checks, simulates, renders and packs particle effects.
#[derive(Parser)]
#[command(name = "mizzle", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    New(new::Arguments),
    Check(check::Arguments),
    Explain(explain::Arguments),
    Sim(sim::Arguments),
    Render(render::Arguments),
    Bench(bench::Arguments),
    Smoke(smoke::Arguments),
    Pack(pack::Arguments),
    Convert(convert::Arguments),
    Fmt(fmt::Arguments),
    Lsp(lsp::Arguments),
    /// Print a script that completes this command in a shell
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::New(arguments) => new::run(arguments),
        Command::Check(arguments) => check::run(arguments),
        Command::Explain(arguments) => explain::run(arguments),
        Command::Sim(arguments) => sim::run(arguments),
        Command::Render(arguments) => render::run(arguments),
        Command::Bench(arguments) => bench::run(arguments),
        Command::Smoke(arguments) => smoke::run(arguments),
        Command::Pack(arguments) => pack::run(arguments),
        Command::Convert(arguments) => convert::run(arguments),
        Command::Fmt(arguments) => fmt::run(arguments),
        Command::Lsp(_) => lsp::run(),
        Command::Completions { shell } => completions(shell),
    };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "mizzle", &mut script);
    output::print(String::from_utf8_lossy(&script))
}
