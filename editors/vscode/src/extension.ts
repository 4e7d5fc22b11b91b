import * as vscode from "vscode";
import { Base } from "./base";
import { hover, jump, revert } from "./cursor";
import { Painter } from "./marks";
import { showReview } from "./review";
import { messageOf } from "./server";
import { showStatus } from "./status";
import { Tracker } from "./tracker";

let running: Tracker | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const base = new Base(context.workspaceState);
  const painter = new Painter();
  const status = vscode.window.createStatusBarItem("hostlib", vscode.StatusBarAlignment.Left);
  status.command = "hostlib.chooseBase";

  const updateStatus = () => {
    const document = vscode.window.activeTextEditor?.document;
    showStatus(status, document && tracker.outcome(document), base.name);
  };
  const tracker: Tracker = (running = new Tracker(
    () => base.name,
    (document) => {
      for (const editor of vscode.window.visibleTextEditors.filter((each) => each.document === document)) {
        painter.paint(editor, tracker.marks(document));
      }
      updateStatus();
    },
  ));
  const inEditor = (action: (editor: vscode.TextEditor) => unknown) => () =>
    vscode.window.activeTextEditor && action(vscode.window.activeTextEditor);
  const commands: Record<string, () => unknown> = {
    next: inEditor((editor) => {
      jump(editor, tracker.marks(editor.document), true);
    }),
    previous: inEditor((editor) => {
      jump(editor, tracker.marks(editor.document), false);
    }),
    revert: inEditor((editor) => revert(tracker, editor)),
    chooseBase: async () => {
      await base.choose();
      tracker.refreshAll();
    },
    review: () => showReview(base.name),
    restart: () => tracker.restart(),
  };

  context.subscriptions.push(
    painter,
    status,
    ...Object.entries(commands).map(([name, action]) =>
      vscode.commands.registerCommand(`hostlib.${name}`, () => reporting(action)),
    ),
    vscode.languages.registerHoverProvider(
      { scheme: "file" },
      { provideHover: (document, position) => hover(tracker, document, position) },
    ),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      tracker.refresh(document);
    }),
    vscode.window.onDidChangeVisibleTextEditors(() => {
      tracker.refreshAll();
    }),
    vscode.window.onDidChangeActiveTextEditor(updateStatus),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (event.affectsConfiguration("hostlib.path")) {
        await reporting(() => tracker.restart());
      }
      if (event.affectsConfiguration("hostlib.base")) {
        await base.forget();
        tracker.refreshAll();
      }
    }),
  );
  void reporting(() => tracker.restart());
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}

async function reporting(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    void vscode.window.showErrorMessage(messageOf(error), "Open Settings").then((button) => {
      if (button) {
        void vscode.commands.executeCommand("workbench.action.openSettings", "hostlib");
      }
    });
  }
}
