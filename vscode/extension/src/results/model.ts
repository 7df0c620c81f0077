// What a run of heddle found, apart from how SARIF writes it and how the editor shows it.

/** Lines and columns count from 0, in UTF-16 units, as the editor's do. */
export interface Span {
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

export interface Place extends Span {
  /** The path as the log gives it, for display. */
  name: string;
  /** The file on this machine, if there is one. */
  file: string | undefined;
}

export interface Remark {
  text: string;
  place: Place | undefined;
}

export interface Step extends Remark {
  thread: string;
  atFault: boolean;
  /** How many steps since the last are not listed. */
  leftOutBefore: number;
}

export interface Stack {
  title: string;
  frames: Remark[];
}

/** Puts `text` in place of the span, which may be empty. */
export interface Edit extends Span {
  file: string;
  text: string;
}

export interface Fix {
  title: string;
  /** The checks that it passed, in words. */
  checks: string;
  /** None overlap, and all count from the text as the run saw it. */
  edits: Edit[];
}

export interface Finding {
  rule: string;
  evidence: string;
  isDoubtful: boolean;
  /** What is wrong, and then how far that is proved. */
  title: string;
  standing: string;
  /** The lines at fault. The finding is shown at the first. */
  sides: Remark[];
  steps: Step[];
  stacks: Stack[];
  fingerprint: string | undefined;
  lineHash: string | undefined;
  /** As heddle wrote them: relative to the folder that it ran in. */
  schedule: string | undefined;
  picture: string | undefined;
  fix: Fix | undefined;
  /** Why a search for a repair gave none. */
  noFix: string | undefined;
}

export interface Notice extends Remark {
  level: "note" | "warning" | "skipped";
}

export interface Results {
  findings: Finding[];
  notices: Notice[];
  /** Whether nothing was skipped. */
  isComplete: boolean;
}

export function isConfirmed(finding: Finding): boolean {
  return finding.evidence === "confirmed";
}

/** The files on this machine that the finding speaks of. */
export function filesOf(finding: Finding): Set<string> {
  const remarks = [...finding.sides, ...finding.steps, ...finding.stacks.flatMap((s) => s.frames)];
  const edited = finding.fix?.edits.map((edit) => edit.file) ?? [];
  return new Set([...remarks.flatMap((remark) => remark.place?.file ?? []), ...edited]);
}

export function wholeLine(line: number): Span {
  return { line, column: 0, endLine: line, endColumn: 1 << 30 };
}

/** "queue.c:12" */
export function brief(place: Place): string {
  return `${place.name.slice(place.name.lastIndexOf("/") + 1)}:${place.line + 1}`;
}
