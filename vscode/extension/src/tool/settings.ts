// The settings of one folder, with paths made absolute.
import * as os from "node:os";
import * as path from "node:path";

export type Settings = ReturnType<typeof readSettings>;

/** A mistake in the settings, which the user can mend there. */
export class SettingError extends Error {}

/** Throws a SettingError for a value of the wrong type, rather than run without it. */
export function readSettings(folder: string, get: (key: string) => unknown) {
  const expand = (text: string) =>
    text
      .replaceAll("${workspaceFolder}", () => folder)
      .replace(/^~(?=\/|$)|\$\{userHome\}/g, () => os.homedir());
  const text = (key: string) => {
    const value = get(key) ?? "";
    if (typeof value !== "string") {
      throw new SettingError(`The setting heddle.${key} must be a string.`);
    }
    return expand(value.trim());
  };
  const list = (key: string) => {
    const value = get(key) ?? [];
    if (!Array.isArray(value) || !value.every((item) => typeof item === "string")) {
      throw new SettingError(`The setting heddle.${key} must be a list of strings.`);
    }
    return value.map(expand);
  };
  const absolute = (name: string) => name && path.resolve(folder, name);
  const paths = (key: string) => list(key).filter(Boolean).map(absolute);
  // As in a shell, a name with no slash is looked up in PATH.
  const program = (name: string) => (name.includes("/") ? absolute(name) : name);
  return {
    folder,
    enable: get("enable") !== false,
    path: program(text("path")) || "heddle",
    sources: paths("sources"),
    compileCommands: absolute(text("compileCommands")),
    compiler: program(text("compiler")),
    includePaths: paths("includePaths"),
    defines: list("defines").filter(Boolean),
    showDoubtful: get("showDoubtful") === true,
    baseline: absolute(text("baseline")),
    serverOptions: list("server.options"),
    runSources: paths("run.sources"),
    runArguments: list("run.arguments"),
    saveFiles: text("run.saveFiles"),
    exec: text("confirm.exec"),
    confirmOptions: list("confirm.options"),
    peers: list("verify.peers").filter(Boolean),
    verifyOptions: list("verify.options"),
    fixOptions: list("fix.options"),
    functionOptions: list("function.options"),
  };
}
