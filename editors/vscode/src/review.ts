// The whole review, as hostlib's own page.
import { dirname } from "node:path";
import * as vscode from "vscode";
import { INDEX } from "./base";
import { run } from "./server";

let panel: vscode.WebviewPanel | undefined;

/** Of the saved files. A review has no form that starts from the index, so that gives HEAD. */
export async function showReview(base: string): Promise<void> {
  const file = vscode.window.activeTextEditor?.document.uri;
  const folder =
    file?.scheme === "file" ? dirname(file.fsPath) : vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  if (!folder) {
    throw new Error("Open a file or a folder in a git repository first.");
  }
  const revision = base === INDEX ? "HEAD" : base;
  if (revision.startsWith("-")) {
    throw new Error(`"${revision}" is not a revision.`);
  }
  const page = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: "hostlib: reviewing" },
    () => run(["review", "--format=html", "--untracked", `--repo=${folder}`, revision, "--"]),
  );
  if (!panel) {
    const options = { enableScripts: true, enableFindWidget: true, localResourceRoots: [] };
    panel = vscode.window.createWebviewPanel("hostlib.review", "", vscode.ViewColumn.Active, options);
    panel.onDidDispose(() => (panel = undefined));
  }
  panel.title = `Review against ${revision}`;
  panel.webview.html = page;
  panel.reveal();
}
