// Moves the editor to a place, without covering the panel that led there.
import * as vscode from "vscode";
import type { Place } from "../results/model";
import { rangeOf } from "./problems";

const CONTEXT_LINES = 4;

function columnFor(uri: vscode.Uri): vscode.ViewColumn {
  const editors = vscode.window.visibleTextEditors.filter((editor) => editor.viewColumn);
  const showing = editors.find((editor) => editor.document.uri.toString() === uri.toString());
  const isPanel = (group: vscode.TabGroup) =>
    group.activeTab?.input instanceof vscode.TabInputWebview;
  const free = vscode.window.tabGroups.all.find((group) => !isPanel(group));
  return (showing ?? editors[0] ?? free)?.viewColumn ?? vscode.ViewColumn.Beside;
}

/** Does nothing for a place that is not on this machine. */
export async function reveal(place: Place, takesFocus: boolean): Promise<void> {
  if (!place.file) {
    return;
  }
  const uri = vscode.Uri.file(place.file);
  const options = { viewColumn: columnFor(uri), preserveFocus: !takesFocus, preview: true };
  const editor = await vscode.window.showTextDocument(uri, options);
  const range = editor.document.validateRange(rangeOf(place));
  const indent = editor.document.lineAt(range.start).firstNonWhitespaceCharacterIndex;
  const cursor = range.start.with({ character: Math.max(indent, range.start.character) });
  editor.selection = new vscode.Selection(cursor, cursor);
  const around = new vscode.Range(
    Math.max(0, cursor.line - CONTEXT_LINES),
    0,
    cursor.line + CONTEXT_LINES,
    0,
  );
  editor.revealRange(around, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}
