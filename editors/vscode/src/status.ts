// The item in the status bar.
import * as vscode from "vscode";
import type { Kind } from "./protocol";
import type { Outcome } from "./tracker";

const SIGNS: Record<Kind, string> = { insert: "+", replace: "~", delete: "-", move: ">" };

export function showStatus(item: vscode.StatusBarItem, outcome: Outcome | undefined, base: string): void {
  if (!outcome || ("diff" in outcome && outcome.diff.ignored)) {
    item.hide();
    return;
  }
  if ("failure" in outcome) {
    item.text = "$(circle-slash) hostlib";
    item.tooltip = outcome.failure;
  } else {
    const { diff, marks } = outcome;
    const counts = Object.entries(SIGNS)
      .map(([kind, sign]) => ({ sign, count: marks.filter((mark) => mark.kind === kind).length }))
      .flatMap(({ sign, count }) => (count ? [`${sign}${count}`] : []));
    const notices = diff.notices.map((notice) => notice.text);
    const quiet = diff.formattingOnly ? "formatting only" : (notices[0] ?? "no changes");
    item.text = `$(diff) ${base}: ${counts.join(" ") || quiet}`;
    const remarks = [diff.reason, diff.fallbackReason && `By line: ${diff.fallbackReason}`, ...notices];
    item.tooltip = [...remarks.filter(Boolean), "Click to choose the base."].join("\n");
  }
  item.show();
}
