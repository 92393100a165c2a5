//! Finds the library's effects. `include_dir!` cannot tell Cargo which files it embeds.

fn main() -> Result<(), std::env::VarError> {
    let effects = std::env::var("DEP_MIZZLE_EFFECTS")?;
    println!("cargo::rustc-env=MIZZLE_EFFECTS={effects}");
    println!("cargo::rerun-if-changed={effects}");
    Ok(())
}
