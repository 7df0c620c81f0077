// Finding a repair, and applying it as a quick fix.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { eventually, example, repository } from "../support";
import type { Workbench } from "./workbench";

export function testRepairs(workbench: Workbench): void {
  test("a confirmed finding is repaired from its quick fixes", () => {
    const source = example("log_level.c").replaceAll("\n", "\r\n");
    const folder = repository({ "level.c": source }, "repair");
    return workbench.open(folder, {}, async (window) => {
      await window.openFile("level.c");
      await window.command("heddle: Confirm This File");
      await window.toast("Confirm level.c: 1 confirmed").waitFor();
      await window.panel.getByText("log_level").first().waitFor();
      await window.goTo(18, 7);
      await window.quickFix("Find repairs for level.c");
      await window.toast("1 confirmed, 1 with a repair").waitFor();
      await window.goTo(18, 7);
      await window.quickFix("Make log_level atomic");
      await window.expectProblems(0, 0);
      await window.command("File: Save All");
      const repaired = source.replace("static int log_level", "static _Atomic int log_level");
      await eventually(() =>
        assert.equal(fs.readFileSync(path.join(folder, "level.c"), "utf8"), repaired),
      );
    });
  });
}
