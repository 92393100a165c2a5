//! `mizzle lsp`: the library's `assist` module, spoken as the Language Server Protocol.

mod answers;
mod diagnostics;
mod lines;
mod uri;
mod workspace;

use std::time::Duration;

use lsp_server::{Connection, Message, Notification, Response};
use serde_json::{Value, json};

use crate::failure::{Failure, Outcome};
use workspace::Workspace;

/// Files are checked once no message has come for this long, so typing is never held up.
const LULL: Duration = Duration::from_millis(60);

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

fn serve(connection: &Connection) -> Result<(), Box<dyn std::error::Error>> {
    let (id, client) = connection.initialize_start()?;
    let server = json!({"name": "mizzle", "version": env!("CARGO_PKG_VERSION")});
    let greeting = json!({"capabilities": answers::capabilities(), "serverInfo": server});
    connection.initialize_finish(id, greeting)?;
    let completion = &client["capabilities"]["textDocument"]["completion"];
    let has_snippets = completion["completionItem"]["snippetSupport"] == true;
    let send =
        |message: Message| connection.sender.send(message).map_err(|_| "the editor went away");
    let publish = |report: Value| {
        let method = "textDocument/publishDiagnostics".into();
        send(Notification::new(method, report).into())
    };
    let (mut workspace, mut is_stale) = (Workspace::default(), false);
    loop {
        let early = is_stale.then(|| connection.receiver.recv_timeout(LULL).ok()).flatten();
        if early.is_none() && std::mem::take(&mut is_stale) {
            workspace.check().into_iter().try_for_each(publish)?;
        }
        match early.or_else(|| connection.receiver.recv().ok()) {
            None => return Err("the editor went away without asking for a shutdown".into()),
            Some(Message::Request(request)) if connection.handle_shutdown(&request)? => {
                return Ok(());
            }
            Some(Message::Request(request)) => {
                let response_result = answers::answer(&workspace, &request, has_snippets);
                send(Response { id: request.id, response_result }.into())?;
            }
            Some(Message::Notification(Notification { method, params })) => {
                let document = &params["textDocument"];
                let uri = document["uri"].as_str().unwrap_or_default();
                let changes = params["contentChanges"].as_array().and_then(|all| all.last());
                let text = changes.unwrap_or(document)["text"].as_str();
                match (&*method, text) {
                    ("exit", _) => {
                        return Err("the editor left without asking for a shutdown".into());
                    }
                    ("textDocument/didOpen" | "textDocument/didChange", Some(text)) => {
                        workspace.edit(uri, text, &document["version"]);
                    }
                    ("textDocument/didClose", _) => {
                        workspace.close(uri);
                        publish(json!({"uri": uri, "diagnostics": []}))?;
                    }
                    _ => {}
                }
                // A save, or any news of files, may have changed what is on disk.
                is_stale = true;
            }
            Some(Message::Response(_)) => {}
        }
    }
}
