// Chromium, and pages that must neither fail nor reach outside themselves.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export function launch() {
    const executablePath = (process.env.PATH ?? "")
        .split(delimiter)
        .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
        .find(existsSync);
    assert.ok(executablePath, "chromium is not on PATH");
    return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * `troubles` gathers errors, dialogs, and requests for anything but the page.
 * @param {import("playwright-core").Browser} browser
 * @param {import("node:test").TestContext} test
 * @param {string} path
 */
export async function open(browser, test, path) {
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, offline: true });
    test.after(() => page.close());
    const address = pathToFileURL(path).href;
    /** @type {string[]} */
    const troubles = [];
    page.on("pageerror", (error) => troubles.push(error.message));
    page.on("console", (message) => troubles.push(message.text()));
    page.on("dialog", (dialog) => {
        troubles.push(dialog.message());
        void dialog.dismiss();
    });
    page.on("request", (request) => {
        if (!request.url().startsWith(address)) {
            troubles.push(request.url());
        }
    });
    await page.goto(address);
    return { page, troubles };
}

/**
 * @param {import("playwright-core").Page} page
 * @param {string} name
 */
export async function photograph(page, name) {
    const folder = process.env.SCREENSHOTS;
    for (const colorScheme of folder ? /** @type {const} */ (["dark", "light"]) : []) {
        await page.emulateMedia({ colorScheme });
        await page.screenshot({ path: `${folder}/${name}-${colorScheme}.png` });
    }
}
