import assert from "node:assert/strict";
import { test } from "node:test";
import { roleOf } from "../../pages/colours";
import { lanesOf, stepAfterKey } from "../../pages/moves";

const THREADS = ["main", "main.2", "main", "main.10", "main.2"];

function after(current: number, key: string, shiftKey = false) {
  return stepAfterKey(THREADS, current, { key, shiftKey });
}

test("lanes stand in the order of their spawn paths", () => {
  assert.deepEqual(lanesOf([...THREADS].reverse()), ["main", "main.2", "main.10"]);
});

test("keys step through all, along one thread, and across lanes, and stop at the edges", () => {
  assert.deepEqual([after(0, "ArrowDown"), after(4, "ArrowDown"), after(0, "ArrowUp")], [1, 4, 0]);
  const along = (current: number, key: string) => after(current, key, true);
  assert.deepEqual([along(1, "ArrowDown"), along(4, "ArrowUp"), along(0, "ArrowUp")], [4, 1, 0]);
  assert.deepEqual([after(4, "ArrowLeft"), after(1, "ArrowRight")], [2, 3]);
  assert.deepEqual([after(0, "ArrowLeft"), after(0, "End"), after(0, "x")], [0, 4, undefined]);
});

test("each colour of a drawing has a role", () => {
  const roles = {
    white: "paper",
    transparent: "none",
    black: "grey-ink",
    "#334155": "grey-ink",
    "#cbd5e1": "grey-tint",
    "#f8fafc": "grey-tint",
    "#b91c1c": "red-ink",
    "#fee2e2": "red-tint",
    "#dbeafe": "blue-tint",
    "#15803d": "green-ink",
    "#b45309": "amber-ink",
    "url(#a)": "grey-ink",
  };
  for (const [colour, role] of Object.entries(roles)) {
    assert.equal(roleOf(colour), role, colour);
  }
});
