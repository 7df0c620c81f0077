// A webview beside the editor, opened when it is first needed.
//
// Invariant: its HTML is fixed text. Data reaches it by messages, and it can load nothing but its
// own script and style sheets.
import { randomBytes } from "node:crypto";
import * as vscode from "vscode";

export interface PageEvents<In> {
  /** The page has loaded, perhaps again after being hidden, and is empty. */
  ready(): void;
  message(message: In): unknown;
  closed?(): void;
}

function htmlOf(webview: vscode.Webview, folder: vscode.Uri, name: string): string {
  const nonce = randomBytes(16).toString("hex");
  const address = (file: string) =>
    webview.asWebviewUri(vscode.Uri.joinPath(folder, file)).toString();
  const policy = [
    "default-src 'none'",
    `style-src ${webview.cspSource}`,
    `script-src 'nonce-${nonce}'`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<link rel="stylesheet" href="${address(`${name}.css`)}">
</head>
<body><script nonce="${nonce}" src="${address(`${name}.js`)}"></script></body>
</html>`;
}

// Both pages share a column, so that the source keeps its own.
function panelColumn(): vscode.ViewColumn {
  const isOurs = ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputWebview && input.viewType.includes("heddle.");
  const group = vscode.window.tabGroups.all.find(({ tabs }) => tabs.some(isOurs));
  return group?.viewColumn ?? vscode.ViewColumn.Beside;
}

export class Page<Out, In extends { kind: string }> implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;

  constructor(
    private readonly extension: vscode.Uri,
    private readonly name: "witness" | "graph",
    private readonly events: PageEvents<In>,
  ) {}

  open(title: string, takesFocus: boolean): void {
    if (this.panel) {
      this.panel.title = title;
      this.panel.reveal(undefined, !takesFocus);
    } else {
      this.panel = this.create(title, takesFocus);
    }
  }

  post(message: Out): void {
    void this.panel?.webview.postMessage(message);
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private create(title: string, takesFocus: boolean): vscode.WebviewPanel {
    const folder = vscode.Uri.joinPath(this.extension, "dist", "pages");
    const panel = vscode.window.createWebviewPanel(
      `heddle.${this.name}`,
      title,
      { viewColumn: panelColumn(), preserveFocus: !takesFocus },
      {
        enableScripts: true,
        enableForms: false,
        enableFindWidget: true,
        localResourceRoots: [folder],
      },
    );
    panel.webview.onDidReceiveMessage((message: In) =>
      message.kind === "ready" ? this.events.ready() : this.events.message(message),
    );
    panel.onDidDispose(() => {
      this.panel = undefined;
      this.events.closed?.();
    });
    panel.webview.html = htmlOf(panel.webview, folder, this.name);
    return panel;
  }
}
