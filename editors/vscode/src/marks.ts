// From a diff to the marks in an editor.
import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";
import type { Diff, Kind, Row } from "./protocol";

export interface Mark {
  kind: Kind;
  range: vscode.Range;
  /** Shown at the end of its first line. */
  note?: string;
}

const KINDS: Kind[] = ["move", "insert", "replace", "delete"];
const RULERS: Record<Kind, string> = {
  insert: "editorOverviewRuler.addedForeground",
  replace: "editorOverviewRuler.modifiedForeground",
  move: "editorOverviewRuler.incomingContentForeground",
  delete: "editorOverviewRuler.deletedForeground",
};

/** In the order of the text. */
export function marksOf(document: vscode.TextDocument, diff: Diff): Mark[] {
  const marks =
    diff.mode === "line"
      ? diff.hunks.flat().flatMap((row) => lineMarks(document, row))
      : diff.changes.map(({ kind, after, anchor, summary }) => ({
          kind,
          range: after ? asRange(after) : endOfLine(document, anchor),
          note: kind === "move" || kind === "delete" ? summary : undefined,
        }));
  return marks.sort((one, other) => one.range.start.compareTo(other.range.start));
}

function lineMarks(document: vscode.TextDocument, row: Row): Mark[] {
  const own = row.after?.marks ?? [];
  if (own.length === 0 && row.before?.marks.length) {
    return [{ kind: "delete", range: endOfLine(document, row.anchor), note: "deleted lines" }];
  }
  return own.map((mark) => ({ kind: mark.emphasised ? "replace" : mark.kind, range: asRange(mark.range) }));
}

function asRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

function endOfLine(document: vscode.TextDocument, line: number): vscode.Range {
  const { end } = document.lineAt(Math.min(line, document.lineCount - 1)).range;
  return new vscode.Range(end, end);
}

export class Painter implements vscode.Disposable {
  private readonly types = KINDS.map((kind) => ({
    kind,
    type: vscode.window.createTextEditorDecorationType({
      backgroundColor: kind === "delete" ? undefined : new vscode.ThemeColor(`hostlib.${kind}`),
      overviewRulerColor: new vscode.ThemeColor(RULERS[kind]),
      overviewRulerLane: vscode.OverviewRulerLane.Center,
      rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
    }),
  }));
  private readonly notes = vscode.window.createTextEditorDecorationType({
    after: { margin: "0 0 0 2em", fontStyle: "italic" },
  });

  paint(editor: vscode.TextEditor, marks: Mark[]): void {
    for (const { kind, type } of this.types) {
      editor.setDecorations(type, marks.filter((mark) => mark.kind === kind));
    }
    const noted = new Map<number, Mark>();
    for (const mark of marks.filter(({ note }) => note).reverse()) {
      noted.set(mark.range.start.line, mark);
    }
    const notes = [...noted].map(([line, { kind, note }]) => {
      const color = kind === "delete" ? "editorGutter.deletedBackground" : "editorCodeLens.foreground";
      const after = { contentText: note, color: new vscode.ThemeColor(color) };
      return { range: endOfLine(editor.document, line), renderOptions: { after } };
    });
    editor.setDecorations(this.notes, notes);
  }

  dispose(): void {
    for (const type of [this.notes, ...this.types.map((each) => each.type)]) {
      type.dispose();
    }
  }
}
