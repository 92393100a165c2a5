//! Common slips, and habits from other languages, each with its own message.

use super::{Rule, explain::Stop, literal::unit_hint};
use crate::{
    Span,
    diagnostic::Hint,
    syntax::{
        fault::{Fault, excerpt},
        token::{Token, TokenKind, scan},
    },
};

pub(super) fn recognize(stop: &Stop) -> Option<Fault> {
    [misplaced, foreign_word, number_slip, foreign_operator, separator, unknown_character]
        .iter()
        .find_map(|slip| slip(stop))
}

pub(super) fn leading_operator(symbol: &str, span: Span) -> Fault {
    let hint = format!("move the `{symbol}` to the end of the line above");
    Fault::new(span, format!("a line cannot start with `{symbol}`"), hint)
}

/// Something that would be right in another place.
fn misplaced(stop: &Stop) -> Option<Fault> {
    let first = stop.before.first().unwrap_or(&stop.found);
    let word = excerpt(first.text);
    let fault = |message: String, hint: &str| Some(Fault::new(first.span, message, hint));
    let declares = first.kind == TokenKind::Keyword && stop.before.len() <= 1;
    let inner = matches!(stop.rule, Rule::statement | Rule::member | Rule::grid_setting);
    match first.text {
        "param" | "use" | "fn" | "emitter" | "grid" if declares && inner => {
            fault(format!("`{word}` belongs at the top of the file"), "move it outside all braces")
        }
        "attr" | "draw" if declares && stop.rule != Rule::member => fault(
            format!("`{word}` belongs directly inside an emitter"),
            "move it between the braces of `emitter name { }`, outside any other block",
        ),
        "born" | "update" | "died" if stop.rule == Rule::item => fault(
            format!("`{word}` belongs inside an emitter"),
            "put `emitter name { ... }` around it",
        ),
        "else" => fault("this `else` has no `if`".into(), "put it right after the `}` of an `if`"),
        "#" => {
            let hint = Hint::replacing("start a comment with `//`", "//");
            Some(Fault::new(first.span, "`#` starts a colour, not a comment", hint))
        }
        _ if first.kind == TokenKind::Operator || first.text == "." => {
            let is_sign = stop.rule == Rule::statement && matches!(first.text, "-" | "!");
            (!is_sign && stop.rule != Rule::lone_expression)
                .then(|| leading_operator(first.text, first.span))
        }
        _ if first.kind == TokenKind::Name && stop.rule == Rule::item && stop.before.is_empty() => {
            let declarations = ["emitter", "param", "let", "fn", "use", "grid"];
            if stop.remainder().starts_with('=') {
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
        _ if stop.rule == Rule::member && stop.before.len() == 1 => {
            let is_statement = matches!(stop.found.text, "(" | "." | "+=" | "-=" | "*=" | "/=");
            let hint = "move it into `born { }` or `update { }`";
            is_statement
                .then(|| fault("a statement cannot stand directly in an emitter".into(), hint))?
        }
        _ => None,
    }
}

fn foreign_word(stop: &Stop) -> Option<Fault> {
    let last = stop.before.last()?;
    let instead = |word, ours, span| {
        Some(Fault::new(span, format!("`{word}` is written `{ours}` here"), Hint::write(ours)))
    };
    let first = stop.before.first()?;
    match (first.text, last.text, stop.found.text) {
        (_, _, "and") => instead("and", "&&", stop.found.span),
        (_, _, "or") => instead("or", "||", stop.found.span),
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
            if stop.before.len() == 1 && stop.found.kind == TokenKind::Name =>
        {
            let hint = format!("write `let {} {}`", excerpt(name), stop.remainder());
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

fn number_slip(stop: &Stop) -> Option<Fault> {
    let last = stop.before.last().filter(|last| last.kind == TokenKind::Number)?;
    let digits = excerpt(last.text);
    match stop.found.text {
        "," if stop.after().starts_with(|next: char| next.is_ascii_digit()) => {
            let fraction = excerpt(scan(stop.after()).next()?.text);
            let hint = format!("write `{digits}.{fraction}`, with a point");
            let hint = if fraction.len() == 3 && digits != "0" {
                Hint::from(format!("{hint}, or `{digits}_{fraction}` for thousands"))
            } else {
                Hint::replacing(hint, ".")
            };
            Some(stop.fault("a number cannot have a decimal comma", hint))
        }
        unit @ ("deg" | "ms" | "°" | "degrees" | "s" | "seconds" | "m" | "cm")
            if stop.found.newlines == 0 =>
        {
            let hint =
                unit_hint(last.text, unit, last.text.parse().ok()?, last.span.to(stop.found.span));
            Some(stop.fault(format!("`{unit}` cannot follow a number like this"), hint))
        }
        _ => None,
    }
}

fn foreign_operator(stop: &Stop) -> Option<Fault> {
    let last = stop.before.last()?;
    let both = last.span.to(stop.found.span);
    let power = |symbol, span, base: Option<&_>| {
        let simple = |token: &Token| {
            matches!(token.kind, TokenKind::Name | TokenKind::Number).then(|| excerpt(token.text))
        };
        let sides = base.and_then(simple).zip(scan(stop.after()).next().as_ref().and_then(simple));
        let (base, exponent) = sides.unwrap_or(("base".into(), "exponent".into()));
        let hint = format!("write `pow({base}, {exponent})`");
        Some(Fault::new(span, format!("there is no `{symbol}` operator"), hint))
    };
    match (last.text, stop.found.text) {
        (_, "^") => power("^", stop.found.span, Some(last)),
        ("*", "*") => power("**", both, stop.before.iter().nth_back(1)),
        ("+", "+") => Some(Fault::new(both, "there is no `++` operator", Hint::write("+= 1"))),
        ("=", sign @ ("<" | ">")) if both.end - both.start == 2 => Some(swapped(sign, both)),
        (_, "=") if stop.after().starts_with(['<', '>']) => Some(swapped(
            &stop.after()[..1],
            Span { end: stop.found.span.end + 1, ..stop.found.span },
        )),
        (_, "+") if stop.expects_value() => {
            Some(stop.fault("a value cannot start with `+`", Hint::replacing("remove the `+`", "")))
        }
        (_, sign @ ("&" | "|")) => {
            Some(stop.fault(format!("there is no `{sign}` operator"), Hint::write(&sign.repeat(2))))
        }
        (_, "%=") => {
            let hint = format!("write `{0} = {0} % ...`", stop.accepted());
            Some(stop.fault("there is no `%=` operator", hint))
        }
        (_, "?") => {
            Some(stop.fault("there is no `?` operator", "write `if condition { a } else { b }`"))
        }
        (_, "[") if stop.expects_value() => {
            Some(stop.fault("a vector has round brackets", "write it as in `(1, 2, 3)`"))
        }
        (_, "=") if stop.expects(Rule::operator) => Some(stray_equals(stop)),
        _ => None,
    }
}

/// `=<` or `=>`, where `sign` is the second character.
fn swapped(sign: &str, span: Span) -> Fault {
    Fault::new(span, format!("there is no `={sign}` operator"), Hint::write(&format!("{sign}=")))
}

/// An `=` after a whole value.
fn stray_equals(stop: &Stop) -> Fault {
    let in_condition =
        stop.before.iter().rev().take_while(|it| it.text != "{").any(|it| it.text == "if");
    match stop.before[..] {
        _ if in_condition => stop.fault("`=` assigns, and cannot compare", Hint::write("==")),
        [.., opener, name] if matches!(opener.text, "(" | ",") && name.kind == TokenKind::Name => {
            let hint = format!("write `{}: ...`, or `==` to compare", excerpt(name.text));
            stop.fault(
                "an argument is named with `:`, not `=`",
                Hint::replacing_at(hint, Span { start: name.span.end, ..stop.found.span }, ":"),
            )
        }
        [.., sign, name] if name.newlines > 0 && sign.kind == TokenKind::Operator => {
            let message = format!("expected a value after `{}`", sign.text);
            Fault::new(sign.span, message, "add a number, a name or a call")
        }
        _ if stop.before.iter().any(|it| it.text == "=") || stop.rule != Rule::statement => stop
            .fault("`=` assigns, and cannot compare", "write `==`, or assign on a line of its own"),
        _ => stop.fault(
            format!("`{}` cannot be assigned to", stop.accepted()),
            "assign to a name or its components, as in `size` or `velocity.y`",
        ),
    }
}

fn separator(stop: &Stop) -> Option<Fault> {
    let last = stop.before.last()?;
    let complete = stop.expects(Rule::line_end);
    let is_target = stop.before.iter().all(|it| it.text == "." || it.kind == TokenKind::Name);
    let is_word =
        matches!(stop.found.kind, TokenKind::Name | TokenKind::Function | TokenKind::Keyword);
    let next = scan(stop.after()).next();
    let starts_statement = stop.found.kind != TokenKind::Name
        || next
            .is_some_and(|next| matches!(next.text, "=" | "+=" | "-=" | "*=" | "/=" | "{" | "."));
    match stop.found.text {
        ":" if stop.before.len() == 2 && stop.remainder().contains('=') => {
            Some(stop.fault("types are not written", format!("write `{} = ...`", stop.accepted())))
        }
        ":" if is_target || stop.expects(Rule::equals) && !stop.expects(Rule::close_round) => {
            let hint = format!("write `{} = {}`", stop.accepted(), stop.remainder());
            Some(stop.fault("a value is set with `=`, not `:`", Hint::replacing(hint, " =")))
        }
        "==" if stop.expects(Rule::equals) => {
            Some(stop.fault("`==` compares, and cannot assign", Hint::write("=")))
        }
        "," if complete && stop.remainder().is_empty() => Some(
            stop.fault("a line does not end in a comma", Hint::replacing("remove the `,`", "")),
        ),
        "," if complete && stop.remainder().contains('=') => Some(stop.fault(
            "statements are not separated by commas",
            Hint::replacing("write `;` or start a new line", ";"),
        )),
        "," if complete => {
            Some(stop.fault("a vector needs brackets", "write it as in `(1, 2, 3)`"))
        }
        _ if complete && is_target && last.kind == TokenKind::Name && stop.found.ends_value() => {
            let value = format!("{} {}", excerpt(stop.found.text), stop.remainder());
            let (name, value) = (stop.accepted(), value.trim_end());
            let message = format!("expected `=` or `(` after `{name}`");
            Some(stop.fault(message, format!("write `{name} = {value}` or `{name}({value})`")))
        }
        word if complete && is_word && starts_statement && word != "in" => {
            let hint = format!("start a new line before `{}`, or put a `;` there", excerpt(word));
            let end = Span { start: last.span.end, end: last.span.end };
            Some(stop.fault("two statements are on one line", Hint::replacing_at(hint, end, ";")))
        }
        _ => None,
    }
}

fn unknown_character(stop: &Stop) -> Option<Fault> {
    let found = stop.found.text.chars().next().filter(|_| stop.found.kind == TokenKind::Unknown)?;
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
    Some(stop.fault(format!("{shown} can only be used in a comment or a text"), hint))
}
