// Marks in the source where each thread stands at a step of a witness.
import * as vscode from "vscode";
import type { Entry } from "../editor/runs";
import type { Step } from "../results/model";

function markType(background: string | undefined): vscode.TextEditorDecorationType {
  return vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: background && new vscode.ThemeColor(background),
    after: { color: new vscode.ThemeColor("editorCodeLens.foreground"), margin: "0 0 0 2ch" },
  });
}

export class Marks implements vscode.Disposable {
  // The colours of a debugger's present and other frames.
  private readonly present = markType("editor.stackFrameHighlightBackground");
  private readonly others = markType("editor.focusedStackFrameHighlightBackground");

  /** With no entry, it takes the marks away. */
  draw(entry: Entry | undefined, current: number): void {
    const taken = entry?.finding.steps.slice(0, current + 1) ?? [];
    const last = taken.at(-1);
    const standing = [...new Map(taken.map((step) => [step.thread, step])).values()];
    for (const editor of vscode.window.visibleTextEditors) {
      const mark = ({ place, thread, text }: Step): vscode.DecorationOptions[] => {
        if (!entry || place?.file !== editor.document.fileName) {
          return [];
        }
        const { line } = entry.run.follow(place);
        const contentText = `${thread} ${text.replaceAll("`", "")}`;
        const range = new vscode.Range(line, 0, line, 0);
        return [{ range, renderOptions: { after: { contentText } } }];
      };
      editor.setDecorations(this.present, last ? mark(last) : []);
      editor.setDecorations(this.others, standing.filter((step) => step !== last).flatMap(mark));
    }
  }

  dispose(): void {
    this.present.dispose();
    this.others.dispose();
  }
}
