// What the user is shown when a run has ended, or a log has been opened.
import * as vscode from "vscode";
import type { GraphPanel } from "../panels/graph";
import type { WitnessPanel } from "../panels/witness";
import { usableFix } from "../results/repairs";
import type { Run } from "../results/run";
import { counted } from "../results/text";
import { showLog, tell } from "./messages";

function showResults(): Thenable<unknown> {
  return vscode.commands.executeCommand("heddle.results.focus");
}

function absences(run: Run): string {
  const count = run.findings.filter(({ sides }) => !sides[0]?.place?.file).length;
  return count ? `No file was found here for ${counted(count, "finding")}.` : "";
}

export function present(run: Run, witness: WitnessPanel, graph: GraphPanel): void {
  const { job, title, outcome, results } = run.facts;
  const [picture] = run.graphs;
  const finding = run.findings.find(
    ({ evidence, steps }) => evidence !== "candidate" && steps.length,
  );
  if (job === "check" && picture) {
    graph.show({ run, picture });
    if (results.isComplete) {
      return;
    }
  } else if (job === "import") {
    void showResults();
  } else if (finding) {
    // The user may be typing by now, so the focus stays where it is.
    void witness.show({ run, finding }, false);
  }
  const hasRepair = run.findings.some((each) => usableFix(run, each));
  const words = [
    `${title}: ${outcome.headline}.`,
    outcome.detail,
    hasRepair ? "Each repair is a quick fix on the line of its finding." : "",
    job === "check" && !picture ? "There is no lock order to draw." : "",
    run.isOutdated ? "That is for the files as they were on disk." : "",
    absences(run),
  ];
  const level =
    outcome.tone === "clean" || (job === "import" && results.isComplete) ? "info" : "warning";
  tell(level, words.filter(Boolean).join(" "), {
    "Show Results": showResults,
    "Show Log": showLog,
  });
}
