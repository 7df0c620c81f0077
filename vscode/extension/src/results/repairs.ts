// Decides which repairs may be applied.
//
// Invariant: a repair edits only C files of the project, and only as the run saw them.
import { isSourceFile } from "../tool/source";
import { isWithin } from "./locator";
import type { Edit, Finding, Fix } from "./model";
import type { Run } from "./run";

function mayEdit(run: Run, { sides, lineHash }: Finding, edit: Edit): boolean {
  const { job, folder, loneFile } = run.facts;
  const isOurs = loneFile ? edit.file === loneFile : isWithin(folder, edit.file);
  // All that ties a log to the text here is the line hash, which speaks of one file.
  const isTied = job !== "import" || (Boolean(lineHash) && edit.file === sides[0]?.place?.file);
  return isOurs && isTied && isSourceFile(edit.file) && run.stillHolds(edit.file, edit);
}

/** The finding's fix, while it may be applied. */
export function usableFix(run: Run, finding: Finding): Fix | undefined {
  const { fix } = finding;
  const isFresh = run.staleness(finding) === undefined;
  return isFresh && fix?.edits.every((edit) => mayEdit(run, finding, edit)) ? fix : undefined;
}
