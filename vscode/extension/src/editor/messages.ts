// Notifications. What they quote is made inert, since it may come from the user's code or a log.
import * as vscode from "vscode";
import { causeOf, inert } from "../results/text";
import { MissingError } from "../tool/launch";
import { SettingError } from "../tool/settings";

export type Choices = Record<string, () => unknown>;

const LONGEST_MESSAGE = 600;

function command(name: string, ...args: unknown[]): () => unknown {
  return () => vscode.commands.executeCommand(name, ...args);
}

export const showLog = command("heddle.showLog");
export const openSettings = command("workbench.action.openSettings", "@ext:heddle.heddle");

export function tell(level: "info" | "warning" | "error", text: string, choices: Choices = {}) {
  const show: (message: string, ...items: string[]) => Thenable<string | undefined> = {
    info: vscode.window.showInformationMessage,
    warning: vscode.window.showWarningMessage,
    error: vscode.window.showErrorMessage,
  }[level];
  const short = text.length > LONGEST_MESSAGE ? `${text.slice(0, LONGEST_MESSAGE)}…` : text;
  void show(inert(short), ...Object.keys(choices)).then((choice) => choice && choices[choice]?.());
}

function tellMissing(error: MissingError): void {
  const advice =
    process.platform === "linux"
      ? 'Install its .deb, or run "make install" in its source folder; or set heddle.path.'
      : "It runs on Linux: open the folder through WSL, SSH or a container, and install it there.";
  tell("error", `${error.message} ${advice}`, {
    "How to Install": command("extension.open", "heddle.heddle"),
    "Set the Path": command("workbench.action.openSettings", "heddle.path"),
    "Try Again": command("heddle.restart"),
  });
}

/** `what` is as in "Confirm queue.c failed". */
export function tellFailure(what: string, error: unknown): void {
  if (error instanceof MissingError) {
    tellMissing(error);
  } else if (error instanceof SettingError) {
    tell("error", `${what}: ${error.message}`, { "Open Settings": openSettings });
  } else {
    tell("error", `${what}: ${causeOf(error)}`, { "Show Log": showLog, Settings: openSettings });
  }
}

/** Whether the user's code may be run. If not, it says so. */
export function checkTrust(): boolean {
  if (!vscode.workspace.isTrusted) {
    tell("warning", "That would run this workspace's code, and the workspace is not trusted.", {
      "Manage Trust": command("workbench.trust.manage"),
    });
  }
  return vscode.workspace.isTrusted;
}
