//! A tree as one line of text, with all grouping shown, so that tests can state a whole meaning.

use mizzle::{
    Source,
    syntax::{self, tree::*},
};

#[track_caller]
pub fn outline(name: &str, text: &str) -> String {
    let file = syntax::parse(&Source::new(name, text)).unwrap();
    join(&file.items, "; ", item)
}

fn join<T>(list: &[T], separator: &str, show: impl Fn(&T) -> String) -> String {
    list.iter().map(show).collect::<Vec<_>>().join(separator)
}

fn item(item: &Item) -> String {
    match item {
        Item::Param(it, None) => format!("param {}", binding(it)),
        Item::Param(it, Some(ends)) => format!("param {} in {}", binding(it), range(ends)),
        Item::Let(it) => format!("let {}", binding(it)),
        Item::Use(path) => format!("use {:?}", path.text),
        Item::Function(Function { name, parameters, body }) => {
            let parameters = join(parameters, ", ", |(name, default)| match default {
                Some(default) => format!("{} = {}", name.text, expr(default)),
                None => name.text.clone(),
            });
            format!("fn {}({parameters}) {}", name.text, block(body))
        }
        Item::Emitter(it) => {
            format!("emitter {} {{{}}}", it.name.text, join(&it.members, "; ", member))
        }
        Item::Grid(name, list) => format!("grid {} {{{}}}", name.text, join(list, "; ", binding)),
    }
}

fn member(member: &Member) -> String {
    match member {
        Member::Setting(it) => binding(it),
        Member::Attribute(it) => format!("attr {}", binding(it)),
        Member::Let(it) => format!("let {}", binding(it)),
        Member::Block(name, body) => format!("{} {}", name.text, block(body)),
        Member::Draw(kind, body) => format!("draw {} {}", kind.text, block(body)),
    }
}

fn binding(binding: &Binding) -> String {
    format!("{} = {}", binding.name.text, expr(&binding.value))
}

fn range([low, high]: &[Expr; 2]) -> String {
    format!("{}..{}", expr(low), expr(high))
}

fn block(body: &Block) -> String {
    let statements = join(&body.statements, "; ", |statement| match statement {
        Statement::Let(it) => format!("let {}", binding(it)),
        Statement::Assign(Assignment { target, components, operator, value }) => {
            let components = components.as_ref().map_or(String::new(), |c| format!(".{}", c.text));
            let operator = operator.map_or("", Operator::symbol);
            format!("{}{components} {operator}= {}", target.text, expr(value))
        }
        Statement::For(name, ends, body) => {
            format!("for {} in {} {}", name.text, range(ends), block(body))
        }
        Statement::Block(name, body) => format!("{} {}", name.text, block(body)),
        Statement::Expr(value) => expr(value),
    });
    format!("{{{statements}}}")
}

fn arguments(list: &[Argument]) -> String {
    join(list, ", ", |Argument { label, value }| match label {
        Some(label) => format!("{}: {}", expr(label), expr(value)),
        None => expr(value),
    })
}

fn expr(value: &Expr) -> String {
    match &value.kind {
        ExprKind::Number(number) => number.to_string(),
        ExprKind::Bool(value) => format!("<{value}>"),
        ExprKind::Color(rgb) => format!("rgb{rgb:?}"),
        ExprKind::Text(text) => format!("{text:?}"),
        ExprKind::Name(name) => name.clone(),
        ExprKind::Vector(values) => format!("vec({})", join(values, ", ", expr)),
        ExprKind::Field(base, name) => format!("{}.{}", expr(base), name.text),
        ExprKind::Index(base, index) => format!("{}[{}]", expr(base), expr(index)),
        ExprKind::Negate(value) => format!("(-{})", expr(value)),
        ExprKind::Not(value) => format!("(!{})", expr(value)),
        ExprKind::Chain(first, rest) => {
            let rest = join(rest, "", |(op, value)| format!(" {} {}", op.symbol(), expr(value)));
            format!("({}{rest})", expr(first))
        }
        ExprKind::Call(name, list) => format!("{}({})", name.text, arguments(list)),
        ExprKind::Method(base, name, list) => {
            format!("{}.{}({})", expr(base), name.text, arguments(list))
        }
        ExprKind::If(branches, otherwise) => {
            let branch = |(test, body): &(_, _)| format!("if {} {}", expr(test), block(body));
            let otherwise = otherwise.iter().map(|body| format!(" else {}", block(body)));
            join(branches, " else ", branch) + &otherwise.collect::<String>()
        }
    }
}
