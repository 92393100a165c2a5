//! Joining the files of `shaders/` into one WGSL module.
//!
//! A file says what it needs in comments at its top, so it stays plain WGSL:
//!
//! | Line | Meaning |
//! |---|---|
//! | `// #import draw/view` | The file uses names from `shaders/draw/view.wgsl`. |
//! | `// #expect draw/source` | It uses names that `shaders/draw/source.wgsli` declares. Generated code defines them, or a variant that Rust chooses. |
//! | `// #provide draw/source` | It is such a variant. |
//!
//! WGSL allows declarations in any order, so linking only has to include each file once. The last two
//! lines are for readers, and for the test that checks each file alone.

use super::wgsl::line;

/// Shader files that are embedded in the program: each one's name and text.
pub type Files = &'static [(&'static str, &'static str)];

/// Embeds [`Files`], named by their paths in `shaders/` without the extension.
macro_rules! embed_shaders {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl")))),+]
    };
}
pub(crate) use embed_shaders;

/// Gives `generated` followed by the files `roots` and everything that any of them imports.
pub fn link(generated: &str, roots: &[&str]) -> String {
    link_with(&[], generated, roots)
}

/// As [`link`], for a tool that embeds `more` files of its own.
pub fn link_with(more: Files, generated: &str, roots: &[&str]) -> String {
    let mut text = generated.to_owned();
    let mut names = Vec::new();
    add_new(&mut names, roots.iter().copied().chain(imports(generated)));
    let mut next = 0;
    while let Some(&name) = names.get(next) {
        next += 1;
        match more.iter().chain(super::files::FILES).find(|(known, _)| *known == name) {
            Some((_, file)) => {
                line!(text, "\n// ---- shaders/{name}.wgsl\n{file}");
                add_new(&mut names, imports(file));
            }
            // The module then fails to compile, and the error quotes this line.
            None => line!(text, "const_assert false; // shaders/{name}.wgsl is not embedded"),
        }
    }
    text
}

fn imports(text: &str) -> impl Iterator<Item = &str> {
    let header = text.lines().take_while(|line| line.is_empty() || line.starts_with("//"));
    header.filter_map(|line| line.strip_prefix("// #import "))
}

fn add_new<'a>(names: &mut Vec<&'a str>, more: impl Iterator<Item = &'a str>) {
    for name in more {
        if !names.contains(&name) {
            names.push(name);
        }
    }
}
