//! The files that an effect is made of: itself, what it `use`s, and the library.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::file_error;
use crate::{
    Diagnostics, Source,
    asset::{Inputs, ReadFiles},
    diagnostic::DiagnosticCode as Code,
    syntax::{
        self,
        tree::{Binding, Expr, File, Function, Item, Name},
    },
};

// Limits on one effect together with the files that it uses.
const MAX_FILES: usize = 64;
const MAX_BYTES: usize = 2 * syntax::MAX_SOURCE_BYTES;

/// A parsed file.
pub struct Module {
    pub path: String,
    pub source: Source,
    pub tree: File,
    /// The indices of the modules that this one names in a `use`.
    pub uses: Vec<usize>,
    functions: FxHashMap<String, usize>,
    values: FxHashMap<String, usize>,
}

impl Module {
    fn parse(path: &str, source: Source) -> Result<Self, Diagnostics> {
        let tree = syntax::parse(&source)?;
        let (mut functions, mut values) = (FxHashMap::default(), FxHashMap::default());
        // Backwards, so that the first of two with one name wins; the checker reports the second.
        for (index, item) in tree.items.iter().enumerate().rev() {
            match item {
                Item::Function(function) => functions.insert(function.name.text.clone(), index),
                item => value_name(item).and_then(|name| values.insert(name.text.clone(), index)),
            };
        }
        Ok(Self { path: path.into(), source, tree, uses: Vec::new(), functions, values })
    }

    pub fn function(&self, name: &str) -> Option<&Function> {
        match &self.tree.items[*self.functions.get(name)?] {
            Item::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The index among the items of the `param`, `let` or `grid` with this name.
    pub fn value(&self, name: &str) -> Option<usize> {
        self.values.get(name).copied()
    }

    pub fn function_names(&self) -> impl Iterator<Item = &str> {
        self.functions.keys().map(String::as_str)
    }

    pub fn value_names(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(String::as_str)
    }
}

/// The name of a `param`, `let` or `grid`.
pub fn value_name(item: &Item) -> Option<&Name> {
    match item {
        Item::Param(Binding { name, .. }, _) | Item::Let(Binding { name, .. }) => Some(name),
        Item::Grid(name, _) => Some(name),
        _ => None,
    }
}

/// Parses the effect's own file, then every file that it uses, directly or not.
pub fn load(
    files: &dyn ReadFiles,
    path: &str,
    inputs: &mut Inputs,
) -> Result<Vec<Module>, Diagnostics> {
    let source = files.read_source(path, inputs).map_err(|error| error.in_file(path))?;
    let mut bytes = source.text.len();
    let mut modules = vec![Module::parse(path, source)?];
    // Each path that has been tried, and its module if it has one.
    let mut tried = FxHashMap::from_iter([(path.to_owned(), Some(0))]);
    let mut errors = Vec::new();
    let mut next = 0;
    while let Some(module) = modules.get(next) {
        let (from, source) = (module.path.clone(), module.source.clone());
        let used = module.tree.items.iter().filter_map(|item| match item {
            Item::Use(name) => Some(name.clone()),
            _ => None,
        });
        for name in used.collect::<Vec<_>>() {
            let resolved = files.resolve(&from, &name.text);
            // A name that leads nowhere is keyed as written, so that it too is reported once.
            let key = resolved.clone().unwrap_or_else(|_| format!("{from}:{}", name.text));
            if !tried.contains_key(&key) {
                let used = resolved.and_then(|path| files.read_source(&path, inputs));
                bytes += used.as_ref().map_or(0, |source| source.text.len());
                if tried.len() == MAX_FILES || bytes > MAX_BYTES {
                    let message = format!(
                        "an effect and what it uses are over the limit of {MAX_FILES} files or {} MiB",
                        MAX_BYTES >> 20
                    );
                    return Err(source.error(name.span, message).code(Code::Limit).into());
                }
                let module = match used {
                    Ok(used) => Module::parse(&key, used),
                    Err(error) => {
                        let code = error.code();
                        let (message, hint) = file_error::describe(error, &from, &name.text);
                        Err(source.report(code, name.span, message, hint).into())
                    }
                };
                tried.insert(key.clone(), module.is_ok().then_some(modules.len()));
                match module {
                    Ok(module) => modules.push(module),
                    Err(found) => errors.extend(found.0),
                }
            }
            let uses = &mut modules[next].uses;
            if let Some(index) = tried[&key]
                && !uses.contains(&index)
            {
                uses.push(index);
            }
        }
        next += 1;
    }
    if errors.is_empty() { Ok(modules) } else { Err(Diagnostics(errors)) }
}

const LIBRARY_FILES: [(&str, &str); 5] = [
    ("Maths", include_str!("../../effects/std/maths.fx")),
    ("Random", include_str!("../../effects/std/random.fx")),
    ("Noise", include_str!("../../effects/std/noise.fx")),
    ("Motion", include_str!("../../effects/std/motion.fx")),
    ("Drawing", include_str!("../../effects/std/drawing.fx")),
];

pub static LIBRARY: LazyLock<Module> = LazyLock::new(|| {
    let text = LIBRARY_FILES.map(|(_, text)| text).concat();
    Module::parse("library", Source::new("library", &text)).expect("every test parses the library")
});

/// A function or value of the library.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LibraryEntry {
    /// The section of the reference that lists the entry, such as `Maths`.
    #[cfg_attr(not(feature = "tools"), expect(dead_code, reason = "tools show it"))]
    pub group: &'static str,
    /// The name of the function or value.
    pub name: &'static str,
    /// The name, followed for a function by its parameters and their defaults.
    pub signature: String,
    /// The entry's description in the reference.
    pub meaning: &'static str,
}

/// The library's functions and values, in the manual's order.
pub fn library() -> impl Iterator<Item = LibraryEntry> {
    let text = &*LIBRARY.source.text;
    let entry = move |item: &'static Item| {
        let (name, signature) = match item {
            Item::Function(function) => (&function.name, signature(function, text)),
            item => value_name(item).map(|name| (name, name.text.clone()))?,
        };
        let mut start = 0;
        let (group, _) = LIBRARY_FILES.into_iter().find(|(_, file)| {
            start += file.len();
            name.span.start < start
        })?;
        let meaning = text[..name.span.start].lines().nth_back(1)?.strip_prefix("// ")?;
        let entry = LibraryEntry { group, name: &name.text, signature, meaning };
        (!name.text.starts_with('_')).then_some(entry)
    };
    LIBRARY.tree.items.iter().filter_map(entry)
}

/// `name(a, b = 1)`, with defaults as `text` spells them.
pub fn signature(function: &Function, text: &str) -> String {
    let spell = |(name, default): &(Name, Option<Expr>)| match default
        .as_ref()
        .and_then(|default| text.get(default.span.range()))
    {
        Some(default) => format!("{} = {default}", name.text),
        None => name.text.clone(),
    };
    let parameters: Vec<_> = function.parameters.iter().map(spell).collect();
    format!("{}({})", function.name.text, parameters.join(", "))
}
