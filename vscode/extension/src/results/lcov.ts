// Reads an lcov file, and passes over whatever in it is malformed.

/** By file and then by line, which counts from 0: whether it was reached. */
export type Reach = Map<string, Map<number, boolean>>;

export function readLcov(text: string): Reach {
  const reach: Reach = new Map();
  let lines: Map<number, boolean> | undefined;
  for (const entry of text.split(/\r?\n/)) {
    const [, line, hits] = /^DA:([1-9]\d{0,8}),(\d+)(?:,|$)/.exec(entry) ?? [];
    if (entry.startsWith("SF:")) {
      const file = entry.slice("SF:".length);
      lines = reach.get(file) ?? new Map<number, boolean>();
      reach.set(file, lines);
    } else if (entry === "end_of_record") {
      lines = undefined;
    } else if (lines && line) {
      const index = Number(line) - 1;
      lines.set(index, Number(hits) > 0 || lines.get(index) === true);
    }
  }
  return reach;
}
