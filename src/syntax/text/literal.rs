//! The values of numbers and colours.

use crate::{
    diagnostic::{Hint, Span},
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
            let hint = unit_hint(digits, unit, written, span);
            return Err(Fault::new(span, format!("`{}` is not a unit", excerpt(unit)), hint));
        }
    };
    if !(value as f32).is_finite() {
        return Err(Fault::too_large(span));
    }
    Ok(value)
}

/// How to write a number that has `unit` after it. `span` covers the number and the unit.
pub(super) fn unit_hint(digits: &str, unit: &str, value: f64, span: Span) -> Hint {
    let scaled = |value: f64| (value as f32).to_string();
    let lowered = unit.to_lowercase();
    let (advice, new) = match lowered.as_str() {
        "s" | "sec" | "secs" | "seconds" => ("times are in seconds: write", digits.into()),
        "m" | "meters" | "metres" => ("lengths are in metres: write", digits.into()),
        "cm" => ("lengths are in metres: write", scaled(value / 100.0)),
        "mm" => ("lengths are in metres: write", scaled(value / 1000.0)),
        "rad" | "radians" => ("angles are in radians: write", digits.into()),
        "°" | "deg" | "degree" | "degrees" => ("write", format!("{digits}deg")),
        "ms" => ("write", format!("{digits}ms")),
        "f" | "u" | "i" => ("there is one kind of number: write", digits.into()),
        "k" => ("write", scaled(value * 1000.0)),
        _ if digits == "0" && lowered.starts_with('x') => {
            ("a colour is written", format!("#{}", &unit[1..]))
        }
        _ => {
            let product = format!("{} * {}", excerpt(digits), excerpt(unit));
            return format!("the units are `deg` and `ms`; to multiply, write `{product}`").into();
        }
    };
    Hint::replacing_at(format!("{advice} `{}`", excerpt(&new)), span, new)
}

/// The sRGB bytes of `#f36` or `#ff3366`.
pub(super) fn color(text: &str, span: Span) -> Result<[u8; 3], Fault> {
    let digits = &text[1..];
    if let Some(color) = hex_color(digits) {
        return Ok(color);
    }
    let hint = match digits.len() {
        length @ (4 | 8) if digits.bytes().all(|digit| digit.is_ascii_hexdigit()) => {
            let opaque = &text[..=length / 4 * 3];
            Hint::replacing(format!("opacity is the separate `alpha`: write `{opaque}`"), opaque)
        }
        _ => "write 3 or 6 of the digits 0-9 and a-f, as in `#f36` or `#ff3366`".into(),
    };
    Err(Fault::new(span, format!("`{}` is not a colour", excerpt(text)), hint))
}
