import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { Locator } from "../../src/results/locator";
import { outcomeOf } from "../../src/results/outcome";
import { usableFix } from "../../src/results/repairs";
import { Run, type RunFacts } from "../../src/results/run";
import { readSarif } from "../../src/results/sarif";
import { proofArguments } from "../../src/tool/arguments";
import { readSettings } from "../../src/tool/settings";
import { example, heddle, repository } from "../support";

const SOURCE = example("log_level.c").replace("static int log", "/* é 𝄞 */ static int log");
const folder = repository({ "a.c": SOURCE, "a.h": "int a;\n", Makefile: "all:\n" });
const file = path.join(folder, "a.c");
const settings = readSettings(folder, () => undefined);
const { output } = heddle(folder, proofArguments("fix", settings, file, repository({})));

function runOf(log: Uint8Array, overrides: Partial<RunFacts> = {}) {
  const locator = new Locator(folder, overrides.job === "import" ? "elsewhere" : "here");
  const results = readSarif(log, locator);
  const run = new Run({
    ...{ job: "fix", title: "", key: "", folder, locator, results },
    outcome: outcomeOf("fix", results, 1),
    dependsOn: () => false,
    again: () => Promise.resolve(),
    ...overrides,
  });
  const [finding] = results.findings;
  assert.ok(finding);
  return { run, finding, usable: () => usableFix(run, finding) };
}

/** heddle's log, with these members in its first result. */
function logWith(members: object): Buffer {
  const log = JSON.parse(output.toString()) as { runs: [{ results: [object] }] };
  Object.assign(log.runs[0].results[0], members);
  return Buffer.from(JSON.stringify(log));
}

function change(uri: string, ...regions: unknown[][]) {
  const replacements = regions.map(([startLine, startColumn, endLine, endColumn, text = "x"]) => ({
    deletedRegion: { startLine, startColumn, endLine, endColumn },
    insertedContent: { text },
  }));
  return { artifactLocation: { uri }, replacements };
}

function logChanging(...artifactChanges: unknown[]): Buffer {
  return logWith({ fixes: [{ description: { text: "mend it" }, artifactChanges }] });
}

const START = [1, 1, 1, 1];

test("heddle's repair is read, with its columns in UTF-16", () => {
  const { run, usable } = runOf(output);
  const fix = usable();
  assert.equal(fix?.title, "make `log_level` atomic");
  assert.match(fix.checks, /it compiles/);
  const column = "/* é 𝄞 */ static ".length;
  const edit = { file, line: 14, column, endLine: 14, endColumn: column, text: "_Atomic " };
  assert.deepEqual(fix.edits, [edit]);
  assert.equal(run.facts.outcome.headline, "1 confirmed, 1 with a repair");
});

test("the reason for no repair is read", () => {
  const { finding } = runOf(logWith({ fixes: undefined, properties: { noFix: "none passed" } }));
  assert.deepEqual([finding.fix, finding.noFix], [undefined, "none passed"]);
});

test("a fix with any bad part is ignored, and its finding is kept", () => {
  const good = change("a.h", START, START, [1, 1, 1, 4], [1, 4, 2, 1]);
  assert.equal(runOf(logChanging(good)).usable()?.edits.length, 4);
  for (const bad of [
    null,
    change("a.c"),
    change("gone.c", START),
    change("a.c", [0, 1, 1, 1]),
    change("a.c", [1, 1, 1]),
    change("a.c", [2, 1, 1, 1]),
    change("a.c", [1, 1, 1, 1, 7]),
    change("a.c", [1, 1, 3, 1], [2, 1, 2, 1]),
    change("a.h", [1, 2, 1, 3]),
  ]) {
    assert.equal(runOf(logChanging(good, bad)).finding.fix, undefined, JSON.stringify(bad));
  }
  for (const fixes of [7, [null], [{ artifactChanges: [good] }]]) {
    assert.equal(runOf(logWith({ fixes })).finding.fix, undefined);
  }
});

test("a repair goes with an edit to any of its files, and is back after the undo", () => {
  const { run, usable } = runOf(logChanging(change("a.h", START)));
  for (const each of [file, path.join(folder, "a.h")]) {
    const text = fs.readFileSync(each, "utf8");
    run.noteEdit(each, () => `${text} `);
    assert.equal(usable(), undefined);
    run.noteEdit(each, () => text);
    assert.ok(usable());
  }
  run.doubt(path.join(folder, "a.h"));
  assert.equal(usable(), undefined);
});

test("a repair stays within the text of the project's C files", () => {
  const outside = path.join(repository({ "b.c": "int b;\n" }), "b.c");
  fs.symlinkSync(outside, path.join(folder, "link.c"));
  for (const bad of [
    ...[outside, path.relative(folder, outside), "link.c", "Makefile"].map((uri) =>
      change(uri, START),
    ),
    change("a.h", [1, 1, 1, 8]),
    change("a.h", [3, 1, 3, 1]),
  ]) {
    assert.equal(runOf(logChanging(bad)).usable(), undefined, JSON.stringify(bad));
  }
  assert.ok(runOf(output, { loneFile: file }).usable());
  assert.equal(runOf(logChanging(change("a.h", START)), { loneFile: file }).usable(), undefined);
});

test("an opened log's repair needs a line hash that fits the file it edits", () => {
  assert.ok(runOf(output, { job: "import" }).usable());
  for (const log of [
    logWith({ partialFingerprints: {} }),
    logWith({ partialFingerprints: { primaryLocationLineHash: "1:1" } }),
    logChanging(change("a.h", START)),
  ]) {
    assert.equal(runOf(log, { job: "import" }).usable(), undefined);
  }
});
