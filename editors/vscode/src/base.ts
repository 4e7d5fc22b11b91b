// What documents are compared with.
import * as vscode from "vscode";

export const INDEX = "index";

export class Base {
  constructor(private readonly memory: vscode.Memento) {}

  get name(): string {
    return this.memory.get("base") ?? vscode.workspace.getConfiguration("hostlib").get("base", "HEAD");
  }

  async choose(): Promise<void> {
    const other = { label: "Another revision…", description: "a branch, a tag or a commit" };
    const picked = await vscode.window.showQuickPick(
      [{ label: "HEAD", description: "the last commit" }, { label: INDEX, description: "what is staged" }, other],
      { title: `Compare with (now ${this.name})` },
    );
    const name = picked === other ? await vscode.window.showInputBox({ prompt: "Revision" }) : picked?.label;
    if (name?.trim()) {
      await this.memory.update("base", name.trim());
    }
  }

  /** A new setting takes the place of an earlier choice. */
  async forget(): Promise<void> {
    await this.memory.update("base", undefined);
  }
}
