//! Tells the editor's package where the effects that it embeds are, in a checkout or a registry.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::metadata=effects={}/effects", env!("CARGO_MANIFEST_DIR"));
}
