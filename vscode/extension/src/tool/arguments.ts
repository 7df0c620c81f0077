// The argument vector of each heddle command that the extension runs.
import * as fs from "node:fs";
import * as path from "node:path";
import { isWithin, upwardFrom } from "../results/locator";
import type { Proof } from "../results/outcome";
import type { Settings } from "./settings";

function option(name: string, value: string): string[] {
  return value ? [name, value] : [];
}

function findDatabase(folder: string): string {
  const candidates = upwardFrom(folder)
    .flatMap((each) => [each, path.join(each, "build")])
    .map((each) => path.join(each, "compile_commands.json"));
  return candidates.find((file) => fs.existsSync(file)) ?? "";
}

function compileOptions(settings: Settings): string[] {
  return [
    ...option("--cc", settings.compiler),
    ...settings.includePaths.map((folder) => `-I${folder}`),
    ...settings.defines.map((macro) => `-D${macro}`),
    ...(settings.showDoubtful ? ["--all"] : []),
  ];
}

// Once sources or --exec are named, heddle looks for no database, and the flags would be lost.
function sourceOptions(settings: Settings, sources: string[]): string[] {
  const database = settings.compileCommands || findDatabase(settings.folder);
  // Of a database that was found above the folder, only the folder's files are the project.
  const isWhole = settings.compileCommands || (database && isWithin(settings.folder, database));
  return [
    ...(sources.length || isWhole ? sources : [settings.folder]),
    ...option("-p", database),
    ...compileOptions(settings),
  ];
}

function outputOptions(graphs: string): string[] {
  return ["--format", "sarif", "--progress", "--graphs", graphs];
}

/** With a `file`, the server sees that alone. */
export function serverArguments(settings: Settings, file: string | undefined): string[] {
  return [
    "lsp",
    ...(file ? [file] : settings.sources),
    ...option("-p", settings.compileCommands),
    ...compileOptions(settings),
    ...option("--baseline", settings.baseline),
    ...settings.serverOptions,
  ];
}

/** With a `file`, that is the whole program. */
export function proofArguments(
  job: Proof,
  settings: Settings,
  file: string | undefined,
  graphs: string,
): string[] {
  const project = settings.runSources.length ? settings.runSources : settings.sources;
  const own = {
    confirm: [...option("--exec", file ? "" : settings.exec), ...settings.confirmOptions],
    verify: [...settings.peers.flatMap((peer) => ["--peer", peer]), ...settings.verifyOptions],
    fix: settings.fixOptions,
  }[job];
  // The user's options come before the output's, which must win, unless they hold a `--`.
  const split = own.includes("--") ? own.indexOf("--") : own.length;
  const programArguments = [...own.slice(split + 1), ...settings.runArguments];
  return [
    job,
    ...sourceOptions(settings, file ? [file] : project),
    ...own.slice(0, split),
    ...outputOptions(graphs),
    ...(programArguments.length ? ["--", ...programArguments] : []),
  ];
}

/** Where the check of a function leaves its lcov file. */
export function coverageFile(scratch: string): string {
  return path.join(scratch, "lcov.info");
}

/** Verify's own settings are for a whole program, and heddle refuses many of them here. */
export function functionArguments(
  settings: Settings,
  file: string,
  name: string,
  scratch: string,
): string[] {
  const own = settings.functionOptions;
  return [
    "verify",
    ...sourceOptions(settings, [file]),
    // No program takes what follows a `--`, and it would hide the options below from heddle.
    ...(own.includes("--") ? own.slice(0, own.indexOf("--")) : own),
    ...["--function", name, "--coverage", coverageFile(scratch)],
    ...outputOptions(scratch),
  ];
}

/** Writes only into `scratch`. */
export function checkArguments(
  settings: Settings,
  file: string | undefined,
  scratch: string,
): string[] {
  return [
    "check",
    ...sourceOptions(settings, file ? [file] : settings.sources),
    ...option("--baseline", settings.baseline),
    ...["--out-dir", path.join(scratch, "out"), "--no-cache"],
    ...outputOptions(scratch),
  ];
}

export function replayArguments(schedule: string, graphs: string): string[] {
  return ["replay", schedule, ...outputOptions(graphs)];
}

export function reportArguments(log: string, graphs: string): string[] {
  return ["report", log, "--all", ...outputOptions(graphs)];
}
