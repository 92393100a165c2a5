//! Keeping the indentation while typing.

/// If `text` is `before` with an Enter, Tab or `}` typed, adjusts its indentation and returns the
/// caret's new offset.
pub(super) fn after_typing(before: &str, text: &mut String, caret: usize) -> Option<usize> {
    if text.len() != before.len() + 1 {
        return None;
    }
    let start = caret.checked_sub(1)?;
    let line = before.get(..start)?.rsplit('\n').next()?;
    let indent = indent_of(line);
    let last_written = before[..start].trim_end().rsplit('\n').next()?;
    let level = if before.contains("\n\t") { "\t" } else { "    " };
    let (range, new) = match text.get(start..caret)? {
        "\n" if line.trim_end().ends_with(['{', '(', '[']) => {
            (caret..caret, format!("{indent}{level}"))
        }
        "\n" if line.is_empty() && before[start..].starts_with('\n') => {
            (caret..caret, indent_of(last_written).into())
        }
        "\n" => (caret..caret, indent.into()),
        "\t" => (start..caret, level.into()),
        "}" if line == indent && line.ends_with(level) => (start - level.len()..caret, "}".into()),
        _ => return None,
    };
    text.replace_range(range.clone(), &new);
    Some(range.start + new.len())
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}
