// One `heddle lsp` process and its client, from start to end. A restart makes a new one.
import type { ChildProcess } from "node:child_process";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { causeOf } from "../results/text";
import type { Launch } from "../tool/launch";
import { describeFailure, end, readErrors, start } from "../tool/process";
import type { Problems } from "./problems";
import { type Project, projectOf } from "./project";
import { askingForReason } from "./suppress";

const SHUTDOWN_MILLISECONDS = 1500;

export interface ServerStatus {
  state: "analysing" | "ready" | "failed";
  message: string;
  findings: number;
  skipped: number;
}

export interface ServerEvents {
  status(status: ServerStatus): void;
  /** The process ended without being asked to. */
  died(cause: string, hadStarted: boolean): void;
}

// The stock client answers one failure with several notifications, none of which names the cause.
class QuietClient extends lsp.LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

function selectorOf(project: Project): lsp.DocumentSelector {
  // By name and not by language, since VS Code takes a `.h` file for C++.
  const pattern = new vscode.RelativePattern(
    project.folder,
    project.file ? "*.[ch]" : "**/*.[chi]",
  );
  // The client hands the pattern on to VS Code as it is. A string would make the folder a glob.
  return [{ scheme: "file", pattern: pattern as unknown as string }];
}

export class Server {
  private readonly client: lsp.LanguageClient;
  private child: ChildProcess | undefined;
  private hadStarted = false;
  private isStopping = false;

  constructor(
    private readonly project: Project,
    command: { launch: Launch; args: string[] },
    private readonly problems: Problems,
    private readonly log: vscode.OutputChannel,
    private readonly events: ServerEvents,
  ) {
    const connect = () => Promise.resolve(this.spawn(command.launch, command.args));
    this.client = new QuietClient("heddle", "heddle", connect, {
      documentSelector: selectorOf(project),
      workspaceFolder: { uri: vscode.Uri.file(project.folder), name: project.name, index: 0 },
      outputChannel: log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
        closed: () => ({ action: lsp.CloseAction.DoNotRestart, handled: true }),
      },
      middleware: this.middleware(),
    });
    this.client.onNotification("heddle/status", (status: ServerStatus) => {
      if (!this.isStopping) {
        events.status(status);
      }
    });
    this.client.start().then(
      () => (this.hadStarted = true),
      (error: unknown) => log.appendLine(`The server did not start: ${causeOf(error)}`),
    );
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    this.problems.forget(this.project);
    if (this.client.isRunning()) {
      await this.client.dispose(SHUTDOWN_MILLISECONDS).catch(() => undefined);
    }
    if (this.child) {
      await end(this.child, SHUTDOWN_MILLISECONDS);
    }
  }

  private spawn(launch: Launch, args: string[]): lsp.StreamInfo {
    if (this.isStopping) {
      throw new Error("it was stopped first");
    }
    const child = (this.child = start(launch, args));
    const lastErrors = readErrors(child, {
      progress: () => undefined,
      log: (line) => this.log.appendLine(line),
    });
    child.on("error", (error) => lastErrors.push(`heddle: error: ${error.message}`));
    child.on("close", (code, signal) => {
      if (!this.isStopping) {
        this.events.died(describeFailure(code ?? signal ?? 0, lastErrors), this.hadStarted);
      }
    });
    return { reader: child.stdout, writer: child.stdin };
  }

  private middleware(): lsp.Middleware {
    // A folder may lie within another, and then only the inner one answers.
    const owns = (document: vscode.TextDocument) =>
      this.project.file !== undefined || projectOf(document.uri).key === this.project.key;
    return {
      handleDiagnostics: (uri, diagnostics) => {
        if (!this.isStopping) {
          this.problems.setStatic(this.project, uri, diagnostics);
        }
      },
      provideHover: (document, position, token, next) =>
        owns(document) ? next(document, position, token) : undefined,
      provideCodeActions: async (document, range, context, token, next) => {
        if (!owns(document)) {
          return undefined;
        }
        // The server knows its own diagnostics, and not those of a run that took their place.
        const diagnostics = this.problems.staticAt(document.uri, range);
        const actions = await next(document, range, { ...context, diagnostics }, token);
        return actions?.map((action) => askingForReason(action, document));
      },
    };
  }
}
