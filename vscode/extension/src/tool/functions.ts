// Finds the function definitions in C source that has not been preprocessed.
//
// It only chooses a name to pass to heddle, which refuses one that the file does not define.

/** Places are offsets into the text. */
export interface Definition {
  name: string;
  start: number;
  /** Just after the brace that opens the body. */
  headEnd: number;
  end: number;
}

interface Scan {
  depth: number;
  /** The tokens of the declaration so far, outside all braces. */
  head: string[];
  start: number;
  open: Omit<Definition, "end"> | undefined;
}

const COMMENT = /\/\*[^]*?(?:\*\/|$)|\/\/(?:\\\r?\n|[^\n])*/.source;
// A quote that is not closed, as in the prose of an #error, ends with its line.
const LITERAL = /"(?:\\\r?[^]|[^"\\\n])*"?|'(?:\\\r?[^]|[^'\\\n])*'?/.source;
const DIRECTIVE = `#(?:${COMMENT}|${LITERAL}|\\\\\\r?\\n|[^\\n])*`;
const NUMBER = /\d(?:'?\w)*/.source;
const WORD = "[\\p{L}_$][\\p{L}\\p{N}_$]*";
const TOKEN = new RegExp([COMMENT, LITERAL, DIRECTIVE, NUMBER, WORD, "[^\\s\\\\]"].join("|"), "gu");
const NAME = new RegExp(`^${WORD}$`, "u");
const ATTRIBUTE = /^(__attribute(__)?|__declspec|_Alignas|alignas)$/;
const TAG = /^(struct|union|enum)$/;

/** Where the bracket opens that the last token closes, or -1. */
function openingOfLast(tokens: string[]): number {
  let depth = 0;
  for (let i = tokens.length - 1; i >= 0; i--) {
    const token = tokens[i];
    depth += token === ")" || token === "]" ? 1 : token === "(" || token === "[" ? -1 : 0;
    if (depth === 0) {
      return i;
    }
  }
  return -1;
}

/** The name of the function that `tokens` declare, read from their end. */
function nameIn(tokens: string[]): string | undefined {
  const opening = openingOfLast(tokens);
  if (opening < 1 || opening === tokens.length - 1) {
    return undefined;
  }
  const before = tokens.slice(0, opening);
  const word = before.at(-1) ?? "";
  if (tokens.at(-1) === "]") {
    // As in `int (*row(int i))[4]`, or else an attribute such as `[[gnu::pure]]`.
    return nameIn(word === ")" && tokens[opening + 1] !== "[" ? unwrapped(before) : before);
  }
  if (word === ")") {
    // As in `int (*choose(int which))(void)`, or else `int (getc)(FILE *file)`.
    const inner = unwrapped(before);
    return nameIn(inner) ?? nameIn([...inner, "(", ")"]);
  }
  const type = before.slice(0, -1);
  if (ATTRIBUTE.test(word)) {
    return nameIn(type);
  }
  // With no type, it is a macro such as `TEST(name)`; after a tag, one such as `ALIGNED(8)`.
  if (!NAME.test(word) || type.length === 0 || TAG.test(type.at(-1) ?? "")) {
    return undefined;
  }
  // A macro such as `REQUIRES(lock)` may follow the parameters.
  return (word === word.toUpperCase() ? nameIn(type) : undefined) ?? word;
}

/** Without the pair of brackets that ends them. */
function unwrapped(tokens: string[]): string[] {
  const opening = openingOfLast(tokens);
  return tokens.slice(0, -1).filter((_, i) => i !== opening);
}

// An `=` within brackets belongs to a macro that stands above, with no semicolon of its own.
function hasInitialiser(tokens: string[]): boolean {
  let depth = 0;
  return tokens.some((token) => {
    depth += token === "(" ? 1 : token === ")" ? -1 : 0;
    return depth === 0 && token === "=";
  });
}

/** Returns the definition that the token ends, if it ends one. */
function advance(scan: Scan, token: string, at: number): Definition | undefined {
  if (scan.depth > 0) {
    scan.depth += token === "{" ? 1 : token === "}" ? -1 : 0;
    return scan.depth === 0 && scan.open ? { ...scan.open, end: at + 1 } : undefined;
  }
  if (token === "{" && scan.head.at(-1) !== '"C"') {
    const name = hasInitialiser(scan.head) ? undefined : nameIn(scan.head);
    scan.open = name ? { name, start: scan.start, headEnd: at + 1 } : undefined;
    scan.depth = 1;
  }
  if (token === "{" || token === "}" || token === ";") {
    scan.head = [];
  } else if (scan.head.push(token) === 1) {
    scan.start = at;
  }
  return undefined;
}

function copyOf(scan: Scan): Scan {
  return { ...scan, head: [...scan.head] };
}

/** In the order of the text. Each branch of an #if is read, but for that of `#if 0`. */
export function definitionsIn(text: string): Definition[] {
  const definitions: Definition[] = [];
  const conditions: { before: Scan; isOff: boolean }[] = [];
  let scan: Scan = { depth: 0, head: [], start: 0, open: undefined };
  for (const { 0: token, index = 0 } of text.matchAll(TOKEN)) {
    const condition = conditions.at(-1);
    if (/^#\s*if/.test(token)) {
      conditions.push({ before: copyOf(scan), isOff: /^#\s*if\s+0\s*($|\/[/*])/.test(token) });
    } else if (condition && /^#\s*el/.test(token)) {
      // Both branches may open a brace that is closed once.
      scan = copyOf(condition.before);
      condition.isOff = false;
    } else if (/^#\s*endif/.test(token)) {
      conditions.pop();
    } else if (!/^(#|\/[/*])/.test(token) && !conditions.some(({ isOff }) => isOff)) {
      const ended = advance(scan, token, index);
      definitions.push(...(ended ? [ended] : []));
    }
  }
  return definitions;
}

/** The function round `offset` that heddle can check, which `main` is not. */
export function checkableAt(text: string, offset: number): Definition | undefined {
  const around = definitionsIn(text).filter(({ start, end }) => start <= offset && offset <= end);
  const found = around.at(-1);
  return found?.name === "main" ? undefined : found;
}
