//! The reader of the text form.
//!
//! Nesting is checked and brackets are balanced first, so that the grammar runs in bounded stack
//! and can skip a broken statement and go on to the next.

mod brackets;
mod explain;
mod expression;
mod literal;
mod mistakes;
mod nesting;
mod reader;
mod repair;

use pest::{Parser, iterators::Pairs};

pub(super) use self::repair::look_alike;
use self::{grammar::*, reader::Reader, repair::Repaired};
use super::{
    fault::Fault,
    tree::{Expr, File, Name, Statement},
};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "../grammar/mizzle.pest"]
    pub struct Grammar;
}

/// Reads a whole file.
pub(super) fn file(text: &str) -> Result<File, Vec<Fault>> {
    let whole = Fragment { text, depth: 0, locate: &|offset| offset };
    read(whole, Rule::file, |reader, pairs| Some(File { items: reader.items(pairs) }))
}

/// A piece of the text form, such as the contents of a RON string.
pub(super) struct Fragment<'a> {
    pub text: &'a str,
    /// How many brackets a text file would have around it.
    pub depth: usize,
    /// Turns an offset in `text` into one in the file that holds it.
    pub locate: &'a dyn Fn(usize) -> usize,
}

pub(super) fn expression(fragment: Fragment) -> Result<Expr, Vec<Fault>> {
    read(fragment, Rule::lone_expression, |reader, mut pairs| reader.expression(pairs.next()?))
}

pub(super) fn statements(fragment: Fragment) -> Result<Vec<Statement>, Vec<Fault>> {
    read(fragment, Rule::lone_statements, |reader, pairs| Some(reader.statements(pairs)))
}

pub(super) fn parameter(fragment: Fragment) -> Result<(Name, Option<Expr>), Vec<Fault>> {
    read(fragment, Rule::lone_parameter, |reader, mut pairs| reader.parameter(pairs.next()?))
}

fn read<T>(
    Fragment { text, depth, locate }: Fragment,
    rule: Rule,
    build: impl FnOnce(&mut Reader, Pairs<Rule>) -> Option<T>,
) -> Result<T, Vec<Fault>> {
    let located = |mut faults: Vec<Fault>| {
        for fault in &mut faults {
            fault.relocate(|offset| locate(offset.min(text.len())));
        }
        faults
    };
    let repaired = Repaired::new(text, depth).map_err(|fault| located(vec![fault]))?;
    let mut reader = Reader::new(&repaired, locate);
    let built = match Grammar::parse(rule, &repaired.text) {
        Ok(pairs) => build(&mut reader, pairs),
        Err(error) => {
            reader.refuse(explain::describe(&repaired.text, 0, rule, &error));
            None
        }
    };
    let mut faults = reader.faults;
    faults.extend(repaired.faults);
    match built {
        Some(built) if faults.is_empty() => Ok(built),
        _ => Err(located(faults)),
    }
}
