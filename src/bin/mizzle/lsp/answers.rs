//! The answer to each request.

use lsp_server::{ErrorCode, Request, ResponseError};
use mizzle::{
    Pack, Source, Span,
    assist::{Assist, Completion, Entry, Highlight, Kind, Location},
    pack::to_native,
    syntax,
};
use serde_json::{Value, json};

use super::{diagnostics, lines::Lines, workspace::Workspace};

const TOKEN_TYPES: [(Highlight, &str); 8] = [
    (Highlight::Comment, "comment"),
    (Highlight::Keyword, "keyword"),
    (Highlight::Function, "function"),
    (Highlight::Word, "property"),
    (Highlight::Title, "type"),
    (Highlight::Literal, "number"),
    (Highlight::Text, "string"),
    (Highlight::Operator, "operator"),
];

pub fn capabilities() -> Value {
    const WHOLE_TEXT: u8 = 1;
    json!({
        "textDocumentSync": {"openClose": true, "change": WHOLE_TEXT, "save": true},
        "completionProvider": {"triggerCharacters": [".", "\""]},
        "signatureHelpProvider": {"triggerCharacters": ["(", ","]},
        "hoverProvider": true,
        "definitionProvider": true,
        "documentHighlightProvider": true,
        "documentSymbolProvider": true,
        "colorProvider": true,
        "documentFormattingProvider": true,
        "semanticTokensProvider": {
            "legend": {"tokenTypes": TOKEN_TYPES.map(|(_, name)| name), "tokenModifiers": []},
            "full": true,
        },
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
    })
}

/// A request about one open effect.
struct Question<'a> {
    workspace: &'a Workspace,
    pack: &'a Pack,
    path: &'a str,
    uri: &'a str,
    params: &'a Value,
    lines: Lines<'a>,
    assist: Assist<'a>,
    has_snippets: bool,
}

pub fn answer(
    workspace: &Workspace,
    request: &Request,
    has_snippets: bool,
) -> Result<Value, ResponseError> {
    let respond: fn(&Question) -> Option<Value> = match &*request.method {
        "textDocument/completion" => completion,
        "textDocument/signatureHelp" => signature,
        "textDocument/hover" => hover,
        "textDocument/definition" => definition,
        "textDocument/documentHighlight" => highlights,
        "textDocument/documentSymbol" => symbols,
        "textDocument/semanticTokens/full" => semantic_tokens,
        "textDocument/documentColor" => colors,
        "textDocument/colorPresentation" => spell_color,
        "textDocument/formatting" => formatting,
        "textDocument/codeAction" => quick_fixes,
        other => {
            let (code, message) =
                (ErrorCode::MethodNotFound as i32, format!("`{other}` is not served"));
            return Err(ResponseError { code, message, data: None });
        }
    };
    let params = &request.params;
    let answer = || {
        let uri = params["textDocument"]["uri"].as_str()?;
        let document = workspace.document(uri).filter(|document| document.is_effect())?;
        let (pack, path) = &workspace.pack_of(document).or_else(|_| document.alone()).ok()?;
        let (lines, assist) = (Lines::new(&document.text), Assist::new(pack, path, &document.text));
        respond(&Question { workspace, pack, path, uri, params, lines, assist, has_snippets })
    };
    // These two may not be answered with null.
    let needs_list = request.method.to_lowercase().contains("color");
    Ok(answer().unwrap_or(if needs_list { json!([]) } else { Value::Null }))
}

impl Question<'_> {
    fn offset(&self) -> usize {
        self.lines.offset(&self.params["position"])
    }
}

fn markdown(text: &str) -> Value {
    json!({"kind": "markdown", "value": text})
}

fn completion(question: &Question) -> Option<Value> {
    let found = question.assist.complete(question.offset());
    let range = question.lines.range(found.replace);
    let item = |(place, Completion { entry, insert, caret }): (usize, &Completion)| {
        let (before, after) = insert.split_at(*caret);
        let is_snippet = question.has_snippets && !after.is_empty();
        let text = match is_snippet {
            true => format!("{before}$0{}", after.replace('}', "\\}")),
            false => before.into(),
        };
        json!({
            "label": entry.name,
            "kind": kinds(entry.kind).0,
            "detail": entry.signature,
            "documentation": markdown(&entry.meaning),
            "sortText": format!("{place:05}"),
            "insertTextFormat": if is_snippet { 2 } else { 1 },
            "textEdit": {"range": range, "newText": text},
        })
    };
    Some(found.items.iter().enumerate().map(item).collect())
}

/// The protocol's `CompletionItemKind` and `SymbolKind`.
fn kinds(kind: Kind) -> (u8, u8) {
    match kind {
        Kind::Keyword => (14, 20),
        Kind::Setting | Kind::Label => (10, 7),
        Kind::Attribute | Kind::Field => (5, 8),
        Kind::Parameter => (21, 14),
        Kind::Value => (6, 13),
        Kind::Function => (3, 12),
        Kind::Choice => (20, 22),
        Kind::Emitter => (7, 5),
        Kind::Grid => (22, 23),
        Kind::File => (17, 1),
    }
}

fn signature(question: &Question) -> Option<Value> {
    let found = question.assist.signature(question.offset())?;
    let Entry { signature, meaning, .. } = &found.entry;
    let units = |offset: usize| signature[..offset].encode_utf16().count();
    let parameters =
        found.parameters.iter().map(|it| json!({"label": [units(it.start), units(it.end)]}));
    let parameters: Vec<_> = parameters.collect();
    Some(json!({
        "activeSignature": 0,
        "activeParameter": found.active.unwrap_or(parameters.len()),
        "signatures": [{"label": signature, "documentation": markdown(meaning), "parameters": parameters}],
    }))
}

fn hover(question: &Question) -> Option<Value> {
    let (span, Entry { signature, meaning, origin, .. }) =
        question.assist.hover(question.offset())?;
    // A user's comment is plain text, and must not turn into a link or a picture.
    let meaning = match origin {
        Some(_) => meaning.replace('\\', "\\\\").replace('[', "\\[").replace('<', "\\<"),
        None => meaning,
    };
    let contents = markdown(format!("```mizzle\n{signature}\n```\n{meaning}").trim_end());
    Some(json!({"contents": contents, "range": question.lines.range(span)}))
}

fn definition(question: &Question) -> Option<Value> {
    let Location { path, span } = question.assist.definition(question.offset())?;
    if path == question.path {
        return Some(json!({"uri": question.uri, "range": question.lines.range(span)}));
    }
    let file = to_native(question.pack.root()?, &path);
    let range = Lines::new(&question.pack.source(&path).ok()?.text).range(span);
    Some(json!({"uri": question.workspace.uri_of(&file), "range": range}))
}

fn highlights(question: &Question) -> Option<Value> {
    let spans = question.assist.references(question.offset()).into_iter();
    Some(spans.map(|span| json!({"range": question.lines.range(span)})).collect())
}

fn symbols(Question { assist, lines, .. }: &Question) -> Option<Value> {
    let symbol = |(whole, entry): (Span, &Entry)| {
        Some(json!({
            "name": entry.name,
            "detail": entry.signature,
            "kind": kinds(entry.kind).1,
            "range": lines.range(whole),
            "selectionRange": lines.range(entry.origin.as_ref()?.span),
        }))
    };
    Some(assist.declarations().filter_map(symbol).collect())
}

/// Five numbers for each line of each token, with its place relative to the one before.
fn semantic_tokens(Question { assist, lines, .. }: &Question) -> Option<Value> {
    let (mut data, mut before) = (Vec::new(), [0, 0]);
    for (span, highlight) in assist.highlights() {
        let kind = TOKEN_TYPES.iter().position(|(known, _)| *known == highlight)?;
        let [first_line, first_column] = lines.place(span.start);
        for (piece, line) in lines.text[span.range()].lines().zip(first_line..) {
            let column = if line == first_line { first_column } else { 0 };
            let shift = if line == before[0] { column - before[1] } else { column };
            data.extend([line - before[0], shift, piece.encode_utf16().count(), kind, 0]);
            before = [line, column];
        }
    }
    Some(json!({"data": data}))
}

fn colors(Question { assist, lines, .. }: &Question) -> Option<Value> {
    let swatches = assist.colors().map(|swatch| {
        let [red, green, blue] = swatch.srgb.map(|channel| f64::from(channel) / 255.0);
        let color = json!({"red": red, "green": green, "blue": blue, "alpha": 1});
        json!({"range": lines.range(swatch.span), "color": color})
    });
    Some(swatches.collect())
}

fn spell_color(question: &Question) -> Option<Value> {
    let byte = |channel| Some((question.params["color"][channel].as_f64()? * 255.0).round() as u8);
    Some(
        json!([{"label": format!("#{:02x}{:02x}{:02x}", byte("red")?, byte("green")?, byte("blue")?)}]),
    )
}

/// One edit of the part that changes, which keeps the caret and marks elsewhere in place.
fn formatting(Question { lines, path, .. }: &Question) -> Option<Value> {
    let (text, tidy) = (lines.text, syntax::format(&Source::new(path, lines.text)).ok()?);
    if text == tidy {
        return Some(json!([]));
    }
    let same = |(a, b): (&str, &str)| (a == b).then_some(a.len());
    let start: usize =
        text.split_inclusive('\n').zip(tidy.split_inclusive('\n')).map_while(same).sum();
    let [old, new] = [text, &tidy].map(|it| it[start..].split_inclusive('\n').rev());
    let kept: usize = old.zip(new).map_while(same).sum();
    let range = lines.range(Span { start, end: text.len() - kept });
    Some(json!([{"range": range, "newText": tidy[start..tidy.len() - kept]}]))
}

fn quick_fixes(Question { params, uri, lines, .. }: &Question) -> Option<Value> {
    let shown = params["context"]["diagnostics"].as_array()?;
    Some(shown.iter().filter_map(|it| diagnostics::quick_fix(it, uri, lines)).collect())
}
