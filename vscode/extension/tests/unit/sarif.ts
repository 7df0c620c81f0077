import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { Locator } from "../../src/results/locator";
import { type Job, outcomeOf } from "../../src/results/outcome";
import { placeOfTooltip } from "../../src/results/pictures";
import { readSarif } from "../../src/results/sarif";
import { example, heddle, repository } from "../support";

const NAME = "src/é #%[x].c";
const FILES = { [NAME]: example("log_level.c") };
const made = repository(FILES);
const { output } = heddle(made, ["confirm", NAME, "--format", "sarif", "--graphs", "g"]);

function fileIn(folder: string, log: Uint8Array = output): string | undefined {
  return readSarif(log, new Locator(folder, "elsewhere")).findings[0]?.sides[0]?.place?.file;
}

function outcome(job: Job, files: Record<string, string>, ...options: string[]) {
  const folder = repository(files);
  const ending = heddle(folder, [job, ".", "--format", "sarif", ...options]);
  return outcomeOf(job, readSarif(ending.output, new Locator(folder, "here")), ending.status);
}

test("a confirmed race is read with its steps in order", () => {
  const [finding, ...others] = readSarif(output, new Locator(made, "here")).findings;
  assert.ok(finding && others.length === 0);
  assert.match(finding.title, /^`log_level` is written .* with no lock\.$/);
  assert.equal(finding.standing, "Confirmed: seen in a replay of the real binary.");
  const span = { line: 17, column: 4, endLine: 17, endColumn: 13 };
  assert.deepEqual(finding.sides[0]?.place, { name: NAME, file: `${made}/${NAME}`, ...span });
  assert.deepEqual([finding.steps[0]?.thread, finding.steps[0]?.text], ["main", "starts main.1"]);
  const last = finding.steps.slice(-2).map((step) => [step.thread, step.atFault]);
  assert.deepEqual(Object.fromEntries(last), { "main.1": true, "main.2": true });
});

test("steps that a witness leaves out are counted", () => {
  const busy =
    "for (int i = 0; i < 300; i++) { pthread_mutex_lock(&stats.lock); pthread_mutex_unlock(&stats.lock); }";
  const folder = repository({ "a.c": example("log_level.c").replace("usleep(200 * 1000);", busy) });
  const log = heddle(folder, ["confirm", "a.c", "--format", "sarif", "--runs", "1"]).output;
  const steps = readSarif(log, new Locator(folder, "here")).findings[0]?.steps ?? [];
  assert.ok(steps.length < 600);
  // Two starts, 301 locks and unlocks, and the two accesses.
  assert.equal(
    steps.reduce((sum, step) => sum + 1 + step.leftOutBefore, 0),
    606,
  );
});

test("a graph's tooltip leads to its line", () => {
  const picture = readSarif(output, new Locator(made, "here")).findings[0]?.picture ?? "";
  const tooltip = /xlink:title="([^"]*)"/.exec(fs.readFileSync(`${made}/${picture}`, "utf8"));
  const place = placeOfTooltip(tooltip?.[1] ?? "", new Locator(made, "here"));
  assert.equal(place?.file, `${made}/${NAME}`);
  assert.equal(placeOfTooltip("a.c:7", new Locator(made, "here"))?.line, 6);
  assert.equal(placeOfTooltip("node3", new Locator(made, "here")), undefined);
});

test("files are found in another checkout, at another level, and through a linked folder", () => {
  const other = repository(FILES);
  assert.equal(fileIn(other), `${other}/${NAME}`);
  assert.equal(fileIn(`${other}/src`), `${other}/${NAME}`);
  const flat = repository({ [NAME.slice(4)]: "" });
  assert.equal(fileIn(flat), `${flat}/${NAME.slice(4)}`);
  fs.symlinkSync(other, `${other}-link`);
  assert.equal(fileIn(`${other}-link`), `${other}-link/${NAME}`);
  assert.equal(fileIn(repository({})), undefined);
});

test("a log from elsewhere reaches nothing outside the repository", () => {
  const folder = repository({ "../secret": "", "sub/keep": "" });
  fs.symlinkSync("../secret", `${folder}/link`);
  for (const name of ["../secret", `${folder}/../secret`, "link", "sub", "a\0b", ""]) {
    assert.equal(new Locator(folder, "elsewhere").find(name), undefined, name);
  }
  assert.ok(new Locator(folder, "here").find("../secret"));
});

test("what is no log of heddle is refused with the cause, and a byte order mark is passed over", () => {
  const read = (text: string) => () => fileIn(made, Buffer.from(text));
  assert.throws(read(output.toString().slice(0, 99)), /not JSON/);
  assert.throws(read("null"), /not a SARIF 2\.1\.0/);
  assert.throws(read('{"version":"2.1.0","runs":[{}]}'), /no run of heddle/);
  assert.equal(read(`\ufeff${output.toString()}`)(), `${made}/${NAME}`);
});

test("any member of a log may have any type", () => {
  const keys = new Set(output.toString().match(/(?<=")\w+(?=":)/g));
  ["version", "runs", "tool", "driver", "name"].forEach((key) => keys.delete(key));
  const [log, locator] = [JSON.parse(output.toString()) as unknown, new Locator(made, "elsewhere")];
  for (const key of keys) {
    for (const junk of [null, -1, 1e99, "%", [null], {}]) {
      const text = JSON.stringify(log, (name, value: unknown) => (name === key ? junk : value));
      const { findings } = readSarif(Buffer.from(text), locator);
      for (const { place } of findings.flatMap((each) => [...each.sides, ...each.steps])) {
        assert.ok(!place || (place.line >= 0 && place.column >= 0 && place.endLine < 2 ** 30), key);
      }
    }
  }
});

test("only a whole search is called a proof", () => {
  const limits = ["--timeout", "30", "--memory", "2000"];
  const proved = outcome("verify", { "a.c": example("rules/data-race.fixed.c") }, ...limits);
  assert.deepEqual([proved.tone, proved.headline], ["clean", "proved"]);
  assert.match(proved.detail, /no schedule has a fault/);
  const unknown = '#include <stdio.h>\nint main(void) { return !fopen("a", "r"); }\n';
  const cut = outcome("verify", { "a.c": unknown }, ...limits);
  assert.deepEqual([cut.tone, cut.headline], ["incomplete", "not proved"]);
  assert.match(cut.detail, /Skipped: .*fopen/);
});

test("a skipped file is told, with findings or without", () => {
  const broken = { "b.c": "#error absent\n" };
  const some = outcome("check", { ...broken, "a.c": example("log_level.c") });
  assert.equal(some.headline, "1 not confirmed; not all was analysed");
  const none = outcome("check", { ...broken, "a.c": example("rules/data-race.fixed.c") });
  assert.equal(none.tone, "incomplete");
  assert.match(none.detail, /Skipped: .*absent/s);
});
