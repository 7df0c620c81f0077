// What the unit tests and the tests in VS Code share.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export function fromEnvironment(name: string): string {
  const value = process.env[name];
  assert.ok(value, `${name} is not set; run this by make`);
  return value;
}

export const HEDDLE = fromEnvironment("HEDDLE");
export const ROOT = fromEnvironment("HEDDLE_ROOT");

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "heddle-test-")));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));

export function example(name: string): string {
  return fs.readFileSync(path.join(ROOT, "examples", name), "utf8");
}

/** A new folder that heddle takes for a repository. A file that starts with `#!` is executable. */
export function repository(files: Record<string, string>, name = "project"): string {
  const folder = path.join(fs.mkdtempSync(path.join(scratch, "case-")), name);
  fs.mkdirSync(path.join(folder, ".git"), { recursive: true });
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    fs.writeFileSync(path.join(folder, file), text, {
      mode: text.startsWith("#!") ? 0o755 : 0o644,
    });
  }
  return folder;
}

export function heddle(folder: string, args: string[]): { status: number; output: Buffer } {
  const { status, stdout } = spawnSync(HEDDLE, args, { cwd: folder, timeout: 60_000 });
  return { status: status ?? -1, output: stdout };
}

/** Waits until `check` stops throwing. */
export async function eventually(check: () => unknown, seconds = 30): Promise<void> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    try {
      await check();
      return;
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await sleep(50);
    }
  }
}

/** The command lines of the processes whose working directory is in `folder`. */
export function processesIn(folder: string): string[] {
  return fs.readdirSync("/proc").flatMap((id) => {
    try {
      const isThere = /^\d+$/.test(id) && fs.readlinkSync(`/proc/${id}/cwd`).startsWith(folder);
      return isThere ? fs.readFileSync(`/proc/${id}/cmdline`, "utf8").replaceAll("\0", " ") : [];
    } catch {
      return []; // It has ended, or is another user's.
    }
  });
}

/** A program that makes the file `started`, and then does not end. */
export const ENDLESS = `#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void) {
    fclose(fopen("started", "w"));
    return (int)syscall(SYS_ppoll, 0, 0, 0, 0, 0);
}
`;

/** `lookup(16)` reads out of bounds, and no call reaches line 6. */
export const LOOKUP_PROGRAM = `static int table[16];
int lookup(int index) {
    if (index > 16 || index < 0)
        return -1;
    if (index > 100)
        return -2;
    return table[index];
}
int first(void) {
    return lookup(0);
}
int main(void) { return first(); }
`;
