// A run reads its sources from disk, so unsaved files are settled first.
import * as path from "node:path";
import * as vscode from "vscode";
import { counted } from "../results/text";
import { tell } from "./messages";

/** Returns whether to go on. `policy` is the setting heddle.run.saveFiles. */
export async function settleUnsaved(
  policy: string,
  dependsOn: (file: string) => boolean,
): Promise<boolean> {
  const unsaved = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === "file" && dependsOn(uri.fsPath),
  );
  const [first] = unsaved;
  if (!first || policy === "never") {
    return true;
  }
  if (policy !== "always") {
    const [save, leave] = ["Save and Run", "Run Without Saving"];
    const what =
      unsaved.length === 1 ? path.basename(first.fileName) : counted(unsaved.length, "file");
    const detail = "heddle builds the program from the files on disk.";
    const options = { modal: true, detail };
    const choice = await vscode.window.showWarningMessage(`Save ${what}?`, options, save, leave);
    if (choice !== save) {
      return choice === leave;
    }
  }
  for (const document of unsaved) {
    if (!(await document.save())) {
      tell("error", `${path.basename(document.fileName)} could not be saved, so nothing was run.`);
      return false;
    }
  }
  return true;
}
