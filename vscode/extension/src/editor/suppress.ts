// The quick fix that suppresses a finding: it asks for the reason before it writes the comment.
import * as vscode from "vscode";
import { stringAt } from "../results/json";
import { faultOfReason } from "../tool/source";
import { tell } from "./messages";

export interface Suppression {
  edit: vscode.WorkspaceEdit;
  /** The text in the edit that stands for the reason. */
  placeholder: string;
  document: vscode.TextDocument;
  version: number;
}

/** Any other action is returned as it is. */
export function askingForReason(
  action: vscode.Command | vscode.CodeAction,
  document: vscode.TextDocument,
): vscode.Command | vscode.CodeAction {
  const placeholder = stringAt(action, "data", "placeholder");
  if (!placeholder || !(action instanceof vscode.CodeAction) || !action.edit) {
    return action;
  }
  const { edit, title, kind, diagnostics } = action;
  const suppression: Suppression = { edit, placeholder, document, version: document.version };
  const asking = new vscode.CodeAction(title, kind);
  asking.diagnostics = diagnostics;
  asking.command = { title, command: "heddle.suppress", arguments: [suppression] };
  return asking;
}

export async function suppress({ edit, placeholder, document, version }: Suppression) {
  const reason = await vscode.window.showInputBox({
    title: "Suppress a heddle finding",
    prompt: "Why is this safe? The reason goes into the comment.",
    validateInput: faultOfReason,
  });
  if (reason === undefined) {
    return;
  }
  if (document.version !== version) {
    tell("warning", "The file changed meanwhile, so no comment was added.");
    return;
  }
  const filled = new vscode.WorkspaceEdit();
  for (const [uri, edits] of edit.entries()) {
    for (const { range, newText } of edits) {
      filled.replace(
        uri,
        range,
        newText.replace(placeholder, () => reason.trim()),
      );
    }
  }
  await vscode.workspace.applyEdit(filled);
}
