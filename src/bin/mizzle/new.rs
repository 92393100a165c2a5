//! `mizzle new`.

use std::path::PathBuf;

use mizzle::Pack;

use crate::{failure::Outcome, output};

macro_rules! starter {
    ($($path:literal),*) => {
        [$(($path, include_str!(concat!("../../../effects/starter/", $path)))),*]
    };
}

/// Write a starter pack: three commented effects, a tier table and a scene
#[derive(clap::Args)]
pub struct Arguments {
    /// Where to write it; no file that is already there is replaced
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(Arguments { folder }: Arguments) -> Outcome {
    let files = starter!(
        "pack.ron",
        "tiers.ron",
        "campfire.fx",
        "fireflies.fx",
        "pop.fx",
        "scenes/demo.ron"
    );
    Pack::from_files(files)?.write_to(&folder)?;
    let shown = folder.display().to_string();
    let typed = if shown.contains(' ') { format!("\"{shown}\"") } else { shown.clone() };
    output::note(format!(
        "wrote a starter pack in {shown}\n\n\
         Edit it live:  mizzle-editor {typed}\n\
         Or see it:     mizzle render {typed} --scene demo --time 1.2 -o demo.png"
    ));
    Ok(())
}
