//! Errors as the protocol has them, and the quick fixes in their hints.

use std::path::Path;

use mizzle::{Diagnostic, Diagnostics, Pack, Span};
use serde_json::{Value, json};

use super::{lines::Lines, uri};

/// What is wrong with the effect at `path`, on any tier.
pub fn errors(pack: &Pack, path: &str) -> Vec<Diagnostic> {
    let Some((name, _)) = pack.effects().iter().find(|(_, it)| *it == path) else {
        return Vec::new();
    };
    let on_tier = |tier| mizzle::explain(pack, name, tier, None).err();
    Diagnostics::merged(pack.tiers().iter().filter_map(on_tier)).0
}

/// An error in another file is shown where this one names that file, or else on its first line.
pub fn show(errors: &[Diagnostic], text: &str, file: Option<&Path>) -> Vec<Value> {
    let lines = Lines::new(text);
    let show_one = |error: &Diagnostic| {
        let hint = error.hint.as_ref().map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
        let culprit = Path::new(&*error.file);
        let mut shown = json!({"severity": 1, "source": "mizzle"});
        if culprit.is_relative() || file == Some(culprit) {
            shown["range"] = lines.range(error.span_in(text).unwrap_or(lines.first_line()));
            shown["message"] = format!("{}{hint}", error.message).into();
            return shown;
        }
        let name = culprit.file_name().unwrap_or_default().to_string_lossy();
        let named =
            text.find(&format!("{name}\"")).map(|start| Span { start, end: start + name.len() });
        shown["range"] = lines.range(named.unwrap_or(lines.first_line()));
        shown["message"] = format!("in {name}: {}{hint}", error.message).into();
        let line = json!({"line": error.line.saturating_sub(1), "character": 0});
        let location =
            json!({"uri": uri::from_path(culprit), "range": {"start": line, "end": line}});
        shown["relatedInformation"] = json!([{"location": location, "message": error.message}]);
        shown
    };
    errors.iter().map(show_one).collect()
}

/// Corrects a misspelt word to what the hint of a diagnostic suggests.
pub fn quick_fix(shown: &Value, uri: &str, lines: &Lines) -> Option<Value> {
    let (_, hint) = shown["message"].as_str()?.split_once("\nhint: did you mean `")?;
    let (word, _) = hint.split_once("`?")?;
    let range = &shown["range"];
    let marked = lines.text.get(lines.offset(&range["start"])..lines.offset(&range["end"]))?;
    let is_word = !marked.is_empty() && marked.chars().all(|c| c.is_alphanumeric() || c == '_');
    is_word.then(|| {
        json!({
            "title": format!("Change to `{word}`"),
            "kind": "quickfix",
            "isPreferred": true,
            "diagnostics": [shown],
            "edit": {"changes": {uri: [{"range": range, "newText": word}]}},
        })
    })
}
