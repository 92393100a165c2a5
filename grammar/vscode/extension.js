// Starts `mizzle lsp` for effect files and a pack's settings.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

exports.activate = () => {
  const command = workspace.getConfiguration("mizzle").get("command", "mizzle");
  client = new LanguageClient("mizzle", "Mizzle", { command, args: ["lsp"] }, {
    documentSelector: [{ language: "mizzle" }, { scheme: "file", pattern: "**/{*.fx,pack,tiers,scenes/*}.ron" }],
    synchronize: { fileEvents: workspace.createFileSystemWatcher("**/*.{fx,ron,png,glb,gltf,bin}") },
  });
  return client.start();
};

exports.deactivate = () => client?.stop();
