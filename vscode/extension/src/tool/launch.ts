// Decides which executable is heddle, and in what environment it runs.
//
// Invariant: neither heddle nor its compiler is taken from an untrusted folder, even by way of the
// user's own settings, PATH or a symbolic link.
import * as fs from "node:fs";
import * as path from "node:path";
import { isWithin, realPath } from "../results/locator";
import { SettingError, type Settings } from "./settings";

export interface Launch {
  executable: string;
  folder: string;
  environment: NodeJS.ProcessEnv;
}

export class MissingError extends Error {}

function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

function findProgram(name: string, folder: string, searchPath: string[]): string | undefined {
  const candidates = name.includes("/") ? [name] : searchPath.map((each) => path.join(each, name));
  return candidates.map((each) => path.resolve(folder, each)).find(isExecutable);
}

function liesIn(folders: string[], file: string): boolean {
  const spellings = (name: string) => [name, realPath(name) ?? name];
  return folders
    .flatMap(spellings)
    .some((folder) => spellings(file).some((each) => isWithin(folder, each)));
}

/** `untrusted` lists the folders that nothing may be run from. */
export function planLaunch(
  settings: Settings,
  untrusted: string[],
  environment: NodeJS.ProcessEnv,
): Launch {
  const { folder } = settings;
  const isSafe = (entry: string) => path.isAbsolute(entry) && !liesIn(untrusted, entry);
  const entries = (environment.PATH ?? "").split(path.delimiter);
  const searchPath = untrusted.length ? entries.filter(isSafe) : entries;
  const executable = findProgram(settings.path, folder, searchPath);
  if (!executable) {
    throw new MissingError(
      settings.path.includes("/")
        ? `heddle was not found: ${settings.path} is not an executable file.`
        : `heddle was not found: there is no "${settings.path}" on PATH.`,
    );
  }
  const compilerName = settings.compiler || environment.HEDDLE_CC || "cc";
  for (const program of [executable, findProgram(compilerName, folder, searchPath)]) {
    if (program && liesIn(untrusted, program)) {
      throw new SettingError(`${program} is in an untrusted folder, so it is not run.`);
    }
  }
  // An empty PATH would mean the working directory.
  const PATH = searchPath.join(path.delimiter) || "/usr/bin";
  return { executable, folder, environment: { ...environment, PATH } };
}
