// The code actions that start a proof or show one, on a squiggle or on the head of a function.
import * as path from "node:path";
import * as vscode from "vscode";
import { isConfirmed } from "../results/model";
import { checkableAt } from "../tool/functions";
import { definesMain } from "../tool/source";
import type { Problems } from "./problems";
import { projectOf } from "./project";
import { repairActions } from "./repairs";
import type { Entry, Runs } from "./runs";

function action(title: string, command: string, ...args: unknown[]): vscode.CodeAction {
  const made = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
  made.command = { title, command, arguments: args };
  return made;
}

function entryActions(entry: Entry): vscode.CodeAction[] {
  const { steps, schedule, evidence } = entry.finding;
  const what = evidence === "candidate" ? "how each thread gets here" : "the witness";
  const mayReplay = schedule && vscode.workspace.isTrusted;
  return [
    ...(steps.length ? [action(`Show ${what}`, "heddle.showWitness", entry)] : []),
    ...(mayReplay ? [action("Replay the schedule", "heddle.replay", entry)] : []),
  ];
}

/** What may be run for the document: each the end of a command's name, and its words. */
function scopesOf(document: vscode.TextDocument): [string, string][] {
  const { uri } = document;
  const settings = vscode.workspace.getConfiguration("heddle", uri);
  const isSet = (key: string) => Boolean(settings.get<string | string[]>(key)?.length);
  const isProgram = uri.path.endsWith(".c") && definesMain(document.getText());
  // Nothing tells whether a file with a `main` needs others, so both are offered then.
  const scopes = [
    ...(isProgram && !isSet("run.sources") && !isSet("confirm.exec") ? ["File"] : []),
    ...(projectOf(uri).file ? [] : ["Project"]),
  ];
  const name = (scope: string) => (scope === "File" ? path.basename(uri.fsPath) : "the project");
  return scopes.map((scope) => [scope, name(scope)]);
}

function proofActions(document: vscode.TextDocument): vscode.CodeAction[] {
  return scopesOf(document).flatMap(([scope, name]) => [
    action(`Confirm by running ${name}`, `heddle.confirm${scope}`, document.uri),
    action(`Verify every schedule of ${name}`, `heddle.verify${scope}`, document.uri),
  ]);
}

function searchActions(document: vscode.TextDocument): vscode.CodeAction[] {
  return scopesOf(document).map(([scope, name]) =>
    action(`Find repairs for ${name}`, `heddle.fix${scope}`, document.uri),
  );
}

// `fix` runs the whole program, so it would not meet what the check of one function found.
function mayHaveRepair({ run, finding }: Entry): boolean {
  const wasSearched = finding.noFix !== undefined && run.facts.job === "fix" && !run.isOutdated;
  return isConfirmed(finding) && !run.facts.coverage && !wasSearched;
}

function functionActions(document: vscode.TextDocument, range: vscode.Range): vscode.CodeAction[] {
  const offset = document.offsetAt(range.start);
  const mayCheck = vscode.workspace.isTrusted && document.fileName.endsWith(".c");
  const found = mayCheck ? checkableAt(document.getText(), offset) : undefined;
  if (!found || offset > found.headEnd) {
    return [];
  }
  const { name } = found;
  return [action(`Check ${name} for all arguments`, "heddle.checkFunction", document.uri, name)];
}

export function registerActions(problems: Problems, runs: Runs): vscode.Disposable {
  const provideCodeActions = (document: vscode.TextDocument, range: vscode.Range) => {
    const squiggles = problems.shownAt(document.uri, range);
    const entries = squiggles.flatMap(({ entry }) => entry ?? []);
    const isSettled = ({ run, finding }: Entry) =>
      isConfirmed(finding) && run.facts.job !== "import" && run.staleness(finding) === undefined;
    const needsProof = squiggles.some(({ entry }) => !entry || !isSettled(entry));
    const repairs = repairActions(runs, document.uri, range);
    const needsRepair = repairs.length === 0 && entries.some(mayHaveRepair);
    const actions = [
      ...repairs,
      ...(needsRepair && vscode.workspace.isTrusted ? searchActions(document) : []),
      ...entries.slice(0, 1).flatMap(entryActions),
      ...(needsProof && vscode.workspace.isTrusted ? proofActions(document) : []),
    ];
    for (const each of actions) {
      each.diagnostics = squiggles.map((squiggle) => squiggle.diagnostic);
    }
    return [...actions, ...functionActions(document, range)];
  };
  return vscode.languages.registerCodeActionsProvider(
    { scheme: "file", pattern: "**/*.[chi]" },
    { provideCodeActions },
    { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
  );
}
