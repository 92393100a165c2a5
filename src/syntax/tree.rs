//! The syntax tree that both forms of an effect file are read into.

use crate::diagnostic::Span;

/// A whole file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct File {
    /// The file's declarations, in order.
    pub items: Vec<Item>,
}

/// A word, or the contents of a quoted text.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    /// The word or the text, without quotes.
    pub text: String,
    /// The position in the file, with the quotes of a path.
    pub span: Span,
}

/// `name = value`.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    /// The name that is declared or set.
    pub name: Name,
    /// The expression after the `=`.
    pub value: Expr,
}

/// A declaration at the top of a file.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// `param name = default`, with the two ends of `in low..high`.
    Param(Binding, Option<Box<[Expr; 2]>>),
    /// `let name = value`.
    Let(Binding),
    /// `fn name(a, b = 1) { ... }`.
    Function(Function),
    /// `use "path.fx"`.
    Use(Name),
    /// `emitter name { ... }`.
    Emitter(Emitter),
    /// `grid name { setting = value ... }`.
    Grid(Name, Vec<Binding>),
}

/// A function's declaration.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// The function's name.
    pub name: Name,
    /// Each parameter, with its default.
    pub parameters: Vec<(Name, Option<Expr>)>,
    /// The body, whose last statement gives the function's value.
    pub body: Block,
}

/// An emitter's declaration.
#[derive(Clone, Debug, PartialEq)]
pub struct Emitter {
    /// The emitter's name.
    pub name: Name,
    /// The settings, attributes and blocks between the emitter's braces, in order.
    pub members: Vec<Member>,
}

/// A line or block of an emitter.
#[derive(Clone, Debug, PartialEq)]
pub enum Member {
    /// `burst = 10`.
    Setting(Binding),
    /// `attr heat = 0`.
    Attribute(Binding),
    /// `let spin = rand()`.
    Let(Binding),
    /// `born { ... }`; any word is read, and the checker knows the right ones.
    Block(Name, Block),
    /// `draw kind { ... }`.
    Draw(Name, Block),
}

/// Statements between braces.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// The statements, in order.
    pub statements: Vec<Statement>,
    /// The block's position in the file, with its braces.
    pub span: Span,
}

/// A statement.
#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    /// `let name = value`.
    Let(Binding),
    /// `name.components += value`.
    Assign(Assignment),
    /// `for name in low..high { ... }`.
    For(Name, Box<[Expr; 2]>, Block),
    /// `shade { ... }`; any word is read, and the checker knows the right ones.
    Block(Name, Block),
    /// A call, an `if`, or a block's value.
    Expr(Expr),
}

/// An assignment.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    /// The name assigned to.
    pub target: Name,
    /// The components after a dot, such as the `xz` of `velocity.xz`.
    pub components: Option<Name>,
    /// The operator of a compound assignment, such as the `+` of `+=`.
    pub operator: Option<Operator>,
    /// The expression after the `=`.
    pub value: Expr,
}

/// An expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    /// The form of the expression, with its parts.
    pub kind: ExprKind,
    /// The expression's position in the file, without any brackets around it.
    pub span: Span,
}

/// The forms of an expression. Brackets around a single value leave no trace.
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// A finite number, with its unit applied.
    Number(f64),
    /// `true` or `false`.
    Bool(bool),
    /// `#ff3366`, in sRGB.
    Color([u8; 3]),
    /// `"smoke.png"`.
    Text(String),
    /// A name.
    Name(String),
    /// `(a, b)` or longer.
    Vector(Vec<Expr>),
    /// `value.name`.
    Field(Box<Expr>, Name),
    /// `list[index]`.
    Index(Box<Expr>, Box<Expr>),
    /// `-value`.
    Negate(Box<Expr>),
    /// `!value`.
    Not(Box<Expr>),
    /// Operators of one precedence, applied left to right. Flat, so a long sum is not a deep tree.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    /// `name(arguments)`.
    Call(Name, Vec<Argument>),
    /// `value.name(arguments)`.
    Method(Box<Expr>, Name, Vec<Argument>),
    /// The `if` and each `else if`, then the `else`.
    If(Vec<(Expr, Block)>, Option<Block>),
}

/// One argument of a call.
#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    /// The expression before the colon, if any: a parameter's or tier's name, or a curve's key.
    pub label: Option<Expr>,
    /// The argument's value.
    pub value: Expr,
}

/// A binary operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Or,
}

impl Operator {
    /// The operator as it is written, such as `<=`.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::And => "&&",
            Self::Or => "||",
        }
    }
}
