// Whether a squiggle of the server and a finding of a run have one cause.
import type { Finding, Span } from "./model";

export interface Claim {
  rule: string;
  fingerprint: string | undefined;
  /** The lines at fault, in today's text; the first is where it is shown. */
  places: (Span & { file: string | undefined })[];
}

type Site = Claim["places"][number];

function overlap(a: Site, b: Site): boolean {
  return a.file === b.file && a.line === b.line && a.column < b.endColumn && b.column < a.endColumn;
}

export function claimOf(finding: Finding, places: Claim["places"]): Claim {
  return { rule: finding.rule, fingerprint: finding.fingerprint, places };
}

export function isSameCause(a: Claim, b: Claim): boolean {
  if (a.fingerprint !== undefined && a.fingerprint === b.fingerprint) {
    return true;
  }
  // A broken guard is proved as the race that it allows. Other rules that meet on a line, such as
  // a race and an assertion, are two faults.
  const family = (rule: string) => (rule === "guard-violation" ? "data-race" : rule);
  const standsIn = (one: Claim, other: Claim) =>
    one.places.slice(0, 1).some((first) => other.places.some((place) => overlap(first, place)));
  return family(a.rule) === family(b.rule) && (standsIn(a, b) || standsIn(b, a));
}
