// What can be done at the cursor: see the old code, jump, revert.
import * as vscode from "vscode";
import type { Mark } from "./marks";
import type { Tracker } from "./tracker";

export async function hover(
  tracker: Tracker,
  document: vscode.TextDocument,
  position: vscode.Position,
): Promise<vscode.Hover | undefined> {
  const isThere = ({ kind, range }: Mark) =>
    kind === "delete" ? range.start.line === position.line : range.contains(position);
  const old = tracker.marks(document).some(isThere) && (await tracker.oldCode(document, position.line));
  if (!old) {
    return undefined;
  }
  const text = new vscode.MarkdownString();
  if (old.firstLine === null) {
    return new vscode.Hover(text.appendText("These lines are new."));
  }
  const code = old.lines.join("\n");
  // Longer than any run of backticks in the code, which so cannot end it.
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  text.appendText(`Before, at line ${old.firstLine + 1}:`);
  return new vscode.Hover(text.appendMarkdown(`\n${fence}${document.languageId}\n${code}\n${fence}`));
}

/** To the nearest mark after or before the cursor, wrapping round. */
export function jump(editor: vscode.TextEditor, marks: Mark[], isForward: boolean): void {
  const starts = marks.map(({ range }) => range.start);
  const cursor = editor.selection.active;
  const target = isForward
    ? (starts.find((start) => start.isAfter(cursor)) ?? starts.at(0))
    : (starts.findLast((start) => start.isBefore(cursor)) ?? starts.at(-1));
  if (!target) {
    vscode.window.setStatusBarMessage("hostlib: no changes", 3000);
    return;
  }
  editor.selection = new vscode.Selection(target, target);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}

export async function revert(tracker: Tracker, editor: vscode.TextEditor): Promise<void> {
  const { document, selection } = editor;
  const version = document.version;
  const narrowest = await tracker.revertAt(document, selection);
  if (narrowest?.edit && document.version === version) {
    await vscode.workspace.applyEdit(narrowest.edit);
    vscode.window.setStatusBarMessage(narrowest.title, 3000);
  } else {
    vscode.window.setStatusBarMessage("hostlib: nothing was reverted", 3000);
  }
}
