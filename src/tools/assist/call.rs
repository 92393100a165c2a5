//! Signature help: finds the call that encloses an offset, and its parameters.

use super::{Assist, Entry, Kind, stream::lex};
use crate::{diagnostic::Span, syntax::TokenKind};

/// The function whose arguments are being written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signature {
    /// The function's name, signature and documentation.
    pub entry: Entry,
    /// The bytes of each parameter, with its default, in the entry's `signature`.
    pub parameters: Vec<Span>,
    /// The index of the parameter that the current argument is for, if any.
    pub active: Option<usize>,
}

pub(super) struct Call {
    /// The index of the token that names the function.
    pub name: usize,
    /// How many arguments come before the current one.
    pub position: usize,
    /// The index of the current argument's first token.
    argument: usize,
}

impl Assist<'_> {
    /// The signature of the innermost call whose brackets enclose `offset`. The closing bracket may
    /// be missing.
    pub fn signature(&self, offset: usize) -> Option<Signature> {
        let stream = &self.stream;
        let call = self.call_around(stream.count_before(offset))?;
        let entry = self.callee(&call)?;
        let parameters = parameters(&entry.signature);
        let label = stream.text_at(call.argument);
        let is_variadic = entry.origin.is_none()
            && matches!(&*entry.name, "min" | "max" | "pick" | "curve" | "tier");
        let active = if is_variadic {
            Some(call.position.min(parameters.len() - 1))
        } else if stream.text_at(call.argument + 1) == ":" {
            parameters.iter().position(|&span| name_of(&entry.signature, span) == label)
        } else {
            Some(call.position).filter(|&position| position < parameters.len())
        };
        Some(Signature { entry, parameters, active })
    }

    /// The call that is still open after the first `count` tokens.
    pub(super) fn call_around(&self, count: usize) -> Option<Call> {
        let (stream, mut depth) = (&self.stream, 0);
        let (mut position, mut argument) = (0, None);
        for index in (0..count).rev() {
            let token = stream.tokens[index];
            match token.text {
                ")" | "]" | "}" => depth += 1,
                "(" | "[" | "{" if depth > 0 => depth -= 1,
                _ if depth > 0 => {}
                "(" if index > 0 && stream.tokens[index - 1].kind == TokenKind::Function => {
                    let call =
                        Call { name: index - 1, position, argument: argument.unwrap_or(index + 1) };
                    return (stream.text_before(index, 2) != "fn").then_some(call);
                }
                // This bracket opens a vector or an index, so the commas counted so far were not
                // the call's.
                "(" | "[" => {
                    position = 0;
                    argument = None;
                }
                "," => {
                    position += 1;
                    argument.get_or_insert(index + 1);
                }
                "{" | ";" | "=" | "+=" | "-=" | "*=" | "/=" => return None,
                _ => {}
            }
        }
        None
    }

    /// The remaining parameters that have a default, offered as named arguments.
    pub(super) fn labels(&self, call: &Call) -> Vec<Entry> {
        let Some(Entry { signature, meaning, .. }) = self.callee(call) else { return Vec::new() };
        let rest = parameters(&signature).into_iter().skip(call.position);
        let optional = rest.filter(|span| signature[span.range()].contains('='));
        optional
            .map(|span| Entry::new(Kind::Label, name_of(&signature, span), &signature, &meaning))
            .collect()
    }

    fn callee(&self, call: &Call) -> Option<Entry> {
        let name = self.stream.tokens[call.name];
        let known = match self.stream.text_before(call.name, 1) {
            "." => self.members(call.name - 1, name.span.start),
            _ => self.visible(name.span.start),
        };
        known.into_iter().find(|entry| entry.kind == Kind::Function && entry.name == name.text)
    }
}

fn parameters(signature: &str) -> Vec<Span> {
    let mut parameters: Vec<Span> = Vec::new();
    let (mut depth, mut starts_parameter) = (0, true);
    for token in lex(signature, Span { start: 0, end: signature.len() }) {
        depth -= i32::from(token.text == ")");
        match (depth, token.text, parameters.last_mut()) {
            (..=0, ..) => {}
            (1, ",", _) => starts_parameter = true,
            (.., Some(last)) if !starts_parameter => last.end = token.span.end,
            _ => {
                parameters.push(token.span);
                starts_parameter = false;
            }
        }
        depth += i32::from(token.text == "(");
    }
    parameters
}

fn name_of(signature: &str, parameter: Span) -> &str {
    signature[parameter.range()].split([' ', '=']).next().unwrap_or_default()
}
