//! Values that are written out, and their new spellings.

use std::ops::Range;

use crate::files::Splice;

/// A number with its sign and unit.
#[derive(Clone, Debug, PartialEq)]
pub struct Number {
    /// Where it stands.
    pub span: Range<usize>,
    /// In its own unit: 40 for `40deg`.
    pub value: f64,
    /// `deg`, `ms` or nothing.
    pub unit: &'static str,
    /// Whether it counts something.
    pub is_whole: bool,
    /// Whether it makes no sense below zero.
    pub is_positive: bool,
    has_separators: bool,
}

impl Number {
    /// The number at `span`, which the language reads as `value`.
    pub(super) fn read(text: &str, span: Range<usize>, value: f64) -> Self {
        let written = &text[span.clone()];
        let unit = ["deg", "ms"].into_iter().find(|unit| written.ends_with(unit)).unwrap_or("");
        let digits = written[..written.len() - unit.len()].replace('_', "");
        Self {
            span,
            value: digits.parse().unwrap_or(value),
            unit,
            is_whole: false,
            is_positive: false,
            has_separators: written.contains('_'),
        }
    }

    /// Changes it to `value`, in the same unit.
    pub fn set(&self, value: f64) -> Splice {
        let mut digits = decimal(value);
        if self.has_separators {
            let whole = digits.find('.').unwrap_or(digits.len());
            for at in (usize::from(value < 0.0) + 1..whole).rev().skip(2).step_by(3) {
                digits.insert(at, '_');
            }
        }
        Splice::new(self.span.clone(), digits + self.unit)
    }
}

/// The shortest decimal that an effect reads as `value`, which it holds in single precision.
pub fn decimal(value: f64) -> String {
    const LARGEST: f64 = 1e12;
    let value = if value.is_nan() { 0.0 } else { value.clamp(-LARGEST, LARGEST) };
    // Adding zero turns -0 into 0.
    if value.fract() == 0.0 { (value + 0.0).to_string() } else { (value as f32 + 0.0).to_string() }
}

/// `#ff3366`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Color {
    /// Where it stands.
    pub span: Range<usize>,
    /// Its bytes, in sRGB.
    pub value: [u8; 3],
    pub(super) is_upper_case: bool,
}

impl Color {
    /// Changes it to `value`.
    pub fn set(&self, value: [u8; 3]) -> Splice {
        let digits = hex(value);
        Splice::new(
            self.span.clone(),
            if self.is_upper_case { digits.to_uppercase() } else { digits },
        )
    }
}

pub(super) fn hex([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// `true` or `false`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Switch {
    /// Where it stands.
    pub span: Range<usize>,
    /// Which it is.
    pub value: bool,
}

impl Switch {
    /// Changes it to `value`.
    pub fn set(&self, value: bool) -> Splice {
        Splice::new(self.span.clone(), value.to_string())
    }
}

/// A setting's word, such as `over` in `blend = over`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    /// Where it stands.
    pub span: Range<usize>,
    /// The word.
    pub value: &'static str,
    /// All that it could be.
    pub options: Vec<&'static str>,
}

impl Choice {
    /// Changes it to `value`.
    pub fn set(&self, value: &str) -> Splice {
        Splice::new(self.span.clone(), value)
    }
}
