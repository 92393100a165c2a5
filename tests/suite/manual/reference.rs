//! `docs/reference.md` is made from the compiler's own tables.

use std::{fmt::Write, path::Path};

use mizzle::tools::vocabulary::{Builtin, BuiltinKind, ValueType, draw_kinds, library};

use super::ROOT;

fn table(page: &mut String, heading: &str, role: BuiltinKind) {
    writeln!(page, "\n## {heading}\n\n| Name | Type | Default | Meaning |\n|---|---|---|---|")
        .unwrap();
    for word in Builtin::all(role) {
        let shape = match word.ty {
            ValueType::Numbers(1) => "number".into(),
            ValueType::Numbers(width) => format!("vec{width}"),
            ValueType::Bool => "bool".into(),
            ValueType::Choice(words) => format!("`{}`", words.join("`, `")),
            ValueType::Group => String::new(),
        };
        let default = match (word.ty, word.default) {
            (ValueType::Bool, Some(default)) => (default != 0.0).to_string(),
            (_, default) => default.map(|it| it.to_string()).unwrap_or_default(),
        };
        let draws: Vec<_> = word.draws().collect();
        let only = if draws.is_empty() {
            String::new()
        } else {
            format!(" For `{}`.", draws.join("`, `"))
        };
        writeln!(page, "| `{}` | {shape} | {default} | {}{only} |", word.name, word.meaning)
            .unwrap();
    }
}

#[test]
fn the_reference_is_up_to_date() {
    let mut page = String::from(
        "# Reference\n\nEvery name of [the language](language.md). The page is made from the compiler's own tables by\n\
         `MIZZLE_UPDATE=1 cargo test --test suite manual`.\n",
    );
    table(&mut page, "Settings of an emitter", BuiltinKind::Setting);
    table(&mut page, "Attributes", BuiltinKind::Attribute);
    table(&mut page, "Read-only attributes", BuiltinKind::Identity);
    table(&mut page, "Built-in values", BuiltinKind::Input);
    page += "\n## Kinds of draw\n\n| Kind | Shape |\n|---|---|\n";
    draw_kinds().for_each(|(kind, meaning)| writeln!(page, "| `{kind}` | {meaning} |").unwrap());
    table(&mut page, "Settings of a draw", BuiltinKind::DrawSetting);
    table(&mut page, "Attributes of a draw", BuiltinKind::DrawAttribute);
    for group in library().collect::<Vec<_>>().chunk_by(|a, b| a.group == b.group) {
        writeln!(
            page,
            "\n## Library: {}\n\n| Name | Meaning |\n|---|---|",
            group[0].group.to_lowercase()
        )
        .unwrap();
        group.iter().for_each(|entry| {
            writeln!(page, "| `{}` | {} |", entry.signature, entry.meaning).unwrap()
        });
    }
    let path = Path::new(ROOT).join("docs/reference.md");
    if std::env::var_os("MIZZLE_UPDATE").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap().replace("\r\n", "\n") == page,
        "see the top of docs/reference.md"
    );
}
