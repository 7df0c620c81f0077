import assert from "node:assert/strict";
import { test } from "node:test";
import { inert, plainMessage } from "../../src/results/text";
import { definesMain, faultOfReason } from "../../src/tool/source";

test("a SARIF message loses its escapes and its links", () => {
  assert.equal(plainMessage("`a[1]` {{x}}. See [the other side](1). So."), "`a[1]` {x}. So.");
  assert.equal(plainMessage("`f\\[i\\](2)` \\\\n. See [side 2](1)."), "`f[i](2)` \\n.");
});

test("no link or icon survives in a notification", () => {
  const text = "[run](command:workbench.action.quit) $(bug)";
  assert.doesNotMatch(inert(text), /\]\(|\$\(/);
  assert.equal(inert(text).replaceAll("\u200b", ""), text);
});

test("a reason has words, and can't change the code around it", () => {
  for (const reason of ["", " -- ", "a */ b", "a\nb", "see C:\\ ", "what??/"]) {
    assert.ok(faultOfReason(reason), reason);
  }
  assert.equal(faultOfReason("概算でよい ($& too)"), undefined);
});

test("a main is told from its declaration and from a call", () => {
  assert.ok(definesMain("int main(void) {}"));
  assert.ok(definesMain("int\nmain (int argc,\n char **argv)\n{"));
  assert.ok(!definesMain("int main(void);\nint domain(void) { return main(); }"));
});
