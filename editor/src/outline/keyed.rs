//! `curve(...)` and `tier(...)`: calls whose arguments can be added and removed.

use std::ops::Range;

use glam::DVec3;
use mizzle::syntax::{TokenKind, tokens};

use super::{Number, Piece, decimal, literal::hex};
use crate::files::Splice;

/// Where the arguments of a call stand.
#[derive(Clone, Debug)]
pub(super) struct Arguments {
    items: Vec<Item>,
    /// What goes between two: a comma and a space, or a comma and a new line.
    separator: String,
}

#[derive(Clone, Debug)]
struct Item {
    span: Range<usize>,
    /// The text after its colon, and where that starts.
    value: (String, usize),
    comma: Option<usize>,
    /// Whether a comment stands between it and the next, or the end.
    is_commented: bool,
}

impl Arguments {
    pub fn read(text: &str, call: Range<usize>) -> Self {
        let (mut items, mut depth, mut open) = (Vec::<Item>::new(), 0, false);
        for (span, kind) in tokens(&text[call.clone()]) {
            let span = call.start + span.start..call.start + span.end;
            let token = &text[span.clone()];
            depth -= i32::from(matches!(token, ")" | "]" | "}"));
            match (items.last_mut(), token) {
                _ if depth == 0 => {}
                (Some(item), _) if kind == TokenKind::Comment => item.is_commented = true,
                (None, _) if kind == TokenKind::Comment => {}
                (Some(item), ",") if depth == 1 => (item.comma, open) = (Some(span.start), false),
                (Some(item), _) if open => {
                    if depth == 1 && token == ":" {
                        item.value.1 = text.len() - text[span.end..].trim_start().len();
                    }
                    (item.span.end, item.is_commented) = (span.end, false);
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

    fn insert(&self, nth: usize, argument: &str) -> Splice {
        let Self { items, separator } = self;
        match items.get(nth) {
            Some(next) => {
                Splice::new(next.span.start..next.span.start, format!("{argument}{separator}"))
            }
            None => {
                let end = items.last().map_or(0, |last| last.span.end);
                Splice::new(end..end, format!("{separator}{argument}"))
            }
        }
    }

    /// Comments stay where they are.
    fn remove(&self, nth: usize) -> Vec<Splice> {
        let item = &self.items[nth];
        let previous = nth.checked_sub(1).map(|before| &self.items[before]);
        let ranges = match (previous, self.items.get(nth + 1)) {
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
    /// What it is a curve of, such as `t`.
    pub input: Vec<Piece>,
    /// In the order written. There is at least one.
    pub keys: Vec<Key>,
    /// Whether it is a gradient.
    pub is_color: bool,
    pub(super) arguments: Arguments,
}

/// One key of a [`Curve`].
#[derive(Clone, Debug)]
pub struct Key {
    /// Where along the input.
    pub at: Number,
    /// Its value's controls.
    pub pieces: Vec<Piece>,
    /// About what they come to. A number fills all three components.
    pub value: DVec3,
    /// A number of the value that the whole is a multiple of, and that multiple.
    pub handle: Option<(Number, f64)>,
}

impl Curve {
    /// About what it comes to at `x`.
    pub fn value_at(&self, x: f64) -> DVec3 {
        let next = self.keys.partition_point(|key| key.at.value <= x);
        let [from, to] =
            [next.saturating_sub(1), next.min(self.keys.len() - 1)].map(|nth| &self.keys[nth]);
        let width = to.at.value - from.at.value;
        from.value.lerp(to.value, if width > 0.0 { (x - from.at.value) / width } else { 0.0 })
    }

    /// Adds a key at `x`, with a `height` or else with the curve's own value. Gives its place.
    pub fn insert(&self, x: f64, height: Option<f64>) -> (usize, Splice) {
        let nth = self.keys.partition_point(|key| key.at.value <= x);
        let neighbour = nth.saturating_sub(1);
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
        (nth, self.arguments.insert(nth + 1, &format!("{}{}: {value}", decimal(x), key.at.unit)))
    }

    /// Takes out a key, unless only two are left.
    pub fn remove(&self, nth: usize) -> Option<Vec<Splice>> {
        (self.keys.len() > 2).then(|| self.arguments.remove(nth + 1))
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
    /// Which of the named values the `nth` of `tiers` takes: its own, else the nearest above,
    /// else the nearest below.
    pub fn source(&self, tiers: &[String], nth: usize) -> Option<usize> {
        let mut nearest = tiers[..=nth].iter().rev().chain(&tiers[nth + 1..]);
        nearest.find_map(|tier| self.named.iter().position(|(name, _)| name == tier))
    }

    /// Gives the `nth` of `tiers` a value of its own, starting as the one that it takes now.
    pub fn name(&self, tiers: &[String], nth: usize) -> Option<Splice> {
        let source = self.source(tiers, nth)?;
        let is_above = tiers[..nth].contains(&self.named[source].0);
        let argument = format!("{}: {}", tiers[nth], self.arguments.items[source].value.0);
        Some(self.arguments.insert(source + usize::from(is_above), &argument))
    }

    /// Takes out a named value, unless it is the last.
    pub fn remove(&self, nth: usize) -> Option<Vec<Splice>> {
        (self.named.len() > 1).then(|| self.arguments.remove(nth))
    }
}
