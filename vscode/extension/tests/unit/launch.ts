import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import manifest from "../../package.json";
import { MissingError, planLaunch } from "../../src/tool/launch";
import { readSettings } from "../../src/tool/settings";
import { repository } from "../support";

const SCRIPT = "#!/bin/sh\n";
const workspace = repository({ heddle: SCRIPT, cc: SCRIPT, "bin/heddle": SCRIPT });
const installed = repository({ heddle: SCRIPT, cc: SCRIPT, plain: "" });

function plan(isTrusted: boolean, values: Record<string, string>, environment = {}) {
  const settings = readSettings(workspace, (key) => values[key]);
  return planLaunch(settings, isTrusted ? [] : [workspace], { PATH: installed, ...environment });
}

test("heddle is found on PATH, or by a path from the folder", () => {
  assert.equal(plan(true, {}).executable, `${installed}/heddle`);
  assert.equal(plan(true, { path: "bin/heddle" }).executable, `${workspace}/bin/heddle`);
});

test("what is absent, a folder or not executable is missing", () => {
  for (const path of ["nothing", "./bin", `${installed}/plain`]) {
    assert.throws(() => plan(true, { path }), MissingError);
  }
});

test("PATH does not lead into an untrusted folder", () => {
  const launch = plan(false, {}, { PATH: `.::bin:${workspace}/bin:${installed}` });
  assert.equal(launch.executable, `${installed}/heddle`);
  assert.equal(launch.environment.PATH, installed);
});

test("nor do the user's own settings, or a link", () => {
  fs.symlinkSync(`${workspace}/heddle`, `${installed}/link`);
  assert.throws(() => plan(false, { path: "bin/heddle" }), /untrusted/);
  assert.throws(() => plan(false, { path: "link" }), /untrusted/);
  assert.throws(() => plan(false, { compiler: "./cc" }), /untrusted/);
  assert.throws(() => plan(false, {}, { HEDDLE_CC: "./cc" }), /untrusted/);
});

test("every setting that holds free text is restricted, and the manifest lists all that are read", () => {
  const properties = Object.entries(manifest.contributes.configuration.properties);
  const free = properties.filter(([, each]) => each.type !== "boolean" && !("enum" in each));
  const { restrictedConfigurations } = manifest.capabilities.untrustedWorkspaces;
  assert.deepEqual(new Set(restrictedConfigurations), new Set(free.map(([name]) => name)));
  const read = new Set(["heddle.trace.server"]);
  readSettings("/", (key) => void read.add(`heddle.${key}`));
  assert.deepEqual(read, new Set(properties.map(([name]) => name)));
});
