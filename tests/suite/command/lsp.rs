//! The language server, over its real pipes.

use std::{
    io::BufReader,
    process::{Child, ChildStdout, Stdio},
};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use super::Harness;

const FILES: &[(&str, &str)] = &[
    (
        "my é/tiers.ron",
        r#"[(name: "pc", compute: true, burst_cap: 9, budget: {"snow": 5}), (name: "phone", compute: false, burst_cap: 9)]"#,
    ),
    ("my é/lib/common.fx", "\n/* 🔥 */ let gale = 9"),
    ("my é/a.fx", ""),
];

struct Client {
    harness: Harness,
    server: Child,
    replies: BufReader<ChildStdout>,
}

impl Client {
    fn new() -> Self {
        let harness = Harness::without_adapter(FILES);
        let mut command = harness.command("lsp --stdio");
        command.stderr(Stdio::null());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut client = Self { harness, server, replies };
        let snippets = json!({"completion": {"completionItem": {"snippetSupport": true}}});
        client.request("initialize", json!({"capabilities": {"textDocument": snippets}}));
        client.send(Notification::new("initialized".into(), json!({})));
        client
    }

    fn uri(&self, path: &str) -> String {
        let root = self.harness.folder.path().to_str().unwrap().replace('\\', "/");
        format!("file:///{}/my%20%C3%A9/{path}", root.trim_start_matches('/'))
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn wait_for<T>(&mut self, pick: impl Fn(Message) -> Option<T>) -> T {
        std::iter::from_fn(|| Message::read(&mut self.replies).unwrap()).find_map(pick).unwrap()
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(Request::new(1.into(), method.into(), params));
        self.wait_for(|message| match message {
            Message::Response(it) => Some(it.response_result.unwrap_or_else(|error| json!(error))),
            _ => None,
        })
    }

    /// Sends a request about a position in `a.fx`, with the fields that any of the methods requires.
    fn ask(&mut self, method: &str, [line, character]: [u32; 2]) -> Value {
        let params = json!({
            "textDocument": {"uri": self.uri("a.fx")},
            "position": {"line": line, "character": character},
            "range": range(line, character, character),
            "context": {"diagnostics": [], "triggerKind": 1, "isRetrigger": false},
            "options": {"tabSize": 4, "insertSpaces": true},
        });
        self.request(&format!("textDocument/{method}"), params)
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(format!("textDocument/{method}"), params));
    }

    /// Opens or reopens a document, and returns the next diagnostics of `watched`.
    fn edit(&mut self, path: &str, text: &str, watched: &str) -> Value {
        let document =
            json!({"uri": self.uri(path), "languageId": "mizzle", "version": 1, "text": text});
        self.notify("didOpen", json!({"textDocument": document}));
        self.next_diagnostics(watched)
    }

    fn change(&mut self, text: &str) {
        let document = json!({"uri": self.uri("a.fx"), "version": 2});
        self.notify(
            "didChange",
            json!({"textDocument": document, "contentChanges": [{"text": text}]}),
        );
    }

    fn next_diagnostics(&mut self, path: &str) -> Value {
        let watched = self.uri(path);
        self.wait_for(|message| match message {
            Message::Notification(mut it) if it.params["uri"] == watched => {
                Some(it.params["diagnostics"].take())
            }
            _ => None,
        })
    }
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}

#[test]
fn unsaved_text_is_checked_under_its_pack_on_every_tier() {
    let mut client = Client::new();
    for path in ["a.fx", "never_saved.fx"] {
        let found = client.edit(path, "emitter a { burst = budget.snow }", path);
        assert!(found[0]["message"].as_str().unwrap().contains("`phone` has no budget"), "{found}");
    }
    let found = client.edit("a.fx", "emitter a {\r\n/* 🔥 */ burts = 1 }", "a.fx");
    assert_eq!((&found[0]["range"], found.get(1)), (&range(1, 9, 14), None));
    let uri = client.uri("a.fx");
    let fix = client.ask("codeAction", [1, 9])[0]["edit"]["changes"][&uri].take();
    assert_eq!(fix, json!([{"range": range(1, 9, 14), "newText": "burst"}]));
    assert_eq!(
        client.edit("tiers.ron", "[\n(nmae: 1)]", "tiers.ron")[0]["range"]["start"]["line"],
        1
    );
}

#[test]
fn diagnostics_have_a_severity_and_a_code_and_fixes_follow_the_text() {
    let mut client = Client::new();
    let found = client.edit("a.fx", "param spare = 1\nemitter a { burts = 1 }", "a.fx");
    assert_eq!((&found[0]["severity"], &found[0]["code"]), (&json!(1), &json!("unknown-name")));
    let action = client.ask("codeAction", [1, 0])[0].take();
    assert_eq!(
        (&action["title"], &action["kind"]),
        (&json!("Change to `burst`"), &json!("quickfix"))
    );
    assert_eq!(action["diagnostics"], json!([found[0]]));
    assert_eq!(client.ask("codeAction", [0, 0]), json!([]));

    client.change("param spare = 1\nemitter a { burst = 1 }");
    let found = client.next_diagnostics("a.fx");
    assert_eq!((&found[0]["severity"], &found[0]["code"]), (&json!(2), &json!("unused-parameter")));
    assert_eq!((&found[0]["range"], found.get(1)), (&range(0, 6, 11), None));
    assert_eq!(client.ask("codeAction", [1, 0]), json!([]));

    client.notify("didClose", json!({"textDocument": {"uri": client.uri("a.fx")}}));
    assert_eq!(client.next_diagnostics("a.fx"), json!([]));
}

#[test]
fn a_malformed_message_is_refused_and_the_server_carries_on() {
    let mut client = Client::new();
    client.notify("didOpen", json!({"textDocument": 5}));
    assert_eq!(client.request("textDocument/hover", json!({}))["code"], -32602);
    assert_eq!(client.ask("documentColor", [0, 0]), json!([]), "the file is not open");
    client.edit("a.fx", "let a = grav", "a.fx");
    let items = client.ask("completion", [0, 12]);
    let gravity = items.as_array().unwrap().iter().find(|it| it["label"] == "gravity").unwrap();
    assert_eq!(gravity["textEdit"]["newText"], "gravity($0)");
}

#[test]
fn an_unsaved_change_reaches_the_files_that_use_it() {
    let mut client = Client::new();
    let text = "\nuse \"lib/common.fx\"\nemitter a { burst = gale }";
    assert_eq!(client.edit("a.fx", text, "a.fx"), json!([]));
    let found = client.ask("definition", [2, 22]);
    assert!(found["uri"].as_str().unwrap().ends_with("/my%20%C3%A9/lib/common.fx"), "{found}");
    assert_eq!(found["range"], range(1, 13, 17));
    let found = client.edit("lib/common.fx", "let gale = (", "a.fx");
    assert_eq!(found[0]["range"], range(1, 9, 18));
    assert!(found[0]["message"].as_str().unwrap().starts_with("in common.fx"));
}

#[test]
fn requests_count_utf16_units_and_shutdown_is_clean() {
    let mut client = Client::new();
    client.edit("a.fx", "// top\n/* 🔥 */ let c=mix(#f00, budget.sn, 1)\n// end\n", "a.fx");
    let items = client.ask("completion", [1, 34]);
    assert_eq!(items[0]["textEdit"], json!({"range": range(1, 32, 34), "newText": "snow"}));
    assert_eq!(client.ask("hover", [1, 16])["range"], range(1, 15, 18));
    let help = client.ask("signatureHelp", [1, 25]);
    assert_eq!(
        (&help["activeParameter"], &help["signatures"][0]["parameters"][1]),
        (&json!(1), &json!({"label": [7, 8]}))
    );
    let red = json!({"red": 1.0, "green": 0.0, "blue": 0.0, "alpha": 1.0});
    assert_eq!(
        client.ask("documentColor", [0, 0]),
        json!([{"range": range(1, 19, 23), "color": red}])
    );
    let params = json!({"textDocument": {"uri": client.uri("a.fx")}, "color": red, "range": range(1, 19, 23)});
    assert_eq!(
        client.request("textDocument/colorPresentation", params),
        json!([{"label": "#ff0000"}])
    );
    let edit = client.ask("formatting", [0, 0])[0].take();
    assert_eq!(edit["newText"], "/* 🔥 */ let c = mix(#f00, budget.sn, 1)\n");
    assert_eq!([&edit["range"]["start"]["line"], &edit["range"]["end"]["line"]], [1, 2]);
    assert_eq!(client.ask("documentSymbol", [0, 0])[0]["selectionRange"], range(1, 13, 14));
    let tokens = client.ask("semanticTokens/full", [0, 0])["data"].take();
    assert_eq!(tokens.as_array().unwrap()[..15], [0, 0, 6, 0, 0, 1, 0, 8, 0, 0, 0, 9, 3, 1, 0]);
    assert_eq!(client.ask("hover", [99, 99]), Value::Null);
    assert_eq!(client.ask("moniker", [0, 0])["code"], -32601);
    client.request("shutdown", Value::Null);
    client.send(Notification::new("exit".into(), Value::Null));
    assert!(client.server.wait().unwrap().success());
}
