//! Calls: matching arguments to parameters, and inlining.

use super::{Checked, Checker, Code, Frame, LIBRARY_MODULE, library_hint, name_hash, term::Term};
use crate::{
    compile::modules::signature,
    diagnostic::{Hint, Span, suggestion},
    ir::mix,
    syntax::tree::{Argument, Expr, ExprKind, Function, Name},
};

const MAX_PARAMETERS: usize = 64;
/// The first whole number past a turn in radians.
const MIN_DEGREES: f64 = 7.0;

/// An argument's value, and where it is written.
pub type ArgumentValue = (Term, Span);

impl<'a> Checker<'a> {
    pub(super) fn find_function(&self, name: &str) -> Option<(usize, &'a Function)> {
        let library = (self.in_library() || !name.starts_with('_')).then_some(LIBRARY_MODULE);
        (self.visible_modules().chain(library))
            .find_map(|module| Some((module, self.module(module).function(name)?)))
    }

    pub(super) fn is_user_function(&self, name: &Name) -> bool {
        self.find_function(&name.text).is_some_and(|(module, _)| module != LIBRARY_MODULE)
    }

    pub(super) fn call(&mut self, name: &'a Name, arguments: &'a [Argument]) -> Checked<Term> {
        let Some((module, function)) = self.find_function(&name.text) else {
            return Err(self.unknown_function(name, arguments));
        };
        let is_native = module == LIBRARY_MODULE && function.body.statements.is_empty();
        if is_native && let Some(result) = self.special_form(name, arguments) {
            return result;
        }
        let given = self.match_arguments(name, module, function, arguments)?;
        if module == LIBRARY_MODULE {
            self.refuse_degrees(function, &given)?;
        }
        let is_open = |frame: &Frame| {
            frame.module == module && frame.call.is_some_and(|call| call.text == name.text)
        };
        if module != LIBRARY_MODULE && self.frames.iter().any(is_open) {
            let message = format!("`{}` calls itself, and there is no recursion", name.text);
            return Err(self.fail_with(
                Code::Cycle,
                name.span,
                message,
                "use a loop: `for i in 0..4 { }`",
            ));
        }
        let (outer_path, outer_salt) = (self.path, self.salt);
        let callee = self.next_salt(name);
        self.path = callee;
        self.salt = callee;
        let first_cell = self.scope.len();
        self.frames.push(Frame { module, first_cell, call: Some(name) });
        let mut values = Vec::new();
        for ((parameter, default), given) in function.parameters.iter().zip(given) {
            let value = given
                .map(Ok)
                .or_else(|| default.as_ref().map(|it| Ok((self.evaluate(it)?, name.span))));
            let value = value.unwrap_or(Err(super::Reported));
            if is_native {
                values.push(value);
            } else {
                let term = value.map(|(term, _)| term.bound(&mut self.graph));
                self.scope.declare(Some(&parameter.text), term);
            }
        }
        let inlined = (!is_native).then(|| self.block(&function.body, true));
        self.scope.truncate(first_cell);
        self.frames.pop();
        self.path = outer_path;
        self.salt = outer_salt;
        inlined.unwrap_or_else(|| {
            self.native(name, &values.into_iter().collect::<Checked<Vec<_>>>()?, callee)
        })
    }

    /// Refuses an angle that must be in degrees, which would silently turn a cone into a whole
    /// sphere.
    fn refuse_degrees(
        &mut self,
        function: &Function,
        given: &[Option<ArgumentValue>],
    ) -> Checked<()> {
        for ((parameter, _), given) in function.parameters.iter().zip(given) {
            if let ("half_angle", Some((Term::Numbers(angle), span))) = (&*parameter.text, given)
                && let Some(angle) = self.graph.known(angle[0]).filter(|&it| it >= MIN_DEGREES)
            {
                let message = format!("angles are radians, and {angle} is over a whole turn");
                let hint = Hint::write(&format!("{angle}deg"));
                // Only a plain number is rewritten: a name or a sum would be lost.
                let is_plain = self.text_at(*span).is_some_and(|it| it.parse::<f64>().is_ok());
                let hint = if is_plain { hint } else { hint.text.into() };
                return Err(self.fail_with(Code::InvalidValue, *span, message, hint));
            }
        }
        Ok(())
    }

    /// A hash that tells this call apart from every other in the block, and that edits to other
    /// lines do not change.
    pub(super) fn next_salt(&mut self, callee: &Name) -> u32 {
        let call = name_hash(self.salt, &callee.text);
        let ordinal = self.ordinals.entry(call).or_default();
        *ordinal += 1;
        mix(call, *ordinal)
    }

    fn unknown_function(&mut self, name: &Name, arguments: &'a [Argument]) -> super::Reported {
        for argument in arguments {
            self.evaluate(&argument.value).ok();
        }
        let modules = self.visible_modules().chain([LIBRARY_MODULE]);
        let known = modules.flat_map(|module| self.module(module).function_names());
        let hint = match &*name.text {
            "vec2" | "vec3" | "float2" | "float3" => {
                Some("brackets make a vector: `(1, 2, 3)`".into())
            }
            "rgb" | "rgba" | "Color" => {
                Some("a colour is `#ff8033`, or linear light in brackets: `(1, 0.2, 0.03)`".into())
            }
            "lerp" => Some(Hint::did_you_mean("lerp", "mix")),
            "random" => Some(Hint::did_you_mean("random", "rand")),
            other => suggestion(other, known.filter(|known| !known.starts_with('_'))),
        };
        self.report(Code::UnknownName, name.span, format!("unknown function `{}`", name.text), hint)
    }

    /// A hint, if `value` may be the `81` of `9,81`.
    pub(super) fn decimal_comma_before(&self, value: &Expr) -> Option<Hint> {
        let (before, after) =
            self.module(self.frame().module).source.text.split_at_checked(value.span.start)?;
        let whole = before
            .strip_suffix(',')?
            .rsplit(|it: char| !it.is_alphanumeric() && it != '.')
            .next()?;
        let fraction = after.split(|it: char| !it.is_ascii_digit()).next()?;
        (whole.parse::<u32>().is_ok() && !fraction.is_empty()).then(|| {
            let text =
                format!("if `{whole},{fraction}` has a decimal comma, write `{whole}.{fraction}`");
            Hint::replacing_at(text, Span { start: before.len() - 1, end: before.len() }, ".")
        })
    }

    /// The argument for each parameter, or `None` where the default applies.
    fn match_arguments(
        &mut self,
        name: &Name,
        module: usize,
        function: &'a Function,
        arguments: &'a [Argument],
    ) -> Checked<Vec<Option<ArgumentValue>>> {
        let usage = |checker: &Self| {
            let own = || {
                format!("write `{}`", signature(function, &checker.module(module).source.text))
                    .into()
            };
            (module == LIBRARY_MODULE)
                .then(|| library_hint(&name.text))
                .flatten()
                .unwrap_or_else(own)
        };
        let parameters = &function.parameters;
        if parameters.len() > MAX_PARAMETERS {
            let message =
                format!("`{}` is over the limit of {MAX_PARAMETERS} parameters", name.text);
            return Err(self.fail_with(
                Code::Limit,
                name.span,
                message,
                "split it into several functions",
            ));
        }
        let mut given = vec![None; parameters.len()];
        let mut all_matched = Ok(());
        for (position, Argument { label, value }) in arguments.iter().enumerate() {
            let term = match &value.kind {
                // An emitter may share its name with a value, such as `trail` or `glow`.
                ExprKind::Name(child)
                    if (module, position, &*name.text) == (LIBRARY_MODULE, 0, "emit")
                        && let Some(&child) = self.emitter_names.get(&**child) =>
                {
                    Ok(Term::Emitter(child))
                }
                _ => self.evaluate(value),
            };
            let parameter_index = match label.as_ref().map(|label| (label_text(label), label.span))
            {
                // `bounce: 0,35` would give 35 to the next parameter.
                None if position > 0
                    && arguments[position - 1].label.is_some()
                    && let Some(hint) = self.decimal_comma_before(value) =>
                {
                    Err(self.fail_with(
                        Code::Syntax,
                        value.span,
                        "a number cannot have a decimal comma",
                        hint,
                    ))
                }
                None if position < parameters.len() => Ok(position),
                None => {
                    let message = format!("too many arguments for `{}`", name.text);
                    let mut near = arguments.iter().take(MAX_PARAMETERS);
                    let comma = near.find_map(|it| self.decimal_comma_before(&it.value));
                    let hint = match comma {
                        Some(comma) => {
                            Hint { text: format!("{}. {}", comma.text, usage(self).text), ..comma }
                        }
                        None => usage(self),
                    };
                    Err(self.fail_with(Code::Arguments, value.span, message, hint))
                }
                Some((label, span)) => parameters
                    .iter()
                    .position(|(it, _)| Some(&*it.text) == label)
                    .ok_or_else(|| {
                        let label = label.unwrap_or("that");
                        let message = format!("`{}` has no parameter `{label}`", name.text);
                        let hint = suggestion(label, parameters.iter().map(|(it, _)| &*it.text));
                        self.fail_with(
                            Code::UnknownName,
                            span,
                            message,
                            hint.unwrap_or_else(|| usage(self)),
                        )
                    }),
            };
            all_matched = all_matched.and(parameter_index.and_then(|parameter_index| {
                if given[parameter_index].replace((term?, value.span)).is_some() {
                    let message =
                        format!("`{}` is given twice", parameters[parameter_index].0.text);
                    return Err(self.fail_with(Code::Duplicate, value.span, message, usage(self)));
                }
                Ok(())
            }));
        }
        all_matched?;
        let mut pairs = parameters.iter().zip(&given);
        match pairs.find(|((_, default), given)| default.is_none() && given.is_none()) {
            Some(((missing, _), _)) => {
                let message = format!("`{}` needs a value for `{}`", name.text, missing.text);
                Err(self.fail_with(Code::Arguments, name.span, message, usage(self)))
            }
            None => Ok(given),
        }
    }
}

pub fn label_text(label: &Expr) -> Option<&str> {
    match &label.kind {
        ExprKind::Name(name) => Some(name),
        _ => None,
    }
}
