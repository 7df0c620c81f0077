// Confirm, Verify and Replay, and the panels that show what they find.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { ENDLESS, eventually, example, processesIn, repository } from "../support";
import { typeLocks } from "./diagnostics";
import type { Window } from "./window";
import type { Workbench } from "./workbench";

const LIMITS = { "heddle.verify.options": ["--timeout=60", "--memory=2000"] };
const THEMES = {
  light: "Default Light Modern",
  dark: "Default Dark Modern",
  contrast: "Default High Contrast",
};

/** Does `act`, and checks that the editor goes to the line of the step that is then current. */
async function step(window: Window, act: () => Promise<void>, number: number): Promise<void> {
  await act();
  await window.expectText(window.panel.locator(".counter"), new RegExp(`Step ${number} of`));
  const where = await window.panel.locator('[aria-selected="true"] .where').innerText();
  await window.expectLine(Number(where.split(":")[1]));
}

async function stepThrough(window: Window): Promise<void> {
  const press = (key: string) => () => window.page.keyboard.press(key);
  const count = await window.panel.locator(".step").count();
  assert.deepEqual(await window.panel.locator(".thread").allInnerTexts(), [
    "main",
    "main.1",
    "main.2",
  ]);
  await step(window, () => window.panel.getByLabel("Next step").click(), 2);
  await window.expectLine(44);
  await step(window, press("ArrowDown"), 3);
  await step(window, press("ArrowUp"), 2);
  await step(window, press("End"), count);
  await window.panel.locator(".step").last().click();
  await press("Enter")();
  await window.page.locator(".editor-instance .monaco-editor.focused").waitFor();
  await step(window, press("Alt+,"), count - 1);
  await step(window, press("Alt+."), count);
}

async function jumpFromGraph(window: Window, label: string, line: number): Promise<void> {
  await window.panel.locator("[data-place]").filter({ hasText: label }).first().click();
  await window.expectLine(line);
}

export function testProofs(workbench: Workbench): void {
  for (const [name, theme] of Object.entries(THEMES)) {
    test(`Confirm runs, the witness steps and its picture leads to the source: ${name}`, () => {
      const folder = repository({ "log_level.c": example("log_level.c") }, name);
      return workbench.open(folder, { "workbench.colorTheme": theme }, async (window) => {
        await window.openFile("log_level.c");
        await window.expectProblems(0, 1);
        await window.goTo(18, 7);
        await window.quickFix("Confirm by running log_level.c");
        await window.toast("Confirm log_level.c: 1 confirmed").waitFor();
        await window.expectProblems(1, 0);
        await window.expectText(window.panel.locator("header"), /log_level is written.*Confirmed/);
        await window.toast("1 confirmed").getByText("Show Results").click();
        await stepThrough(window);
        await window.page.locator(".squiggly-error").waitFor();
        await window.photograph(`witness-${name}`);
        await window.panel.getByRole("button", { name: "Picture" }).click();
        await jumpFromGraph(window, "starts main.1", 43);
        await window.photograph(`graph-${name}`);
      });
    });
  }

  test("the witness fits a small window, as in the manual's picture", () => {
    const folder = repository({ "log_level.c": example("log_level.c") }, "examples");
    const settings = {
      "workbench.colorTheme": THEMES.light,
      "workbench.activityBar.location": "hidden",
      "editor.lightbulb.enabled": "off",
      "editor.occurrencesHighlight": "off",
    };
    return workbench.open(folder, settings, async (window) => {
      await window.openFile("log_level.c");
      await window.page.setViewportSize({ width: 1200, height: 600 });
      await window.command("View: Toggle Primary Side Bar Visibility");
      await window.command("heddle: Confirm This File");
      await window.toast("1 confirmed").waitFor();
      await window.command("Notifications: Clear All Notifications");
      await step(window, () => window.panel.getByLabel("Last step").click(), 7);
      await window.page.locator(".squiggly-error").waitFor();
      const overflow = (main: HTMLElement) => main.scrollWidth - main.clientWidth;
      assert.equal(await window.panel.locator("main").evaluate(overflow), 0);
      await window.photograph("manual");
    });
  });

  test("a finding replays, and goes stale with the edit that mends it", () => {
    const folder = repository({ "log_level.c": example("log_level.c") }, "stale");
    return workbench.open(folder, LIMITS, async (window) => {
      await window.openFile("log_level.c");
      await window.expectProblems(0, 1);
      await window.page.getByRole("button", { name: "Confirm This File" }).click();
      await window.panel.getByRole("button", { name: "Replay" }).click();
      await window.toast(/Replay data-race.*: 1 confirmed/).waitFor();
      await window.expectProblems(1, 0);
      await typeLocks(window);
      await window.expectProblems(0, 0);
      await window.expectText(window.panel.locator(".stale"), /edited since/);
      await step(window, () => window.panel.locator(".step").first().click(), 1);
      await window.expectLine(47);
      await window.command("heddle: Verify This File");
      await window.page.getByRole("button", { name: "Save and Run" }).click();
      await window.toast("Verify log_level.c: proved. The program is proved").waitFor();
      await window.toast("proved").getByText("Show Results").click();
      await window.row(/Confirm log_level.c.*edited since/).waitFor();
      await window.photograph("stale-and-proved");
    });
  });

  test("Verify finds a deadlock, and its graphs lead to the source", () => {
    const folder = repository({ "transfer.c": example("transfer.c") }, "verify");
    return workbench.open(folder, LIMITS, async (window) => {
      await window.openFile("transfer.c");
      await window.command("heddle: Verify the Project");
      await window.toast("Verify verify: 1 confirmed").getByText("Show Results").click();
      await window.expectProblems(1, 0);
      await step(window, () => window.panel.getByLabel("Last step").click(), 5);
      await window.photograph("deadlock");
      await window.goTo(1);
      await window.row("States").click();
      await jumpFromGraph(window, "deadlock", 14);
      await window.photograph("states");
      await window.command("heddle: Show the Lock Order");
      await window.expectText(window.page.locator(".tab.active").last(), /Lock order/);
      await jumpFromGraph(window, "savings", 10);
      await window.photograph("lock-order");
    });
  });

  test("a failed build and an unfinished proof are told as such", () => {
    const folder = repository(
      { "a.c": "int gone(void);\nint main(void) { return gone(); }\n" },
      "bad",
    );
    return workbench.open(folder, LIMITS, async (window) => {
      await window.openFile("a.c");
      await window.command("heddle: Confirm This File");
      await window.toast(/Confirm a.c failed: .*undefined reference to .gone/).waitFor();
      await window.command("heddle: Verify This File");
      await window.toast(/Verify a.c: not proved\..*Skipped: .*gone/).waitFor();
      await window.photograph("failures");
    });
  });

  test("Cancel leaves no process", () => {
    const folder = repository({ "a.c": ENDLESS }, "cancel");
    const running = () =>
      processesIn(folder).filter((line) => !/heddle lsp|code-server/.test(line));
    return workbench.open(
      folder,
      { "heddle.confirm.options": ["--timeout=300"] },
      async (window) => {
        await window.openFile("a.c");
        await window.command("heddle: Confirm This File");
        await eventually(() => assert.ok(fs.existsSync(`${folder}/started`)));
        await window.expectText(window.status, /running/);
        await window.photograph("progress");
        assert.ok(running().length >= 2);
        await window.toast("Confirm a.c").getByRole("button", { name: "Cancel" }).click();
        await window.page.getByText("Confirm a.c was cancelled.").waitFor();
        assert.deepEqual(running(), []);
      },
    );
  });
}
