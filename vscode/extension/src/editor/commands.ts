// Gives each command its subject: the one that it was called on, or else one that the user picks.
import * as vscode from "vscode";
import type { GraphPanel } from "../panels/graph";
import type { WitnessPanel } from "../panels/witness";
import { type Finding, brief } from "../results/model";
import type { Proof } from "../results/outcome";
import type { Run } from "../results/run";
import { inert } from "../results/text";
import { currentFunction } from "./cursor";
import type { Jobs } from "./jobs";
import { tell } from "./messages";
import { chooseProject, currentFile, folderProjects, projectOf } from "./project";
import type { Entry, Runs } from "./runs";
import type { Drawing } from "./tree";

interface Parts {
  jobs: Jobs;
  runs: Runs;
  witness: WitnessPanel;
  graph: GraphPanel;
}

async function pick<T>(what: string, rows: [T, string, string][]): Promise<T | undefined> {
  if (rows.length === 0) {
    tell("info", `The results hold no ${what}.`);
  }
  if (rows.length <= 1) {
    return rows[0]?.[0];
  }
  const items = rows.map(([value, label, description]) => ({
    value,
    label: inert(label),
    description: inert(description),
  }));
  const options = { title: `Choose a ${what}`, matchOnDescription: true };
  return (await vscode.window.showQuickPick(items, options))?.value;
}

function nameOf(finding: Finding): string {
  const place = finding.sides[0]?.place;
  return place ? `${finding.rule} at ${brief(place)}` : finding.rule;
}

function pickEntry(what: string, entries: Entry[]): Promise<Entry | undefined> {
  return pick(
    what,
    entries.map((entry) => [entry, nameOf(entry.finding), entry.finding.title]),
  );
}

function pickDrawing(runs: Runs): Promise<Drawing | undefined> {
  const rowsOf = (run: Run): [Drawing, string, string][] =>
    [...run.graphs, ...run.interleavings.values()].map((picture) => [
      { run, picture },
      picture.title,
      run.facts.title,
    ]);
  return pick("graph", runs.all.flatMap(rowsOf));
}

// A menu of the editor passes its file; others pass nothing, or something else.
function uriIn(argument: unknown): vscode.Uri | undefined {
  return argument instanceof vscode.Uri ? argument : undefined;
}

async function proveFile(jobs: Jobs, job: Proof, uri = currentFile()) {
  if (uri?.scheme === "file" && uri.path.endsWith(".c")) {
    await jobs.prove(job, projectOf(uri), uri.fsPath);
  } else {
    tell("info", "Open a saved .c file that is a whole program, or run the project instead.");
  }
}

async function proveProject(jobs: Jobs, job: Proof, uri?: vscode.Uri) {
  const project = await chooseProject(uri);
  if (project) {
    await jobs.prove(job, project);
  }
}

// A code action passes the file and the name; a menu passes the file alone.
async function checkFunction(jobs: Jobs, uri: vscode.Uri | undefined, name: unknown) {
  const subject = uri && typeof name === "string" ? { uri, name } : currentFunction();
  if (subject) {
    await jobs.checkFunction(projectOf(subject.uri), subject.uri.fsPath, subject.name);
  } else {
    tell("info", "Put the cursor in a function of a saved .c file. For main, use Verify instead.");
  }
}

async function openSarif(jobs: Jobs, given?: vscode.Uri) {
  const options = {
    title: "Open a SARIF file of heddle",
    filters: { SARIF: ["sarif", "json"] },
    defaultUri: vscode.workspace.workspaceFolders?.[0]?.uri,
  };
  const uri = given ?? (await vscode.window.showOpenDialog(options))?.[0];
  if (uri && folderProjects().length === 0) {
    tell("info", "First open the folder of the code that this log is about.");
  } else if (uri) {
    const project = await chooseProject(uri);
    await (project && jobs.openLog(uri.fsPath, project));
  }
}

export function resultCommands({ jobs, runs, witness, graph }: Parts) {
  return {
    confirmFile: (on: unknown) => proveFile(jobs, "confirm", uriIn(on)),
    verifyFile: (on: unknown) => proveFile(jobs, "verify", uriIn(on)),
    confirmProject: (on: unknown) => proveProject(jobs, "confirm", uriIn(on)),
    verifyProject: (on: unknown) => proveProject(jobs, "verify", uriIn(on)),
    fixFile: (on: unknown) => proveFile(jobs, "fix", uriIn(on)),
    fixProject: (on: unknown) => proveProject(jobs, "fix", uriIn(on)),
    checkFunction: (on: unknown, name: unknown) => checkFunction(jobs, uriIn(on), name),
    openSarif: (on: unknown) => openSarif(jobs, uriIn(on)),
    runAgain: (row?: { run: Run }) => (row?.run ?? runs.all[0])?.facts.again(),
    clearResults: () => runs.clear(),
    showLockOrder: async (on: unknown) => {
      const project = await chooseProject(uriIn(on));
      await (project && jobs.drawLockOrder(project));
    },
    replay: async (given?: Entry) => {
      const replayable = runs.entries.filter(({ finding }) => finding.schedule);
      const entry = given ?? (await pickEntry("schedule", replayable));
      await (entry && jobs.replay(entry));
    },
    showWitness: async (given?: Entry) => {
      const entry = given ?? (await pickEntry("finding", runs.entries));
      await (entry && witness.show(entry, true));
    },
    showGraph: async (given?: Drawing) => {
      const drawing = given ?? (await pickDrawing(runs));
      if (drawing) {
        graph.show(drawing);
      }
    },
    nextStep: () => witness.advance(1),
    previousStep: () => witness.advance(-1),
  };
}
