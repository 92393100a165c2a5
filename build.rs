//! Tells the editor's package where the effects that it embeds are, in a checkout or a registry.

fn main() -> Result<(), std::env::VarError> {
    let root = std::env::var("CARGO_MANIFEST_DIR")?;
    // The whole path, so that this runs again when a target folder is used for another copy.
    println!("cargo::rerun-if-changed={root}/build.rs");
    println!("cargo::metadata=effects={root}/effects");
    Ok(())
}
