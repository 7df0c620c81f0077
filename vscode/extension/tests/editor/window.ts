// One VS Code window, in the terms of its user.
import assert from "node:assert/strict";
import * as path from "node:path";
import type { FrameLocator, Locator, Page } from "playwright-core";
import { ROOT, eventually } from "../support";

export class Window {
  constructor(readonly page: Page) {}

  get status(): Locator {
    return this.page.locator('[id="heddle.heddle.status"]');
  }

  /** The content of the panel that shows. */
  get panel(): FrameLocator {
    return this.page.locator("iframe.webview:visible").contentFrame().frameLocator("#active-frame");
  }

  /** A row of the Explorer, the results, the Problems view or a menu. */
  row(text: string | RegExp): Locator {
    return this.page.locator(".monaco-list-row:visible").filter({ hasText: text }).first();
  }

  toast(text: string | RegExp): Locator {
    return this.page.locator(".notification-toast").filter({ hasText: text }).first();
  }

  async openFile(name: string): Promise<void> {
    await this.row(name).dblclick();
    await this.page.locator(`.monaco-editor[data-uri$="/${name}"] .view-line`).first().waitFor();
  }

  async command(title: string): Promise<void> {
    // A panel or a late editor can take the focus, which closes the palette.
    await eventually(async () => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(`>${title}`, { timeout: 3000 });
      await this.row(title).click({ timeout: 3000 });
    });
  }

  async goTo(line: number, column = 1): Promise<void> {
    await this.page.locator(".editor-group-container .tab").first().click();
    await this.page.locator(".editor-instance .monaco-editor.focused").waitFor();
    await this.page.keyboard.press("Control+g");
    await this.page.locator(".quick-input-box input").fill(`:${line}:${column}`);
    await this.page.keyboard.press("Enter");
    await this.page.locator(".quick-input-widget").waitFor({ state: "hidden" });
    await this.page.locator(".editor-instance .monaco-editor.focused").waitFor();
    await this.expectLine(line);
  }

  async quickFix(title: string): Promise<void> {
    const item = this.page.locator(".action-widget .monaco-list-row").filter({ hasText: title });
    await eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("Control+.");
      await item.first().waitFor({ timeout: 3000 });
    });
    await this.photograph("quick-fix");
    // The menu takes no click until the pointer has moved over it.
    await item.first().hover({ force: true });
    await item.first().click();
  }

  /** Checks the line of the editor's cursor, which shows even while a panel has the focus. */
  expectLine(line: number): Promise<void> {
    const number = this.page.locator(".editor-instance .active-line-number").first();
    return eventually(async () => assert.equal(await number.textContent(), String(line)));
  }

  /** Checks the status bar's counts. */
  expectProblems(errors: number, warnings: number, infos = 0): Promise<void> {
    return eventually(async () => {
      const text = await this.page.locator('[id="status.problems"]').innerText();
      const [first, second, third = 0] = text.match(/\d+/g)?.map(Number) ?? [];
      assert.deepEqual([first, second, third], [errors, warnings, infos]);
    });
  }

  expectText(where: Locator, pattern: RegExp): Promise<void> {
    const words = async () =>
      (await where.innerText()).replace(/\s+/g, " ").replaceAll("\u200b", "");
    return eventually(async () => assert.match(await words(), pattern));
  }

  async photograph(name: string): Promise<void> {
    const file = path.join(ROOT, "build/screenshots", `${name}.png`);
    await this.page.screenshot({ path: file, animations: "disabled" });
  }
}
