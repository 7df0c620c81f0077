// One finished run, or one opened log, and how far it still speaks of today's text.
import * as fs from "node:fs";
import type { Coverage } from "./coverage";
import { type Finding, type Place, type Results, type Span, filesOf } from "./model";
import type { Locator } from "./locator";
import type { Job, Outcome } from "./outcome";
import { Snapshot } from "./snapshot";

export interface Picture {
  title: string;
  file: string;
}

export interface RunFacts {
  job: Job;
  /** "Confirm queue.c". */
  title: string;
  /** A later run with the same key replaces this one. */
  key: string;
  folder: string;
  /** Set if the project is one file, which was opened outside any workspace folder. */
  loneFile?: string | undefined;
  locator: Locator;
  results: Results;
  outcome: Outcome;
  /** Only the check of a function has it. */
  coverage?: Coverage | undefined;
  /** Whether an edit to that file may change what the run would find. */
  dependsOn(file: string): boolean;
  again(): Promise<void>;
}

export function readText(file: string): string {
  try {
    return fs.readFileSync(file, "utf8");
  } catch {
    return "";
  }
}

export class Run {
  /** The graphs that belong to no one finding, and those that do. */
  graphs: Picture[] = [];
  readonly interleavings = new Map<Finding, Picture>();
  private readonly snapshots = new Map<string, Snapshot>();
  private readonly files = new Map<Finding, string[]>();
  private readonly ofOtherText = new Set<Finding>();
  private readonly doubted = new Set<string>();
  private editedElsewhere = false;

  /** `textOf` gives a file as heddle read it, as far as that is known. */
  constructor(
    readonly facts: RunFacts,
    textOf: (file: string) => string = readText,
  ) {
    for (const finding of facts.results.findings) {
      const files = [...filesOf(finding)];
      this.files.set(finding, files);
      for (const file of files) {
        this.watch(file, textOf);
      }
      if (!this.fitsSnapshot(finding)) {
        this.ofOtherText.add(finding);
      }
    }
    for (const file of facts.coverage?.reach.keys() ?? []) {
      this.watch(file, textOf);
    }
  }

  get findings(): Finding[] {
    return this.facts.results.findings;
  }

  get watchedFiles(): string[] {
    return [...this.snapshots.keys()];
  }

  /** Whether the run as a whole, and so its verdict, is of older text. */
  get isOutdated(): boolean {
    return this.editedElsewhere || [...this.snapshots.values()].some((each) => each.isEdited);
  }

  /** Takes a snapshot, so that places in the file follow edits, and an undo is noticed. */
  watch(file: string, textOf: (file: string) => string = readText): void {
    if (!this.snapshots.has(file)) {
      this.snapshots.set(file, new Snapshot(textOf(file)));
    }
  }

  /** Returns whether that can have changed anything. */
  noteEdit(file: string, text: () => string): boolean {
    const snapshot = this.snapshots.get(file);
    if (snapshot) {
      snapshot.update(text());
      return true;
    }
    const isNews = !this.editedElsewhere && this.facts.dependsOn(file);
    this.editedElsewhere ||= isNews;
    return isNews;
  }

  /** Why the finding may no longer hold, or undefined while it is fresh. */
  staleness(finding: Finding): string | undefined {
    if (this.ofOtherText.has(finding)) {
      return "It was found in another version of the file, so its lines may be off.";
    }
    const isEdited = this.files.get(finding)?.some((file) => this.snapshots.get(file)?.isEdited);
    return isEdited ? "The code was edited since, so this may no longer hold." : undefined;
  }

  /** Notes that the snapshot of the file may not be the text that heddle read. */
  doubt(file: string): void {
    this.doubted.add(file);
  }

  /** Whether the file is as heddle read it, and has that span. */
  stillHolds(file: string, span: Span): boolean {
    const snapshot = this.snapshots.get(file);
    return !!snapshot && !snapshot.isEdited && !this.doubted.has(file) && snapshot.contains(span);
  }

  follow(place: Place): Place {
    return { ...place, ...this.snapshots.get(place.file ?? "")?.follow(place) };
  }

  private fitsSnapshot({ sides, lineHash }: Finding): boolean {
    const place = sides[0]?.place;
    const snapshot = this.snapshots.get(place?.file ?? "");
    return !place || !snapshot || !lineHash || snapshot.fitsLineHash(place.line, lineHash);
  }
}
