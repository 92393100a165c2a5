//! The converted file's text. It takes over the comments and blank lines of the source as writing
//! reaches their positions.

use std::collections::BTreeMap;

use crate::{
    diagnostic::Span,
    syntax::format::{INDENT, line_ending},
};

pub(super) struct Output<'a> {
    source: &'a str,
    /// The comments that are still to be written, by their start.
    comments: BTreeMap<usize, Span>,
    out: String,
    pub depth: usize,
    /// Whether nothing has followed the last opening bracket, or the top of the file.
    just_opened: bool,
    wants_blank_line: bool,
    /// Whether the last line may hold a `//` comment, which would swallow anything added to it.
    line_is_full: bool,
}

impl<'a> Output<'a> {
    pub fn new(source: &'a str, comments: impl Iterator<Item = Span>) -> Self {
        Self {
            source,
            comments: comments.map(|span| (span.start, span)).collect(),
            out: String::new(),
            depth: 0,
            just_opened: true,
            wants_blank_line: false,
            line_is_full: true,
        }
    }

    /// The source text at `span`. The caller copies it whole, so the comments inside it are not
    /// written again.
    pub fn take(&mut self, span: Span) -> &'a str {
        self.comments.extract_if(span.range(), |_, _| true).for_each(drop);
        &self.source[span.range()]
    }

    /// Writes the comments that come before `offset`, and notes a blank line above it.
    pub fn advance_to(&mut self, offset: usize) {
        while let Some(next) = self.comments.first_entry().filter(|next| *next.key() < offset) {
            let span = next.remove();
            let comment = unnested(&self.source[span.range()]);
            let newlines = self.newlines_before(span.start);
            let starts_file = matches!(&self.source[..span.start], "" | "\u{feff}");
            if newlines == 0 && !starts_file && !self.line_is_full {
                self.out += &format!(" {comment}");
            } else {
                self.wants_blank_line |= newlines > 1;
                self.line(&comment);
            }
            self.line_is_full = comment.starts_with("//");
        }
        self.wants_blank_line |= self.newlines_before(offset) > 1;
    }

    fn newlines_before(&self, offset: usize) -> usize {
        let before = &self.source[..offset];
        before[before.trim_end().len()..].matches('\n').count()
    }

    pub fn line(&mut self, text: &str) {
        if !self.out.is_empty() {
            self.out += if self.wants_blank_line && !self.just_opened { "\n\n" } else { "\n" };
        }
        self.out += &INDENT.repeat(self.depth);
        self.out += text;
        self.line_is_full = text.lines().last().is_some_and(|last| last.contains("//"));
        self.just_opened = false;
        self.wants_blank_line = false;
    }

    pub fn open(&mut self, text: &str) {
        self.line(text);
        self.depth += 1;
        self.just_opened = true;
    }

    /// Writes the closing `text`, after the comments that come before `offset`.
    pub fn close(&mut self, offset: usize, text: &str) {
        self.advance_to(offset);
        self.depth -= 1;
        self.wants_blank_line = false;
        self.line(text);
    }

    pub fn finish(mut self) -> String {
        self.advance_to(self.source.len());
        self.out.push('\n');
        self.out.replace("\r\n", "\n").replace('\n', line_ending(self.source))
    }
}

/// Rewrites a comment so that both forms agree on where it ends. Only RON's block comments nest.
fn unnested(comment: &str) -> String {
    let Some(inside) = comment.strip_prefix("/*").and_then(|rest| rest.strip_suffix("*/")) else {
        return comment.trim_end().into();
    };
    let gap = if inside.ends_with('/') { " " } else { "" };
    format!("/*{}{gap}*/", inside.replace("/*", "/ *").replace("*/", "* /"))
}
