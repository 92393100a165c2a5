//! Finds the packs that the editor embeds, and has Cargo watch them, which `include_dir!` cannot.

use std::path::Path;

fn main() -> Result<(), std::env::VarError> {
    let package = std::env::var("CARGO_MANIFEST_DIR")?;
    // `effects` is a link to the workspace's folder, which `cargo package` replaces with a copy.
    // Git for Windows may check a link out as a plain file.
    let mut effects = Path::new(&package).join("effects");
    if !effects.is_dir() {
        effects = Path::new(&package).with_file_name("effects");
    }
    println!("cargo::rustc-env=MIZZLE_EFFECTS={}", effects.display());
    println!("cargo::rerun-if-changed={}", effects.display());
    Ok(())
}
