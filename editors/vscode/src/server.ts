// Running the `hostlib` command, once or as a server.
import { execFile } from "node:child_process";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const MAX_OUTPUT_BYTES = 256 << 20;

function command(): string {
  return vscode.workspace.getConfiguration("hostlib").get("path", "hostlib");
}

/** Its output. A failure's message is fit to show. */
export function run(args: string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(command(), args, { maxBuffer: MAX_OUTPUT_BYTES }, (error, stdout, stderr) => {
      if (!error) {
        resolve(stdout);
      } else if (error.code === "ENOENT") {
        const advice = "In hostlib's clone, run: pipx install '.[lsp]'. Or set hostlib.path.";
        reject(new Error(`The command "${command()}" was not found. ${advice}`));
      } else {
        reject(new Error(stderr.trim() || error.message));
      }
    });
    child.stdin?.end();
  });
}

/** A client that is not started yet. */
export async function makeClient(): Promise<LanguageClient> {
  // With no input the server ends at once. If it cannot run, this names the cause.
  await run(["lsp"]);
  const server = { command: command(), args: ["lsp"] };
  return new LanguageClient("hostlib", server, { documentSelector: [{ scheme: "file" }] });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
