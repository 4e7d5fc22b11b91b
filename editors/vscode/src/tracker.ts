// Keeping the diff of each visible document up to date.
import * as vscode from "vscode";
import { type CodeAction, type LanguageClient, State } from "vscode-languageclient/node";
import { INDEX } from "./base";
import { type Mark, marksOf } from "./marks";
import type { Diff, OldCode } from "./protocol";
import { makeClient, messageOf } from "./server";

const TYPING_PAUSE_MS = 100;

export type Outcome = { diff: Diff; marks: Mark[] } | { failure: string };

export class Tracker {
  private client?: LanguageClient;
  private readonly outcomes = new WeakMap<vscode.TextDocument, Outcome>();
  private readonly pending = new WeakMap<vscode.TextDocument, vscode.CancellationTokenSource>();

  constructor(
    private readonly base: () => string,
    private readonly onUpdate: (document: vscode.TextDocument) => void,
  ) {}

  async restart(): Promise<void> {
    await this.stop();
    const client = (this.client = await makeClient());
    // The client starts a server that has died again, and the marks follow it.
    client.onDidChangeState(() => {
      this.refreshAll();
    });
    client.onNotification("hostlib/baseChanged", () => {
      this.refreshAll();
    });
    await client.start();
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    if (client?.state === State.Running) {
      await client.stop();
    }
  }

  outcome(document: vscode.TextDocument): Outcome | undefined {
    return this.outcomes.get(document);
  }

  marks(document: vscode.TextDocument): Mark[] {
    const outcome = this.outcomes.get(document);
    return outcome && "marks" in outcome ? outcome.marks : [];
  }

  async oldCode(document: vscode.TextDocument, line: number): Promise<OldCode | null | undefined> {
    const textDocument = this.client?.code2ProtocolConverter.asTextDocumentIdentifier(document);
    return this.client?.sendRequest("hostlib/oldCode", { textDocument, position: { line } });
  }

  /** The narrowest of the server's ways to undo what is there. */
  async revertAt(document: vscode.TextDocument, range: vscode.Range): Promise<vscode.CodeAction | undefined> {
    const [action] =
      (await this.client?.sendRequest<CodeAction[]>("textDocument/codeAction", {
        textDocument: this.client.code2ProtocolConverter.asTextDocumentIdentifier(document),
        range: this.client.code2ProtocolConverter.asRange(range),
        context: { diagnostics: [] },
      })) ?? [];
    return this.client?.protocol2CodeConverter.asCodeAction(action);
  }

  refreshAll(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      this.refresh(editor.document);
    }
  }

  /** Once typing has paused. A request that is under way is out of date, and is cancelled. */
  refresh(document: vscode.TextDocument): void {
    if (document.uri.scheme === "file") {
      const request = new vscode.CancellationTokenSource();
      this.pending.get(document)?.cancel();
      this.pending.set(document, request);
      setTimeout(() => void this.update(document, request.token), TYPING_PAUSE_MS);
    }
  }

  private async update(document: vscode.TextDocument, token: vscode.CancellationToken): Promise<void> {
    const outcome = token.isCancellationRequested ? undefined : await this.ask(document, token);
    if (outcome && !token.isCancellationRequested) {
      this.outcomes.set(document, outcome);
      this.onUpdate(document);
    }
  }

  private async ask(document: vscode.TextDocument, token: vscode.CancellationToken): Promise<Outcome> {
    const client = this.client;
    if (client?.state !== State.Running) {
      return { failure: "The server is not running. Try “hostlib: Restart Server”." };
    }
    const params = {
      textDocument: client.code2ProtocolConverter.asTextDocumentIdentifier(document),
      ...(this.base() === INDEX ? { index: true } : { revision: this.base() }),
      context: 0,
      watch: true,
    };
    try {
      const diff = await client.sendRequest<Diff>("hostlib/diff", params, token);
      return { diff, marks: marksOf(document, diff) };
    } catch (error) {
      return { failure: messageOf(error) };
    }
  }
}
