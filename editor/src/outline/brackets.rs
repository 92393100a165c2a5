//! Finding brackets and the gaps between statements, in either form of a file.

use std::ops::Range;

use mizzle::syntax::{Form, TokenKind, tokens};

use crate::files::Splice;

const INDENT: &str = "    ";

/// A text with a mask of the same length, in which comments are spaces and strings are all quotes.
/// A bracket or comma in the mask is therefore never inside a comment or a string.
pub(super) struct MaskedText<'a> {
    pub text: &'a str,
    pub form: Form,
    mask: Vec<u8>,
}

impl<'a> MaskedText<'a> {
    pub fn new(text: &'a str, form: Form) -> Self {
        let mut mask = text.as_bytes().to_vec();
        let hidden = match form {
            Form::Text => {
                tokens(text).into_iter().map(|(span, kind)| (span.range(), kind)).collect()
            }
            Form::Ron => ron_strings_and_comments(text),
        };
        for (range, kind) in hidden {
            match kind {
                TokenKind::Comment => mask[range].fill(b' '),
                TokenKind::Text => mask[range].fill(b'"'),
                _ => {}
            }
        }
        Self { text, form, mask }
    }

    /// Whether `at` is in a RON file and outside any string, so that an expression there needs
    /// quotes.
    pub fn is_bare_ron(&self, at: usize) -> bool {
        self.form == Form::Ron && self.mask.get(at) != Some(&b'"')
    }

    /// Writes `code` in place of the value at `span`.
    pub fn replace(&self, span: Range<usize>, code: &str) -> Splice {
        let needs_quotes = self.is_bare_ron(span.start);
        Splice::new(span, if needs_quotes { format!("\"{code}\"") } else { code.into() })
    }

    /// The brackets that `at` is directly inside.
    pub fn around(&self, at: usize) -> Option<Brackets<'_>> {
        let unmatched =
            |positions: &mut dyn Iterator<Item = usize>, opens: &[u8], closes: &[u8]| {
                let mut depth = 0;
                for position in positions {
                    depth += i32::from(opens.contains(&self.mask[position]));
                    depth -= i32::from(closes.contains(&self.mask[position]));
                    if depth < 0 {
                        return Some(position);
                    }
                }
                None
            };
        let open = unmatched(&mut (0..at).rev(), b")]}", b"([{")?;
        let close = unmatched(&mut (at..self.mask.len()), b"([{", b")]}")?;
        Some(Brackets { masked: self, open, close })
    }

    /// The pair of brackets that opens with the first `bracket` at or after `at`.
    pub fn after(&self, at: usize, bracket: u8) -> Option<Brackets<'_>> {
        self.around(at + self.mask[at..].iter().position(|&byte| byte == bracket)? + 1)
    }

    /// The top-level list of a RON file.
    pub fn last_list(&self) -> Option<Brackets<'_>> {
        self.around(self.mask.iter().rposition(|&byte| byte == b']')?)
    }

    /// Removes a statement or field, and its line if nothing else is there. `span` runs from its
    /// name to the end of its value, and may lack closing brackets or quotes.
    pub fn remove(&self, span: Range<usize>) -> Option<Splice> {
        let Range { mut start, mut end } = span;
        let code = |range: Range<usize>| {
            tokens(&self.text[range.clone()]).into_iter().map(move |(token, _)| {
                &self.text[range.start + token.start..range.start + token.end]
            })
        };
        if self.form == Form::Ron && !self.is_bare_ron(start) {
            // A statement that shares its string with others cannot be removed.
            let string = self.string_around(start);
            let before = self.text[string.start..start].trim_start_matches(['r', '#', '"']);
            let after = self.text[end..string.end].trim_end_matches(['#', '"']);
            if !before.trim().is_empty() || !after.chars().all(|it| " )".contains(it)) {
                return None;
            }
            start = string.start;
            end = string.end;
        } else if self.form == Form::Ron && !self.is_bare_ron(end - 1) {
            end = self.string_around(end - 1).end;
        } else {
            // Brackets around a whole value are not part of its span.
            let depth = |token| i32::from(token == "(") - i32::from(token == ")");
            for _ in 0..code(start..end).map(depth).sum() {
                end = self.around(end)?.close + 1;
            }
        }
        Some(self.cut(start..end))
    }

    /// Removes an emitter or a block. `name` is the offset of its name, and `body` its outermost
    /// brackets. `has_keyword` says that `draw` or `emitter` introduces it.
    pub fn remove_block(&self, name: usize, body: Brackets, has_keyword: bool) -> Splice {
        let word_before = |at: usize| {
            let before = self.mask[..at].trim_ascii_end();
            before.len() - before.iter().rev().take_while(|byte| byte.is_ascii_alphabetic()).count()
        };
        let before = self.mask[..name].trim_ascii_end();
        let start = match self.form {
            _ if !has_keyword => name,
            Form::Text => word_before(name),
            Form::Ron if body.open < name => word_before(body.open),
            Form::Ron if before.ends_with(b":") => word_before(before.len() - 1),
            Form::Ron => name,
        };
        let mut splice = self.cut(start..body.close + 1);
        // A blank line above the block is removed too.
        let above =
            self.text[..splice.range.start].strip_suffix('\n').map(|it| it.trim_end_matches('\r'));
        splice.range.start =
            above.filter(|it| it.ends_with('\n')).map_or(splice.range.start, str::len);
        splice
    }

    /// Removes a range and the separator after it, and the line if nothing else is there.
    fn cut(&self, Range { mut start, mut end }: Range<usize>) -> Splice {
        let rest = self.text[end..].trim_start_matches([' ', '\t']);
        let rest = rest.strip_prefix([',', ';']).unwrap_or(rest).trim_start_matches([' ', '\t']);
        end = self.text.len() - rest.len();
        let line_start = self.line_start(start);
        if self.text[line_start..start].trim().is_empty() && rest.starts_with(['\r', '\n']) {
            start = line_start;
            end += rest.find('\n').map_or(0, |newline| newline + 1);
        }
        Splice::new(start..end, "")
    }

    /// The comment at the end of the line that `at` is in.
    pub fn comment_beside(&self, at: usize) -> Option<&'a str> {
        let line = self.text[at..].lines().next()?;
        let (slashes, _) =
            line.match_indices("//").find(|(offset, _)| self.mask[at + offset] == b' ')?;
        Some(line[slashes + 2..].trim())
    }

    fn string_around(&self, at: usize) -> Range<usize> {
        let is_quote = |byte: &&u8| **byte == b'"';
        at - self.mask[..at].iter().rev().take_while(is_quote).count()
            ..at + self.mask[at..].iter().take_while(is_quote).count()
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |newline| newline + 1)
    }

    /// The white space that the line of `at` starts with.
    pub fn indent(&self, at: usize) -> &'a str {
        let line = &self.text[self.line_start(at)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }
}

/// A pair of brackets that holds statements, fields or list items.
#[derive(Clone, Copy)]
pub(super) struct Brackets<'a> {
    masked: &'a MaskedText<'a>,
    open: usize,
    close: usize,
}

impl Brackets<'_> {
    /// Adds `entry` after all the others. Its later lines are indented to match.
    pub fn append(&self, entry: &str) -> Vec<Splice> {
        self.insert(self.close, entry)
    }

    /// Adds `entry` after the last entry that ends before `limit`.
    pub fn insert(&self, limit: usize, entry: &str) -> Vec<Splice> {
        let MaskedText { text, form, mask } = self.masked;
        let code_end = mask[..limit].trim_ascii_end().len();
        let is_first = code_end == self.open + 1;
        let is_separated = is_first || b",;".contains(&mask[code_end - 1]);
        if !text[self.open..self.close].contains('\n') && !entry.contains('\n') {
            let separator = if *form == Form::Ron { "," } else { ";" };
            let before = match (is_first, is_separated) {
                (true, _) if *form == Form::Ron => String::new(),
                (_, true) => " ".into(),
                _ => format!("{separator} "),
            };
            let after = if limit == self.close { "" } else { separator };
            return vec![Splice::new(code_end..code_end, format!("{before}{entry}{after}"))];
        }

        let first = self.close - mask[self.open + 1..self.close].trim_ascii_start().len();
        let outer = self.masked.indent(self.open);
        let indent = match self.masked.indent(first) {
            inner if inner.len() > outer.len() => inner.into(),
            _ => format!("{outer}{INDENT}"),
        };
        let comma = if *form == Form::Ron { "," } else { "" };
        let lines = entry
            .split('\n')
            .map(|line| if line.is_empty() { "\n".into() } else { format!("\n{indent}{line}") });
        let mut added = lines.collect::<String>() + comma;
        let at = text[..limit].trim_end().len();
        if !text[at..limit].contains('\n') {
            added += &format!("\n{}", if limit == self.close { outer } else { &indent });
        }
        match (is_separated, at == code_end) {
            (false, true) => vec![Splice::new(at..at, format!("{comma}{added}"))],
            (false, false) => {
                vec![Splice::new(code_end..code_end, comma), Splice::new(at..at, added)]
            }
            (true, _) => vec![Splice::new(at..at, added)],
        }
    }

    /// The start of the entry that holds `at`, if that entry is the first on its line.
    pub fn line_of(&self, at: usize) -> Option<usize> {
        let start = self.masked.line_start(at) + self.masked.indent(at).len();
        let starts_entry = self.masked.mask[start.checked_sub(1)?] != b'"'
            && self.masked.around(start)?.open == self.open;
        starts_entry.then_some(start)
    }
}

/// The language's lexer cannot be used here: RON's strings may be raw and may span lines, and its
/// block comments nest.
fn ron_strings_and_comments(text: &str) -> Vec<(Range<usize>, TokenKind)> {
    let bytes = text.as_bytes();
    let mut at = 0;
    let mut found = Vec::new();
    while at < bytes.len() {
        let start = at;
        let hashes = bytes[at + 1..].iter().take_while(|&&byte| byte == b'#').count();
        let kind = match bytes[at..] {
            [b'/', b'/', ..] => {
                at += text[at..].lines().next().map_or(2, str::len);
                TokenKind::Comment
            }
            [b'/', b'*', ..] => {
                let mut depth = 0;
                while at < bytes.len() && (depth > 0 || at == start) {
                    match bytes[at..] {
                        [b'/', b'*', ..] => {
                            at += 2;
                            depth += 1;
                        }
                        [b'*', b'/', ..] => {
                            at += 2;
                            depth -= 1;
                        }
                        _ => at += 1,
                    }
                }
                TokenKind::Comment
            }
            [b'r', ..] if bytes.get(at + 1 + hashes) == Some(&b'"') => {
                let body = at + 2 + hashes;
                let closer = format!("\"{}", "#".repeat(hashes));
                at = text[body..].find(&closer).map_or(text.len(), |end| body + end + closer.len());
                TokenKind::Text
            }
            [b'"', ..] => {
                at += 1;
                while bytes.get(at).is_some_and(|&byte| byte != b'"') {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
                at = (at + 1).min(text.len());
                TokenKind::Text
            }
            _ => {
                at += 1;
                continue;
            }
        };
        found.push((start..at, kind));
    }
    found
}
