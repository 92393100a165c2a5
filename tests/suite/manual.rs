//! The manual's snippets compile, and its links lead somewhere.

mod reference;
#[rustfmt::skip]
mod snippets;

use std::path::Path;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<(std::path::PathBuf, String)> {
    let docs =
        std::fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs
        .chain([Path::new(ROOT).join("README.md")])
        .filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap().replace("\r\n", "\n")))
        .collect()
}

/// Each fenced block in this language, after the path of its page.
fn blocks(language: &str) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for (path, text) in pages() {
        let fenced = text.split("```").skip(1).step_by(2);
        let bodies = fenced.filter_map(|it| it.strip_prefix(language)?.strip_prefix('\n'));
        found.extend(bodies.map(|body| (path.display().to_string(), body.to_owned())));
    }
    found
}

#[test]
fn every_effect_in_the_manual_compiles() {
    let art = ["art/knot.glb", "art/stone.glb"].map(|path| {
        (path, std::fs::read(Path::new(ROOT).join("effects/gallery").join(path)).unwrap())
    });
    let pack = |effect: &str| {
        mizzle::Pack::from_files(art.clone()).unwrap().with_file("test.fx", effect).unwrap()
    };
    let effects = blocks("fx");
    assert!(effects.len() >= 8);
    for (page, effect) in effects {
        mizzle::check(&pack(&effect)).unwrap_or_else(|errors| panic!("in {page}:\n{errors}"));
    }
}

#[test]
fn all_rust_in_the_manual_stands_among_the_compiled_snippets() {
    let lines = |text: &str| text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let (compiled, snippets) = (lines(include_str!("manual/snippets.rs")), blocks("rust"));
    assert!(snippets.len() >= 7);
    for (page, snippet) in snippets {
        assert!(compiled.contains(&lines(&snippet)), "in {page}:\n{snippet}");
    }
}

#[test]
fn the_manuals_tuning_ranges_load() {
    let (_, field) = blocks("ron").into_iter().find(|it| it.1.starts_with("tuning")).unwrap();
    let pack = mizzle::Pack::from_files([("pack.ron", format!("({field})"))]).unwrap();
    assert_eq!(pack.budget_ranges()["burst_cap"].weight, 0.75);
}

#[test]
fn every_link_in_the_manual_leads_to_a_file() {
    let mut broken = Vec::new();
    for (path, text) in pages() {
        let prose = text.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2));
        let targets = prose
            .flat_map(|part| part.split("](").skip(1))
            .filter_map(|rest| rest.split([')', '#']).next());
        let local = targets.filter(|target| !target.contains("://"));
        broken.extend(
            local
                .map(|target| path.with_file_name("").join(target))
                .filter(|target| !target.exists()),
        );
    }
    assert_eq!(broken, Vec::<std::path::PathBuf>::new());
}
