//! Each shader file can be read alone: it names everything that it uses, and nothing else.

use std::collections::{BTreeMap, BTreeSet};

use naga::valid::{Capabilities, ValidationFlags, Validator};

/// The `.wgsl` and `.wgsli` files, by their paths in `shaders/`.
struct Library(BTreeMap<String, String>);

/// One item at the top level of a file.
struct Declaration<'a> {
    name: &'a str,
    text: &'a str,
}

fn is_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn without_comments(text: &str) -> String {
    text.lines().flat_map(|line| [line.split("//").next().unwrap(), "\n"]).collect()
}

/// Each word, with the code before it and after it.
fn words(code: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    code.split(|letter| !is_name(letter)).filter(|word| !word.is_empty()).map(move |word| {
        let start = word.as_ptr().addr() - code.as_ptr().addr();
        (code[..start].trim_end(), word, &code[start + word.len()..])
    })
}

fn declarations(code: &str) -> Vec<Declaration<'_>> {
    let (mut found, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, letter) in code.char_indices() {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        if depth == 0 && matches!(letter, ';' | '}') {
            let text = code[start..=at].trim();
            let (_, name, _) = words(text).find(|(before, ..)| introduces_name(before)).unwrap();
            found.push(Declaration { name, text });
            start = at + 1;
        }
    }
    found
}

/// Whether the word after this code is being declared.
fn introduces_name(before: &str) -> bool {
    let keyword = before.rsplit(|letter| !is_name(letter)).next().unwrap();
    let is_address_space = before.rsplit_once("var<").is_some_and(|(_, space)| {
        space.strip_suffix('>').is_some_and(|space| !space.contains('>'))
    });
    is_address_space || ["fn", "struct", "const", "alias", "var", "let"].contains(&keyword)
}

/// The names that a declaration takes from outside itself.
fn free_names(text: &str) -> BTreeSet<&str> {
    let (mut used, mut own) = (BTreeSet::new(), BTreeSet::new());
    for (before, word, after) in words(text) {
        if introduces_name(before) || after.starts_with(':') {
            own.insert(word);
        } else if !before.ends_with(['.', '@']) {
            used.insert(word);
        }
    }
    &used - &own
}

/// A function's name and types. The names of its parameters are its own affair.
fn signature(text: &str) -> Vec<&str> {
    let head = text.split(['{', ';']).next().unwrap();
    words(head).filter(|(.., after)| !after.starts_with(':')).map(|(_, word, _)| word).collect()
}

/// An interface's declaration, completed so that it compiles.
fn placeholder(text: &str, binding: usize) -> String {
    let head = text.trim_end_matches(';');
    match (text.split([' ', '<']).next().unwrap(), head.split_once("->")) {
        ("fn", Some((_, result))) => format!("{head} {{ return {result}(); }}"),
        ("fn", None) => format!("{head} {{}}"),
        ("const", _) => match head.split_once(':').unwrap().1.trim() {
            ty @ ("bool" | "u32" | "f32") => format!("{head} = {ty}(1);"),
            ty => format!("{head} = {ty}();"),
        },
        ("var", _) => format!("@group(7) @binding({binding}) {text}"),
        _ => text.into(),
    }
}

impl Library {
    /// The paths that a file's `#import`, `#expect` or `#provide` lines name.
    fn named(&self, path: &str, directive: &str) -> Vec<String> {
        let extension = if directive == "import" { "wgsl" } else { "wgsli" };
        let header = self.0[path].lines().take_while(|it| it.is_empty() || it.starts_with("//"));
        let prefix = format!("// #{directive} ");
        header.filter_map(|it| Some(format!("{}.{extension}", it.strip_prefix(&prefix)?))).collect()
    }

    /// A file and all that it reaches through these directives.
    fn closure(&self, path: &str, directives: &[&str]) -> Result<BTreeSet<String>, String> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![path.to_owned()]);
        while let Some(path) = pending.pop() {
            if !self.0.contains_key(&path) {
                return Err(format!("there is no {path}"));
            }
            if found.insert(path.clone()) {
                pending.extend(directives.iter().flat_map(|it| self.named(&path, it)));
            }
        }
        Ok(found)
    }

    fn code<'a>(&self, paths: impl IntoIterator<Item = &'a String>) -> String {
        paths.into_iter().map(|path| without_comments(&self.0[path])).collect()
    }

    /// Compiles a file with its imports, and with placeholders for what they all expect.
    fn compile(&self, path: &str) -> Result<(), String> {
        let all = self.closure(path, &["import", "expect"])?;
        let imported = self.closure(path, &["import"])?;
        let mut text = self.code(imported.iter().filter(|it| it.ends_with(".wgsl")));
        let mut defined: BTreeSet<_> =
            declarations(&text).iter().map(|it| it.name.to_owned()).collect();
        // An interface imports the types in its signatures. Files go first, as they define more.
        let (files, interfaces): (Vec<_>, Vec<_>) =
            all.iter().partition(|it| it.ends_with(".wgsl"));
        for (code, is_interface) in [(self.code(files), false), (self.code(interfaces), true)] {
            for (binding, it) in declarations(&code).iter().enumerate() {
                if defined.insert(it.name.into()) {
                    text +=
                        &if is_interface { placeholder(it.text, binding) } else { it.text.into() };
                    text.push('\n');
                }
            }
        }
        if path.ends_with("_64.wgsl") {
            text = text.replace("alias Word = u32", "alias Word = u64");
        }
        let module = naga::front::wgsl::parse_str(&text).map_err(|it| it.emit_to_string(&text))?;
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
        validator.validate(&module).map(drop).map_err(|it| it.emit_to_string(&text))
    }

    fn check(&self, path: &str) -> Result<(), String> {
        self.compile(path)?;
        let code = without_comments(&self.0[path]);
        let own = declarations(&code);
        let mut used: BTreeSet<_> = own.iter().flat_map(|it| free_names(it.text)).collect();

        let (provided, imported) = (self.named(path, "provide"), self.closure(path, &["import"])?);
        if let Some(unknown) = provided.iter().find(|it| !self.0.contains_key(*it)) {
            return Err(format!("there is no {unknown}"));
        }
        let (promised, linked) = (self.code(&provided), self.code(&imported));
        let linked = declarations(&linked);
        let mut reexported = BTreeSet::new();
        for Declaration { name, text } in declarations(&promised) {
            let found = linked.iter().find(|it| it.name == name);
            if found
                .is_none_or(|it| text.starts_with("fn") && signature(it.text) != signature(text))
            {
                return Err(format!("it does not provide `{text}`"));
            }
            reexported.insert(name);
        }
        for it in &own {
            used.remove(it.name);
            reexported.remove(it.name);
        }

        let mut unnamed = used.clone();
        for other in [self.named(path, "import"), self.named(path, "expect")].concat() {
            let code = self.code([&other]);
            let theirs = declarations(&code);
            let is_needed = |it: &Declaration| {
                let is_entry =
                    ["@vertex", "@fragment", "@compute"].map(|at| it.text.starts_with(at));
                used.contains(it.name) || reexported.contains(it.name) || is_entry.contains(&true)
            };
            if !theirs.iter().any(is_needed) {
                return Err(format!("it uses nothing of {other}"));
            }
            unnamed.retain(|name| theirs.iter().all(|it| it.name != *name));
        }
        let reachable = self.code(&self.closure(path, &["import", "expect"])?);
        match declarations(&reachable).iter().find(|it| unnamed.contains(it.name)) {
            Some(it) => {
                Err(format!("it uses `{}`, which it reaches only through another file", it.name))
            }
            None => Ok(()),
        }
    }
}

fn shipped() -> Library {
    let files = super::files("shaders").map(|(path, text)| {
        (path.replace('\\', "/").rsplit_once("/shaders/").unwrap().1.to_owned(), text)
    });
    // `Link::wgsl` writes the bindings of `link.wgsl`, whose text is public.
    Library(files.filter(|(path, _)| path != "link.wgsl").collect())
}

/// The name and text of each of the stage's shader modules, with placeholders for generated code.
pub fn stage_modules() -> Vec<(String, String)> {
    let library = shipped();
    let mut modules = Vec::new();
    for (path, text) in &library.0 {
        if path.starts_with("stage/") && text.contains("@fragment") {
            let name = path.trim_end_matches(".wgsl").replace('/', "-");
            let mut module = String::new();
            for file in library.closure(path, &["import", "expect"]).unwrap() {
                if file.ends_with(".wgsl") {
                    module += &library.0[&file];
                } else {
                    for (binding, it) in declarations(&library.code([&file])).iter().enumerate() {
                        module += &placeholder(it.text, binding);
                    }
                }
            }
            modules.push((name, module));
        }
    }
    modules
}

#[test]
fn each_shader_file_names_exactly_what_it_uses() {
    let library = shipped();
    let mut errors = Vec::new();
    for path in library.0.keys() {
        if let Err(error) = library.check(path) {
            errors.push(format!("{path}: {error}"));
        }
        let is_expected = library.0.keys().any(|it| library.named(it, "expect").contains(path));
        if path.ends_with(".wgsli") && !is_expected {
            errors.push(format!("{path}: no file expects it"));
        }
    }
    assert!(errors.is_empty(), "{}", errors.join("\n"));
}

#[test]
fn a_wrong_header_is_caught() {
    for (text, words) in [
        ("fn main() { far(); }", "no definition in scope"),
        ("// #import near\nfn main() { near(); far(); }", "only through another file"),
        ("// #import near\nfn main() {}", "uses nothing of near.wgsl"),
        ("// #import absent\nfn main() {}", "there is no absent.wgsl"),
        ("// #provide shape\nfn area(side: u32) -> f32 { return 1.0; }", "does not provide"),
    ] {
        let files = [
            ("main.wgsl", text),
            ("near.wgsl", "// #import far\nfn near() { far(); }"),
            ("far.wgsl", "fn far() {}"),
            ("shape.wgsli", "fn area(side: f32) -> f32;"),
        ];
        let library = Library(files.map(|(path, text)| (path.into(), text.into())).into());
        let error = library.check("main.wgsl").unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}
