// Squiggles and the Problems view, from the servers' diagnostics and the runs' findings.
//
// Invariant: one cause has one squiggle. A fresh finding of a run takes the place of the server's,
// and gives it back once the code is edited.
import * as vscode from "vscode";
import { type Claim, claimOf, isSameCause } from "../results/doubles";
import { stringAt } from "../results/json";
import { type Finding, type Span, isConfirmed } from "../results/model";
import type { Project } from "./project";
import type { Entry, Runs } from "./runs";

interface Squiggle {
  uri: vscode.Uri;
  diagnostic: vscode.Diagnostic;
  claim: Claim;
  entry?: Entry;
}

export function rangeOf({ line, column, endLine, endColumn }: Span): vscode.Range {
  return new vscode.Range(line, column, endLine, endColumn);
}

function staticSquiggle(uri: vscode.Uri, diagnostic: vscode.Diagnostic): Squiggle {
  const related = diagnostic.relatedInformation?.map((each) => each.location) ?? [];
  const places = [{ uri, range: diagnostic.range }, ...related].map(({ uri, range }) => ({
    file: uri.fsPath,
    line: range.start.line,
    column: range.start.character,
    endLine: range.end.line,
    endColumn: range.end.character,
  }));
  const { code } = diagnostic;
  const rule = String(typeof code === "object" ? code.value : code);
  const fingerprint = stringAt(diagnostic, "data", "fingerprint");
  return { uri, diagnostic, claim: { rule, fingerprint, places } };
}

function severityOf({ run, finding }: Entry): vscode.DiagnosticSeverity {
  if (run.staleness(finding) !== undefined || finding.isDoubtful) {
    return vscode.DiagnosticSeverity.Information;
  }
  return isConfirmed(finding) ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Warning;
}

function runSquiggle(entry: Entry): Squiggle[] {
  const { run, finding } = entry;
  const sides = finding.sides.flatMap(({ text, place }) =>
    place?.file ? [{ text, uri: vscode.Uri.file(place.file), place: run.follow(place) }] : [],
  );
  const [first] = sides;
  if (!first) {
    return [];
  }
  const message = `${finding.title} ${run.staleness(finding) ?? finding.standing}`.trimEnd();
  const diagnostic = new vscode.Diagnostic(rangeOf(first.place), message, severityOf(entry));
  diagnostic.source = "heddle";
  diagnostic.code = finding.rule;
  diagnostic.relatedInformation = sides.map(
    ({ text, uri, place }) =>
      new vscode.DiagnosticRelatedInformation(new vscode.Location(uri, rangeOf(place)), text),
  );
  const places = sides.map((side) => side.place);
  return [{ uri: first.uri, diagnostic, claim: claimOf(finding, places), entry }];
}

/** Squiggles by their lines and fingerprints, so that thousands can be searched for doubles. */
class Shown {
  readonly all: Squiggle[] = [];
  private readonly index = new Map<string, Squiggle[]>();

  add(squiggle: Squiggle): void {
    this.all.push(squiggle);
    for (const key of this.keysOf(squiggle)) {
      const list = this.index.get(key) ?? [];
      list.push(squiggle);
      this.index.set(key, list);
    }
  }

  hasDoubleOf(squiggle: Squiggle): boolean {
    // One source has merged its own causes already.
    const isDouble = (other: Squiggle) =>
      other.entry?.run !== squiggle.entry?.run && isSameCause(other.claim, squiggle.claim);
    return this.keysOf(squiggle).some((key) => this.index.get(key)?.some(isDouble));
  }

  private keysOf({ claim }: Squiggle): string[] {
    const lines = claim.places.map(({ file = "", line }) => `${file}:${line}`);
    return claim.fingerprint ? [claim.fingerprint, ...lines] : lines;
  }
}

export class Problems implements vscode.Disposable {
  private readonly collection = vscode.languages.createDiagnosticCollection("heddle");
  /** By project, and then by file. */
  private readonly statics = new Map<string, Map<string, Squiggle[]>>();
  private readonly seenByServer = new WeakSet<Finding>();
  private shown = new Shown();
  private readonly published = new Map<string, string>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly runs: Runs) {
    runs.onChange(() => this.publishSoon());
  }

  setStatic(project: Project, uri: vscode.Uri, diagnostics: vscode.Diagnostic[]): void {
    const owner = vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath;
    // A folder within this one has a server of its own.
    if (owner?.startsWith(`${project.folder}/`)) {
      return;
    }
    const files = this.statics.get(project.key) ?? new Map<string, Squiggle[]>();
    const squiggles = diagnostics.map((diagnostic) => staticSquiggle(uri, diagnostic));
    this.statics.set(project.key, files.set(uri.fsPath, squiggles));
    // Even the same diagnostics must be set again: the editor has moved theirs with the text.
    this.published.set(uri.fsPath, "");
    this.publishSoon();
  }

  forget(project: Project): void {
    this.statics.delete(project.key);
    this.publishSoon();
  }

  /** The server's diagnostics there, even those that a finding hides. */
  staticAt(uri: vscode.Uri, range: vscode.Range): vscode.Diagnostic[] {
    return [...this.statics.values()]
      .flatMap((files) => files.get(uri.fsPath) ?? [])
      .map((squiggle) => squiggle.diagnostic)
      .filter((diagnostic) => diagnostic.range.intersection(range));
  }

  /** The faults that are shown on the lines of `range`. The server's notices are none. */
  shownAt(uri: vscode.Uri, { start, end }: vscode.Range): Squiggle[] {
    return this.shown.all.filter(
      ({ uri: { fsPath }, diagnostic: { range }, claim, entry }) =>
        (entry ?? claim.fingerprint) &&
        fsPath === uri.fsPath &&
        range.start.line <= end.line &&
        start.line <= range.end.line,
    );
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.collection.dispose();
  }

  // A server sends one message a file.
  private publishSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.shown = this.choose();
      this.publish();
    }, 10);
  }

  private choose(): Shown {
    const ofRuns = this.runs.entries
      .flatMap(runSquiggle)
      .sort((a, b) => a.diagnostic.severity - b.diagnostic.severity);
    const isStale = ({ entry }: Squiggle) => entry?.run.staleness(entry.finding) !== undefined;
    const ofServers = [...this.statics.values()].flatMap((files) => [...files.values()].flat());
    this.noteSeen(ofRuns, ofServers);
    // Where the server could see a fault, its silence after an edit means that it was mended.
    const lingers = (each: Squiggle) =>
      isStale(each) && !(each.entry && this.seenByServer.has(each.entry.finding));
    const fresh = ofRuns.filter((each) => !isStale(each));
    const shown = new Shown();
    for (const squiggle of [...fresh, ...ofServers, ...ofRuns.filter(lingers)]) {
      if (!shown.hasDoubleOf(squiggle)) {
        shown.add(squiggle);
      }
    }
    return shown;
  }

  private noteSeen(ofRuns: Squiggle[], ofServers: Squiggle[]): void {
    const statics = new Shown();
    ofServers.forEach((squiggle) => statics.add(squiggle));
    for (const squiggle of ofRuns) {
      if (squiggle.entry && statics.hasDoubleOf(squiggle)) {
        this.seenByServer.add(squiggle.entry.finding);
      }
    }
  }

  // Setting a file's diagnostics again would move its squiggles back while the user types.
  private publish(): void {
    const byFile = new Map<string, vscode.Diagnostic[]>();
    for (const file of this.published.keys()) {
      byFile.set(file, []);
    }
    for (const { uri, diagnostic } of this.shown.all) {
      const list = byFile.get(uri.fsPath) ?? [];
      list.push(diagnostic);
      byFile.set(uri.fsPath, list);
    }
    for (const [file, diagnostics] of byFile) {
      const signature = JSON.stringify(diagnostics.map((each) => Object.values(each) as unknown));
      if (this.published.get(file) !== signature) {
        this.published.set(file, signature);
        this.collection.set(vscode.Uri.file(file), diagnostics);
      }
    }
  }
}
