// The witness page: a lane for each thread, and a row for each step.
import type {
  FromWitness,
  RemarkView,
  StepView,
  ToWitness,
  WitnessView,
} from "../src/panels/protocol";
import { counted } from "../src/results/text";
import { button, element, iconButton, withCode } from "./dom";
import { lanesOf, stepAfterKey } from "./moves";

type Send = (message: FromWitness) => void;

function whereOf({ where, isHere }: RemarkView): HTMLElement {
  const made = element("span", isHere ? "where" : "where absent", where);
  made.title = isHere ? "" : "This file is not in the workspace.";
  return made;
}

class WitnessPage {
  private readonly threads: string[];
  private readonly cells: HTMLElement[];
  private readonly counter = element("span", "counter");
  private readonly lanes = element("div", "lanes");
  private readonly back = [
    iconButton("M3 3h10M8 14V6M4.5 9.5 8 6l3.5 3.5", "First step (Home)", () => this.select(0)),
    iconButton("M8 13V3M4 7l4-4 4 4", "Previous step (↑)", () => this.select(this.current - 1)),
  ];
  private readonly forth = [
    iconButton("M8 3v10M4 9l4 4 4-4", "Next step (↓)", () => this.select(this.current + 1)),
    iconButton("M3 13h10M8 2v8M4.5 6.5 8 10l3.5-3.5", "Last step (End)", () =>
      this.select(this.cells.length - 1),
    ),
  ];
  private current = 0;

  constructor(
    private readonly view: WitnessView,
    private readonly send: Send,
  ) {
    this.threads = view.steps.map((step) => step.thread);
    this.cells = view.steps.map((step, index) => this.cell(step, index));
    this.fillLanes();
    const scroller = element("main", "", this.lanes, ...this.groups());
    document.body.replaceChildren(this.header(), this.toolbar(), scroller);
    this.mark(view.current);
  }

  mark(current: number): void {
    this.current = current;
    this.cells.forEach((cell, index) => {
      cell.classList.toggle("future", index > current);
      cell.ariaSelected = String(index === current);
    });
    const count = this.cells.length;
    this.counter.textContent = count ? `Step ${current + 1} of ${count}` : "No steps";
    // Not `disabled`, which would swallow the keys while such a button has the focus.
    this.back.forEach((each) => (each.ariaDisabled = String(current <= 0)));
    this.forth.forEach((each) => (each.ariaDisabled = String(current >= count - 1)));
    this.lanes.setAttribute("aria-activedescendant", `step${current}`);
    this.cells[current]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  press(event: KeyboardEvent): void {
    if (event.altKey || event.ctrlKey || event.metaKey) {
      return;
    }
    const step = stepAfterKey(this.threads, this.current, event);
    if (step !== undefined) {
      event.preventDefault();
      this.select(step);
    } else if (event.key === "Enter" && !(event.target instanceof HTMLButtonElement)) {
      this.send({ kind: "edit" });
    }
  }

  private select(step: number): void {
    if (this.cells[step]) {
      this.mark(step);
      this.send({ kind: "select", step });
    }
  }

  private header(): HTMLElement {
    const { rule, evidence, title, standing, staleness } = this.view;
    const badge = element("span", evidence === "confirmed" ? "badge confirmed" : "badge", rule);
    return element(
      "header",
      "",
      element("h1", "", ...withCode(title)),
      element("p", "standing", badge, standing || evidence),
      staleness && element("p", "stale", staleness),
    );
  }

  private toolbar(): HTMLElement {
    const { canReplay, hasPicture } = this.view;
    this.counter.role = "status";
    const picture = button("Picture", "Draw the interleaving", () =>
      this.send({ kind: "picture" }),
    );
    const replay = button("Replay", "Run the program by this schedule", () =>
      this.send({ kind: "replay" }),
    );
    const extras = [hasPicture ? picture : "", canReplay ? replay : ""];
    return element("nav", "", ...this.back, ...this.forth, this.counter, ...extras);
  }

  private cell(step: StepView, index: number): HTMLElement {
    const words = element("span", "words", ...withCode(step.text));
    const cell = element("div", step.atFault ? "step fault" : "step", words, whereOf(step));
    if (step.leftOutBefore) {
      cell.prepend(element("span", "gap", `after ${counted(step.leftOutBefore, "other step")}`));
    }
    cell.id = `step${index}`;
    cell.role = "option";
    cell.ariaLabel = `${index + 1}: ${step.thread} ${step.text}, ${step.where}`;
    cell.addEventListener("click", () => this.select(index));
    cell.addEventListener("dblclick", () => this.send({ kind: "edit" }));
    return cell;
  }

  private fillLanes(): void {
    const names = lanesOf(this.threads);
    const columns = new Map(names.map((name, lane) => [name, lane + 2]));
    const put = (part: HTMLElement, row: number, column: number, rows = 1) => {
      part.style.gridArea = `${row} / ${column} / span ${rows}`;
      this.lanes.append(part);
    };
    this.lanes.role = "listbox";
    this.lanes.ariaLabel = "The steps";
    this.lanes.tabIndex = 0;
    this.lanes.style.setProperty("--lanes", String(names.length));
    columns.forEach((column, name) => {
      put(element("div", "rail"), 2, column, this.cells.length);
      put(element("div", "thread", name), 1, column);
    });
    this.cells.forEach((cell, index) => {
      put(element("div", "number", String(index + 1)), index + 2, 1);
      put(cell, index + 2, columns.get(this.threads[index] ?? "") ?? 2);
    });
  }

  private groups(): HTMLElement[] {
    return this.view.groups.map(({ title, remarks }, group) => {
      const rows = remarks.map((view, remark) => {
        const words = element("span", "words", ...withCode(view.text));
        const row = element("button", "remark", words, whereOf(view));
        row.addEventListener("click", () => this.send({ kind: "remark", group, remark }));
        return row;
      });
      const section = element("section", "", element("h2", "", title.replace(/\.$/, "")));
      rows.forEach((row) => section.append(row));
      return section;
    });
  }
}

function start(): void {
  const editor = acquireVsCodeApi();
  let page: WitnessPage | undefined;
  let shown = "";
  window.addEventListener("message", ({ data }: MessageEvent<ToWitness>) => {
    const content = JSON.stringify({ ...data, current: 0 });
    // Drawing the same again would lose the scrolling and the focus.
    if (data.kind === "current" || content === shown) {
      page?.mark(data.current);
    } else {
      shown = content;
      page = new WitnessPage(data, (message) => editor.postMessage(message));
    }
  });
  window.addEventListener("keydown", (event) => page?.press(event));
  editor.postMessage({ kind: "ready" });
}

start();
