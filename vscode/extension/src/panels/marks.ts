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

function markOf([line, steps]: [number, Step[]]): vscode.DecorationOptions {
  const phrases = steps.map(({ thread, text }) => `${thread} ${text.replaceAll("`", "")}`);
  const range = new vscode.Range(line, 0, line, 0);
  return { range, renderOptions: { after: { contentText: phrases.join("; ") } } };
}

export class Marks implements vscode.Disposable {
  // The colours of a debugger's present and other frames.
  private readonly present = markType("editor.stackFrameHighlightBackground");
  private readonly others = markType("editor.focusedStackFrameHighlightBackground");

  /** With no entry, it takes the marks away. */
  draw(entry: Entry | undefined, current: number): void {
    const taken = entry?.finding.steps.slice(0, current + 1) ?? [];
    const standing = [...new Map(taken.map((step) => [step.thread, step])).values()];
    const last = taken.at(-1);
    for (const editor of vscode.window.visibleTextEditors) {
      const lines = new Map<number, Step[]>();
      for (const step of standing) {
        if (entry && step.place?.file === editor.document.fileName) {
          const { line } = entry.run.follow(step.place);
          const others = lines.get(line) ?? [];
          lines.set(line, step === last ? [step, ...others] : [...others, step]);
        }
      }
      const marks = (isPresent: boolean) =>
        [...lines].filter(([, [first]]) => (first === last) === isPresent).map(markOf);
      editor.setDecorations(this.present, marks(true));
      editor.setDecorations(this.others, marks(false));
    }
  }

  dispose(): void {
    this.present.dispose();
    this.others.dispose();
  }
}
