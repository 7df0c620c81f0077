import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { coverageOf, coveredLines } from "../../src/results/coverage";
import { readLcov } from "../../src/results/lcov";
import { Locator } from "../../src/results/locator";
import { outcomeOf } from "../../src/results/outcome";
import { Run, readText } from "../../src/results/run";
import { readSarif } from "../../src/results/sarif";
import { coverageFile, functionArguments } from "../../src/tool/arguments";
import { readSettings } from "../../src/tool/settings";
import { LOOKUP_PROGRAM, heddle, repository } from "../support";

function check(name: string, folder = repository({ "a b.c": LOOKUP_PROGRAM })) {
  const [file, scratch] = [`${folder}/a b.c`, repository({})];
  const settings = readSettings(folder, () => undefined);
  const { status, output } = heddle(folder, functionArguments(settings, file, name, scratch));
  const locator = new Locator(folder, "here");
  const results = readSarif(output, locator);
  const lcov = readText(coverageFile(scratch));
  const run = new Run({
    ...{ job: "verify", title: name, key: name, folder, locator, results },
    outcome: outcomeOf("verify", results, status),
    coverage: coverageOf(name, lcov, results, locator),
    dependsOn: () => false,
    again: () => Promise.resolve(),
  });
  return { run, file, folder, lcov };
}

function states(runs: Run[], file: string): Record<number, string> {
  return Object.fromEntries(coveredLines(runs, file).map(({ line, state }) => [line + 1, state]));
}

const LOOKUP = { 3: "reached", 4: "reached", 5: "reached", 6: "never", 7: "reached" };

test("an lcov file is read by file and line, and a hit in any record counts", () => {
  const text = "TN:\r\nSF:/a:b.c\r\nDA:1,7,sum\r\nDA:2,0\r\nend_of_record\r\nSF:/a:b.c\nDA:1,0";
  assert.deepEqual(
    [...(readLcov(text).get("/a:b.c") ?? [])],
    [
      [0, true],
      [1, false],
    ],
  );
});

test("what is malformed in an lcov file says nothing of a line", () => {
  const entries = ["DA:0,0", "DA:-1,0", "DA:3", "DA:3,", "DA:3,x", "DA:3,-1", "DA:99999999999,0"];
  const text = ["DA:1,0", "SF:/a.c", ...entries, "\0", "end_of_record", "DA:2,0"].join("\n");
  assert.deepEqual(readLcov(text), new Map([["/a.c", new Map()]]));
  assert.equal(readLcov(readText("/no/such/lcov.info")).size, 0);
});

test("the check of a function gives its fault, and its coverage until an edit", () => {
  const { run, file } = check("lookup");
  assert.match(run.findings[0]?.title ?? "", /lookup\(index = 16\)/);
  assert.deepEqual(states([run], file), LOOKUP);
  const never = coveredLines([run], file).find(({ state }) => state === "never");
  assert.match(never?.meaning ?? "", /no call of lookup .* That is with the globals/);
  run.noteEdit(file, () => `\n${LOOKUP_PROGRAM}`);
  assert.deepEqual(states([run], file), {});
  run.noteEdit(file, () => LOOKUP_PROGRAM);
  assert.deepEqual(states([run], file), LOOKUP);
});

test("a sound function is proved, and the newest check speaks for a line", () => {
  const { run: older, file, folder } = check("lookup");
  const { run } = check("first", folder);
  assert.equal(run.facts.outcome.headline, "proved");
  assert.equal(states([run, older], file)[4], "never");
  assert.deepEqual(states([older, run], file), { ...LOOKUP, 10: "reached" });
});

test("a search that was cut short calls no line never reached", () => {
  const { run, file, lcov } = check("lookup");
  const { results, locator } = run.facts;
  const text = "Not all arguments were tried: the search was cut short.";
  const stopped = { ...results, notices: [{ level: "note" as const, text, place: undefined }] };
  for (const each of [stopped, { ...results, isComplete: false }]) {
    const cut = new Run({ ...run.facts, coverage: coverageOf("lookup", lcov, each, locator) });
    assert.deepEqual(states([cut], file), { ...LOOKUP, 6: "unknown" });
  }
});

test("coverage is shown in a folder that was opened through a link", () => {
  const link = `${repository({})}/link`;
  fs.symlinkSync(repository({ "a b.c": LOOKUP_PROGRAM }), link);
  const { run, file } = check("lookup", link);
  assert.deepEqual(states([run], file), LOOKUP);
});
