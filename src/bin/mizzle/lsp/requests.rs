//! The requests that the server answers, and the capabilities that announce them.

use lsp_server::{ErrorCode, ResponseError};
use lsp_types::*;
use mizzle::{
    Pack, Source,
    assist::{self, Assist, Completion, Entry, Highlight, Kind},
    error::Span,
    pack::to_native,
    syntax,
};
use serde::Deserialize;

use super::{
    line_index::{LineIndex, utf16_len},
    workspace::{Document, Workspace},
};

/// A semantic token's type is its index in this table.
const TOKEN_TYPES: [(Highlight, SemanticTokenTypes); 8] = [
    (Highlight::Comment, SemanticTokenTypes::Comment),
    (Highlight::Keyword, SemanticTokenTypes::Keyword),
    (Highlight::Function, SemanticTokenTypes::Function),
    (Highlight::Builtin, SemanticTokenTypes::Property),
    (Highlight::Title, SemanticTokenTypes::Type),
    (Highlight::Literal, SemanticTokenTypes::Number),
    (Highlight::Text, SemanticTokenTypes::String),
    (Highlight::Operator, SemanticTokenTypes::Operator),
];

pub fn capabilities() -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::Full),
        save: Some(true.into()),
        ..Default::default()
    };
    let semantic_tokens = SemanticTokensOptions {
        legend: SemanticTokensLegend::new(TOKEN_TYPES.map(|(_, it)| it.into()).into(), Vec::new()),
        full: Some(true.into()),
        ..Default::default()
    };
    let code_actions = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QuickFix]),
        ..Default::default()
    };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(vec![".".into(), "\"".into()]),
            ..Default::default()
        }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: Some(vec!["(".into(), ",".into()]),
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        definition_provider: Some(true.into()),
        document_highlight_provider: Some(true.into()),
        document_symbol_provider: Some(true.into()),
        color_provider: Some(true.into()),
        document_formatting_provider: Some(true.into()),
        semantic_tokens_provider: Some(semantic_tokens.into()),
        code_action_provider: Some(code_actions.into()),
        ..Default::default()
    }
}

type Response = Result<serde_json::Value, ResponseError>;

pub fn respond(
    workspace: &Workspace,
    request: &lsp_server::Request,
    has_snippets: bool,
) -> Response {
    use LspRequestMethod::*;
    let call = Call { workspace, params: &request.params };
    match request.method.as_str().into() {
        TextDocumentCompletion => call.on_effect::<CompletionRequest>(|effect, params| {
            Some(completion(effect, &params, has_snippets).into())
        }),
        TextDocumentSignatureHelp => call.on_effect::<SignatureHelpRequest>(signature_help),
        TextDocumentHover => call.on_effect::<HoverRequest>(hover),
        TextDocumentDefinition => call.on_effect::<DefinitionRequest>(|effect, params| {
            Some(Definition::Location(definition(workspace, effect, &params)?).into())
        }),
        TextDocumentDocumentHighlight => call.on_effect::<DocumentHighlightRequest>(highlights),
        TextDocumentDocumentSymbol => call.on_effect::<DocumentSymbolRequest>(symbols),
        TextDocumentSemanticTokensFull => call.on_effect::<SemanticTokensRequest>(semantic_tokens),
        TextDocumentDocumentColor => call.on_effect::<DocumentColorRequest>(colors),
        TextDocumentColorPresentation => call.on_effect::<ColorPresentationRequest>(color_literal),
        TextDocumentFormatting => call.on_effect::<DocumentFormattingRequest>(formatting),
        TextDocumentCodeAction => call.on_document::<CodeActionRequest>(quick_fixes),
        other => Err(error(ErrorCode::MethodNotFound, format!("`{other}` is not served"))),
    }
}

fn error(code: ErrorCode, message: impl ToString) -> ResponseError {
    ResponseError { code: code as i32, message: message.to_string(), data: None }
}

/// A request whose parameters have yet to be decoded. Every request that is served names a
/// document.
struct Call<'a> {
    workspace: &'a Workspace,
    params: &'a serde_json::Value,
}

/// An open effect, ready for the language service's questions.
struct Effect<'a> {
    pack: &'a Pack,
    /// The effect's path in `pack`.
    path: &'a str,
    lines: LineIndex<'a>,
    assist: Assist<'a>,
}

impl Call<'_> {
    /// Answers with `handler`, or with an empty result if the document is not open.
    fn on_document<R: Request<Result: Default>>(
        &self,
        handler: impl FnOnce(&Document, R::Params) -> R::Result,
    ) -> Response {
        let invalid = |cause| error(ErrorCode::InvalidParams, cause);
        let params = R::Params::deserialize(self.params).map_err(invalid)?;
        let named = TextDocumentIdentifier::deserialize(&self.params["textDocument"]);
        let document = self.workspace.document(&named.map_err(invalid)?.uri);
        let result = document.map(|document| handler(document, params)).unwrap_or_default();
        serde_json::to_value(result).map_err(|cause| error(ErrorCode::InternalError, cause))
    }

    /// Answers with `handler`, or with an empty result if the document is not an open effect.
    fn on_effect<R: Request<Result: Default>>(
        &self,
        handler: impl FnOnce(&Effect, R::Params) -> R::Result,
    ) -> Response {
        self.on_document::<R>(|document, params| {
            if !document.is_effect() {
                return R::Result::default();
            }
            // A broken `pack.ron` must not take completion away from the pack's effects.
            let loaded = self.workspace.pack_of(document).or_else(|_| document.lone_pack());
            let Ok((pack, path)) = &loaded else { return R::Result::default() };
            let lines = LineIndex::new(&document.text);
            let assist = Assist::new(pack, path, &document.text);
            handler(&Effect { pack, path, lines, assist }, params)
        })
    }
}

impl Effect<'_> {
    fn offset(&self, params: &TextDocumentPositionParams) -> usize {
        self.lines.offset(params.position)
    }
}

fn markdown(text: &str) -> MarkupContent {
    MarkupContent::new(MarkupKind::Markdown, text.into())
}

fn completion(
    effect: &Effect,
    params: &CompletionParams,
    has_snippets: bool,
) -> Vec<CompletionItem> {
    let found = effect.assist.complete(effect.offset(&params.text_document_position_params));
    let range = effect.lines.range(found.replace);
    let item = |(rank, Completion { entry, insert, caret, .. }): (usize, Completion)| {
        let (before, after) = insert.split_at(caret);
        // Only a snippet can put the caret inside the text, so other clients get none after it.
        let (text, format) = if has_snippets && !after.is_empty() {
            (format!("{before}$0{}", after.replace('}', "\\}")), InsertTextFormat::Snippet)
        } else {
            (before.into(), InsertTextFormat::PlainText)
        };
        CompletionItem {
            label: entry.name,
            kind: Some(protocol_kinds(entry.kind).0),
            detail: Some(entry.signature),
            documentation: Some(markdown(&entry.meaning).into()),
            sort_text: Some(format!("{rank:05}")),
            insert_text_format: Some(format),
            text_edit: Some(TextEdit::new(range, text).into()),
            ..Default::default()
        }
    };
    found.items.into_iter().enumerate().map(item).collect()
}

fn protocol_kinds(kind: Kind) -> (CompletionItemKind, SymbolKind) {
    match kind {
        Kind::Keyword => (CompletionItemKind::Keyword, SymbolKind::Key),
        Kind::Setting | Kind::Label => (CompletionItemKind::Property, SymbolKind::Property),
        Kind::Attribute | Kind::Field => (CompletionItemKind::Field, SymbolKind::Field),
        Kind::Parameter => (CompletionItemKind::Constant, SymbolKind::Constant),
        Kind::Function => (CompletionItemKind::Function, SymbolKind::Function),
        Kind::Choice => (CompletionItemKind::EnumMember, SymbolKind::EnumMember),
        Kind::Emitter => (CompletionItemKind::Class, SymbolKind::Class),
        Kind::Grid => (CompletionItemKind::Struct, SymbolKind::Struct),
        Kind::File => (CompletionItemKind::File, SymbolKind::File),
        _ => (CompletionItemKind::Variable, SymbolKind::Variable),
    }
}

fn signature_help(effect: &Effect, params: SignatureHelpParams) -> Option<SignatureHelp> {
    let found = effect.assist.signature(effect.offset(&params.text_document_position_params))?;
    let Entry { signature, meaning, .. } = &found.entry;
    let parameter = |span: &Span| {
        let label = (utf16_len(&signature[..span.start]), utf16_len(&signature[..span.end]));
        ParameterInformation::new(label.into(), None)
    };
    // An index past the end highlights nothing. A missing index would mean the first parameter.
    let active = found.active.unwrap_or(found.parameters.len());
    Some(SignatureHelp {
        signatures: vec![SignatureInformation {
            label: signature.clone(),
            documentation: Some(markdown(meaning).into()),
            parameters: Some(found.parameters.iter().map(parameter).collect()),
            active_parameter: None,
        }],
        active_signature: Some(0),
        active_parameter: Some((active as u32).into()),
    })
}

fn hover(effect: &Effect, params: HoverParams) -> Option<Hover> {
    let (span, Entry { signature, meaning, origin, .. }) =
        effect.assist.hover(effect.offset(&params.text_document_position_params))?;
    // A user's comment is plain text, and must not turn into a link or a picture.
    let meaning = match origin {
        Some(_) => meaning.replace('\\', "\\\\").replace('[', "\\[").replace('<', "\\<"),
        None => meaning,
    };
    let contents = markdown(format!("```mizzle\n{signature}\n```\n{meaning}").trim_end());
    Some(Hover::new(contents.into(), Some(effect.lines.range(span))))
}

fn definition(
    workspace: &Workspace,
    effect: &Effect,
    params: &DefinitionParams,
) -> Option<Location> {
    let asked = &params.text_document_position_params;
    let assist::Location { path, span } = effect.assist.definition(effect.offset(asked))?;
    if path == effect.path {
        return Some(Location::new(asked.text_document.uri.clone(), effect.lines.range(span)));
    }
    let file = to_native(effect.pack.root()?, &path);
    let range = LineIndex::new(&effect.pack.source(&path).ok()?.text).range(span);
    Some(Location::new(workspace.uri_of(&file), range))
}

fn highlights(effect: &Effect, params: DocumentHighlightParams) -> Option<Vec<DocumentHighlight>> {
    let spans = effect.assist.references(effect.offset(&params.text_document_position_params));
    let highlight = |span| DocumentHighlight::new(effect.lines.range(span), None);
    Some(spans.into_iter().map(highlight).collect())
}

fn symbols(effect: &Effect, _: DocumentSymbolParams) -> Option<DocumentSymbolResponse> {
    #[expect(deprecated, reason = "the field `deprecated` has no default")]
    let symbol = |(declaration, entry): (Span, &Entry)| {
        Some(DocumentSymbol {
            name: entry.name.clone(),
            detail: Some(entry.signature.clone()),
            kind: protocol_kinds(entry.kind).1,
            range: effect.lines.range(declaration),
            selection_range: effect.lines.range(entry.origin.as_ref()?.span),
            tags: None,
            deprecated: None,
            children: None,
        })
    };
    Some(effect.assist.declarations().filter_map(symbol).collect::<Vec<_>>().into())
}

/// A token cannot span lines, and its position is relative to that of the token before.
fn semantic_tokens(effect: &Effect, _: SemanticTokensParams) -> Option<SemanticTokens> {
    let mut data = Vec::new();
    let mut previous = Position::new(0, 0);
    for (span, highlight) in effect.assist.highlights() {
        let token_type = TOKEN_TYPES.iter().position(|(known, _)| *known == highlight)? as u32;
        let mut start = effect.lines.position(span.start);
        for line in effect.lines.text[span.range()].lines() {
            let origin = if start.line == previous.line { previous.character } else { 0 };
            data.push(SemanticToken {
                delta_line: start.line - previous.line,
                delta_start: start.character - origin,
                length: utf16_len(line),
                token_type,
                token_modifiers_bitset: 0,
            });
            previous = start;
            start = Position::new(start.line + 1, 0);
        }
    }
    Some(SemanticTokens { result_id: None, data })
}

fn colors(effect: &Effect, _: DocumentColorParams) -> Vec<ColorInformation> {
    let swatches = effect.assist.colors().map(|swatch| {
        let [red, green, blue] = swatch.srgb.map(|channel| f32::from(channel) / 255.0);
        ColorInformation::new(effect.lines.range(swatch.span), Color::new(red, green, blue, 1.0))
    });
    swatches.collect()
}

fn color_literal(_: &Effect, params: ColorPresentationParams) -> Vec<ColorPresentation> {
    let Color { red, green, blue, .. } = params.color;
    let [red, green, blue] = [red, green, blue].map(|channel| (channel * 255.0).round() as u8);
    vec![ColorPresentation {
        label: format!("#{red:02x}{green:02x}{blue:02x}"),
        ..Default::default()
    }]
}

/// Replaces only the lines from the first change to the last, so that the caret and marks outside
/// them stay where they are.
fn formatting(effect: &Effect, _: DocumentFormattingParams) -> Option<Vec<TextEdit>> {
    fn common_bytes<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> usize {
        pairs.take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum()
    }
    let old = effect.lines.text;
    let new = syntax::format(&Source::new(effect.path, old)).ok()?;
    if old == new {
        return Some(Vec::new());
    }
    let prefix = common_bytes(old.split_inclusive('\n').zip(new.split_inclusive('\n')));
    let [old_rest, new_rest] = [old, &new].map(|text| text[prefix..].split_inclusive('\n').rev());
    let suffix = common_bytes(old_rest.zip(new_rest));
    let range = effect.lines.range(Span { start: prefix, end: old.len() - suffix });
    Some(vec![TextEdit::new(range, new[prefix..new.len() - suffix].into())])
}

/// Offers the fixes of the diagnostics on the requested lines, wherever in them the caret is.
fn quick_fixes(document: &Document, params: CodeActionParams) -> Option<Vec<CodeActionResponse>> {
    let lines = params.range.start.line..=params.range.end.line;
    let nearby =
        document.diagnostics().filter(|it| lines.contains(&it.diagnostic.range.start.line));
    Some(nearby.filter_map(|it| it.quick_fix(&params.text_document.uri)).map(Into::into).collect())
}
