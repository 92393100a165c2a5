//! Turns the grammar's declarations and statements into the tree.
//!
//! A method gives `None` once a fault has been recorded, and its caller goes on to the next line.

use pest::{
    Parser,
    iterators::{Pair, Pairs},
};

use super::{Grammar, Rule, explain, expression::operator, mistakes, repair::Repaired};
use crate::{
    diagnostic::Span,
    syntax::{
        fault::{Fault, MAX_FAULTS},
        token::scan,
        tree::*,
    },
};

pub(super) struct Reader<'a> {
    repaired: &'a Repaired<'a>,
    locate: &'a dyn Fn(usize) -> usize,
    /// The offset of the text that is being walked. It is 0 except while the body of a broken
    /// statement is parsed on its own.
    base: usize,
    /// The faults' spans are offsets in the fragment, not yet in the file.
    pub faults: Vec<Fault>,
}

/// The children of `pair` that carry meaning.
pub(super) fn parts(pair: Pair<'_, Rule>) -> impl Iterator<Item = Pair<'_, Rule>> {
    use Rule::*;
    let inner = pair.into_inner();
    inner.filter(|part| !matches!(part.as_rule(), equals | dots | close_round | close_square))
}

impl<'a> Reader<'a> {
    pub fn new(repaired: &'a Repaired<'a>, locate: &'a dyn Fn(usize) -> usize) -> Self {
        Self { repaired, locate, base: 0, faults: Vec::new() }
    }

    pub fn refuse(&mut self, fault: Fault) {
        if self.faults.len() <= MAX_FAULTS && !self.repaired.is_damaged(fault.span.start) {
            self.faults.push(fault);
        }
    }

    /// Where `pair` stands in the text, for a fault.
    pub fn local_span(&self, pair: &Pair<Rule>) -> Span {
        let span = pair.as_span();
        Span { start: self.base + span.start(), end: self.base + span.end() }
    }

    /// Where `pair` stands in the file, for the tree.
    pub fn span(&self, pair: &Pair<Rule>) -> Span {
        let Span { start, end } = self.local_span(pair);
        Span { start: (self.locate)(start), end: (self.locate)(end) }
    }

    pub fn name(&self, pair: Pair<Rule>) -> Name {
        Name { text: pair.as_str().trim_matches('"').into(), span: self.span(&pair) }
    }

    pub fn items(&mut self, pairs: Pairs<Rule>) -> Vec<Item> {
        self.lines(pairs, Rule::item, Self::item)
    }

    pub fn statements(&mut self, pairs: Pairs<Rule>) -> Vec<Statement> {
        let mut follows_statement = false;
        self.lines(pairs, Rule::statement, |reader, pair| {
            // `-x` may be a block's value, but `- x` under another line was meant to continue it.
            if std::mem::replace(&mut follows_statement, true) && pair.as_str().starts_with("- ") {
                let start = reader.local_span(&pair).start;
                reader.refuse(mistakes::leading_operator("-", Span { start, end: start + 1 }));
            }
            reader.statement(pair)
        })
    }

    pub fn block(&mut self, pair: Pair<Rule>) -> Block {
        Block { span: self.span(&pair), statements: self.statements(pair.into_inner()) }
    }

    /// Reads each of `pairs` as a `rule`, and explains those that are broken.
    fn lines<T>(
        &mut self,
        pairs: Pairs<Rule>,
        rule: Rule,
        mut read: impl FnMut(&mut Self, Pair<Rule>) -> Option<T>,
    ) -> Vec<T> {
        let mut lines = Vec::new();
        let mut explained_to = 0;
        for pair in pairs {
            match pair.as_rule() {
                Rule::EOI => {}
                Rule::broken => {
                    let span = self.local_span(&pair);
                    if span.start >= explained_to && self.faults.len() <= MAX_FAULTS {
                        explained_to = self.broken(span, rule);
                    }
                }
                _ => lines.extend(read(self, pair)),
            }
        }
        lines
    }

    /// Reports why `span` does not match `rule`. Returns the offset up to which that error explains
    /// the text.
    fn broken(&mut self, span: Span, rule: Rule) -> usize {
        let text: &str = &self.repaired.text;
        if self.repaired.is_damaged(span.start) && self.repaired.is_damaged(span.end) {
            return span.end;
        }
        let Err(error) = Grammar::parse(rule, &text[span.start..]) else { return span.end };
        let fault = explain::describe(text, span.start, rule, &error);
        let at = fault.span;
        self.refuse(fault);
        self.check_body(span, at.start);
        at.end
    }

    /// Looks for more faults in the braces that follow a broken heading.
    fn check_body(&mut self, broken: Span, from: usize) {
        let text: &str = &self.repaired.text;
        let mut tokens = scan(&text[broken.range()]);
        let rule = match tokens.next().map(|first| first.text) {
            Some("emitter") => Rule::members,
            Some("grid") => Rule::settings,
            Some("fn" | "if" | "for" | "draw") => Rule::block,
            _ => return,
        };
        let Some(brace) = tokens.find(|token| token.text == "{") else { return };
        let start = broken.start + brace.span.start;
        if start < from {
            return;
        }
        let body = Grammar::parse(rule, &text[start..broken.end]).ok();
        let Some(body) = body.and_then(|mut pairs| pairs.next()) else { return };
        let base = std::mem::replace(&mut self.base, start);
        match rule {
            Rule::members => drop(self.members(body)),
            Rule::settings => drop(self.settings(body)),
            _ => drop(self.block(body)),
        }
        self.base = base;
    }

    fn item(&mut self, pair: Pair<Rule>) -> Option<Item> {
        let rule = pair.as_rule();
        let mut parts = parts(pair);
        let name = self.name(parts.next()?);
        Some(match rule {
            Rule::param => {
                let value = self.expression(parts.next()?);
                let range = parts.next().and_then(|range| self.range(range));
                Item::Param(Binding { name, value: value? }, range)
            }
            Rule::import => Item::Use(name),
            Rule::function => {
                let parameters = self::parts(parts.next()?);
                let parameters = parameters.filter_map(|pair| self.parameter(pair)).collect();
                Item::Function(Function { name, parameters, body: self.block(parts.next()?) })
            }
            Rule::emitter => Item::Emitter(Emitter { name, members: self.members(parts.next()?) }),
            Rule::grid => Item::Grid(name, self.settings(parts.next()?)),
            _ => Item::Let(Binding { name, value: self.expression(parts.next()?)? }),
        })
    }

    pub fn parameter(&mut self, pair: Pair<Rule>) -> Option<(Name, Option<Expr>)> {
        let mut parts = parts(pair);
        Some((self.name(parts.next()?), parts.next().and_then(|default| self.expression(default))))
    }

    fn range(&mut self, pair: Pair<Rule>) -> Option<Box<[Expr; 2]>> {
        let mut ends = parts(pair).map(|end| self.expression(end));
        let (low, high) = (ends.next()?, ends.next()?);
        Some(Box::new([low?, high?]))
    }

    fn binding(&mut self, pair: Pair<Rule>) -> Option<Binding> {
        let mut parts = parts(pair);
        Some(Binding { name: self.name(parts.next()?), value: self.expression(parts.next()?)? })
    }

    fn named_block(&mut self, pair: Pair<Rule>) -> Option<(Name, Block)> {
        let mut parts = parts(pair);
        Some((self.name(parts.next()?), self.block(parts.next()?)))
    }

    fn settings(&mut self, pair: Pair<Rule>) -> Vec<Binding> {
        self.lines(pair.into_inner(), Rule::grid_setting, Self::binding)
    }

    fn members(&mut self, pair: Pair<Rule>) -> Vec<Member> {
        self.lines(pair.into_inner(), Rule::member, |reader, pair| match pair.as_rule() {
            Rule::setting => reader.binding(pair).map(Member::Setting),
            Rule::attribute => reader.binding(pair).map(Member::Attribute),
            Rule::let_binding => reader.binding(pair).map(Member::Let),
            Rule::draw => reader.named_block(pair).map(|(kind, block)| Member::Draw(kind, block)),
            _ => reader.named_block(pair).map(|(name, block)| Member::Block(name, block)),
        })
    }

    fn statement(&mut self, pair: Pair<Rule>) -> Option<Statement> {
        match pair.as_rule() {
            Rule::let_binding => self.binding(pair).map(Statement::Let),
            Rule::assignment => self.assignment(pair).map(Statement::Assign),
            Rule::named_block => {
                self.named_block(pair).map(|(name, block)| Statement::Block(name, block))
            }
            Rule::for_loop => {
                let mut parts = parts(pair);
                let name = self.name(parts.next()?);
                let (range, body) = (self.range(parts.next()?), self.block(parts.next()?));
                Some(Statement::For(name, range?, body))
            }
            _ => self.expression(pair).map(Statement::Expr),
        }
    }

    fn assignment(&mut self, pair: Pair<Rule>) -> Option<Assignment> {
        let mut parts = parts(pair).peekable();
        Some(Assignment {
            target: self.name(parts.next()?),
            components: parts.next_if(|part| part.as_rule() == Rule::field).map(|f| self.name(f)),
            operator: operator(parts.next()?.as_str().trim_end_matches('=')),
            value: self.expression(parts.next()?)?,
        })
    }
}
