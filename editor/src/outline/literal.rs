//! Literal values in a file, and the splices that change them.

use std::ops::Range;

use crate::files::Splice;

/// A number with its sign and unit.
#[derive(Clone, Debug, PartialEq)]
pub struct Number {
    /// The bytes of the number, with its sign and unit.
    pub span: Range<usize>,
    /// The value in the unit that it is written in: 40 for `40deg`.
    pub value: f64,
    /// `deg`, `ms` or nothing.
    pub unit: &'static str,
    /// Whether the number is a count, which is dragged in whole steps.
    pub is_whole: bool,
    /// Whether a drag stops at zero.
    pub is_positive: bool,
    has_separators: bool,
}

impl Number {
    /// Reads the number at `span`. `value` is used if the text is not a plain decimal.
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

    /// The splice that changes the number to `value`, and keeps its unit and digit separators.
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

/// The shortest decimal text for `value`. An effect holds a fraction in single precision, so no
/// more digits than that are written.
pub fn decimal(value: f64) -> String {
    const LARGEST: f64 = 1e12;
    let value = if value.is_nan() { 0.0 } else { value.clamp(-LARGEST, LARGEST) };
    // Adding zero turns -0 into 0.
    if value.fract() == 0.0 { (value + 0.0).to_string() } else { (value as f32 + 0.0).to_string() }
}

/// A colour literal, such as `#ff3366`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Color {
    /// The bytes of the literal.
    pub span: Range<usize>,
    /// Red, green and blue, sRGB-encoded.
    pub value: [u8; 3],
    pub(super) is_upper_case: bool,
}

impl Color {
    /// The splice that changes the colour to `value`, and keeps the case of its digits.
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
    /// The bytes of the literal.
    pub span: Range<usize>,
    /// The literal's value.
    pub value: bool,
}

impl Switch {
    /// The splice that changes the literal to `value`.
    pub fn set(&self, value: bool) -> Splice {
        Splice::new(self.span.clone(), value.to_string())
    }
}

/// A setting's word, such as `over` in `blend = over`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    /// The bytes of the word.
    pub span: Range<usize>,
    /// The word that is written.
    pub value: &'static str,
    /// Every word that the setting accepts.
    pub options: Vec<&'static str>,
}

impl Choice {
    /// The splice that changes the word to `value`.
    pub fn set(&self, value: &str) -> Splice {
        Splice::new(self.span.clone(), value)
    }
}
