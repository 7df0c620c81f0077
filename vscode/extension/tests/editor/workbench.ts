// A real VS Code with the packaged extension: code-server on loopback, and Chromium to show it.
import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { type Browser, chromium } from "playwright-core";
import { end } from "../../src/tool/process";
import { HEDDLE, ROOT, eventually, fromEnvironment, repository } from "../support";
import { Window } from "./window";

const QUIET = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.colorTheme": "Default Dark Modern",
  "chat.disableAIFeatures": true,
  "security.workspace.trust.enabled": false,
  "extensions.ignoreRecommendations": true,
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "files.autoSave": "off",
  "files.hotExit": "off",
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "editor.quickSuggestions": { other: false },
  "editor.fontFamily": "DejaVu Sans Mono",
  "editor.fontSize": 13,
  "breadcrumbs.enabled": false,
};

function launchChromium(): Promise<Browser> {
  const executablePath = (process.env.PATH ?? "")
    .split(":")
    .map((folder) => path.join(folder, "chromium"))
    .find((file) => fs.existsSync(file));
  assert.ok(executablePath, "there is no chromium on PATH");
  const loopbackOnly = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
  return chromium.launch({
    executablePath,
    args: [loopbackOnly, "--disable-gpu", "--disable-quic"],
  });
}

export class Workbench {
  private readonly home = repository({}, "home");
  private server: ChildProcess | undefined;
  private browser: Browser | undefined;
  private address = "";

  async start(): Promise<void> {
    const prefix = fromEnvironment("CODE_SERVER");
    // conda's wrapper script mangles arguments.
    const node = path.join(prefix, "bin/node");
    const entry = [
      path.join(prefix, "share/code-server/out/node/entry.js"),
      ...["--user-data-dir", this.home, "--extensions-dir", path.join(this.home, "extensions")],
    ];
    const PATH = `${path.dirname(HEDDLE)}:${process.env.PATH ?? ""}`;
    // VS Code takes its environment from a login shell.
    fs.writeFileSync(path.join(this.home, ".profile"), 'PATH="$TEST_PATH"\n');
    const env = {
      TEST_PATH: PATH,
      PATH,
      HOME: this.home,
      TMPDIR: this.home,
      EXTENSIONS_GALLERY: "{}",
    };
    execFileSync(node, [...entry, "--install-extension", `${ROOT}/build/heddle.vsix`], { env });
    const options = ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-proxy"];
    const offline = ["--disable-telemetry", "--disable-update-check"];
    const server = spawn(node, [...entry, ...options, ...offline], { env, detached: true });
    this.server = server;
    let output = "";
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk: Buffer) => (output += chunk.toString()));
    }
    await eventually(() => {
      this.address = /http:\/\/127\.0\.0\.1:\d+/.exec(output)?.[0] ?? "";
      assert.ok(this.address, output);
    });
    this.browser = await launchChromium();
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid) {
      // Its extension hosts outlive a closed page, and are in its group.
      process.kill(-this.server.pid, "SIGTERM");
      await end(this.server);
    }
  }

  private configure(settings: Record<string, unknown>): void {
    const text = JSON.stringify({ ...QUIET, ...settings });
    // A remote window takes paths only from the settings of its machine.
    for (const scope of ["User", "Machine"]) {
      fs.mkdirSync(path.join(this.home, scope), { recursive: true });
      fs.writeFileSync(path.join(this.home, scope, "settings.json"), text);
    }
  }

  /** Opens a folder or a workspace file for the time of `use`. */
  async open(
    target: string,
    settings: Record<string, unknown>,
    use: (window: Window) => Promise<void>,
  ): Promise<void> {
    assert.ok(this.browser);
    this.configure(settings);
    const page = await this.browser.newPage({ viewport: { width: 1360, height: 800 } });
    const window = new Window(page);
    page.setDefaultTimeout(30_000);
    try {
      const kind = target.endsWith(".code-workspace") ? "workspace" : "folder";
      await page.goto(`${this.address}/?${kind}=${encodeURIComponent(target)}`);
      await page.locator(".explorer-folders-view .monaco-list-row").first().waitFor();
      await use(window);
    } catch (error) {
      await window.photograph(`failed-${path.basename(target)}`);
      throw error;
    } finally {
      // Leaving the page tells the server to end this window's extension host.
      page.on("dialog", (dialog) => void dialog.accept());
      await page.goto("about:blank");
      await page.close();
    }
  }
}
