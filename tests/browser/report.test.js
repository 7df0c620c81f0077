// The HTML report, as heddle writes it, in Chromium.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { after, test } from "node:test";
import { launch, open, photograph } from "./browser.js";
import { example, Project } from "./project.js";

const browser = await launch();
after(() => browser.close());

test("a witness steps by button, by key and by thread", async (t) => {
    const project = new Project(t);
    project.write("transfer.c", example("transfer.c"));
    const { page, troubles } = await open(browser, t, project.page("verify", "transfer.c"));
    const status = () => page.innerText(".witness .status");
    const line = () => page.innerText(".witness .here code");
    assert.equal(await page.title(), "heddle: 1 confirmed");
    assert.match(await page.innerText(".command"), /^heddle replay .*\.json$/);
    assert.equal(await status(), "Step 1 of 5: main starts main.1");
    assert.match(await line(), /pthread_create/);

    await page.getByRole("button", { name: "Next" }).click();
    assert.match(await status(), /^Step 2 of 5: \S+ locks/);
    assert.match(await line(), /&from->lock/);
    await photograph(page, "witness");
    await page.keyboard.press("ArrowLeft");
    await page.keyboard.press("ArrowLeft");
    assert.match(await status(), /^Step 1 /);

    await page.keyboard.press("t");
    await page.keyboard.press("t");
    assert.match(await status(), /: main\.1 locks/);
    await page.keyboard.press("ArrowRight");
    assert.match(await status(), /: main\.1 waits to lock/);
    assert.match(await line(), /&to->lock/);
    assert.equal(await page.locator(".step.aside").count(), 3);
    await page.keyboard.press("t");
    await page.keyboard.press("f");
    assert.match(await status(), /^Step 4 of 5: \S+ waits to lock/);
    assert.deepEqual(troubles, []);
});

test("call paths and graph nodes lead to the source, and changes are marked", async (t) => {
    const project = new Project(t);
    const source = example("transfer.c");
    project.write("transfer.c", source.replace("&savings, &checking", "&checking, &savings"));
    project.heddle("check", "transfer.c", "--graphs", "before");
    project.write("transfer.c", source);
    const path = project.page("check", "transfer.c", "--compare-graphs", "before");
    const { page, troubles } = await open(browser, t, path);
    await page.locator(".stop", { hasText: "called from main" }).click();
    assert.match((await page.locator(".side .here code").allInnerTexts()).join(), /transfer\(&/);

    await page.getByRole("link", { name: "Graphs" }).click();
    await page.getByRole("button", { name: /^savings\.lock/ }).click();
    assert.match(await page.innerText("#graph-source .here code"), /savings = /);
    await photograph(page, "graph");
    await page.getByRole("button", { name: /^checking\.lock/ }).press("Enter");
    assert.match(await page.innerText("#graph-source .here code"), /checking = /);
    assert.match(await page.innerText("#graph-list"), /Against the earlier run: 1 new edge\./);
    assert.match((await page.textContent("svg .edge.added")) ?? "", /\[new\]/);

    const ink = () => page.$eval("svg text", (text) => getComputedStyle(text).fill);
    const inLight = await ink();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await ink(), inLight);
    assert.deepEqual(troubles, []);
});

test("hostile-looking names and strings stay text", async (t) => {
    const project = new Project(t);
    const name = `<img src=x onerror=alert(1)> "'&amp; <!-- é😀</script><svg onload=alert(2)>.c`;
    const comment = "/* 😀 </script></template><script>alert(3)</script><!-- report --> */";
    project.write(name, example("transfer.c").replace("pthread_mutex_lock(&to", `${comment} $&`));
    project.write("broken.c", "#error <iframe src=x></iframe>\n");
    const path = project.page("check", name, "broken.c");
    const { page, troubles } = await open(browser, t, path);
    assert.equal(await page.innerText("#detail > .tags .place"), `${name}:14`);
    assert.ok((await page.innerText(".here code")).includes(comment));
    assert.equal(await page.innerText(".here mark"), "pthread_mutex_lock(&to->lock)");
    assert.match(await page.innerText("#summary.incomplete"), /Part of the job was not done/);
    await page.selectOption("#file", name);
    assert.equal(await page.locator("#rows .row").count(), 1);
    await photograph(page, "hostile");

    await page.getByRole("link", { name: "Graphs" }).click();
    await page.click("svg .placed");
    assert.equal(await page.innerText("#graph-source .place"), `${name}:10`);
    assert.match((await page.textContent("#picture")) ?? "", /<svg onload=alert\(2\)>\.c/);
    await page.getByRole("link", { name: "Notices" }).click();
    assert.match(await page.innerText("#notice-list"), /<iframe src=x><\/iframe>/);
    assert.equal(await page.locator("img, iframe, [onload], [onerror]").count(), 0);
    assert.equal(await page.locator("script").count(), 2);
    assert.deepEqual(troubles, []);
});

test("the content policy stops a script that is not the page's own", async (t) => {
    const project = new Project(t);
    project.write("quiet.c", "int main(void) { return 0; }\n");
    const html = project.heddle("check", "quiet.c", "--format", "html");
    const added = "<script>document.body.id = 'ran'</script></body>";
    const { page, troubles } = await open(
        browser,
        t,
        project.write("a.html", html.replace("</body>", added)),
    );
    assert.match(await page.innerText("#detail"), /^No findings/);
    assert.equal(await page.getAttribute("body", "id"), null);
    assert.match(troubles.join(), /Content Security Policy/);
});

/**
 * Writes a log of 5,000 findings in 50 files, of which every tenth is a confirmed crash.
 * @param {Project} project
 */
function writeLargeLog(project) {
    project.write("seed.c", example("log_level.c"));
    const log = JSON.parse(project.heddle("check", "seed.c", "--format", "sarif"));
    const { ruleId, properties } = log.runs[0].results[0];
    const seed = JSON.stringify({ ruleId, properties });
    log.runs[0].results = Array.from({ length: 5000 }, (_, i) => {
        const text = seed
            .replaceAll("seed.c", `src/part${i % 50}.c`)
            .replaceAll("log_level", `level_${i}_`);
        return JSON.parse(
            i % 10 ? text : text.replace("data-race", "crash").replace("candidate", "confirmed"),
        );
    });
    project.write("large.sarif", JSON.stringify(log));
    return Array.from({ length: 50 }, (_, i) =>
        project.write(`src/part${i}.c`, example("log_level.c")),
    );
}

test("5,000 findings are filtered, walked and linked to, without a row for each", async (t) => {
    const project = new Project(t);
    const [lost] = writeLargeLog(project);
    rmSync(lost ?? "");
    const { page, troubles } = await open(browser, t, project.page("report", "large.sarif"));
    const count = () => page.innerText("#count");
    assert.equal(await count(), "5,000 findings");
    assert.equal(await page.locator("#rows .row").count(), 100);
    assert.match(await page.innerText(".excerpt"), /The source was not at hand/);
    await page.locator("#rows .row").last().scrollIntoViewIfNeeded();
    await page.mouse.move(100, 600);
    await page.mouse.wheel(0, 2000);
    await page.locator("#rows .row").nth(100).waitFor({ state: "attached" });

    await page.selectOption("#evidence", "confirmed");
    assert.equal(await count(), "500 of 5,000 findings");
    await page.selectOption("#rule", "data-race");
    assert.equal(await page.innerText("#detail"), "No finding matches the filters.");
    await page.selectOption("#evidence", "");
    await page.selectOption("#file", "src/part49.c");
    assert.equal(await count(), "100 of 5,000 findings");
    await photograph(page, "large");

    await page.click("#rows .row");
    await page.keyboard.press("/");
    await page.keyboard.type("LEVEL_499");
    await page.keyboard.press("Enter");
    assert.equal(await count(), "2 of 5,000 findings");
    await page.keyboard.press("j");
    assert.match(await page.innerText("#detail h2"), /^level_499_ is written/);
    await page.keyboard.press("k");
    assert.match(await page.innerText("#detail h2"), /^level_4999_ is written/);

    await page.reload();
    assert.equal(await count(), "5,000 findings");
    assert.match(await page.innerText("#detail h2"), /^level_4999_ is written/);
    assert.deepEqual(troubles, []);
});
