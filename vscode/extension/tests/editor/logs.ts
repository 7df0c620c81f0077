// SARIF files that were made elsewhere.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { example, heddle, repository } from "../support";
import type { Window } from "./window";
import type { Workbench } from "./workbench";

const MARKUP = "<img src=x> [a](command:heddle.showLog) $(bug)";

function logFromElsewhere(): string {
  const folder = repository({ "src/log_level.c": example("log_level.c") });
  const { output } = heddle(folder, ["confirm", "src", "--format", "sarif"]);
  fs.rmSync(folder, { recursive: true });
  return output.toString();
}

async function openLog(window: Window, name: string): Promise<void> {
  await window.openFile(name);
  await window.page.getByRole("button", { name: "Open a SARIF File" }).first().click();
}

export function testLogs(workbench: Workbench): void {
  test("a log from another checkout opens, and its names stay text", () => {
    const log = logFromElsewhere()
      .replaceAll("`stats.lock`", `\`${MARKUP}\``)
      .replace("searched the reorderings", MARKUP);
    const files = { "src/log_level.c": example("log_level.c"), "ci.sarif": log, "cut.sarif": "{" };
    return workbench.open(repository(files, "log"), {}, async (window) => {
      await window.expectProblems(0, 1);
      await openLog(window, "cut.sarif");
      await window.toast("cut.sarif could not be opened: it is not JSON").waitFor();
      await openLog(window, "ci.sarif");
      const toast = window.toast("ci.sarif: 1 confirmed");
      await toast.waitFor();
      assert.equal(await toast.locator(".notification-list-item-message a").count(), 0);
      await window.row(/log_level.c:18.*is written/).click();
      await window.expectLine(43);
      await window.expectProblems(1, 0);
      await window.panel.locator(".step").filter({ hasText: MARKUP }).first().waitFor();
      assert.equal(await window.panel.locator("img, a").count(), 0);
      const policy = window.panel.locator('meta[http-equiv="Content-Security-Policy"]');
      assert.match(
        (await policy.getAttribute("content")) ?? "",
        /^default-src 'none'; (?!.*unsafe)/,
      );
      await window.photograph("log-from-ci");
      await window.panel.getByRole("button", { name: "Picture" }).click();
      await window.panel.locator("[data-place]").filter({ hasText: "<img src=x>" }).first().click();
      await window.expectLine(33);
      assert.equal(await window.panel.locator("img, a").count(), 0);
    });
  });
}
