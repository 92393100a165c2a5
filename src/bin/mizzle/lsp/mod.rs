//! `mizzle lsp`: serves the library's `assist` module over the Language Server Protocol.

mod diagnostics;
mod line_index;
mod requests;
mod uri;
mod workspace;

use std::{error::Error, time::Duration};

use lsp_server::{Connection, Message, Notification, Response};
use lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    InitializeParams, InitializeResult, LspNotificationMethod, PublishDiagnosticsParams,
    ServerInfo, TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument,
};
use serde_json::from_value;

use crate::failure::{Failure, Outcome};
use workspace::Workspace;

/// Files are checked once no message has come for this long, so that typing is never held up.
const DEBOUNCE: Duration = Duration::from_millis(60);

/// Serve completion, errors and formatting to a text editor, over standard input and output
#[derive(clap::Args)]
pub struct Arguments {
    /// Many clients pass this; it is the only transport
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run() -> Outcome {
    let (connection, threads) = Connection::stdio();
    let served = serve(&connection);
    drop(connection);
    // After a failure the reader may still be waiting for input, and must not be joined.
    served.and_then(|()| Ok(threads.join()?)).map_err(|error| Failure::Failed(error.to_string()))
}

fn serve(connection: &Connection) -> Result<(), Box<dyn Error>> {
    let has_snippets = supports_snippets(initialize(connection)?).unwrap_or(false);
    let send =
        |message: Message| connection.sender.send(message).map_err(|_| "the editor went away");
    let publish = |report: PublishDiagnosticsParams| {
        let method = LspNotificationMethod::TextDocumentPublishDiagnostics;
        send(Notification::new(method.to_string(), report).into())
    };
    let mut workspace = Workspace::default();
    let mut needs_check = false;
    loop {
        let message = if needs_check {
            connection.receiver.recv_timeout(DEBOUNCE).ok()
        } else {
            let message = connection.receiver.recv();
            Some(message.map_err(|_| "the editor went away without asking for a shutdown")?)
        };
        match message {
            None => {
                needs_check = false;
                workspace.check().into_iter().try_for_each(publish)?;
            }
            Some(Message::Request(request)) if connection.handle_shutdown(&request)? => {
                return Ok(());
            }
            Some(Message::Request(request)) => {
                let response_result = requests::respond(&workspace, &request, has_snippets);
                send(Response { id: request.id, response_result }.into())?;
            }
            Some(Message::Notification(Notification { method, params })) => {
                let method = LspNotificationMethod::from(method.as_str());
                if method == LspNotificationMethod::Exit {
                    return Err("the editor left without asking for a shutdown".into());
                }
                match sync_document(&mut workspace, method, params) {
                    Ok(Some(cleared)) => publish(cleared)?,
                    Ok(None) => {}
                    // A notification has no response to carry the error. Clients log this stream.
                    Err(error) => eprintln!("warning: `{method}` is ignored: {error}"),
                }
                // Any notification, such as a save, may follow a change on disk.
                needs_check = true;
            }
            Some(Message::Response(_)) => {}
        }
    }
}

/// Makes the handshake. A client whose parameters cannot be decoded is taken to have no extras.
fn initialize(connection: &Connection) -> Result<InitializeParams, Box<dyn Error>> {
    let (id, params) = connection.initialize_start()?;
    let server = ServerInfo::new("mizzle".into(), Some(env!("CARGO_PKG_VERSION").into()));
    let result = InitializeResult::new(requests::capabilities(), Some(server));
    connection.initialize_finish(id, serde_json::to_value(result)?)?;
    Ok(from_value(params).unwrap_or_default())
}

fn supports_snippets(client: InitializeParams) -> Option<bool> {
    client.capabilities.text_document?.completion?.completion_item?.snippet_support
}

/// Follows the opening, changing or closing of a document. For a closed document, returns the
/// report that clears its diagnostics.
fn sync_document(
    workspace: &mut Workspace,
    method: LspNotificationMethod,
    params: serde_json::Value,
) -> serde_json::Result<Option<PublishDiagnosticsParams>> {
    match method {
        LspNotificationMethod::TextDocumentDidOpen => {
            let document = from_value::<DidOpenTextDocumentParams>(params)?.text_document;
            workspace.set_text(document.uri, &document.text, document.version);
        }
        LspNotificationMethod::TextDocumentDidChange => {
            let DidChangeTextDocumentParams { text_document, content_changes } =
                from_value(params)?;
            // The server's capabilities ask for the whole text with each change.
            if let Some(TextDocumentContentChangeWholeDocument(change)) = content_changes.last() {
                let uri = text_document.text_document_identifier.uri;
                workspace.set_text(uri, &change.text, text_document.version);
            }
        }
        LspNotificationMethod::TextDocumentDidClose => {
            let uri = from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri;
            workspace.close(&uri);
            return Ok(Some(PublishDiagnosticsParams::new(uri, None, Vec::new())));
        }
        _ => {}
    }
    Ok(None)
}
