// Ties the graphs that heddle drew to their findings and their places.
import * as fs from "node:fs";
import * as path from "node:path";
import { type Locator, pathOfUri } from "./locator";
import { type Finding, type Place, brief, wholeLine } from "./model";
import type { Run } from "./run";

function titleOf(name: string): string {
  return path
    .basename(name, ".svg")
    .replace(/^lock-order-?/, "Lock order ")
    .replace(/^states$/, "States")
    .replace(/^thread-/, "Thread ")
    .trim();
}

/** `drawn` are the findings of the command that drew into `folder`, which name their pictures. */
export function attachPictures(run: Run, folder: string, drawn: Finding[]): void {
  const names = new Set(fs.readdirSync(folder).filter((name) => name.endsWith(".svg")));
  const nameOf = (finding: Finding) => path.basename(finding.picture ?? "");
  const byCause = new Map(drawn.map((finding) => [finding.fingerprint, nameOf(finding)]));
  for (const finding of run.findings) {
    const name = byCause.get(finding.fingerprint);
    if (name && names.has(name)) {
      const place = finding.sides[0]?.place;
      const title = `Interleaving: ${place ? brief(place) : finding.rule}`;
      run.interleavings.set(finding, { title, file: path.join(folder, name) });
    }
  }
  for (const finding of drawn) {
    names.delete(nameOf(finding));
  }
  run.graphs = [...names]
    .map((name) => ({ title: titleOf(name), file: path.join(folder, name) }))
    .sort((left, right) => left.title.localeCompare(right.title, "en", { numeric: true }));
}

/** A node's tooltip is `URI:LINE`. */
export function placeOfTooltip(tooltip: string, locator: Locator): Place | undefined {
  const [, uri, line] = /^(.+):(\d{1,9})$/.exec(tooltip) ?? [];
  if (!uri || !line) {
    return undefined;
  }
  const name = pathOfUri(uri);
  return { name, file: locator.find(name), ...wholeLine(Math.max(0, Number(line) - 1)) };
}
