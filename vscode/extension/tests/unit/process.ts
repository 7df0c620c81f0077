import assert from "node:assert/strict";
import { once } from "node:events";
import * as fs from "node:fs";
import { test } from "node:test";
import { describeFailure, end, runToEnd, start } from "../../src/tool/process";
import { ENDLESS, HEDDLE, eventually, example, processesIn, repository } from "../support";

function run(folder: string, args: string[], signal = new AbortController().signal) {
  const progress: string[] = [];
  const listener = { progress: (text: string) => progress.push(text), log: () => undefined };
  const launch = { executable: HEDDLE, folder, environment: process.env };
  return runToEnd(launch, args, listener, signal).then((ending) => ({ ...ending, progress }));
}

async function failure(folder: string, args: string[]): Promise<string> {
  const { status, lastErrors } = await run(folder, args);
  assert.equal(status, 2);
  return describeFailure(status, lastErrors);
}

test("progress is told apart from the rest", async () => {
  const folder = repository({ "a.c": example("log_level.c") });
  const { status, progress, lastErrors } = await run(folder, ["confirm", "a.c", "--progress"]);
  assert.equal(status, 1);
  assert.ok(progress.includes("building"));
  assert.ok(!lastErrors.some((line) => line.includes("progress")));
});

test("a failure is described by its cause", async () => {
  const folder = repository({ "a.c": "int gone(void);\nint main(void) { return gone(); }\n" });
  assert.match(await failure(folder, ["confirm", "a.c"]), /undefined reference to .gone/);
  assert.match(await failure(folder, ["confirm", "b.c"]), /^b\.c: /);
  assert.match(await failure(folder, ["confirm", "--nonsense"]), /^unrecognized option/);
  assert.equal(describeFailure("SIGSEGV", []), "heddle was ended by SIGSEGV");
});

test("cancelling leaves no process", async () => {
  const folder = repository({ "a.c": ENDLESS });
  const abort = new AbortController();
  const ending = run(folder, ["confirm", "a.c"], abort.signal);
  await eventually(() => assert.ok(fs.existsSync(`${folder}/started`)));
  assert.ok(processesIn(folder).length >= 2);
  abort.abort();
  assert.equal((await ending).status, "SIGTERM");
  assert.deepEqual(processesIn(folder), []);
});

test("a process that ignores SIGTERM is killed", async () => {
  const launch = { executable: "/bin/sh", folder: "/", environment: {} };
  const child = start(launch, ["-c", "trap '' TERM; echo; read line"]);
  await once(child.stdout, "data");
  await end(child, 20);
  assert.equal(child.signalCode, "SIGKILL");
});
