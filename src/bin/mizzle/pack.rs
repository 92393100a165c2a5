//! `mizzle pack`.

use std::path::PathBuf;

use crate::{check, failure::Outcome, output};

/// Check a folder and write it as one `.fxpack`, for a game to ship
#[derive(clap::Args)]
pub struct Arguments {
    /// The pack's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The `.fxpack` to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

pub fn run(Arguments { folder, output }: Arguments) -> Outcome {
    output::expect_ending(&output, &[".fxpack"])?;
    let pack = check::load_checked(&folder)?;
    let archive = pack.to_archive()?;
    output::write_file(&output, &archive)?;
    let effects = output::counted(pack.effects().len(), "effect");
    output::note(format!("wrote {}: {effects}, {} bytes", output.display(), archive.len()));
    Ok(())
}
