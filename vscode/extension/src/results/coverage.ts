// What the checks of functions say of each line of a file.
//
// Invariant: a line is called never reached only by a whole search, of the text as it is now.
import { type Reach, readLcov } from "./lcov";
import type { Locator } from "./locator";
import type { Results } from "./model";
import { verdictOf } from "./outcome";
import type { Run } from "./run";

export interface Coverage {
  /** Of the function that was checked. */
  name: string;
  reach: Reach;
  isWhole: boolean;
  /** What the verdict takes for granted, as a sentence, or nothing. */
  bounds: string;
}

export interface CoveredLine {
  line: number;
  state: "reached" | "never" | "unknown";
  meaning: string;
}

export function coverageOf(
  name: string,
  lcov: string,
  results: Results,
  locator: Locator,
): Coverage {
  const verdict = verdictOf(results);
  // The lcov file of a search that was cut short also has 0 for the lines that it did not get to.
  const isWhole = results.isComplete && /^(All arguments were tried|`.+` is proved)/.test(verdict);
  const bounds = /That is with .*/.exec(verdict)?.[0] ?? "";
  const reach: Reach = new Map();
  for (const [given, lines] of readLcov(lcov)) {
    const file = locator.find(given);
    if (file) {
      reach.set(file, lines);
    }
  }
  return { name, reach, isWhole, bounds };
}

function describe(
  { name, isWhole, bounds }: Coverage,
  line: number,
  isReached: boolean,
): CoveredLine {
  if (isReached) {
    return { line, state: "reached", meaning: `Reached: some call of ${name} runs this line.` };
  }
  if (isWhole) {
    const meaning = `Never reached: no call of ${name} runs this line. ${bounds}`.trimEnd();
    return { line, state: "never", meaning };
  }
  const meaning = `Not reached so far: the check of ${name} was cut short, so some call may run this line.`;
  return { line, state: "unknown", meaning };
}

/** `runs` are newest first, and the newest that lists a line speaks for it. */
export function coveredLines(runs: readonly Run[], file: string): CoveredLine[] {
  const lines = new Map<number, CoveredLine>();
  for (const {
    facts: { coverage },
    isOutdated,
  } of runs) {
    for (const [line, isReached] of coverage?.reach.get(file) ?? []) {
      if (coverage && !isOutdated && !lines.has(line)) {
        lines.set(line, describe(coverage, line, isReached));
      }
    }
  }
  return [...lines.values()];
}
