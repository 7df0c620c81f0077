// Keeps one server running for each project that has C files, under its present settings.
import * as vscode from "vscode";
import { causeOf } from "../results/text";
import { serverArguments } from "../tool/arguments";
import { MissingError } from "../tool/launch";
import { tellFailure } from "./messages";
import type { Problems } from "./problems";
import { type Project, folderProjects, launchOf, projectOf, settingsOf } from "./project";
import { Server, type ServerStatus } from "./server";

const MOST_REVIVALS = 3;

export type Standing = ServerStatus | { state: "missing" | "off"; message: string };

interface Slot {
  /** What the server was started with; it is restarted when this changes. */
  signature: string;
  server: Server | undefined;
  standing: Standing;
  revivals: number;
}

function failed(message: string): Standing {
  return { state: "failed", message, findings: 0, skipped: 0 };
}

function planServer(project: Project) {
  try {
    const settings = settingsOf(project);
    if (!settings.enable) {
      return { signature: "off" };
    }
    const command = { launch: launchOf(settings), args: serverArguments(settings, project.file) };
    return { signature: JSON.stringify(command), command };
  } catch (error) {
    return { signature: causeOf(error), error };
  }
}

export class Servers {
  private readonly slots = new Map<string, Slot>();
  private readonly withSources = new Set<string>();
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onChange = this.changes.event;
  private queue = Promise.resolve();
  private isClosed = false;
  private readonly listeners = [
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("heddle")) {
        void this.reconcile();
      }
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(() => this.reconcile()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => this.reconcile()),
    vscode.workspace.onDidOpenTextDocument((document) => this.noteDocument(document)),
    vscode.workspace.onDidCloseTextDocument((document) => this.noteDocument(document)),
  ];

  constructor(
    private readonly problems: Problems,
    private readonly log: vscode.OutputChannel,
  ) {
    void this.reconcile();
  }

  standingOf(project: Project): Standing | undefined {
    return this.slots.get(project.key)?.standing;
  }

  restart(): Promise<void> {
    for (const slot of this.slots.values()) {
      slot.signature = "";
      slot.revivals = 0;
    }
    return this.reconcile();
  }

  close(): Promise<void> {
    this.isClosed = true;
    vscode.Disposable.from(...this.listeners).dispose();
    return this.reconcile();
  }

  private noteDocument({ uri }: vscode.TextDocument): void {
    if (uri.scheme === "file" && uri.path.endsWith(".c")) {
      void this.reconcile();
    }
  }

  private async wantedProjects(): Promise<Project[]> {
    const open = vscode.workspace.textDocuments
      .filter(({ uri }) => uri.scheme === "file" && uri.path.endsWith(".c"))
      .map(({ uri }) => projectOf(uri));
    const folders = folderProjects();
    for (const { key, folder } of folders.filter(({ key }) => !this.withSources.has(key))) {
      const pattern = new vscode.RelativePattern(folder, "**/*.c");
      const isOpen = open.some((project) => project.key === key);
      if (isOpen || (await vscode.workspace.findFiles(pattern, undefined, 1)).length) {
        this.withSources.add(key);
      }
    }
    return folders.length ? folders.filter(({ key }) => this.withSources.has(key)) : open;
  }

  // One at a time, so that quick changes can't leave two servers on one folder.
  private reconcile(): Promise<void> {
    this.queue = this.queue
      .then(() => this.reconcileNow())
      .catch((error: unknown) => this.log.appendLine(causeOf(error)));
    return this.queue;
  }

  private async reconcileNow(): Promise<void> {
    const projects = this.isClosed ? [] : await this.wantedProjects();
    for (const [key, slot] of this.slots) {
      if (!projects.some((project) => project.key === key)) {
        this.slots.delete(key);
        await slot.server?.stop();
      }
    }
    for (const project of projects) {
      const old = this.slots.get(project.key);
      const plan = planServer(project);
      if (old?.signature !== plan.signature) {
        await old?.server?.stop();
        this.slots.set(project.key, this.open(project, plan, old?.revivals ?? 0));
      }
    }
    this.changes.fire();
  }

  private open(project: Project, plan: ReturnType<typeof planServer>, revivals: number): Slot {
    const { signature, command, error } = plan;
    const standing = { state: "off", message: "Turned off by heddle.enable." } as const;
    const slot: Slot = { signature, server: undefined, standing, revivals };
    if (error) {
      const message = causeOf(error);
      slot.standing =
        error instanceof MissingError ? { state: "missing", message } : failed(message);
      this.log.appendLine(message);
      tellFailure("heddle did not start", error);
    } else if (command) {
      this.log.appendLine(
        `Starting ${JSON.stringify([command.launch.executable, ...command.args])}`,
      );
      slot.standing = { state: "analysing", message: "Starting.", findings: 0, skipped: 0 };
      slot.server = new Server(project, command, this.problems, this.log, {
        status: (status) => this.update(slot, status),
        died: (cause, hadStarted) => this.mourn(slot, cause, hadStarted),
      });
    }
    return slot;
  }

  private update(slot: Slot, standing: Standing): void {
    slot.standing = standing;
    this.changes.fire();
  }

  private mourn(slot: Slot, cause: string, hadStarted: boolean): void {
    this.log.appendLine(`The server stopped: ${cause}`);
    this.update(slot, failed(cause));
    if (hadStarted && slot.revivals++ < MOST_REVIVALS) {
      slot.signature = "";
      void this.reconcile();
    } else {
      void slot.server?.stop();
      tellFailure(hadStarted ? "heddle keeps stopping" : "heddle did not start", cause);
    }
  }
}
