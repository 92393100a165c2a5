//! Reading, converting and formatting effect files.

mod convert;
mod errors;
mod format;
mod grammar;
mod limits;
mod outline;
mod ron;

use mizzle::{Diagnostics, Source, syntax};

/// Every construct of the language, formatted.
const EVERYTHING: &str = include_str!("syntax/everything.fx");

/// The same effect in the RON form.
const EVERYTHING_RON: &str = include_str!("syntax/everything.fx.ron");

/// The comments of a text file, in order.
fn comments(text: &str) -> Vec<&str> {
    let tokens = syntax::tokens(text).into_iter();
    let comments = tokens.filter(|&(_, kind)| kind == syntax::TokenKind::Comment);
    comments.map(|(span, _)| text[span.range()].trim_end()).collect()
}

#[track_caller]
fn refused(name: &str, text: &str) -> Diagnostics {
    syntax::parse(&Source::new(name, text)).expect_err(text)
}

/// Checks that `text` has one error, which starts at its `§` and renders with `message` and `hint`.
#[track_caller]
fn assert_error(name: &str, text: &str, message: &str, hint: &str) {
    let (line, column) = crate::pack::marked_place(text);
    let errors = refused(name, &text.replace('§', ""));
    let rendered = errors.to_string();
    assert_eq!(errors.0.len(), 1, "{text}\n{rendered}");
    for part in [&format!("{name}:{line}:{column}\n"), message, hint] {
        assert!(rendered.contains(part), "{text}\nlacks {part:?}:\n{rendered}");
    }
}

/// A seeded xorshift generator.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 11) as usize % bound
    }

    /// `text` with blanks, comments and separators put between its tokens, wherever it stays valid.
    fn rearrange(&mut self, text: &str) -> String {
        let fillers = [" ", "\t", "\n", "\n\n\n", " // a\n", "/* b */", "/* c\n d */", ";", ","];
        let mut text = text.to_owned();
        for _ in 0..12 {
            let tokens = syntax::tokens(&text);
            let at = tokens[self.below(tokens.len())].0.start;
            let filler = fillers[self.below(fillers.len())];
            let changed = format!("{}{filler}{}", text[..at].trim_end_matches(' '), &text[at..]);
            if syntax::parse(&Source::new("a.fx", &changed)).is_ok() {
                text = changed;
            }
        }
        text
    }

    /// A paragraph of [`EVERYTHING`], or all of it, rearranged.
    fn effect(&mut self) -> String {
        let is_whole = |text: &String| syntax::parse(&Source::new("a.fx", text)).is_ok();
        let paragraphs: Vec<_> = EVERYTHING.split("\n\n").collect();
        let paragraph = paragraphs[self.below(paragraphs.len())];
        let choices = [paragraph.into(), format!("emitter e {{\n{paragraph}\n}}")];
        self.rearrange(&choices.into_iter().find(is_whole).unwrap_or(EVERYTHING.into()))
    }

    /// `text` with a few slips of the hand.
    fn garble(&mut self, text: &str) -> String {
        let slips = [
            "(", ")", "{", "}", "[", "]", "\"", "/*", "*/", "//", "\n", ";", ",", ":", "=", "-",
            ".", "..", "if ", " else ", "#", "é", "（", "“", "\\", "1e", " ", "\r", "",
        ];
        let mut text = text.to_owned();
        for _ in 0..=self.below(3) {
            let start = text.floor_char_boundary(self.below(text.len()));
            let end = text.floor_char_boundary(start + self.below(3));
            text.replace_range(start..end, slips[self.below(slips.len())]);
        }
        text
    }
}
