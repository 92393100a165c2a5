//! Reading a pack's RON files, and finding a value in one again to report on it.

use std::{collections::BTreeMap, fmt};

use ron::{Options, extensions::Extensions, value::RawValue};
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer};

use super::{files::Files, ron_error};
use crate::{
    Diagnostic, Source,
    diagnostic::{DiagnosticCode as Code, Hint, Span, suggestion},
};

const MAX_BYTES: usize = 1 << 20;
/// Far beyond any use, and small enough that arithmetic on it stays finite in single precision.
const MAX_NUMBER: f64 = 1e12;
const MAX_ERRORS: usize = 100;

/// The path to a value from the top of its file: fields' names, keys, and indices in lists.
pub(super) type ValuePath<'a> = &'a [&'a dyn ToString];

/// A RON file, and the errors found in it so far.
pub(super) struct DataFile {
    source: Source,
    span_tree: SpanTree,
    errors: Vec<Diagnostic>,
}

/// The span of a value, and those of the values inside it. `ron` itself keeps no positions.
#[derive(Default)]
struct SpanTree {
    span: Span,
    parts: BTreeMap<String, SpanTree>,
}

impl DataFile {
    /// Reads `path` with `interpret`, and adds what is wrong with it to `errors`.
    pub fn read<T>(
        files: &Files,
        path: &str,
        errors: &mut Vec<Diagnostic>,
        interpret: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let source = match files.source(path) {
            Ok(source) if source.text.len() <= MAX_BYTES => Ok(source),
            Ok(_) => {
                let message = format!("the file is past the limit of {} MiB", MAX_BYTES >> 20);
                Err(files.error_in(path, message).code(Code::Limit))
            }
            Err(error) => Err(error.in_file(&files.shown(path))),
        };
        let source = source.map_err(|error| errors.push(error)).ok()?;
        let mut file = Self { source, span_tree: SpanTree::default(), errors: Vec::new() };
        let value = interpret(&mut file);
        file.errors.sort_by_key(|error| (error.line, error.column));
        errors.append(&mut file.errors);
        value
    }

    /// The file as a `T`, if it is one. Nothing is reported.
    pub fn peek<T: DeserializeOwned>(&self) -> Option<T> {
        options().from_str(&self.source.text).ok()
    }

    /// The file as a `T`. This also reports what `ron` lets through: a repeated key, and a number
    /// that is not finite.
    pub fn parse<T: DeserializeOwned>(&mut self) -> Option<T> {
        let text = self.source.text.clone();
        let value = (options().from_str(&text))
            .map_err(|error| self.errors.push(ron_error::explain(&self.source, &error)))
            .ok()?;
        // The depth is limited because a field that `T` skips could nest deeply, and each level
        // parses its text again.
        self.span_tree = self.span_tree(&text, 8);
        Some(value)
    }

    fn span_tree(&mut self, text: &str, depth: usize) -> SpanTree {
        let start = text.as_ptr().addr() - self.source.text.as_ptr().addr();
        let span = Span { start, end: start + text.len() };
        if ron::from_str(text).is_ok_and(|number: f64| number.is_nan() || number.abs() > MAX_NUMBER)
        {
            let hint = format!("write one between -{MAX_NUMBER:e} and {MAX_NUMBER:e}");
            self.report_span(Code::InvalidValue, span, "this number is out of range", hint.into());
        }
        let mut parts = BTreeMap::new();
        let Parts(found) =
            if depth > 0 { options().from_str(text).unwrap_or_default() } else { Parts::default() };
        for (key, value) in found {
            let part = self.span_tree(value.trim().get_ron(), depth - 1);
            if parts.contains_key(&key) {
                let hint = "remove one, or join the two".into();
                self.report_span(
                    Code::Duplicate,
                    part.span,
                    format!("`{key}` is given twice"),
                    hint,
                );
            }
            parts.insert(key, part);
        }
        SpanTree { span, parts }
    }

    /// The text of the value at `keys`, or of the nearest one around it that the file spells out.
    pub fn span(&self, keys: ValuePath) -> Span {
        let mut span_tree = &self.span_tree;
        for step in keys {
            let Some(part) = span_tree.parts.get(&step.to_string()) else { break };
            span_tree = part;
        }
        span_tree.span
    }

    /// Reports the value at `keys`.
    pub fn report(&mut self, keys: ValuePath, message: impl Into<String>, hint: impl Into<String>) {
        self.report_span(Code::InvalidValue, self.span(keys), message, hint.into().into());
    }

    /// Reports `name`, at `keys`, unless it is among the `known` names of its `kind`.
    pub fn expect_name(&mut self, keys: ValuePath, kind: &str, name: &str, known: &[&str]) {
        if self.errors.len() < MAX_ERRORS && !known.contains(&name) {
            let hint = suggestion(name, known.iter().copied())
                .unwrap_or_else(|| format!("add the {kind}, or remove its name here").into());
            self.report_span(
                Code::UnknownName,
                self.span(keys),
                format!("there is no {kind} named `{name}`"),
                hint,
            );
        }
    }

    fn report_span(&mut self, code: Code, span: Span, message: impl Into<String>, hint: Hint) {
        if self.errors.len() < MAX_ERRORS {
            self.errors.push(self.source.report(code, span, message, Some(hint)));
        }
    }
}

fn options() -> Options {
    Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

/// The text of each value directly inside a struct, map, tuple or list.
#[derive(Default)]
struct Parts<'de>(Vec<(String, &'de RawValue)>);

impl<'de> Deserialize<'de> for Parts<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> de::Visitor<'de> for Parts<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value with parts")
    }

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<Self, D::Error> {
        inner.deserialize_any(self)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element()? {
            self.0.push((self.0.len().to_string(), item));
        }
        Ok(self)
    }

    fn visit_map<A: de::MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(entry) = entries.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
