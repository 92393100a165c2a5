//! `curve(...)` and `tier(...)`: calls whose arguments can be added and removed.

use std::ops::Range;

use glam::DVec3;
use mizzle::syntax::{TokenKind, tokens};

use super::{Number, Piece, decimal, literal::hex};
use crate::files::Splice;

/// The spans of a call's arguments.
#[derive(Clone, Debug)]
pub(super) struct Arguments {
    items: Vec<Item>,
    /// The text between two arguments: a comma, then a space or a new line.
    separator: String,
}

#[derive(Clone, Debug)]
struct Item {
    span: Range<usize>,
    /// The argument's text after its label, and the offset of that text.
    value: (String, usize),
    comma: Option<usize>,
    /// Whether a comment follows the argument, before the next argument or the closing bracket.
    is_commented: bool,
}

impl Arguments {
    pub fn read(text: &str, call: Range<usize>) -> Self {
        let mut items = Vec::<Item>::new();
        let mut depth = 0;
        let mut open = false;
        for (span, kind) in tokens(&text[call.clone()]) {
            let span = call.start + span.start..call.start + span.end;
            let token = &text[span.clone()];
            depth -= i32::from(matches!(token, ")" | "]" | "}"));
            match (items.last_mut(), token) {
                _ if depth == 0 => {}
                (Some(item), _) if kind == TokenKind::Comment => item.is_commented = true,
                (None, _) if kind == TokenKind::Comment => {}
                (Some(item), ",") if depth == 1 => {
                    item.comma = Some(span.start);
                    open = false;
                }
                (Some(item), _) if open => {
                    if depth == 1 && token == ":" {
                        item.value.1 = text.len() - text[span.end..].trim_start().len();
                    }
                    item.span.end = span.end;
                    item.is_commented = false;
                }
                _ => {
                    let value = (String::new(), span.start);
                    items.push(Item { span, value, comma: None, is_commented: false });
                    open = true;
                }
            }
            depth += i32::from(matches!(token, "(" | "[" | "{"));
        }
        for Item { span, value: (value, start), .. } in &mut items {
            *value = text.get(*start..span.end).unwrap_or_default().into();
        }
        let before_last = &text[..items.last().map_or(0, |item| item.span.start)];
        let separator = match before_last.rsplit_once('\n') {
            Some((_, indent)) if indent.trim().is_empty() => format!(",\n{indent}"),
            _ => ", ".into(),
        };
        Self { items, separator }
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    fn insert(&self, index: usize, argument: &str) -> Splice {
        let Self { items, separator } = self;
        match items.get(index) {
            Some(next) => {
                Splice::new(next.span.start..next.span.start, format!("{argument}{separator}"))
            }
            None => {
                let end = items.last().map_or(0, |last| last.span.end);
                Splice::new(end..end, format!("{separator}{argument}"))
            }
        }
    }

    /// Removes an argument and its comma, and keeps any comment beside it.
    fn remove(&self, index: usize) -> Vec<Splice> {
        let item = &self.items[index];
        let previous = index.checked_sub(1).map(|before| &self.items[before]);
        let ranges = match (previous, self.items.get(index + 1)) {
            (_, Some(next)) if !item.is_commented => [Some(item.span.start..next.span.start), None],
            (Some(previous), None) if !previous.is_commented => {
                [Some(previous.span.end..item.span.end), None]
            }
            _ => [Some(item.span.clone()), item.comma.map(|comma| comma..comma + 1)],
        };
        ranges.into_iter().flatten().map(|range| Splice::new(range, "")).collect()
    }
}

/// `curve(t, 0: a, 1: b)`.
#[derive(Clone, Debug)]
pub struct Curve {
    /// The curve's input, such as `t`.
    pub input: Vec<Piece>,
    /// The keys, in the order written. There is at least one.
    pub keys: Vec<Key>,
    /// Whether the values are colours, so that the curve is shown as a gradient.
    pub is_color: bool,
    pub(super) arguments: Arguments,
}

/// One key of a [`Curve`].
#[derive(Clone, Debug)]
pub struct Key {
    /// The input at which the curve has this key's value.
    pub at: Number,
    /// The controls of the key's value.
    pub pieces: Vec<Piece>,
    /// An estimate of the key's value. A number is repeated in all three components.
    pub value: DVec3,
    /// The number that dragging the key changes, and the factor from that number to the key's
    /// value. For `2 * size`, they are the `2` and the estimate of `size`.
    pub handle: Option<(Number, f64)>,
}

impl Curve {
    /// An estimate of the curve's value at the input `x`.
    pub fn value_at(&self, x: f64) -> DVec3 {
        let next = self.keys.partition_point(|key| key.at.value <= x);
        let [from, to] =
            [next.saturating_sub(1), next.min(self.keys.len() - 1)].map(|index| &self.keys[index]);
        let width = to.at.value - from.at.value;
        from.value.lerp(to.value, if width > 0.0 { (x - from.at.value) / width } else { 0.0 })
    }

    /// Adds a key at `x`, with the value `height` or else the curve's value there. Returns the new
    /// key's index and the splice.
    pub fn insert(&self, x: f64, height: Option<f64>) -> (usize, Splice) {
        let index = self.keys.partition_point(|key| key.at.value <= x);
        let neighbour = index.saturating_sub(1);
        let (key, (written, start)) =
            (&self.keys[neighbour], &self.arguments.items[neighbour + 1].value);
        let here = self.value_at(x);
        let value = match &key.handle {
            _ if self.is_color => color_code(here),
            Some((number, multiple)) => {
                let splice = number.set(three_digits(height.unwrap_or(here.x) / multiple));
                Splice::new(splice.range.start - start..splice.range.end - start, splice.text)
                    .applied_to(written)
            }
            None => written.clone(),
        };
        (
            index,
            self.arguments.insert(index + 1, &format!("{}{}: {value}", decimal(x), key.at.unit)),
        )
    }

    /// The splices that remove a key, or `None` if only two keys are left.
    pub fn remove(&self, index: usize) -> Option<Vec<Splice>> {
        (self.keys.len() > 2).then(|| self.arguments.remove(index + 1))
    }
}

fn three_digits(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

/// Linear light as `#rrggbb`, times its brightness if that is over 1.
fn color_code(light: DVec3) -> String {
    let brightness = three_digits(light.max_element().max(1.0));
    let bytes =
        (light / brightness).to_array().map(|it| egui::ecolor::gamma_u8_from_linear_f32(it as f32));
    if brightness > 1.0 { format!("{} * {}", hex(bytes), decimal(brightness)) } else { hex(bytes) }
}

/// `tier(ultra: a, low: b)`.
#[derive(Clone, Debug)]
pub struct Tiered {
    /// The tiers that are named, each with its value's controls.
    pub named: Vec<(String, Vec<Piece>)>,
    pub(super) arguments: Arguments,
}

impl Tiered {
    /// The index in [`named`](Self::named) of the value that the tier `tiers[index]` takes: its
    /// own, else that of the nearest tier above, else that of the nearest below.
    pub fn source(&self, tiers: &[String], index: usize) -> Option<usize> {
        let mut nearest = tiers[..=index].iter().rev().chain(&tiers[index + 1..]);
        nearest.find_map(|tier| self.named.iter().position(|(name, _)| name == tier))
    }

    /// The splice that gives the tier `tiers[index]` its own value, equal to the one that it
    /// inherits.
    pub fn add_tier(&self, tiers: &[String], index: usize) -> Option<Splice> {
        let source = self.source(tiers, index)?;
        let is_above = tiers[..index].contains(&self.named[source].0);
        let argument = format!("{}: {}", tiers[index], self.arguments.items[source].value.0);
        Some(self.arguments.insert(source + usize::from(is_above), &argument))
    }

    /// The splices that remove an entry of [`named`](Self::named), or `None` if it is the only one.
    pub fn remove(&self, index: usize) -> Option<Vec<Splice>> {
        (self.named.len() > 1).then(|| self.arguments.remove(index))
    }
}
