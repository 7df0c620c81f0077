import assert from "node:assert/strict";
import { test } from "node:test";
import { checkableAt, definitionsIn } from "../../src/tool/functions";

function assertNames(cases: Record<string, string>): void {
  for (const [text, names] of Object.entries(cases)) {
    for (const each of [text, text.replaceAll("\n", "\r\n")]) {
      assert.equal(
        definitionsIn(each)
          .map(({ name }) => name)
          .join(" "),
        names,
        each,
      );
    }
  }
}

test("a function is named whatever its declarator", () => {
  assertNames({
    "static const char *\nname_of (int a,\n int b[])\n{ if (a) { } }": "name_of",
    "void each(void (*visit)(int)) {} struct p größe(void) {}": "each größe",
    "int (*choose(int which))(void) {}": "choose",
    "int (*row(int i))[4] {}": "row",
    "int (getc)(FILE *file) {}": "getc",
    "__attribute__((cold)) int f(void) __attribute__((pure)) {}": "f",
    "[[nodiscard]] int f(void) [[gnu::pure]] {}": "f",
    "API(int) CRC(void) {} void f(void) REQUIRES(lock) {}": "CRC f",
    "DEFINE(a, b == 1)\nstatic int f(void) {}": "f",
  });
});

test("prototypes, types, initialisers and macros are no definitions", () => {
  assertNames({
    "int f(void); struct s { int (*g)(void); }; enum { A = F(1) };": "",
    "struct __attribute__((packed)) { int a; } s; struct ALIGNED(8) { int a; } t;": "",
    "int *p = (int[]){1}; struct s v = (struct s){1}; int a[2] = {1};": "",
    "int n = sizeof (int[]){1};": "",
    "TEST(adds) { while (1) {} }": "",
    "} ) { ] ( ) {": "",
    "int unclosed(void) {": "",
  });
});

test("comments, literals and directives hide their braces", () => {
  assertNames({
    "/* int a(void) { */ // {\\\n int b(void) {}\nint f(void) {}": "f",
    "int f(void) { g(\"}\\\"/*\", '}', '\\'', 1'000); } int h(void) {}": "f h",
    "#define M(x) \\\n int a(void) { /* \n { */\n#error don't\nint f(void) {}": "f",
    '#define GLOB "/*"\nint f(void) {}': "f",
  });
});

test("each branch of an #if starts where the #if did", () => {
  assertNames({
    "#if A\nint f(int a) {\n#else\nint f(long a) {\n#endif\n}\nint g(void) {}": "f g",
    "#ifdef A\nint f(void) {}\n#elif B\nint g(void) {}\n#endif": "f g",
    "#if 0\n#if A\n#else\nint a(void) {\n#endif\n#else\nint f(void) {}\n#endif": "f",
    '#ifdef __cplusplus\nextern "C" {\n#endif\nint f(void) {}\n}': "f",
  });
});

test("the cursor finds the function round it, unless that is main", () => {
  const text = "int n;\n// On f.\nint f(void) { return 1; }\n\nint main(void) { return f(); }";
  const at = (mark: string) => checkableAt(text, text.indexOf(mark))?.name;
  assert.deepEqual(["int f", "return 1", "\n\n"].map(at), ["f", "f", "f"]);
  assert.deepEqual(["int n", "On f", "\nint main", "f();"].map(at).filter(Boolean), []);
  assert.equal(checkableAt(text, text.indexOf("int f"))?.headEnd, text.indexOf(" return 1"));
});
