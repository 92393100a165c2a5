//! The library's modules import only what `docs/architecture.md` lets them.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use proc_macro2::{TokenStream, TokenTree};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

type Names = BTreeSet<String>;

fn tokens(text: &str) -> Vec<TokenTree> {
    text.parse::<TokenStream>().unwrap().into_iter().collect()
}

fn is_comma(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Punct(it) if it.as_char() == ',')
}

/// The names that can follow `prefix::`: one identifier, or the first of each item in braces.
fn first_names(token: &TokenTree) -> Vec<String> {
    let TokenTree::Group(group) = token else { return vec![token.to_string()] };
    let items = Vec::from_iter(group.stream());
    items.split(is_comma).filter_map(<[_]>::first).flat_map(first_names).collect()
}

/// Adds what code `depth` modules below the root names of the root, and `wgpu` and `fs` if it
/// mentions them.
fn collect_names(code: &[TokenTree], depth: usize, names: &mut Names) {
    for (at, token) in code.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            let is_module = at >= 2 && code[at - 2].to_string() == "mod";
            collect_names(&Vec::from_iter(group.stream()), depth + usize::from(is_module), names);
            continue;
        }
        let word = token.to_string();
        let supers =
            code[at..].iter().step_by(3).take_while(|it| it.to_string() == "super").count();
        let to_root = if word == "crate" {
            1
        } else if supers >= depth {
            supers
        } else {
            0
        };
        if to_root > 0 && code.get(at + 1).is_some_and(|it| it.to_string() == ":") {
            names.extend(first_names(&code[at + 3 * to_root]));
        } else if word == "wgpu" || word == "fs" {
            names.insert(word);
        }
    }
}

fn collect_files(path: &Path, depth: usize, names: &mut Names) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            collect_files(&entry.unwrap().path(), depth + 1, names);
        }
    } else if path.extension().is_some_and(|it| it == "rs") {
        let depth = depth - usize::from(path.ends_with("mod.rs"));
        collect_names(&tokens(&fs::read_to_string(path).unwrap()), depth, names);
    }
}

/// For each top-level module, the others that it imports, and `wgpu` and `fs`.
fn imports() -> BTreeMap<String, Names> {
    let root = tokens(&fs::read_to_string(format!("{ROOT}/src/lib.rs")).unwrap());
    let mut homes = BTreeMap::new();
    for window in root.windows(5).filter(|it| it[0].to_string() == "use") {
        if let TokenTree::Ident(module) = &window[1] {
            homes.extend(first_names(&window[4]).into_iter().map(|it| (it, module.to_string())));
        }
    }
    let modules =
        root.windows(2).filter(|it| it[0].to_string() == "mod").map(|it| it[1].to_string());
    let imports_of = |module: String| {
        let mut names = Names::new();
        for path in [module.clone(), format!("{module}.rs")] {
            let path = Path::new(ROOT).join("src").join(path);
            if path.exists() {
                collect_files(&path, 1, &mut names);
            }
        }
        let names = names.into_iter().map(|name| homes.get(&name).cloned().unwrap_or(name));
        let others = names.filter(|name| *name != module).collect();
        (module, others)
    };
    modules.map(imports_of).collect()
}

fn quoted(cell: &str) -> impl Iterator<Item = &str> {
    cell.split('`').skip(1).step_by(2)
}

#[test]
fn no_module_knows_what_it_must_not() {
    let (page, imports) =
        (fs::read_to_string(format!("{ROOT}/docs/architecture.md")).unwrap(), imports());
    let rows = page.lines().skip_while(|line| !line.contains("Must not know")).skip(2);
    let mut unlisted = Names::from_iter(imports.keys().cloned());
    for row in rows.take_while(|line| line.starts_with('|')) {
        let cells = Vec::from_iter(row.split('|'));
        for module in quoted(cells[1]) {
            assert!(unlisted.remove(module), "`{module}` is no module, or is listed twice");
            for name in quoted(cells[3]) {
                assert!(imports.contains_key(name) || name == "wgpu" || name == "fs", "`{name}`");
                assert!(!imports[module].contains(name), "`{module}` must not know `{name}`");
            }
        }
    }
    assert_eq!(unlisted, Names::new(), "these modules have no row");
}

#[test]
fn no_modules_import_one_another() {
    let mut left = imports();
    // Removing modules that import none of the others ends with nothing, unless there is a cycle.
    while let Some(leaf) = left.keys().find(|it| left[*it].iter().all(|it| !left.contains_key(it)))
    {
        left.remove(&leaf.clone());
    }
    assert_eq!(left, BTreeMap::new());
}

#[test]
fn every_way_of_naming_a_module_is_seen() {
    let text = "use crate::{a::B, c::{D, E}}; fn f(_: wgpu::Queue) { crate::g::h(); super::super::i::j(); super::k() }
        /// crate::l
        pub(crate) const M: &str = \"crate::n\";";
    let mut names = Names::new();
    collect_names(&tokens(text), 2, &mut names);
    assert_eq!(Vec::from_iter(names), ["a", "c", "g", "i", "wgpu"]);
    assert!(
        imports()["effects"].is_superset(&["sim".into(), "render".into(), "wgpu".into()].into())
    );
}
