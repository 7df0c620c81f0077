import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import {
  checkArguments,
  functionArguments,
  proofArguments,
  serverArguments,
} from "../../src/tool/arguments";
import { readSettings } from "../../src/tool/settings";
import { example, heddle, repository } from "../support";

function settings(folder: string, values: Record<string, unknown>) {
  return readSettings(folder, (key) => values[key]);
}

test("settings become the server's arguments, one word each", () => {
  const values = {
    sources: ["my src", "-p"],
    includePaths: ["${workspaceFolder}/inc"],
    defines: ["A=1 2"],
    compiler: "clang",
    showDoubtful: true,
    baseline: "old.sarif",
    "server.options": ["-j2"],
  };
  assert.deepEqual(serverArguments(settings("/w$&", values), undefined), [
    ...["lsp", "/w$&/my src", "/w$&/-p", "--cc", "clang", "-I/w$&/inc", "-DA=1 2", "--all"],
    ...["--baseline", "/w$&/old.sarif", "-j2"],
  ]);
});

test("a setting of the wrong type is named", () => {
  assert.throws(() => settings("/w", { defines: "A" }), /heddle\.defines must be a list/);
  assert.throws(() => settings("/w", { path: 3 }), /heddle\.path must be a string/);
});

test("--exec is for Confirm of the project, and peers are for Verify", () => {
  const folder = repository({});
  const chosen = settings(folder, { "confirm.exec": "./a -t", "verify.peers": ["b {port}"] });
  const output = ["--format", "sarif", "--progress", "--graphs", "/g"];
  const words = (job: "confirm" | "verify", file?: string) =>
    proofArguments(job, chosen, file, "/g");
  assert.deepEqual(words("confirm"), ["confirm", folder, "--exec", "./a -t", ...output]);
  assert.deepEqual(words("confirm", "/a.c"), ["confirm", "/a.c", ...output]);
  assert.deepEqual(words("verify"), ["verify", folder, "--peer", "b {port}", ...output]);
});

test("repairs are sought with their own options, and with no --exec", () => {
  const folder = repository({});
  const values = {
    "confirm.exec": "./a -t",
    "confirm.options": ["--stdin=in"],
    "fix.options": ["-lm"],
    "run.arguments": ["x"],
  };
  const rest = ["-lm", "--format", "sarif", "--progress", "--graphs", "/g", "--", "x"];
  const words = (file?: string) => proofArguments("fix", settings(folder, values), file, "/g");
  assert.deepEqual(words(), ["fix", folder, ...rest]);
  assert.deepEqual(words("/a.c"), ["fix", "/a.c", ...rest]);
});

test("a -- among the options does not send heddle's own to the program", () => {
  const values = { "confirm.options": ["-lm", "--", "x"], "run.arguments": ["", "y"] };
  const words = proofArguments("confirm", settings(repository({}), values), "/a.c", "/g");
  assert.deepEqual(words.slice(words.indexOf("--")), ["--", "x", "", "y"]);
  assert.ok(words.indexOf("--graphs") < words.indexOf("--"));
});

test("a function is checked with its own options, and none of Verify's", () => {
  const values = {
    "verify.peers": ["b {port}"],
    "verify.options": ["--liveness"],
    "run.arguments": ["x"],
    "function.options": ["--not-null", "--", "y"],
    defines: ["A"],
  };
  assert.deepEqual(functionArguments(settings(repository({}), values), "/a b.c", "f$1", "/g"), [
    ...["verify", "/a b.c", "-DA", "--not-null", "--function", "f$1", "--coverage", "/g/lcov.info"],
    ...["--format", "sarif", "--progress", "--graphs", "/g"],
  ]);
});

test("one file is built with its flags from the database", () => {
  const folder = repository({ "a.c": "int main(void) { return LEVEL; }\n", "build/keep": "" });
  const entry = { directory: folder, file: "a.c", arguments: ["cc", "-DLEVEL=0", "a.c"] };
  fs.writeFileSync(path.join(folder, "build/compile_commands.json"), JSON.stringify([entry]));
  const words = proofArguments("confirm", settings(folder, {}), `${folder}/a.c`, `${folder}/g`);
  assert.equal(heddle(folder, words).status, 0);
});

test("drawing the lock order writes nothing into the workspace", () => {
  const [folder, scratch] = [repository({ "a.c": example("transfer.c") }), repository({})];
  assert.equal(heddle(folder, checkArguments(settings(folder, {}), undefined, scratch)).status, 1);
  assert.deepEqual(fs.readdirSync(folder).sort(), [".git", "a.c"]);
  assert.ok(fs.existsSync(path.join(scratch, "lock-order.svg")));
});
