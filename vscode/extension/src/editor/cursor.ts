// The function that the user is in.
import type * as vscode from "vscode";
import { checkableAt } from "../tool/functions";
import { currentEditor } from "./project";

/** A function of a .c file that can be checked for all its arguments. */
export interface Subject {
  uri: vscode.Uri;
  name: string;
}

export function currentFunction(): Subject | undefined {
  const editor = currentEditor();
  if (!editor?.document.fileName.endsWith(".c")) {
    return undefined;
  }
  const { document, selection } = editor;
  const found = checkableAt(document.getText(), document.offsetAt(selection.active));
  return found && { uri: document.uri, name: found.name };
}
