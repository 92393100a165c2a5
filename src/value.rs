//! The values that a game, a scene or the command line gives to parameters.

use std::{fmt, str::FromStr};

use glam::{Vec2, Vec3};
use serde::{Deserialize, Deserializer, Serialize, de};

/// A parameter's value. A colour is a `Vec3` of linear light.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    /// A number, in metres, seconds or radians.
    Number(f64),
    /// True or false.
    Bool(bool),
    /// Two numbers.
    Vec2([f64; 2]),
    /// Three numbers: a position, a direction or a colour.
    Vec3([f64; 3]),
}

const FORMS: &str =
    "a number such as 18, 40deg or 55ms, true, false, a vector such as (1, 0, 0), or \"#ff3366\"";

impl Value {
    /// An sRGB colour, converted to linear light.
    pub fn srgb(color: [u8; 3]) -> Self {
        Self::Vec3(color.map(srgb_to_linear))
    }

    /// The value with these one to three components.
    pub(crate) fn of(components: &[f64], is_bool: bool) -> Self {
        match *components {
            [x, y, z] => Self::Vec3([x, y, z]),
            [x, y] => Self::Vec2([x, y]),
            _ if is_bool => Self::Bool(components[0] > 0.5),
            _ => Self::Number(components[0]),
        }
    }

    /// The value's components. A bool has one, which is 0 or 1.
    pub fn components(&self) -> &[f64] {
        match self {
            Self::Number(number) => std::slice::from_ref(number),
            Self::Bool(true) => &[1.0],
            Self::Bool(false) => &[0.0],
            Self::Vec2(vector) => vector,
            Self::Vec3(vector) => vector,
        }
    }

    fn from_numbers(numbers: &[f64]) -> Result<Self, String> {
        // Effects run in single precision, where a larger number is infinite.
        if !numbers.iter().all(|&number| (number as f32).is_finite()) {
            return Err("a number must be finite, and below 3e38".into());
        }
        match *numbers {
            [x] => Ok(Self::Number(x)),
            [x, y] => Ok(Self::Vec2([x, y])),
            [x, y, z] => Ok(Self::Vec3([x, y, z])),
            _ => Err(format!("a vector has 2 or 3 numbers, not {}", numbers.len())),
        }
    }
}

pub(crate) fn srgb_to_linear(channel: u8) -> f64 {
    let encoded = f64::from(channel) / 255.0;
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<f32> for Value {
    fn from(number: f32) -> Self {
        Self::Number(number.into())
    }
}

impl From<i32> for Value {
    fn from(number: i32) -> Self {
        Self::Number(number.into())
    }
}

impl From<bool> for Value {
    fn from(switch: bool) -> Self {
        Self::Bool(switch)
    }
}

impl From<Vec2> for Value {
    fn from(vector: Vec2) -> Self {
        Self::Vec2(vector.as_dvec2().into())
    }
}

impl From<Vec3> for Value {
    fn from(vector: Vec3) -> Self {
        Self::Vec3(vector.as_dvec3().into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Bool(switch) => write!(f, "{switch}"),
            Self::Vec2([x, y]) => write!(f, "({x}, {y})"),
            Self::Vec3([x, y, z]) => write!(f, "({x}, {y}, {z})"),
        }
    }
}

/// Reads `18`, `40deg`, `55ms`, `true`, `1,0,0`, `(1, 0, 0)`, `#f36` or `#ff3366`.
impl FromStr for Value {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if let Ok(switch) = text.parse() {
            return Ok(Self::Bool(switch));
        }
        if let Some(digits) = text.strip_prefix('#') {
            return hex_color(digits).map(Self::srgb).ok_or_else(|| {
                format!("`{text}` is not a colour: write 3 or 6 hex digits, such as #ff3366")
            });
        }
        let list = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(text);
        let numbers: Option<Vec<_>> = list.split(',').map(number_with_unit).collect();
        Self::from_numbers(&numbers.ok_or_else(|| format!("`{text}` is not {FORMS}"))?)
    }
}

pub(crate) fn hex_color(digits: &str) -> Option<[u8; 3]> {
    let digits: Option<Vec<_>> = digits.chars().map(|c| Some(c.to_digit(16)? as u8)).collect();
    match digits?[..] {
        [r, g, b] => Some([r, g, b].map(|digit| digit * 17)),
        [r, r_low, g, g_low, b, b_low] => Some([r * 16 + r_low, g * 16 + g_low, b * 16 + b_low]),
        _ => None,
    }
}

fn number_with_unit(text: &str) -> Option<f64> {
    let number = |digits: &str| digits.trim().replace('_', "").parse::<f64>().ok();
    let text = text.trim();
    if let Some(degrees) = text.strip_suffix("deg") {
        Some(number(degrees)?.to_radians())
    } else if let Some(milliseconds) = text.strip_suffix("ms") {
        Some(number(milliseconds)? / 1000.0)
    } else {
        number(text)
    }
}

/// Reads a number, a bool, a tuple, or a string in any form that [`FromStr`] takes.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> de::Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(FORMS)
    }

    fn visit_bool<E: de::Error>(self, switch: bool) -> Result<Value, E> {
        Ok(Value::Bool(switch))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Value, E> {
        Value::from_numbers(&[number]).map_err(E::custom)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut numbers = Vec::new();
        while let Some(number) = items.next_element()? {
            numbers.push(number);
        }
        Value::from_numbers(&numbers).map_err(de::Error::custom)
    }
}
