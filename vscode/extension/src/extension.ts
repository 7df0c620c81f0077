// Joins the parts of the extension.
import * as vscode from "vscode";
import { registerActions } from "./editor/actions";
import { resultCommands } from "./editor/commands";
import { registerCoverage } from "./editor/coverage";
import { Jobs } from "./editor/jobs";
import { present } from "./editor/present";
import { Problems } from "./editor/problems";
import { applyRepair } from "./editor/repairs";
import { reveal } from "./editor/reveal";
import { Runner } from "./editor/runner";
import { Runs } from "./editor/runs";
import { Servers } from "./editor/servers";
import { registerStatus, showMenu } from "./editor/status";
import { suppress } from "./editor/suppress";
import { registerTree } from "./editor/tree";
import { GraphPanel } from "./panels/graph";
import { WitnessPanel } from "./panels/witness";
import type { Place } from "./results/model";

// VS Code waits for `deactivate` but for no disposable, and passes it nothing.
let endProcesses: (() => Promise<unknown>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("heddle");
  const runs = new Runs();
  const problems = new Problems(runs);
  const servers = new Servers(problems, log);
  const runner = new Runner(log);
  const witness = new WitnessPanel(context.extensionUri, runs);
  const graph = new GraphPanel(context.extensionUri);
  const jobs = new Jobs(runner, runs, log, (run) => present(run, witness, graph));
  const commands = {
    ...resultCommands({ jobs, runs, witness, graph }),
    cancel: () => runner.cancel(),
    restart: () => servers.restart(),
    showLog: () => log.show(true),
    showMenu: () => showMenu(runner),
    reveal: (place: Place) => reveal(place, true),
    suppress,
    applyRepair,
  };
  context.subscriptions.push(
    ...[runs, problems, witness, graph],
    registerActions(problems, runs),
    registerCoverage(runs),
    registerStatus(servers, runner),
    registerTree(runs),
    ...Object.entries(commands).map(([name, handler]) =>
      vscode.commands.registerCommand(`heddle.${name}`, handler),
    ),
  );
  endProcesses = () => Promise.all([runner.cancel(), servers.close()]);
}

export async function deactivate(): Promise<void> {
  await endProcesses?.();
}
