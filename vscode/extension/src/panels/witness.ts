// The panel that steps through a finding, and moves the editor with it.
import * as vscode from "vscode";
import { tell } from "../editor/messages";
import { reveal } from "../editor/reveal";
import type { Entry, Runs } from "../editor/runs";
import { type Finding, type Remark, type Stack, brief } from "../results/model";
import { causeOf } from "../results/text";
import { Marks } from "./marks";
import { Page } from "./page";
import type { FromWitness, RemarkView, ToWitness, WitnessView } from "./protocol";

function groupsOf(finding: Finding): Stack[] {
  return [{ title: "At fault", frames: finding.sides }, ...finding.stacks];
}

function viewOf({ run, finding }: Entry, current: number): WitnessView {
  const remarkView = ({ text, place }: Remark): RemarkView => ({
    text,
    where: place ? brief(run.follow(place)) : "",
    isHere: place?.file !== undefined,
  });
  const { rule, evidence, title, standing, steps, schedule } = finding;
  return {
    ...{ kind: "witness", rule, evidence, title, standing, current },
    staleness: run.staleness(finding) ?? "",
    steps: steps.map((step) => ({
      ...remarkView(step),
      thread: step.thread,
      atFault: step.atFault,
      leftOutBefore: step.leftOutBefore,
    })),
    groups: groupsOf(finding).map(({ title, frames }) => ({
      title,
      remarks: frames.map(remarkView),
    })),
    canReplay: schedule !== undefined && vscode.workspace.isTrusted,
    hasPicture: run.interleavings.has(finding),
  };
}

export class WitnessPanel implements vscode.Disposable {
  private readonly page: Page<ToWitness, FromWitness>;
  private readonly marks = new Marks();
  private readonly listeners: vscode.Disposable[];
  private entry: Entry | undefined;
  private current = 0;

  constructor(extension: vscode.Uri, runs: Runs) {
    this.page = new Page(extension, "witness", {
      ready: () => this.refresh(),
      message: (message: FromWitness) => this.answer(message),
      closed: () => this.setEntry(undefined),
    });
    const isGone = () => this.entry && !runs.all.includes(this.entry.run);
    this.listeners = [
      // A run that replaces this one has shown its own witness by the next turn, if it has any.
      runs.onChange(() => setTimeout(() => (isGone() ? this.page.dispose() : this.refresh()))),
      vscode.window.onDidChangeVisibleTextEditors(() => this.marks.draw(this.entry, this.current)),
    ];
  }

  /** Unless the user `asked` for it, the cursor and the focus stay where they are. */
  async show(entry: Entry, asked: boolean): Promise<void> {
    this.current = 0;
    this.setEntry(entry);
    if (asked) {
      await this.goTo(entry.finding.steps[0] ?? entry.finding.sides[0], false);
    }
    const noun = entry.finding.evidence === "candidate" ? "Candidate" : "Witness";
    this.page.open(`${noun}: ${entry.finding.rule}`, asked);
    this.refresh();
  }

  advance(steps: number): Promise<void> {
    return this.select(this.current + steps);
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners, this.page, this.marks).dispose();
  }

  private setEntry(entry: Entry | undefined): void {
    this.entry = entry;
    void vscode.commands.executeCommand("setContext", "heddle.witnessOpen", entry !== undefined);
    this.marks.draw(entry, this.current);
  }

  private refresh(): void {
    if (this.entry) {
      this.page.post(viewOf(this.entry, this.current));
      this.marks.draw(this.entry, this.current);
    }
  }

  private async select(index: number, isKnownToPage = false): Promise<void> {
    const step = this.entry?.finding.steps[index];
    if (step) {
      this.current = index;
      if (!isKnownToPage) {
        this.page.post({ kind: "current", current: index });
      }
      await this.goTo(step, false);
      this.marks.draw(this.entry, this.current);
    }
  }

  private async goTo(remark: Remark | undefined, takesFocus: boolean): Promise<void> {
    if (this.entry && remark?.place) {
      await reveal(this.entry.run.follow(remark.place), takesFocus).catch((error: unknown) =>
        tell("warning", causeOf(error)),
      );
    }
  }

  private answer(message: FromWitness): unknown {
    if (!this.entry) {
      return undefined;
    }
    const { run, finding } = this.entry;
    switch (message.kind) {
      case "select":
        return this.select(message.step, true);
      case "edit":
        return this.goTo(finding.steps[this.current], true);
      case "remark":
        return this.goTo(groupsOf(finding)[message.group]?.frames[message.remark], false);
      case "replay":
        return vscode.commands.executeCommand("heddle.replay", this.entry);
      case "picture": {
        const picture = run.interleavings.get(finding);
        return picture && vscode.commands.executeCommand("heddle.showGraph", { run, picture });
      }
    }
  }
}
