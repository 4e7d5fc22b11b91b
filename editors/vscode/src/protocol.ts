// The parts of the server's answers that are used here. docs/editors.md has the rest.
import type { Range } from "vscode-languageclient";

export type Kind = "insert" | "delete" | "replace" | "move";

export interface Change {
  kind: Kind;
  after: Range | null;
  anchor: number;
  summary: string;
}

export interface Row {
  anchor: number;
  after: { marks: { kind: Kind; range: Range; emphasised: boolean }[] } | null;
  before: { marks: unknown[] } | null;
}

export interface Diff {
  version: number;
  mode: "structural" | "line";
  ignored: boolean;
  formattingOnly: boolean;
  reason: string | null;
  fallbackReason: string | null;
  notices: { text: string }[];
  changes: Change[];
  hunks: Row[][];
}

export interface OldCode {
  summaries: string[];
  firstLine: number | null;
  lines: string[];
}
