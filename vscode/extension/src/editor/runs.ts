// The runs whose results are on show, kept up to date with edits in the editor and on disk.
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import type { Finding } from "../results/model";
import { type Run, readText } from "../results/run";
import { isSourceFile } from "../tool/source";

const SETTLING_MILLISECONDS = 120;

export interface Entry {
  run: Run;
  finding: Finding;
}

export function presentText(file: string): string {
  const isIt = ({ uri }: vscode.TextDocument) => uri.scheme === "file" && uri.fsPath === file;
  const document = vscode.workspace.textDocuments.find(isIt);
  return document?.isDirty ? document.getText() : readText(file);
}

export class Runs implements vscode.Disposable {
  /** Newest first. */
  private runs: Run[] = [];
  private scratch: string | undefined;
  private readonly edited = new Set<string>();
  private timer: NodeJS.Timeout | undefined;
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onChange = this.changes.event;
  private readonly edits = new vscode.EventEmitter<string>();
  /** Fires with each C file that changes, whether or not a run speaks of it. */
  readonly onEdit = this.edits.event;
  private readonly watcher = vscode.workspace.createFileSystemWatcher("**/*.[chi]");
  private readonly listeners = [
    this.watcher,
    this.watcher.onDidCreate((uri) => this.noteEdit(uri)),
    this.watcher.onDidChange((uri) => this.noteEdit(uri)),
    this.watcher.onDidDelete((uri) => this.noteEdit(uri)),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length) {
        this.noteEdit(document.uri);
      }
    }),
  ];

  get all(): readonly Run[] {
    return this.runs;
  }

  get entries(): Entry[] {
    return this.runs.flatMap((run) => run.findings.map((finding) => ({ run, finding })));
  }

  /** A new folder for a run's graphs, which lasts until the extension ends. */
  makeFolder(): string {
    if (!this.scratch || !fs.existsSync(this.scratch)) {
      this.scratch = fs.mkdtempSync(path.join(os.tmpdir(), "heddle-vscode-"));
    }
    return fs.mkdtempSync(path.join(this.scratch, "run-"));
  }

  add(run: Run): void {
    for (const file of run.watchedFiles) {
      run.noteEdit(file, () => presentText(file));
    }
    this.runs = [run, ...this.runs.filter((old) => old.facts.key !== run.facts.key)];
    this.announce();
  }

  clear(): void {
    this.runs = [];
    this.announce();
  }

  announce(): void {
    void vscode.commands.executeCommand("setContext", "heddle.hasResults", this.runs.length > 0);
    this.changes.fire();
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(...this.listeners).dispose();
    if (this.scratch) {
      fs.rmSync(this.scratch, { recursive: true, force: true });
    }
  }

  private noteEdit({ scheme, fsPath }: vscode.Uri): void {
    if (scheme !== "file") {
      return;
    }
    if (isSourceFile(fsPath)) {
      this.edits.fire(fsPath);
    }
    this.edited.add(fsPath);
    this.timer ??= setTimeout(() => this.applyEdits(), SETTLING_MILLISECONDS);
  }

  private applyEdits(): void {
    const effects = [...this.edited].flatMap((file) =>
      this.runs.map((run) => run.noteEdit(file, () => presentText(file))),
    );
    this.edited.clear();
    this.timer = undefined;
    if (effects.includes(true)) {
      this.changes.fire();
    }
  }
}
