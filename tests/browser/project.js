// A scratch project in which the tests run heddle.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export class Project {
    /** @param {import("node:test").TestContext} test */
    constructor(test) {
        this.folder = mkdtempSync(join(tmpdir(), "heddle-page-"));
        test.after(() => rmSync(this.folder, { recursive: true }));
    }

    /**
     * @param {string} name
     * @param {string} text
     */
    write(name, text) {
        const path = join(this.folder, name);
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, text);
        return path;
    }

    /**
     * Returns the standard output of a run that found something or nothing.
     * @param {...string} words
     */
    heddle(...words) {
        assert.ok(process.env.HEDDLE, "HEDDLE is not set; run `make test-html`");
        const outcome = spawnSync(process.env.HEDDLE, words, {
            cwd: this.folder,
            encoding: "utf8",
            maxBuffer: 1 << 30,
            timeout: 300_000,
        });
        assert.ok(
            outcome.status === 0 || outcome.status === 1 || outcome.status === 3,
            outcome.stderr,
        );
        return outcome.stdout;
    }

    /**
     * Returns the path of the page.
     * @param {...string} words
     */
    page(...words) {
        return this.write("report.html", this.heddle(...words, "--format", "html"));
    }
}

/** @param {string} name */
export function example(name) {
    return readFileSync(new URL(`../../examples/${name}`, import.meta.url), "utf8");
}
