// The quick fixes that apply a checked repair.
import * as vscode from "vscode";
import { type Fix, filesOf } from "../results/model";
import { usableFix } from "../results/repairs";
import { inert, sentence } from "../results/text";
import { tell } from "./messages";
import { rangeOf } from "./problems";
import { type Entry, type Runs, presentText } from "./runs";

function titleOf(fix: Fix): string {
  return inert(sentence(fix.title).replace(/\.$/, "").replaceAll("`", ""));
}

/** All runs are searched, since the squiggle of a later Confirm hides a repaired finding. */
export function repairActions(runs: Runs, uri: vscode.Uri, { start, end }: vscode.Range) {
  const actions = new Map<string, vscode.CodeAction>();
  for (const entry of runs.entries) {
    const isHere = entry.finding.sides.some(
      ({ place }) =>
        place?.file === uri.fsPath && place.line <= end.line && start.line <= place.endLine,
    );
    const fix = isHere && usableFix(entry.run, entry.finding);
    if (fix) {
      const title = titleOf(fix);
      const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
      // An edit on the action itself would be applied with no last look at the text.
      action.command = { title, command: "heddle.applyRepair", arguments: [entry] };
      actions.set(JSON.stringify(fix.edits), action);
    }
  }
  return [...actions.values()];
}

export async function applyRepair({ run, finding }: Entry): Promise<void> {
  const files = new Set(finding.fix?.edits.map((edit) => edit.file));
  const documents = await Promise.all(
    [...files].map((file) => vscode.workspace.openTextDocument(vscode.Uri.file(file))),
  );
  // The run hears of edits late. Both the disk and the editor may be ahead of it.
  filesOf(finding).forEach((file) => run.noteEdit(file, () => presentText(file)));
  const fitsDisk = usableFix(run, finding);
  documents.forEach((document) => run.noteEdit(document.fileName, () => document.getText()));
  const fix = fitsDisk && usableFix(run, finding);
  if (!fix) {
    tell("warning", "The code has changed, so the repair was not applied. Find repairs again.");
    return;
  }
  const edit = new vscode.WorkspaceEdit();
  for (const each of fix.edits) {
    edit.replace(vscode.Uri.file(each.file), rangeOf(each), each.text);
  }
  if (!(await vscode.workspace.applyEdit(edit))) {
    tell("error", "The editor did not apply the repair. A file may be read-only.");
  }
}
