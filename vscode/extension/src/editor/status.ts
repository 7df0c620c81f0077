// The status bar's item for the current project, and the menu that it opens.
import * as vscode from "vscode";
import { counted } from "../results/text";
import { isSourceFile } from "../tool/source";
import { currentFunction } from "./cursor";
import { currentFile, projectOf } from "./project";
import type { Runner } from "./runner";
import type { Servers, Standing } from "./servers";

function labelOf(standing: Standing): string {
  switch (standing.state) {
    case "analysing":
      return "$(sync~spin) heddle";
    case "missing":
      return "$(error) heddle: not found";
    case "failed":
      return "$(error) heddle: failed";
    case "off":
      return "$(circle-slash) heddle: off";
    case "ready": {
      const { findings, skipped } = standing;
      const parts = [findings && counted(findings, "finding"), skipped && `${skipped} skipped`];
      const tally = parts.filter(Boolean).join(", ");
      return tally ? `$(warning) heddle: ${tally}` : "$(check) heddle";
    }
  }
}

export function registerStatus(servers: Servers, runner: Runner): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "heddle";
  item.command = "heddle.showMenu";
  const refresh = () => {
    const uri = currentFile();
    const standing = uri && isSourceFile(uri.fsPath) && servers.standingOf(projectOf(uri));
    const isBroken = standing && ["missing", "failed"].includes(standing.state);
    const limit = vscode.workspace.isTrusted ? "" : "\nUntrusted workspace: static analysis only.";
    item.backgroundColor = isBroken
      ? new vscode.ThemeColor("statusBarItem.errorBackground")
      : undefined;
    if (runner.title) {
      item.text = "$(sync~spin) heddle: running";
      item.tooltip = runner.title;
    } else if (standing) {
      item.text = labelOf(standing) + (limit && " $(shield)");
      item.tooltip = standing.message + limit;
    } else {
      item.hide();
      return;
    }
    item.show();
  };
  refresh();
  return vscode.Disposable.from(
    item,
    servers.onChange(refresh),
    runner.onChange(refresh),
    vscode.window.onDidChangeActiveTextEditor(refresh),
    vscode.window.onDidChangeVisibleTextEditors(refresh),
  );
}

export async function showMenu(runner: Runner): Promise<void> {
  const mayRun = vscode.workspace.isTrusted && !runner.title;
  const isProgram = mayRun && currentFile()?.path.endsWith(".c");
  const subject = mayRun ? currentFunction() : undefined;
  const rows: [unknown, string, string, ...unknown[]][] = [
    [runner.title, "$(debug-stop) Cancel the run", "heddle.cancel"],
    [isProgram, "$(beaker) Confirm this file", "heddle.confirmFile"],
    [mayRun, "$(beaker) Confirm the project", "heddle.confirmProject"],
    [isProgram, "$(verified) Verify this file", "heddle.verifyFile"],
    [mayRun, "$(verified) Verify the project", "heddle.verifyProject"],
    [isProgram, "$(wrench) Find repairs for this file", "heddle.fixFile"],
    [mayRun, "$(wrench) Find repairs for the project", "heddle.fixProject"],
    [
      subject,
      `$(symbol-function) Check ${subject?.name} for all arguments`,
      "heddle.checkFunction",
      subject?.uri,
      subject?.name,
    ],
    [!vscode.workspace.isTrusted, "$(shield) Manage trust", "workbench.trust.manage"],
    [true, "$(warning) Show the problems", "workbench.actions.view.problems"],
    [true, "$(type-hierarchy) Show the lock order", "heddle.showLockOrder"],
    [true, "$(folder-opened) Open a SARIF file", "heddle.openSarif"],
    [true, "$(output) Show the log", "heddle.showLog"],
    [true, "$(refresh) Restart the server", "heddle.restart"],
    [true, "$(gear) Settings", "workbench.action.openSettings", "@ext:heddle.heddle"],
  ];
  const items = rows
    .filter(([isOffered]) => isOffered)
    .map(([, label, command, ...args]) => ({ label, command, args }));
  const picked = await vscode.window.showQuickPick(items, { title: "heddle" });
  if (picked) {
    await vscode.commands.executeCommand(picked.command, ...picked.args);
  }
}
