//! The reader of the text form.
//!
//! Nesting is checked and brackets are balanced first, so that the grammar runs in bounded stack
//! and can skip a broken statement and go on to the next.

mod brackets;
mod explain;
mod expression;
mod literal;
mod nesting;
mod reader;
mod repair;
mod slips;

use pest::{Parser, iterators::Pairs};

use self::{grammar::*, reader::Reader, repair::Repaired};
use super::{fault::Fault, tree::File};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "../grammar/mizzle.pest"]
    pub struct Grammar;
}

/// Reads a whole file.
pub(super) fn file(text: &str) -> Result<File, Vec<Fault>> {
    read(text, Rule::file, &|offset| offset, |reader, pairs| {
        Some(File { items: reader.items(pairs) })
    })
}

/// Parses `text` as `rule`. `locate` turns an offset in `text` into one in the file that holds it.
fn read<T>(
    text: &str,
    rule: Rule,
    locate: &dyn Fn(usize) -> usize,
    build: impl FnOnce(&mut Reader, Pairs<Rule>) -> Option<T>,
) -> Result<T, Vec<Fault>> {
    let located = |mut faults: Vec<Fault>| {
        for Fault { span, .. } in &mut faults {
            let within = |offset: usize| locate(offset.min(text.len()));
            (span.start, span.end) = (within(span.start), within(span.end));
        }
        faults
    };
    let repaired = Repaired::new(text).map_err(|fault| located(vec![fault]))?;
    let mut reader = Reader::new(&repaired, locate);
    let built = match Grammar::parse(rule, &repaired.text) {
        Ok(pairs) => build(&mut reader, pairs),
        Err(error) => {
            reader.refuse(explain::failure(&repaired.text, 0, rule, &error));
            None
        }
    };
    let mut faults = reader.faults;
    faults.extend(repaired.faults);
    built.filter(|_| faults.is_empty()).ok_or_else(|| located(faults))
}
