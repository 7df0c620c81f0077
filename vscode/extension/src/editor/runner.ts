// Runs one heddle command at a time, with progress and a way to cancel it.
import * as vscode from "vscode";
import { inert } from "../results/text";
import type { Launch } from "../tool/launch";
import { type Ending, describeFailure, runToEnd } from "../tool/process";
import { tell } from "./messages";

// Nothing found; findings; nothing found, but the job was not done.
const STATUSES_WITH_RESULTS: unknown[] = [0, 1, 3];

interface Activity {
  title: string;
  abort: AbortController;
  ending: Thenable<Ending>;
}

export class Runner {
  private activity: Activity | undefined;
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onChange = this.changes.event;

  constructor(private readonly log: vscode.OutputChannel) {}

  /** What is running, if anything. */
  get title(): string | undefined {
    return this.activity?.title;
  }

  /** Resolves once the process is gone. */
  async cancel(): Promise<void> {
    this.activity?.abort.abort();
    await this.activity?.ending.then(undefined, () => undefined);
  }

  /** Gives nothing if it was cancelled or another is running, and throws if heddle failed. */
  async run(title: string, launch: Launch, args: string[]) {
    if (this.activity) {
      // Two would share heddle-out/, and perhaps the program's ports and files.
      tell("warning", `"${this.activity.title}" is still running.`, {
        "Cancel It": () => this.cancel(),
      });
      return undefined;
    }
    this.log.appendLine(`Running ${JSON.stringify([launch.executable, ...args])}`);
    const abort = new AbortController();
    const ending = this.withProgress(title, launch, args, abort);
    this.setActivity({ title, abort, ending });
    try {
      const { status, output, lastErrors } = await ending;
      this.log.appendLine(
        `${title} ${abort.signal.aborted ? "was cancelled" : `ended: ${status}`}`,
      );
      if (abort.signal.aborted) {
        vscode.window.setStatusBarMessage(inert(`${title} was cancelled.`), 5000);
        return undefined;
      }
      if (!STATUSES_WITH_RESULTS.includes(status) || output.length === 0) {
        throw new Error(describeFailure(status, lastErrors));
      }
      return { status: Number(status), output };
    } finally {
      this.setActivity(undefined);
    }
  }

  private withProgress(title: string, launch: Launch, args: string[], abort: AbortController) {
    const location = vscode.ProgressLocation.Notification;
    const options = { title: inert(title), location, cancellable: true };
    return vscode.window.withProgress(options, (progress, token) => {
      token.onCancellationRequested(() => abort.abort());
      const listener = {
        progress: (text: string) => progress.report({ message: inert(text) }),
        log: (line: string) => this.log.appendLine(line),
      };
      return runToEnd(launch, args, listener, abort.signal);
    });
  }

  private setActivity(activity: Activity | undefined): void {
    this.activity = activity;
    void vscode.commands.executeCommand("setContext", "heddle.running", activity !== undefined);
    this.changes.fire();
  }
}
