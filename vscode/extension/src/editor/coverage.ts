// Shades the lines that the check of a function reached, and those that it did not.
import * as vscode from "vscode";
import { type CoveredLine, coveredLines } from "../results/coverage";
import type { Runs } from "./runs";

// The edges differ in style too, for those who can't tell the colours apart.
function shadeType(edge: string, style: string, background?: string) {
  return vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: background && new vscode.ThemeColor(background),
    borderColor: new vscode.ThemeColor(edge),
    borderStyle: style,
    borderWidth: "0 0 0 3px",
  });
}

function shadeOf(document: vscode.TextDocument, { line, meaning }: CoveredLine) {
  const hoverMessage = new vscode.MarkdownString().appendText(meaning);
  return { range: document.lineAt(line).range, hoverMessage };
}

export function registerCoverage(runs: Runs): vscode.Disposable {
  const types: Record<CoveredLine["state"], vscode.TextEditorDecorationType> = {
    reached: shadeType("testing.iconPassed", "solid"),
    never: shadeType("testing.iconFailed", "double", "diffEditor.removedLineBackground"),
    unknown: shadeType("testing.iconQueued", "dotted"),
  };
  const draw = () => {
    for (const editor of vscode.window.visibleTextEditors) {
      const { document } = editor;
      const lines = document.uri.scheme === "file" ? coveredLines(runs.all, document.fileName) : [];
      for (const [state, type] of Object.entries(types)) {
        const own = lines.filter((each) => each.state === state && each.line < document.lineCount);
        editor.setDecorations(
          type,
          own.map((each) => shadeOf(document, each)),
        );
      }
    }
  };
  return vscode.Disposable.from(
    ...Object.values(types),
    runs.onChange(draw),
    vscode.window.onDidChangeVisibleTextEditors(draw),
  );
}
