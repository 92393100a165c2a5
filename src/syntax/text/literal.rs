//! The values of numbers and colours.

use crate::{
    Span,
    syntax::{
        fault::{Fault, excerpt},
        token::digits_length,
    },
    value::hex_color,
};

/// A number with its unit applied. It must fit the 32-bit floats that particles are stored in.
pub(super) fn number(text: &str, span: Span) -> Result<f64, Fault> {
    let (digits, unit) = text.split_at(digits_length(text));
    let written: f64 = digits.replace('_', "").parse().unwrap_or(f64::INFINITY);
    let value = match unit {
        "" => written,
        "deg" => written.to_radians(),
        "ms" => written / 1000.0,
        _ => {
            let (digits, unit) = (excerpt(digits), excerpt(unit));
            let hint = unit_hint(&digits, &unit, written);
            return Err(Fault::new(span, format!("`{unit}` is not a unit"), hint));
        }
    };
    if !(value as f32).is_finite() {
        return Err(Fault::too_large(span));
    }
    Ok(value)
}

/// How to write a number that has `unit` after it.
pub(super) fn unit_hint(digits: &str, unit: &str, value: f64) -> String {
    let lowered = unit.to_lowercase();
    match lowered.as_str() {
        "s" | "sec" | "secs" | "seconds" => format!("times are in seconds: write `{digits}`"),
        "m" | "meters" | "metres" => format!("lengths are in metres: write `{digits}`"),
        "cm" => format!("lengths are in metres: write `{}`", (value / 100.0) as f32),
        "mm" => format!("lengths are in metres: write `{}`", (value / 1000.0) as f32),
        "rad" | "radians" => format!("angles are in radians: write `{digits}`"),
        "°" | "deg" | "degree" | "degrees" => format!("write `{digits}deg`"),
        "ms" => format!("write `{digits}ms`"),
        "f" | "u" | "i" => format!("there is one kind of number: write `{digits}`"),
        "k" => format!("write `{}`", (value * 1000.0) as f32),
        _ if digits == "0" && lowered.starts_with('x') => {
            format!("a colour is written `#{}`", &unit[1..])
        }
        _ => format!("the units are `deg` and `ms`; to multiply, write `{digits} * {unit}`"),
    }
}

/// The sRGB bytes of `#f36` or `#ff3366`.
pub(super) fn color(text: &str, span: Span) -> Result<[u8; 3], Fault> {
    let digits = &text[1..];
    if let Some(color) = hex_color(digits) {
        return Ok(color);
    }
    let hint = match digits.len() {
        length @ (4 | 8) if digits.bytes().all(|digit| digit.is_ascii_hexdigit()) => {
            format!("opacity is the separate `alpha`: write `{}`", &text[..=length / 4 * 3])
        }
        _ => "write 3 or 6 of the digits 0-9 and a-f, as in `#f36` or `#ff3366`".into(),
    };
    Err(Fault::new(span, format!("`{}` is not a colour", excerpt(text)), hint))
}
