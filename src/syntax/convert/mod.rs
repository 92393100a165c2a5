//! Converts an effect between the text form and the RON form.
//!
//! Expressions and statements are copied as they were written, not printed from the tree, so units,
//! colours, brackets and the comments inside them survive.

mod output;
mod to_ron;
mod to_text;

use super::{
    Form, fault,
    format::{format, lay_out, too_long},
    parse,
    ron::document::Document,
    tree::{Binding, File, Item, Member},
};
use crate::{Diagnostic, Diagnostics, Source, diagnostic::DiagnosticCode};

/// Writes an effect in the form `to`, with the same meaning, comments and line endings. A file that
/// is already in that form is [formatted](format()).
///
/// # Errors
///
/// The file's syntax errors, or a limit that the converted file would exceed.
///
/// ```
/// use mizzle::{Source, syntax::{self, Form}};
///
/// let ron = syntax::convert(&Source::new("a.fx", "param power = 10 in 0..45"), Form::Ron)?;
/// assert_eq!(ron, "[\n    Param(power: 10, in: (0, 45)),\n]\n");
/// # Ok::<(), mizzle::Diagnostics>(())
/// ```
pub fn convert(source: &Source, to: Form) -> Result<String, Diagnostics> {
    if Form::of(&source.name) == to {
        return format(source);
    }
    let file = parse(source)?;
    let (name, converted) = match to {
        Form::Ron => {
            check_field_names(source, &file)?;
            let tidy = lay_out(&source.text).ok_or_else(|| too_long(source))?;
            (".fx.ron", to_ron::write(&tidy, &parse(&Source::new(&source.name, &tidy))?))
        }
        Form::Text => {
            let document = Document::read(&source.text);
            let document = document.map_err(|fault| fault::report(source, vec![fault]))?;
            let rough = to_text::write(&source.text, &document);
            (".fx", lay_out(&rough).ok_or_else(|| too_long(source))?)
        }
    };
    // The result can be longer or one bracket deeper, and so past a limit.
    if let Err(Diagnostics(errors)) = parse(&Source::new(name, &converted))
        && let Some(error) = errors.first()
    {
        let message = format!("the converted file could not be read: {}", error.message);
        let (code, hint) = (error.code, error.hint.clone());
        return Err(Diagnostic { code, hint, ..Diagnostic::in_file(&source.name, message) }.into());
    }
    Ok(converted)
}

/// Refuses a setting or block that RON would read as one of its own fields.
fn check_field_names(source: &Source, file: &File) -> Result<(), Diagnostic> {
    let emitters = file.items.iter().filter_map(|item| match item {
        Item::Emitter(emitter) => Some(emitter),
        _ => None,
    });
    for member in emitters.flat_map(|emitter| &emitter.members) {
        let (Member::Setting(Binding { name, .. }) | Member::Block(name, _)) = member else {
            continue;
        };
        let hint = match name.text.as_str() {
            "name" => "the name follows `emitter`",
            "attr" => "write it as in `attr heat = 0`",
            "draw" => "write it as in `draw sprite { }`",
            _ => continue,
        };
        let message = format!("`{}` is not a setting or a block", name.text);
        return Err(source.error(name.span, message).code(DiagnosticCode::UnknownName).hint(hint));
    }
    Ok(())
}
