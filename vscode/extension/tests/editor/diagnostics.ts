// What the language server brings to the editor.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { eventually, example, processesIn, repository } from "../support";
import type { Window } from "./window";
import type { Workbench } from "./workbench";

/** Mends examples/log_level.c, without saving it. */
export async function typeLocks(window: Window): Promise<void> {
  for (const [line, call] of [
    [37, "unlock"],
    [36, "lock"],
    [19, "unlock"],
    [18, "lock"],
  ] as const) {
    await window.goTo(line);
    await window.page.keyboard.press("Control+Shift+Enter");
    await window.page.keyboard.type(`pthread_mutex_${call}(&stats.lock);`);
  }
}

export function testDiagnostics(workbench: Workbench): void {
  test("a squiggle appears, and goes when the lock is typed in", () => {
    const folder = repository({ "log_level.c": example("log_level.c") }, "odd [name] {a,b} é");
    return workbench.open(folder, {}, async (window) => {
      const squiggle = window.page.locator(".squiggly-warning").first();
      await window.openFile("log_level.c");
      await squiggle.waitFor();
      await window.expectText(window.status, /heddle: 1 finding/);
      await window.command("View: Focus Problems");
      await window.row(/log_level.*heddle.*data-race/).waitFor();
      await window.goTo(20, 13);
      await window.command("Show or Focus Hover");
      await window.expectText(window.page.locator(".monaco-hover:visible").first(), /stats\.lock/);
      await window.photograph("squiggle-and-hover");
      await typeLocks(window);
      await squiggle.waitFor({ state: "detached" });
      await window.expectProblems(0, 0);
      await window.expectText(window.status, /^ ?heddle ?$/);
      assert.deepEqual(fs.readdirSync(folder).sort(), [".git", "log_level.c"]);
    });
  });

  test("the quick fix asks for the reason", () => {
    const folder = repository({ "log_level.c": example("log_level.c") }, "suppress");
    return workbench.open(folder, {}, async (window) => {
      await window.openFile("log_level.c");
      await window.expectProblems(0, 1);
      await window.goTo(18, 7);
      await window.quickFix("Suppress");
      const box = window.page.locator(".quick-input-widget");
      await window.expectText(box, /Why is this safe/);
      await window.page.keyboard.press("Enter");
      await window.expectText(box, /needs a reason/);
      await box.locator(".quick-input-box input").fill("a stale level costs $& one line");
      await window.page.keyboard.press("Enter");
      await window.expectProblems(0, 0);
      await window.command("File: Save All Files");
      const comment = /heddle: ignore\[data-race\] a stale level costs \$& one line/;
      await eventually(() =>
        assert.match(fs.readFileSync(`${folder}/log_level.c`, "utf8"), comment),
      );
    });
  });

  test("each folder has one server, which a changed setting or a command restarts", () => {
    const hidden = `#ifdef THREADS\n${example("log_level.c")}#endif\n`;
    const folders = [{ path: "one" }, { path: "two" }, { path: "notes" }];
    const root = repository({
      "one/a.c": example("log_level.c"),
      "two/b.c": hidden,
      "two/.vscode/settings.json": "{}",
      "notes/to-do.txt": "",
      "all.code-workspace": JSON.stringify({ folders }),
    });
    const servers = () => processesIn(root).filter((line) => line.includes("heddle lsp"));
    return workbench.open(`${root}/all.code-workspace`, {}, async (window) => {
      await window.expectProblems(0, 1);
      fs.writeFileSync(`${root}/two/.vscode/settings.json`, '{"heddle.defines": ["THREADS"]}');
      await window.expectProblems(0, 2);
      assert.equal(servers().length, 2);
      await window.command("heddle: Restart the Server");
      await window.command("heddle: Show the Log");
      await window.expectText(window.page.locator(".output-view"), /Starting .*-DTHREADS/);
      await window.expectProblems(0, 2);
      assert.equal(servers().length, 2);
      fs.writeFileSync(`${root}/two/.vscode/settings.json`, '{"heddle.enable": false}');
      await window.expectProblems(0, 1);
      await eventually(() => assert.equal(servers().length, 1));
    });
  });
}
