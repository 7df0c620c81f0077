// Runs heddle from an argument vector, never through a shell.
import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { Launch } from "./launch";

// On SIGTERM heddle ends its children and clears up. SIGKILL is for one that is stuck.
const GRACE_MILLISECONDS = 5000;
const KEPT_ERROR_LINES = 12;
const PROGRESS = "heddle: progress: ";

export interface Listener {
  progress(text: string): void;
  log(line: string): void;
}

export interface Ending {
  /** The exit status, or the signal's name. */
  status: number | string;
  output: Buffer;
  lastErrors: string[];
}

export function start(launch: Launch, args: string[]): ChildProcessWithoutNullStreams {
  return spawn(launch.executable, args, { cwd: launch.folder, env: launch.environment });
}

/** Resolves once the process is gone. */
export async function end(child: ChildProcess, grace = GRACE_MILLISECONDS): Promise<void> {
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) {
    return;
  }
  const gone = new Promise((resolve) => child.once("exit", resolve));
  const timer = setTimeout(() => child.kill("SIGKILL"), grace);
  child.kill("SIGTERM");
  await gone;
  clearTimeout(timer);
}

/** Passes standard error on by lines, and keeps its last in the list that is returned. */
export function readErrors(child: ChildProcessWithoutNullStreams, listener: Listener): string[] {
  const last: string[] = [];
  createInterface({ input: child.stderr }).on("line", (line) => {
    if (line.startsWith(PROGRESS)) {
      listener.progress(line.slice(PROGRESS.length));
      return;
    }
    listener.log(line);
    // An error's own line outlasts the compiler's output that follows it.
    if (line.startsWith("heddle: error: ")) {
      last.length = 0;
    }
    if (last.push(line) > KEPT_ERROR_LINES) {
      last.splice(1, 1);
    }
  });
  return last;
}

/** Why heddle gave no results, in its own words if it had any. */
export function describeFailure(status: number | string, lastErrors: string[]): string {
  if (typeof status === "string") {
    return `heddle was ended by ${status}`;
  }
  const own = lastErrors.findLastIndex((line) => /^\S*heddle( \w+)?: (?!note|warning)/.test(line));
  if (own < 0) {
    return [`heddle exited with status ${status}`, ...lastErrors.slice(-1)].join(": ");
  }
  const [first = "", ...rest] = lastErrors.slice(own);
  const cause = rest.find((line) => /error:|undefined reference|multiple definition/.test(line));
  return [first.replace(/^\S*heddle( \w+)?: (error: )?/, ""), cause].filter(Boolean).join(" ");
}

/** Rejects only if heddle could not be started. An abort ends it, and this waits for that. */
export function runToEnd(
  launch: Launch,
  args: string[],
  listener: Listener,
  signal: AbortSignal,
): Promise<Ending> {
  const child = start(launch, args);
  child.stdin.end();
  const chunks: Buffer[] = [];
  child.stdout.on("data", (chunk: Buffer) => chunks.push(chunk));
  const lastErrors = readErrors(child, listener);
  const cancel = () =>
    void end(child).then(() => {
      // A process that outlived heddle may hold these open.
      child.stdout.destroy();
      child.stderr.destroy();
    });
  signal.addEventListener("abort", cancel, { once: true });
  if (signal.aborted) {
    cancel();
  }
  return new Promise((resolve, reject) => {
    child.on("error", reject);
    child.on("close", (code, endedBy) => {
      signal.removeEventListener("abort", cancel);
      resolve({ status: code ?? endedBy ?? 0, output: Buffer.concat(chunks), lastErrors });
    });
  });
}
