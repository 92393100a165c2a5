//! Common mistakes, and habits from other languages, each with its own message.

use super::{Rule, explain::ParseFailure, literal::unit_hint};
use crate::{
    diagnostic::{Hint, Span},
    syntax::{
        fault::{Fault, excerpt},
        token::{Token, TokenKind, scan},
    },
};

pub(super) fn recognize(failure: &ParseFailure) -> Option<Fault> {
    [misplaced, foreign_word, number_mistake, foreign_operator, separator, unknown_character]
        .iter()
        .find_map(|mistake| mistake(failure))
}

pub(super) fn leading_operator(symbol: &str, span: Span) -> Fault {
    let hint = format!("move the `{symbol}` to the end of the line above");
    Fault::new(span, format!("a line cannot start with `{symbol}`"), hint)
}

/// A word or statement that would be right somewhere else.
fn misplaced(failure: &ParseFailure) -> Option<Fault> {
    let first = failure.before.first().unwrap_or(&failure.found);
    let word = excerpt(first.text);
    let fault = |message: String, hint: &str| Some(Fault::new(first.span, message, hint));
    let declares = first.kind == TokenKind::Keyword && failure.before.len() <= 1;
    let inner = matches!(failure.rule, Rule::statement | Rule::member | Rule::grid_setting);
    match first.text {
        "param" | "use" | "fn" | "emitter" | "grid" if declares && inner => {
            fault(format!("`{word}` belongs at the top of the file"), "move it outside all braces")
        }
        "attr" | "draw" if declares && failure.rule != Rule::member => fault(
            format!("`{word}` belongs directly inside an emitter"),
            "move it between the braces of `emitter name { }`, outside any other block",
        ),
        "born" | "update" | "died" if failure.rule == Rule::item => fault(
            format!("`{word}` belongs inside an emitter"),
            "put `emitter name { ... }` around it",
        ),
        "else" => fault("this `else` has no `if`".into(), "put it right after the `}` of an `if`"),
        "#" => {
            let hint = Hint::replacing("start a comment with `//`", "//");
            Some(Fault::new(first.span, "`#` starts a colour, not a comment", hint))
        }
        _ if first.kind == TokenKind::Operator || first.text == "." => {
            let is_sign = failure.rule == Rule::statement && matches!(first.text, "-" | "!");
            (!is_sign && failure.rule != Rule::lone_expression)
                .then(|| leading_operator(first.text, first.span))
        }
        _ if first.kind == TokenKind::Name
            && failure.rule == Rule::item
            && failure.before.is_empty() =>
        {
            let declarations = ["emitter", "param", "let", "fn", "use", "grid"];
            if failure.remainder().starts_with('=') {
                let hint = format!(
                    "write `let {word} = ...` or `param {word} = ...`; a setting goes inside an emitter"
                );
                return fault(format!("`{word}` is set outside any emitter"), &hint);
            }
            let hint = crate::diagnostic::suggestion(first.text, declarations)?;
            Some(Fault::new(
                first.span,
                format!("expected a declaration, but found `{word}`"),
                hint,
            ))
        }
        _ if failure.rule == Rule::member && failure.before.len() == 1 => {
            let is_statement = matches!(failure.found.text, "(" | "." | "+=" | "-=" | "*=" | "/=");
            let hint = "move it into `born { }` or `update { }`";
            is_statement
                .then(|| fault("a statement cannot stand directly in an emitter".into(), hint))?
        }
        _ => None,
    }
}

fn foreign_word(failure: &ParseFailure) -> Option<Fault> {
    let last = failure.before.last()?;
    let instead = |word, ours, span| {
        Some(Fault::new(span, format!("`{word}` is written `{ours}` here"), Hint::write(ours)))
    };
    let first = failure.before.first()?;
    match (first.text, last.text, failure.found.text) {
        (_, _, "and") => instead("and", "&&", failure.found.span),
        (_, _, "or") => instead("or", "||", failure.found.span),
        (_, "not", _) => instead("not", "!", last.span),
        ("elif" | "elseif", ..) => instead(first.text, "else if", first.span),
        ("return", ..) => {
            let hint = Hint::replacing("remove it: a function's last line is its value", "");
            Some(Fault::new(first.span, "there is no `return`", hint))
        }
        ("while", ..) => {
            let hint = "repeat a fixed number of times, as in `for i in 0..4 { }`";
            Some(Fault::new(first.span, "there is no `while`", hint))
        }
        ("var" | "const" | "float" | "int" | "bool" | "vec2" | "vec3" | "float3", _, name)
            if failure.before.len() == 1 && failure.found.kind == TokenKind::Name =>
        {
            let hint = format!("write `let {} {}`", excerpt(name), failure.remainder());
            Some(Fault::new(
                first.span,
                "a new name is made with `let`",
                Hint::replacing(hint, "let"),
            ))
        }
        ("let", "mut", _) => Some(Fault::new(
            last.span,
            "there is no `mut`",
            Hint::replacing("remove it: any `let` may be changed", ""),
        )),
        _ => None,
    }
}

fn number_mistake(failure: &ParseFailure) -> Option<Fault> {
    let last = failure.before.last().filter(|last| last.kind == TokenKind::Number)?;
    let digits = excerpt(last.text);
    match failure.found.text {
        "," if failure.after().starts_with(|next: char| next.is_ascii_digit()) => {
            let fraction = excerpt(scan(failure.after()).next()?.text);
            let hint = format!("write `{digits}.{fraction}`, with a point");
            let hint = if fraction.len() == 3 && digits != "0" {
                Hint::from(format!("{hint}, or `{digits}_{fraction}` for thousands"))
            } else {
                Hint::replacing(hint, ".")
            };
            Some(failure.fault("a number cannot have a decimal comma", hint))
        }
        unit @ ("deg" | "ms" | "°" | "degrees" | "s" | "seconds" | "m" | "cm")
            if failure.found.newlines == 0 =>
        {
            let hint = unit_hint(
                last.text,
                unit,
                last.text.parse().ok()?,
                last.span.to(failure.found.span),
            );
            Some(failure.fault(format!("`{unit}` cannot follow a number like this"), hint))
        }
        _ => None,
    }
}

fn foreign_operator(failure: &ParseFailure) -> Option<Fault> {
    let last = failure.before.last()?;
    let both = last.span.to(failure.found.span);
    let power = |symbol, span, base: Option<&_>| {
        let simple = |token: &Token| {
            matches!(token.kind, TokenKind::Name | TokenKind::Number).then(|| excerpt(token.text))
        };
        let sides =
            base.and_then(simple).zip(scan(failure.after()).next().as_ref().and_then(simple));
        let (base, exponent) = sides.unwrap_or(("base".into(), "exponent".into()));
        let hint = format!("write `pow({base}, {exponent})`");
        Some(Fault::new(span, format!("there is no `{symbol}` operator"), hint))
    };
    match (last.text, failure.found.text) {
        (_, "^") => power("^", failure.found.span, Some(last)),
        ("*", "*") => power("**", both, failure.before.iter().nth_back(1)),
        ("+", "+") => Some(Fault::new(both, "there is no `++` operator", Hint::write("+= 1"))),
        ("=", sign @ ("<" | ">")) if both.end - both.start == 2 => Some(swapped(sign, both)),
        (_, "=") if failure.after().starts_with(['<', '>']) => Some(swapped(
            &failure.after()[..1],
            Span { end: failure.found.span.end + 1, ..failure.found.span },
        )),
        (_, "+") if failure.expects_value() => Some(
            failure.fault("a value cannot start with `+`", Hint::replacing("remove the `+`", "")),
        ),
        (_, sign @ ("&" | "|")) => Some(
            failure.fault(format!("there is no `{sign}` operator"), Hint::write(&sign.repeat(2))),
        ),
        (_, "%=") => {
            let hint = format!("write `{0} = {0} % ...`", failure.accepted());
            Some(failure.fault("there is no `%=` operator", hint))
        }
        (_, "?") => {
            Some(failure.fault("there is no `?` operator", "write `if condition { a } else { b }`"))
        }
        (_, "[") if failure.expects_value() => {
            Some(failure.fault("a vector has round brackets", "write it as in `(1, 2, 3)`"))
        }
        (_, "=") if failure.expects(Rule::operator) => Some(stray_equals(failure)),
        _ => None,
    }
}

/// `=<` or `=>`, where `sign` is the second character.
fn swapped(sign: &str, span: Span) -> Fault {
    Fault::new(span, format!("there is no `={sign}` operator"), Hint::write(&format!("{sign}=")))
}

/// An `=` after a whole value.
fn stray_equals(failure: &ParseFailure) -> Fault {
    let in_condition =
        failure.before.iter().rev().take_while(|it| it.text != "{").any(|it| it.text == "if");
    match failure.before[..] {
        _ if in_condition => failure.fault("`=` assigns, and cannot compare", Hint::write("==")),
        [.., opener, name] if matches!(opener.text, "(" | ",") && name.kind == TokenKind::Name => {
            let hint = format!("write `{}: ...`, or `==` to compare", excerpt(name.text));
            failure.fault(
                "an argument is named with `:`, not `=`",
                Hint::replacing_at(hint, Span { start: name.span.end, ..failure.found.span }, ":"),
            )
        }
        [.., sign, name] if name.newlines > 0 && sign.kind == TokenKind::Operator => {
            let message = format!("expected a value after `{}`", sign.text);
            Fault::new(sign.span, message, "add a number, a name or a call")
        }
        _ if failure.before.iter().any(|it| it.text == "=") || failure.rule != Rule::statement => {
            failure.fault(
                "`=` assigns, and cannot compare",
                "write `==`, or assign on a line of its own",
            )
        }
        _ => failure.fault(
            format!("`{}` cannot be assigned to", failure.accepted()),
            "assign to a name or its components, as in `size` or `velocity.y`",
        ),
    }
}

fn separator(failure: &ParseFailure) -> Option<Fault> {
    let last = failure.before.last()?;
    let complete = failure.expects(Rule::line_end);
    let is_target = failure.before.iter().all(|it| it.text == "." || it.kind == TokenKind::Name);
    let is_word =
        matches!(failure.found.kind, TokenKind::Name | TokenKind::Function | TokenKind::Keyword);
    let next = scan(failure.after()).next();
    let starts_statement = failure.found.kind != TokenKind::Name
        || next
            .is_some_and(|next| matches!(next.text, "=" | "+=" | "-=" | "*=" | "/=" | "{" | "."));
    match failure.found.text {
        ":" if failure.before.len() == 2 && failure.remainder().contains('=') => Some(
            failure.fault("types are not written", format!("write `{} = ...`", failure.accepted())),
        ),
        ":" if is_target
            || failure.expects(Rule::equals) && !failure.expects(Rule::close_round) =>
        {
            let hint = format!("write `{} = {}`", failure.accepted(), failure.remainder());
            Some(failure.fault("a value is set with `=`, not `:`", Hint::replacing(hint, " =")))
        }
        "==" if failure.expects(Rule::equals) => {
            Some(failure.fault("`==` compares, and cannot assign", Hint::write("=")))
        }
        "," if complete && failure.remainder().is_empty() => Some(
            failure.fault("a line does not end in a comma", Hint::replacing("remove the `,`", "")),
        ),
        "," if complete && failure.remainder().contains('=') => Some(failure.fault(
            "statements are not separated by commas",
            Hint::replacing("write `;` or start a new line", ";"),
        )),
        "," if complete => {
            Some(failure.fault("a vector needs brackets", "write it as in `(1, 2, 3)`"))
        }
        _ if complete
            && is_target
            && last.kind == TokenKind::Name
            && failure.found.ends_value() =>
        {
            let value = format!("{} {}", excerpt(failure.found.text), failure.remainder());
            let (name, value) = (failure.accepted(), value.trim_end());
            let message = format!("expected `=` or `(` after `{name}`");
            Some(failure.fault(message, format!("write `{name} = {value}` or `{name}({value})`")))
        }
        word if complete && is_word && starts_statement && word != "in" => {
            let hint = format!("start a new line before `{}`, or put a `;` there", excerpt(word));
            let end = Span { start: last.span.end, end: last.span.end };
            Some(
                failure.fault("two statements are on one line", Hint::replacing_at(hint, end, ";")),
            )
        }
        _ => None,
    }
}

fn unknown_character(failure: &ParseFailure) -> Option<Fault> {
    if failure.found.kind != TokenKind::Unknown {
        return None;
    }
    let found = failure.found.text.chars().next()?;
    let hint = match found {
        '≤' => Hint::write("<="),
        '≥' => Hint::write(">="),
        '≠' => Hint::write("!="),
        'π' => Hint::write("pi"),
        '…' => Hint::write(".."),
        _ if found.is_alphabetic() => "names use only the letters a to z, digits and `_`".into(),
        _ => Hint::replacing("remove it", ""),
    };
    let shown =
        if found.is_control() { format!("U+{:04X}", found as u32) } else { format!("`{found}`") };
    Some(failure.fault(format!("{shown} can only be used in a comment or a text"), hint))
}
