// Set-ups in which heddle can't run, or may not.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { HEDDLE, example, repository } from "../support";
import type { Workbench } from "./workbench";

export function testSetups(workbench: Workbench): void {
  test("a missing heddle is explained, and found once the setting is mended", () => {
    const folder = repository(
      { "log_level.c": example("log_level.c"), ".vscode/settings.json": "{}" },
      "missing",
    );
    return workbench.open(folder, { "heddle.path": "heddle-absent" }, async (window) => {
      await window.openFile("log_level.c");
      const toast = window.toast(/heddle was not found.*make install/);
      await window.expectText(window.status, /not found/);
      await toast.waitFor();
      await window.photograph("missing");
      await toast.getByText("How to Install").click();
      await window.panel.getByText("This extension needs the").waitFor();
      await window.photograph("how-to-install");
      fs.writeFileSync(
        `${folder}/.vscode/settings.json`,
        JSON.stringify({ "heddle.path": HEDDLE }),
      );
      await window.expectProblems(0, 1);
    });
  });

  test("a server that refuses its options says why", () => {
    const folder = repository({ "log_level.c": example("log_level.c") }, "refused");
    return workbench.open(folder, { "heddle.server.options": ["--nonsense"] }, async (window) => {
      await window.openFile("log_level.c");
      await window.toast(/heddle did not start: .*--nonsense/).waitFor();
      await window.expectText(window.status, /failed/);
      assert.equal(
        await window.page.locator(".notification-toast", { hasText: "heddle" }).count(),
        1,
      );
    });
  });

  test("an untrusted workspace gets squiggles, and runs nothing of its own until it is trusted", () => {
    const settings = { "heddle.path": "./tool", "heddle.compiler": "./tool" };
    const folder = repository(
      {
        "log_level.c": example("log_level.c"),
        tool: "#!/bin/sh\n: >ran\n",
        ".vscode/settings.json": JSON.stringify({
          ...settings,
          "heddle.server.options": ["--cc=./tool"],
        }),
      },
      "untrusted",
    );
    const wary = {
      "security.workspace.trust.enabled": true,
      "security.workspace.trust.startupPrompt": "never",
    };
    return workbench.open(folder, wary, async (window) => {
      await window.page.locator('[id="status.workspaceTrust"]').waitFor();
      await window.openFile("log_level.c");
      await window.expectProblems(0, 1);
      await window.command("heddle: Confirm This File");
      await window.toast("the workspace is not trusted").waitFor();
      await window.status.click();
      await window.row("Manage trust").waitFor();
      assert.equal(await window.row(/Confirm|Verify/).count(), 0);
      await window.photograph("untrusted");
      assert.ok(!fs.existsSync(`${folder}/ran`) && !fs.existsSync(`${folder}/heddle-out`));
      await window.row("Manage trust").click();
      await window.page
        .getByRole("button", { name: /^Trust/ })
        .first()
        .click();
      await window.toast("heddle did not start").waitFor();
      assert.ok(fs.existsSync(`${folder}/ran`));
    });
  });
}
