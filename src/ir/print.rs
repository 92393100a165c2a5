//! The IR's types and nodes as text, for listings and the validator's messages.

use std::fmt;

use super::{Input, Node, Type};

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Number => "number",
            Self::Whole => "whole",
            Self::Bool => "bool",
        })
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Constant(ty, bits) | Self::Literal(ty, bits) => {
                f.write_str(&constant(ty, f64::from_bits(bits)))
            }
            Self::Input(Input::Now(input)) => write!(f, "instance.{}", snake_case(input)),
            Self::Input(Input::AtBirth(input)) => write!(f, "at_birth.{}", snake_case(input)),
            Self::Input(Input::View(input)) => write!(f, "view.{}", snake_case(input)),
            Self::Input(Input::Parent(index, _)) => write!(f, "parent({index})"),
            Self::Input(Input::Column(index, _)) => write!(f, "column({index})"),
            Self::Input(Input::Tunable(index, _)) => write!(f, "tunable({index})"),
            Self::Input(Input::Uniform(index, _)) => write!(f, "uniform({index})"),
            Self::Input(Input::Carried(index, _)) => write!(f, "carried({index})"),
            Self::Input(input) => f.write_str(&snake_case(input)),
            Self::Apply(op, _) => {
                let operands: Vec<_> = self.operands().iter().map(ToString::to_string).collect();
                write!(f, "{} {}", snake_case(op), operands.join(", "))
            }
        }
    }
}

/// Numbers are shown in single precision, which hides the last digits in which two systems'
/// maths libraries differ.
pub(super) fn constant(ty: Type, value: f64) -> String {
    match ty {
        Type::Number => format!("{:?}", value as f32),
        Type::Whole => (value as u32).to_string(),
        Type::Bool => (value != 0.0).to_string(),
    }
}

/// A variant's `Debug` form in the style of a function's name: `WholeAdd` gives `whole_add`.
pub(super) fn snake_case(variant: impl fmt::Debug) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}
