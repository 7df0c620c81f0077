// Says in a line what a run came to.
//
// Invariant: only a job that was done whole and found nothing is called clean.
import { type Results, isConfirmed } from "./model";
import { counted, sentence } from "./text";

/** The jobs that build a whole program and look for its faults. */
export type Proof = "confirm" | "verify" | "fix";
export type Job = Proof | "replay" | "check" | "import";

export interface Outcome {
  tone: "clean" | "findings" | "incomplete";
  /** A few words, such as "1 confirmed". */
  headline: string;
  /** Whole sentences: the verdict, the bounds, and what was skipped. */
  detail: string;
}

const NOTHING_FOUND: Record<Job, string> = {
  confirm: "no fault in the runs that were tried",
  verify: "no fault",
  fix: "nothing to repair in the runs that were tried",
  replay: "the fault did not happen",
  check: "no findings",
  import: "no findings",
};

function tally(job: Job, results: Results): string {
  const confirmed = results.findings.filter(isConfirmed).length;
  const others = results.findings.length - confirmed;
  const repaired = results.findings.filter((finding) => finding.fix).length;
  const parts = [
    confirmed && `${confirmed} confirmed`,
    repaired ? `${repaired} with a repair` : job === "fix" && confirmed && "no safe repair",
    others && `${others} not confirmed`,
  ];
  return parts.filter(Boolean).join(", ");
}

function skips(results: Results): string[] {
  const [first, ...rest] = results.notices.filter((notice) => notice.level === "skipped");
  const more = rest.length ? ` (and ${counted(rest.length, "more part")})` : "";
  return first ? [`Skipped: ${first.text}${more}`] : [];
}

/** A verdict, or the bound of a search, is the last note. */
export function verdictOf(results: Results): string {
  return results.notices.filter((notice) => notice.level === "note").at(-1)?.text ?? "";
}

/** `status` is heddle's exit status: 0, 1 or 3. */
export function outcomeOf(job: Job, results: Results, status: number): Outcome {
  const isComplete = results.isComplete && status !== 3;
  const lastNote = verdictOf(results);
  const warnings = results.notices.filter((notice) => notice.level === "warning").length;
  const caution = warnings ? `The results list ${counted(warnings, "warning")}` : "";
  const detail = [lastNote, ...skips(results), caution].filter(Boolean).map(sentence).join(" ");
  if (results.findings.length) {
    const headline = tally(job, results) + (isComplete ? "" : "; not all was analysed");
    return { tone: "findings", headline, detail };
  }
  if (!isComplete) {
    const headline = job === "verify" ? "not proved" : "nothing found, but the job was not done";
    return { tone: "incomplete", headline, detail };
  }
  const isProved = job === "verify" && /^(The program|`[^`]+`) is proved/.test(lastNote);
  return { tone: "clean", headline: isProved ? "proved" : NOTHING_FOUND[job], detail };
}
