//! Turns RON lists and fields into declarations and the members of emitters.

use super::{
    document::{Field, Node, NodeKind},
    explain::FILE_HINT,
    values::Reader,
};
use crate::{
    diagnostic::suggestion,
    syntax::{fault::excerpt, tree::*},
};

/// Each declaration, with an example of it.
const DECLARATIONS: [(&str, &str); 6] = [
    ("Emitter", "Emitter(name: \"sparks\", burst: 10)"),
    ("Param", "Param(power: 10, in: (0, 45))"),
    ("Let", "Let(spread: \"40deg\")"),
    ("Fn", "Fn(name: \"twice\", parameters: [\"x\"], body: [\"x * 2\"])"),
    ("Use", "Use(\"common.fx\")"),
    ("Grid", "Grid(name: \"flow\", cells: (32, 32, 32))"),
];

const DRAW_HINT: &str = "write its kind around its statements, as in `sprite([\"size = 1\"])`";

impl Reader<'_> {
    pub fn items(&mut self, root: &Node) -> Vec<Item> {
        let nodes = self.list(root, "a list of declarations", FILE_HINT).unwrap_or_default();
        nodes.iter().filter_map(|node| self.declaration(node)).flatten().collect()
    }

    fn declaration(&mut self, node: &Node) -> Option<Vec<Item>> {
        let (NodeKind::Struct(Some(tag), _) | NodeKind::Tuple(Some(tag), _)) = &node.kind else {
            let hint = "start it with `Emitter`, `Param`, `Let`, `Fn`, `Use` or `Grid`, then `(`";
            return self.expected("a declaration", node, hint);
        };
        let Some((_, example)) = DECLARATIONS.iter().find(|(known, _)| *known == tag.text) else {
            return self.unknown(tag, "a declaration", &DECLARATIONS.map(|(known, _)| known));
        };
        let item = match (tag.text.as_str(), &node.kind) {
            ("Let", NodeKind::Struct(_, fields)) => {
                return Some(self.bindings(fields, 0, Item::Let));
            }
            ("Param", NodeKind::Struct(_, fields)) => self.param(tag, fields)?,
            ("Fn", NodeKind::Struct(_, fields)) => Item::Function(self.function(tag, fields)?),
            ("Use", NodeKind::Tuple(_, nodes)) if nodes.len() == 1 => {
                Item::Use(self.path(&nodes[0])?)
            }
            ("Emitter", NodeKind::Struct(_, fields)) => {
                let (name, rest) = self.named(tag, fields);
                let members = rest.into_iter().filter_map(|field| self.members(field));
                let members = members.flatten().collect();
                Item::Emitter(Emitter { name: name?, members })
            }
            ("Grid", NodeKind::Struct(_, fields)) => {
                let (name, rest) = self.named(tag, fields);
                let settings = rest.into_iter().filter_map(|it| self.binding(it, 1)).collect();
                Item::Grid(name?, settings)
            }
            _ => {
                let message = format!("this is not how `{}` is written", tag.text);
                return self.refuse(tag.span, &message, format!("write it as in `{example}`"));
            }
        };
        Some(vec![item])
    }

    fn unknown<T>(&mut self, name: &Name, what: &str, known: &[&str]) -> Option<T> {
        let message = format!("`{}` is not {what}", excerpt(&name.text));
        let hint = suggestion(&name.text, known.iter().copied());
        self.refuse(name.span, &message, hint.unwrap_or_else(|| "remove it".into()))
    }

    /// The value of the field `key`, which may be given once.
    fn only<'n>(&mut self, fields: &'n [Field], key: &str) -> Option<&'n Node> {
        let mut found = fields.iter().filter(|field| field.key.text == key);
        let first = found.next()?;
        match found.next() {
            Some(again) => {
                self.refuse(again.key.span, &format!("`{key}` is given twice"), "remove one")
            }
            None => Some(&first.value),
        }
    }

    /// The `name` of a declaration, and its other fields.
    fn named<'n>(&mut self, tag: &Name, fields: &'n [Field]) -> (Option<Name>, Vec<&'n Field>) {
        let mut rest: Vec<_> = fields.iter().filter(|field| field.key.text != "name").collect();
        let misspelt = |field: &&Field| strsim::osa_distance(&field.key.text, "name") == 1;
        let name = if rest.len() < fields.len() {
            self.only(fields, "name").and_then(|node| self.name(node))
        } else if let Some(index) = rest.iter().position(misspelt) {
            self.unknown(&rest.remove(index).key, &format!("a field of `{}`", tag.text), &["name"])
        } else {
            let message = format!("this `{}` has no name", tag.text);
            self.refuse(tag.span, &message, "add one, as in `name: \"sparks\"`")
        };
        (name, rest)
    }

    fn bindings<T>(&mut self, fields: &[Field], depth: usize, wrap: fn(Binding) -> T) -> Vec<T> {
        fields.iter().filter_map(|field| self.binding(field, depth)).map(wrap).collect()
    }

    fn param(&mut self, tag: &Name, fields: &[Field]) -> Option<Item> {
        let range = self.only(fields, "in").and_then(|node| self.range(node));
        let mut values = fields.iter().filter(|field| field.key.text != "in");
        let Some(value) = values.next() else {
            let hint = "write its name and default, as in `Param(power: 10)`";
            return self.refuse(tag.span, "this `Param` has no value", hint);
        };
        if let Some(spare) = values.next() {
            let message = format!("`{}` is not a field of `Param`", excerpt(&spare.key.text));
            let hint =
                "a `Param` holds one name, and its range is `in`: `Param(power: 10, in: (0, 45))`";
            return self.refuse(spare.key.span, &message, hint);
        }
        Some(Item::Param(self.binding(value, 0)?, range))
    }

    fn path(&mut self, node: &Node) -> Option<Name> {
        match &node.kind {
            NodeKind::Text(text) if !text.contains(['"', '\n']) => {
                Some(Name { text: text.clone(), span: node.span })
            }
            _ => self.expected("a path", node, "write it as in `Use(\"common.fx\")`"),
        }
    }

    fn function(&mut self, tag: &Name, fields: &[Field]) -> Option<Function> {
        const KNOWN: [&str; 3] = ["name", "parameters", "body"];
        let (name, rest) = self.named(tag, fields);
        if let Some(stray) = rest.iter().find(|it| !KNOWN.contains(&it.key.text.as_str())) {
            return self.unknown(&stray.key, "a field of `Fn`", &KNOWN);
        }
        if rest.iter().all(|field| field.key.text != "body") {
            let hint = "add its statements, as in `body: [\"x * 2\"]`";
            return self.refuse(tag.span, "this `Fn` has no body", hint);
        }
        let parameters = self.only(fields, "parameters").and_then(|node| self.parameters(node));
        let body = self.only(fields, "body").and_then(|node| self.block(node, 0));
        Some(Function { name: name?, parameters: parameters.unwrap_or_default(), body: body? })
    }

    /// The members that one field of an emitter stands for. A list is a block, and any other value
    /// is a setting; the checker knows which names are valid.
    fn members(&mut self, field: &Field) -> Option<Vec<Member>> {
        let Field { key, value } = field;
        Some(match (key.text.as_str(), &value.kind) {
            ("attr", NodeKind::Struct(None, fields)) => self.bindings(fields, 1, Member::Attribute),
            ("let", NodeKind::Struct(None, fields)) => self.bindings(fields, 1, Member::Let),
            (group @ ("attr" | "let"), _) => {
                let hint = format!("write them as in `{group}: (heat: 0)`");
                return self.expected("names with values", value, &hint);
            }
            ("draw", NodeKind::List(nodes)) => {
                nodes.iter().filter_map(|it| self.draw(it)).collect()
            }
            ("draw", _) => vec![self.draw(value)?],
            _ if is_group(value) => {
                return self.unknown(key, "a group of an emitter", &["attr", "let", "draw"]);
            }
            ("born" | "update" | "died", NodeKind::Text(_)) | (_, NodeKind::List(_)) => {
                let (name, block) = (self.checked(key), self.block(value, 1));
                vec![Member::Block(name?, block?)]
            }
            _ => vec![Member::Setting(self.binding(field, 1)?)],
        })
    }

    fn draw(&mut self, node: &Node) -> Option<Member> {
        let Some((kind, body)) = node.as_draw() else {
            return self.expected("a draw", node, DRAW_HINT);
        };
        let (kind, body) = (self.checked(kind), self.block(body, 1));
        Some(Member::Draw(kind?, body?))
    }
}

/// Whether `node` would suit `attr`, `let` or `draw`, and so no setting or block.
fn is_group(node: &Node) -> bool {
    match &node.kind {
        NodeKind::Struct(None, fields) => !fields.is_empty(),
        NodeKind::List(nodes) => nodes.iter().any(|node| node.as_draw().is_some()),
        _ => node.as_draw().is_some(),
    }
}

impl Node {
    /// The kind and the list of statements of `sprite([...])`.
    pub fn as_draw(&self) -> Option<(&Name, &Node)> {
        let NodeKind::Tuple(Some(kind), nodes) = &self.kind else { return None };
        match &nodes[..] {
            [body @ Node { kind: NodeKind::List(_), .. }] => Some((kind, body)),
            _ => None,
        }
    }
}
