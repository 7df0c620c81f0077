// The check of one function, and its coverage.
import assert from "node:assert/strict";
import { test } from "node:test";
import { LOOKUP_PROGRAM, eventually, repository } from "../support";
import type { Window } from "./window";
import type { Workbench } from "./workbench";

/** Checks the left edges of the shaded lines, in no particular order. */
function expectEdges(window: Window, expected: string[]): Promise<void> {
  const shades = window.page.locator('.view-overlays [class*="TextEditorDecorationType"]');
  return eventually(async () => {
    const edges = await shades.evaluateAll((all) =>
      all.map((each) => getComputedStyle(each).borderLeftStyle),
    );
    assert.deepEqual(edges.filter((edge) => edge !== "none").sort(), expected);
  });
}

export function testFunctions(workbench: Workbench): void {
  test("a function is checked from its head, and its coverage shows until an edit", () => {
    const folder = repository({ "table.c": LOOKUP_PROGRAM }, "function");
    const forVerify = { "heddle.verify.peers": ["true"], "heddle.verify.options": ["--liveness"] };
    const edges = ["double", "solid", "solid", "solid", "solid"];
    return workbench.open(folder, forVerify, async (window) => {
      await window.openFile("table.c");
      await window.goTo(2, 7);
      await window.quickFix("Check lookup for all arguments");
      await window.toast("Check lookup in table.c: 1 confirmed").waitFor();
      await window.expectProblems(1, 0);
      await window.expectText(window.panel.locator("body"), /lookup\(index = 16\)/);
      await expectEdges(window, edges);
      await window.goTo(6, 11);
      await window.command("Show or Focus Hover");
      await window.page
        .locator(".monaco-hover")
        .getByText(/Never\sreached/)
        .waitFor();
      await window.photograph("coverage");
      await window.goTo(10, 1);
      await window.page.keyboard.type(" ");
      await expectEdges(window, []);
      await window.page.keyboard.press("Control+z");
      await expectEdges(window, edges);
      await window.command("heddle: Check This Function for All Arguments");
      await window.toast("Check first in table.c: proved").waitFor();
      await window.command("heddle: Clear Results");
      await expectEdges(window, []);
    });
  });
}
