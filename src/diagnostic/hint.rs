//! Hints while they are being made, before their edits have lines and columns.

use super::Span;

/// Advice in words, with the edit that carries it out if there is a definite one.
#[derive(Clone, Debug)]
pub struct Hint {
    pub text: String,
    /// What to replace, and the new text.
    pub edit: Option<(Edit, String)>,
}

/// The text that a [`Hint`] replaces.
#[derive(Clone, Debug)]
pub enum Edit {
    /// All that the diagnostic marks.
    Marked,
    /// This name, if the diagnostic marks exactly the name, with or without quotes around it.
    Name(String),
    /// Other bytes of the same file.
    At(Span),
}

impl Hint {
    /// A hint that replaces the marked text with `new`.
    pub fn replacing(text: impl Into<String>, new: impl Into<String>) -> Self {
        Self { text: text.into(), edit: Some((Edit::Marked, new.into())) }
    }

    /// A hint that replaces `span` with `new`.
    pub fn replacing_at(text: impl Into<String>, span: Span, new: impl Into<String>) -> Self {
        Self { text: text.into(), edit: Some((Edit::At(span), new.into())) }
    }

    /// "write `new`", which replaces the marked text.
    pub fn write(new: &str) -> Self {
        Self::replacing(format!("write `{new}`"), new)
    }

    /// "did you mean `new`?", which replaces the name `old`.
    pub fn did_you_mean(old: &str, new: &str) -> Self {
        let edit = Some((Edit::Name(old.into()), new.into()));
        Self { text: format!("did you mean `{new}`?"), edit }
    }
}

impl From<String> for Hint {
    fn from(text: String) -> Self {
        Self { text, edit: None }
    }
}

impl From<&str> for Hint {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

// These two bound the time of a search, which grows with the square of a name's length.
const MAX_COMPARED: usize = 2000;
const MAX_NAME_BYTES: usize = 100;

fn candidates<'a>(known: impl IntoIterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    known.into_iter().take(MAX_COMPARED).filter(|known| known.len() <= MAX_NAME_BYTES)
}

/// The known name that `name` is probably a misspelling of.
pub fn nearest_name<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lowered = name.to_lowercase();
    let tolerance = name.len().div_ceil(3).min(3);
    candidates(known)
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&lowered, candidate), candidate))
        .filter(|&(distance, _)| distance <= tolerance && distance < name.len())
        .min()
        .map(|(_, nearest)| nearest)
}

/// A hint for an unknown `name`: the nearest known name, or else all of them if they are few.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<Hint> {
    const MAX_LISTED: usize = 14;
    let known: Vec<_> = candidates(known).collect();
    match nearest_name(name, known.iter().copied()) {
        Some(nearest) => Some(Hint::did_you_mean(name, nearest)),
        None if (1..=MAX_LISTED).contains(&known.len()) => {
            Some(format!("the choices are `{}`", known.join("`, `")).into())
        }
        None => None,
    }
}
