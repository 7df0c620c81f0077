// A file as a run saw it, and where its lines are in the text of now.
import { diffArrays } from "diff";
import type { Span } from "./model";

// Beyond this many changed lines a diff would hold up the editor, and would say little.
const MOST_CHANGED_LINES = 1000;
const HASHED_UNITS = 100;

function linesOf(text: string): string[] {
  return text.replace(/^\ufeff/, "").split(/\r\n|\r|\n/);
}

/** For each old line, its new number. A line that is gone maps to where it was. */
function mapLines(then: string[], now: string[]): number[] | undefined {
  const comparator = (a: string, b: string) => a.trim() === b.trim();
  const changes = diffArrays(then, now, { comparator, maxEditLength: MOST_CHANGED_LINES });
  let next = 0;
  return changes?.flatMap((change) => {
    const first = next;
    next += change.removed ? 0 : change.count;
    return change.added ? [] : change.value.map((_, i) => (change.removed ? first : first + i));
  });
}

export class Snapshot {
  private readonly then: string[];
  private now: string[];
  private map: number[] | undefined;
  private edited = false;

  constructor(text: string) {
    this.now = this.then = linesOf(text);
  }

  /** Turns false again when the edits are undone. */
  get isEdited(): boolean {
    return this.edited;
  }

  update(text: string): void {
    this.now = linesOf(text);
    this.edited =
      this.now.length !== this.then.length || this.now.some((line, i) => line !== this.then[i]);
    this.map = this.edited ? mapLines(this.then, this.now) : undefined;
  }

  /** Where the span is now. On a line that was itself changed, it covers all of the code. */
  follow(span: Span): Span {
    if (!this.edited) {
      return span;
    }
    const line = this.map?.[span.line] ?? span.line;
    const text = this.now[line] ?? "";
    if (text === this.then[span.line]) {
      return { ...span, line, endLine: line + span.endLine - span.line };
    }
    const column = text.length - text.trimStart().length;
    return { line, column, endLine: line, endColumn: text.length };
  }

  /** Whether both ends of the span are in the first text, at columns that are beyond doubt. */
  contains({ line, column, endLine, endColumn }: Span): boolean {
    // Decoders disagree on how many units stand for what is not UTF-8.
    const has = (text: string | undefined, units: number) =>
      text !== undefined && units <= text.length && !text.slice(0, units).includes("\ufffd");
    return has(this.then[line], column) && has(this.then[endLine], endColumn);
  }

  /** Whether GitHub's line hash, as a log gives it, fits that line of the first text. */
  fitsLineHash(line: number, lineHash: string): boolean {
    const rest = this.then.slice(line, line + HASHED_UNITS + 1).join("\n");
    const units = `${rest.replace(/[ \t]/g, "")}\uffff`.padEnd(HASHED_UNITS, "\0");
    if (units.slice(0, HASHED_UNITS).includes("\ufffd")) {
      return true; // Decoders disagree on what is not UTF-8, so a difference would say nothing.
    }
    let hash = 0n;
    for (let i = 0; i < HASHED_UNITS; i++) {
      hash = BigInt.asUintN(64, hash * 37n + BigInt(units.charCodeAt(i)));
    }
    return lineHash.startsWith(`${hash.toString(16)}:`);
  }
}
