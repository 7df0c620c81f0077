// Reads the repair that a SARIF result carries.
//
// Invariant: a fix is taken whole or not at all, since a part of one was never checked.
import { listAt, member, ordinalAt, stringAt } from "./json";
import type { Edit, Fix } from "./model";
import { plainMessage } from "./text";

/** Gives the file on this machine that a URI of the log stands for. */
type FileOf = (uri: string) => string | undefined;

function readEdit(file: string | undefined, replacement: unknown): Edit | undefined {
  const [line, column, endLine, endColumn] = ["startLine", "startColumn", "endLine", "endColumn"]
    .map((key) => ordinalAt(replacement, "deletedRegion", key))
    .map((ordinal) => (ordinal ?? 0) - 1) as [number, number, number, number];
  const inserted = member(replacement, "insertedContent");
  const text = inserted === undefined ? "" : stringAt(inserted, "text");
  if (!file || text === undefined || Math.min(line, column, endLine, endColumn) < 0) {
    return undefined;
  }
  const isForward = (endLine - line || endColumn - column) >= 0;
  return isForward ? { file, line, column, endLine, endColumn, text } : undefined;
}

function readChange(change: unknown, fileOf: FileOf): (Edit | undefined)[] {
  const uri = stringAt(change, "artifactLocation", "uri");
  const file = uri === undefined ? undefined : fileOf(uri);
  const edits = listAt(change, "replacements").map((each) => readEdit(file, each));
  return edits.length ? edits : [undefined];
}

function overlap(edits: Edit[]): boolean {
  const sorted = [...edits].sort((a, b) => a.line - b.line || a.column - b.column);
  const latest = new Map<string, Edit>();
  return sorted.some((edit) => {
    const before = latest.get(edit.file);
    latest.set(edit.file, edit);
    return before && (edit.line - before.endLine || edit.column - before.endColumn) < 0;
  });
}

/** heddle gives a result one fix at most. */
export function readFix(result: unknown, fileOf: FileOf): Fix | undefined {
  const fix = member(result, "fixes", 0);
  const title = plainMessage(stringAt(fix, "description", "text") ?? "").trim();
  const given = listAt(fix, "artifactChanges").flatMap((change) => readChange(change, fileOf));
  const edits = given.filter((edit) => edit !== undefined);
  if (!title || edits.length === 0 || edits.length < given.length || overlap(edits)) {
    return undefined;
  }
  return { title, checks: stringAt(fix, "properties", "checks") ?? "", edits };
}
