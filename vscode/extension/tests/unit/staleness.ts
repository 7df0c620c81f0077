import assert from "node:assert/strict";
import { test } from "node:test";
import { type Claim, isSameCause } from "../../src/results/doubles";
import { Locator } from "../../src/results/locator";
import { outcomeOf } from "../../src/results/outcome";
import { Run } from "../../src/results/run";
import { readSarif } from "../../src/results/sarif";
import { Snapshot } from "../../src/results/snapshot";
import { example, heddle, repository } from "../support";

const SOURCE = example("log_level.c").replace("log_level = 2;", "log_level = 2; // é 𝄞");
const folder = repository({ "a.c": SOURCE.replaceAll("\n", "\r\n") });
const { output } = heddle(folder, ["check", "--format", "sarif"]);

function runOn(text: string) {
  const locator = new Locator(folder, "here");
  const results = readSarif(output, locator);
  const facts = {
    ...{ job: "check" as const, title: "", key: "", folder, locator, results },
    outcome: outcomeOf("check", results, 1),
    dependsOn: (file: string) => file.endsWith(".h"),
    again: () => Promise.resolve(),
  };
  const [finding] = results.findings;
  assert.ok(finding);
  return { run: new Run(facts, () => text), finding };
}

test("a finding is stale after an edit, and fresh again after the undo", () => {
  const { run, finding } = runOn(SOURCE);
  assert.equal(run.staleness(finding), undefined);
  run.noteEdit(`${folder}/a.c`, () => `\n\n${SOURCE}`);
  assert.match(run.staleness(finding) ?? "", /edited since/);
  const place = finding.sides[0]?.place;
  assert.ok(place);
  assert.deepEqual(run.follow(place), { ...place, line: place.line + 2, endLine: place.line + 2 });
  run.noteEdit(`${folder}/a.c`, () => SOURCE);
  assert.deepEqual([run.staleness(finding), run.isOutdated], [undefined, false]);
});

test("an edit to another file of the program outdates the verdict, and not the finding", () => {
  const { run, finding } = runOn(SOURCE);
  assert.ok(!run.noteEdit("/notes.txt", () => ""));
  assert.ok(run.noteEdit("/a.h", () => ""));
  assert.deepEqual([run.staleness(finding), run.isOutdated], [undefined, true]);
});

test("a log of another version of the file is known by its line hash", () => {
  const { run, finding } = runOn(`\n${SOURCE}`);
  assert.match(run.staleness(finding) ?? "", /another version/);
  assert.ok(new Snapshot("").fitsLineHash(0, "c129715d7a2bc9a3:1"));
});

test("every line that survives random edits is followed", () => {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) % 5;
  const lines = Array.from({ length: 40 }, (_, i) => `line ${i}`);
  for (let round = 0; round < 100; round++) {
    const now = lines.flatMap((line) => [[], ["new", line], [`  ${line}`]][random()] ?? [line]);
    const snapshot = new Snapshot(lines.join("\n"));
    snapshot.update(now.join("\n"));
    for (const [line, text] of lines.entries()) {
      const moved = snapshot.follow({ line, column: 0, endLine: line, endColumn: text.length });
      if (now.some((each) => each.trim() === text)) {
        assert.equal(now[moved.line]?.slice(moved.column, moved.endColumn), text);
      }
    }
  }
});

test("one cause is known by fingerprint or by place, but not by line alone", () => {
  const at = (line: number, column = 0) => ({
    ...{ file: "a.c", line, column },
    ...{ endLine: line, endColumn: column + 3 },
  });
  const race: Claim = { rule: "data-race", fingerprint: "1", places: [at(1), at(5)] };
  const other = (rule: string, place: Claim["places"][number], fingerprint = "2") =>
    isSameCause(race, { rule, fingerprint, places: [place] });
  assert.ok(other("data-race", at(9), "1"));
  assert.ok(other("guard-violation", at(5, 2)));
  assert.ok(!other("data-race", at(1, 3)));
  assert.ok(!other("assertion", at(1)));
});
