// The commands that make results, by running heddle or by opening a log.
import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import { coverageOf } from "../results/coverage";
import { Locator, isWithin } from "../results/locator";
import { type Job, type Proof, outcomeOf } from "../results/outcome";
import { attachPictures } from "../results/pictures";
import { Run, readText } from "../results/run";
import { readSarif } from "../results/sarif";
import { causeOf } from "../results/text";
import * as argv from "../tool/arguments";
import type { Settings } from "../tool/settings";
import { isSourceFile } from "../tool/source";
import { checkTrust, showLog, tell, tellFailure } from "./messages";
import { type Project, launchOf, projectOf, settingsOf } from "./project";
import type { Runner } from "./runner";
import { type Entry, type Runs, presentText } from "./runs";
import { settleUnsaved } from "./unsaved";

const LARGEST_LOG_BYTES = 400e6; // Near the longest string that JavaScript can hold.

interface Request {
  job: Job;
  title: string;
  project: Project;
  /** The file that is the whole program, if one is. */
  file: string | undefined;
  /** The function that is checked for all its arguments, if one is. */
  checked?: string;
  args(settings: Settings, graphs: string): string[];
}

function dependence({ project, file }: Request): (changed: string) => boolean {
  return (changed) =>
    isSourceFile(changed) &&
    isWithin(project.folder, changed) &&
    (!file || changed === file || changed.endsWith(".h"));
}

function isWrittenSince(file: string, time: number): boolean {
  return (fs.statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? time) >= time;
}

export class Jobs {
  constructor(
    private readonly runner: Runner,
    private readonly runs: Runs,
    private readonly log: vscode.OutputChannel,
    private readonly present: (run: Run) => void,
  ) {}

  async prove(job: Proof, project: Project, file = project.file): Promise<void> {
    const verb = { confirm: "Confirm", verify: "Verify", fix: "Find repairs for" }[job];
    const title = `${verb} ${file ? path.basename(file) : project.name}`;
    const args: Request["args"] = (settings, graphs) =>
      argv.proofArguments(job, settings, file, graphs);
    await this.perform({ job, title, project, file, args });
  }

  async checkFunction(project: Project, file: string, name: string): Promise<void> {
    const title = `Check ${name} in ${path.basename(file)}`;
    const args: Request["args"] = (settings, scratch) =>
      argv.functionArguments(settings, file, name, scratch);
    await this.perform({ job: "verify", title, project, file, checked: name, args });
  }

  async drawLockOrder(project: Project): Promise<void> {
    const { file, name } = project;
    const args: Request["args"] = (settings, graphs) => argv.checkArguments(settings, file, graphs);
    await this.perform({ job: "check", title: `Check ${name}`, project, file, args });
  }

  async replay({ run, finding }: Entry): Promise<void> {
    const { folder, job, locator } = run.facts;
    const name = finding.schedule ?? "";
    const schedule = job === "import" ? locator.find(name) : path.resolve(folder, name);
    if (!name || !schedule || !fs.existsSync(schedule)) {
      tell("warning", `The schedule ${name} is not on this machine. Confirm makes a new one.`);
    } else if (checkTrust() && (job !== "import" || (await this.mayReplayForeign(schedule)))) {
      const project = projectOf(vscode.Uri.file(path.join(folder, path.basename(schedule))));
      const title = `Replay ${path.basename(schedule, ".json")}`;
      const args: Request["args"] = (_, graphs) => argv.replayArguments(schedule, graphs);
      await this.perform({ job: "replay", title, project, file: undefined, args });
    }
  }

  async openLog(file: string, project: Project): Promise<void> {
    const title = path.basename(file);
    try {
      const stat = await fs.promises.stat(file);
      if (!stat.isFile() || stat.size > LARGEST_LOG_BYTES) {
        throw new Error(stat.isFile() ? "it is larger than 400 MB" : "it is not a regular file");
      }
      const locator = new Locator(project.folder, "elsewhere");
      const results = readSarif(await fs.promises.readFile(file), locator);
      const run = new Run({
        ...{ job: "import", title, key: file, folder: project.folder, locator, results },
        outcome: outcomeOf("import", results, 0),
        dependsOn: () => false,
        again: () => this.openLog(file, project),
      });
      this.runs.add(run);
      this.present(run);
      await this.drawLog(run, file, project);
    } catch (error) {
      tell("error", `${title} could not be opened: ${causeOf(error)}.`);
    }
  }

  // The findings are on show by now, and need no heddle; only their graphs do.
  private async drawLog(run: Run, file: string, project: Project): Promise<void> {
    try {
      const graphs = this.runs.makeFolder();
      const title = `Draw the graphs of ${run.facts.title}`;
      const args = argv.reportArguments(file, graphs);
      const ending = await this.runner.run(title, launchOf(settingsOf(project)), args);
      if (ending) {
        attachPictures(run, graphs, readSarif(ending.output, run.facts.locator).findings);
        this.runs.announce();
      }
    } catch (error) {
      this.log.appendLine(causeOf(error));
      const text = `The graphs of ${run.facts.title} could not be drawn: ${causeOf(error)}`;
      tell("warning", text, { "Show Log": showLog });
    }
  }

  private async mayReplayForeign(schedule: string): Promise<boolean> {
    const question = `Replay ${vscode.workspace.asRelativePath(schedule)}?`;
    const detail =
      "A schedule names a command and compiler flags. Trust it as you would a Makefile.";
    const choice = await vscode.window.showWarningMessage(
      question,
      { modal: true, detail },
      "Replay",
    );
    return choice !== undefined;
  }

  private async perform(request: Request): Promise<void> {
    try {
      const settings = settingsOf(request.project);
      const mayRun = request.job === "check" || checkTrust();
      const run =
        mayRun &&
        (await settleUnsaved(settings.saveFiles, dependence(request))) &&
        (await this.execute(request, settings));
      if (run) {
        this.runs.add(run);
        this.present(run);
      }
    } catch (error) {
      tellFailure(`${request.title} failed`, error);
    }
  }

  private async execute(request: Request, settings: Settings): Promise<Run | undefined> {
    const { job, title, project, file, checked } = request;
    const dependsOn = dependence(request);
    // What the user may edit and save while heddle runs is noted as heddle will read it.
    const open = vscode.workspace.textDocuments.filter(({ fileName }) => dependsOn(fileName));
    const before = new Map(open.map(({ fileName }) => [fileName, readText(fileName)]));
    const started = Date.now();
    const edited = new Set<string>();
    const listener = this.runs.onEdit((changed) => edited.add(changed));
    try {
      const graphs = this.runs.makeFolder();
      const ending = await this.runner.run(
        title,
        launchOf(settings),
        request.args(settings, graphs),
      );
      if (!ending) {
        return undefined;
      }
      const locator = new Locator(project.folder, "here");
      const results = readSarif(ending.output, locator);
      const outcome = outcomeOf(job, results, ending.status);
      const key = `${title} ${file ?? project.key}`;
      const again = () => this.perform(request);
      const textOf = (name: string) => before.get(name) ?? readText(name);
      const { folder } = project;
      const facts = { job, title, key, folder, locator, results, outcome, dependsOn, again };
      const coverage = checked
        ? coverageOf(checked, readText(argv.coverageFile(graphs)), results, locator)
        : undefined;
      const run = new Run({ ...facts, coverage, loneFile: project.file }, textOf);
      before.forEach((_, name) => run.watch(name, textOf));
      edited.forEach((name) => run.noteEdit(name, () => presentText(name)));
      run.watchedFiles
        .filter((name) => !before.has(name) && isWrittenSince(name, started))
        .forEach((name) => run.doubt(name));
      attachPictures(run, graphs, results.findings);
      return run;
    } finally {
      listener.dispose();
    }
  }
}
