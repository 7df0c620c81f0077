// Reads heddle's SARIF. A log may come from anyone, so nothing about its shape is taken on trust.
import { readFix } from "./fixes";
import { listAt, member, ordinalAt, stringAt } from "./json";
import { type Locator, pathOfUri } from "./locator";
import type { Finding, Notice, Place, Remark, Results, Stack, Step } from "./model";
import { wholeLine } from "./model";
import { causeOf, counted, plainMessage } from "./text";

const STANDING =
  /\. ((?:Confirmed:|Not proved:|A candidate |Found in a model |Predicted )[^.]*\.)$/;

function textOf(holder: unknown): string {
  return plainMessage(stringAt(holder, "message", "text") ?? "");
}

/** For each step of the code flows, how many before it they do not list. */
function gapsOf(result: unknown): number[] {
  const cut = /Left out after step (\d+): (\d+)/.exec(textOf(member(result, "codeFlows", 0)));
  const [cutFrom, cutCount] = [Number(cut?.[1] ?? 0), Number(cut?.[2] ?? 0)];
  const gaps: number[] = [];
  let gap = 0;
  let placed = 0;
  for (const step of listAt(result, "properties", "details", "steps")) {
    gap += ordinalAt(step, "leftOutBefore") ?? 0;
    const hasPlace = stringAt(step, "at") !== undefined;
    placed += hasPlace ? 1 : 0;
    if (hasPlace && (placed <= cutFrom || placed > cutFrom + cutCount)) {
      gaps.push(gap);
      gap = 0;
    } else {
      gap++;
    }
  }
  return gaps;
}

class RunReader {
  private readonly root: string;

  constructor(
    private readonly run: unknown,
    private readonly locator: Locator,
  ) {
    this.root = pathOfUri(stringAt(run, "originalUriBaseIds", "SRCROOT", "uri") ?? "");
  }

  findings(): Finding[] {
    return listAt(this.run, "results")
      .filter((result) => stringAt(result, "baselineState") !== "absent")
      .map((result) => this.finding(result));
  }

  notices(): Notice[] {
    return listAt(this.run, "invocations")
      .flatMap((invocation) => listAt(invocation, "toolExecutionNotifications"))
      .map((notification) => {
        const level = stringAt(notification, "level");
        return {
          level: level === "error" ? "skipped" : level === "note" ? "note" : "warning",
          text: textOf(notification),
          place: this.place(member(notification, "locations", 0)),
        };
      });
  }

  isComplete(): boolean {
    const failed = (each: unknown) => member(each, "executionSuccessful") === false;
    // SARIF leaves the results out when the tool did not get as far as making any.
    const hasResults = Array.isArray(member(this.run, "results"));
    return hasResults && !listAt(this.run, "invocations").some(failed);
  }

  private finding(result: unknown): Finding {
    const message = textOf(result) || "The log gives no message.";
    const standing = STANDING.exec(message)?.[1] ?? "";
    const sides = [...listAt(result, "locations"), ...listAt(result, "relatedLocations")];
    return {
      rule: stringAt(result, "ruleId") ?? "unknown",
      evidence: stringAt(result, "properties", "evidence") ?? "candidate",
      isDoubtful: stringAt(result, "level") === "note",
      title: message.slice(0, message.length - standing.length).trimEnd(),
      standing,
      sides: sides.map((side) => this.remark(side)),
      steps: this.steps(result),
      stacks: listAt(result, "stacks").map((stack) => this.stack(stack)),
      fingerprint: stringAt(result, "partialFingerprints", "heddleCause/v1"),
      lineHash: stringAt(result, "partialFingerprints", "primaryLocationLineHash"),
      schedule: stringAt(result, "properties", "schedule"),
      picture: stringAt(result, "properties", "picture"),
      fix: readFix(result, (uri) => this.locator.find(this.nameOf(uri))),
      noFix: stringAt(result, "properties", "noFix"),
    };
  }

  // The last code flow is the one that is split by thread.
  private steps(result: unknown): Step[] {
    const flows = listAt(listAt(result, "codeFlows").at(-1), "threadFlows");
    const ordered = flows.flatMap((flow) =>
      listAt(flow, "locations").map((entry) => ({
        order: ordinalAt(entry, "executionOrder") ?? 0,
        step: this.step(entry, stringAt(flow, "id")),
      })),
    );
    const steps = ordered.sort((a, b) => a.order - b.order).map((each) => each.step);
    const gaps = gapsOf(result);
    return steps.map((step, i) => ({ ...step, leftOutBefore: gaps[i] ?? 0 }));
  }

  private step(entry: unknown, id: string | undefined): Omit<Step, "leftOutBefore"> {
    const { text, place } = this.remark(member(entry, "location"));
    const thread = id ?? /^Thread (\S+) /.exec(text)?.[1] ?? "unknown";
    const subject = `Thread ${thread} `;
    return {
      thread,
      text: text.startsWith(subject) ? text.slice(subject.length).replace(/\.$/, "") : text,
      place,
      atFault: stringAt(entry, "importance") === "essential",
    };
  }

  private stack(stack: unknown): Stack {
    const frames = listAt(stack, "frames").map((frame) => this.remark(member(frame, "location")));
    return { title: textOf(stack), frames };
  }

  private remark(location: unknown): Remark {
    return { text: textOf(location), place: this.place(location) };
  }

  private nameOf(uri: string): string {
    const given = pathOfUri(uri);
    const isBelowRoot = this.root.endsWith("/") && given.startsWith(this.root);
    return isBelowRoot ? given.slice(this.root.length) : given;
  }

  private place(location: unknown): Place | undefined {
    const uri = stringAt(location, "physicalLocation", "artifactLocation", "uri");
    if (uri === undefined) {
      return undefined;
    }
    const name = this.nameOf(uri);
    const region = member(location, "physicalLocation", "region");
    const counting = (key: string, fallback: number) =>
      (ordinalAt(region, key) ?? fallback + 1) - 1;
    const line = counting("startLine", 0);
    return {
      name,
      file: this.locator.find(name),
      line,
      column: counting("startColumn", 0),
      endLine: Math.max(line, counting("endLine", line)),
      endColumn: counting("endColumn", wholeLine(line).endColumn),
    };
  }
}

function parseRuns(bytes: Uint8Array): unknown[] {
  let log: unknown;
  try {
    log = JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    throw new Error(`it is not JSON in UTF-8 (${causeOf(error)})`, { cause: error });
  }
  if (stringAt(log, "version") !== "2.1.0" || !Array.isArray(member(log, "runs"))) {
    throw new Error("it is not a SARIF 2.1.0 log");
  }
  return listAt(log, "runs");
}

/** Throws an error that names the cause if there is no run of heddle in `bytes`. */
export function readSarif(bytes: Uint8Array, locator: Locator): Results {
  const runs = parseRuns(bytes);
  const readers = runs
    .filter((run) => stringAt(run, "tool", "driver", "name") === "heddle")
    .map((run) => new RunReader(run, locator));
  if (readers.length === 0) {
    throw new Error("it holds no run of heddle");
  }
  const notices = readers.flatMap((reader) => reader.notices());
  if (readers.length < runs.length) {
    const text = `left out ${counted(runs.length - readers.length, "run")} of other tools`;
    notices.push({ level: "warning", text, place: undefined });
  }
  return {
    findings: readers.flatMap((reader) => reader.findings()),
    notices,
    isComplete:
      readers.every((reader) => reader.isComplete()) &&
      !notices.some((notice) => notice.level === "skipped"),
  };
}
