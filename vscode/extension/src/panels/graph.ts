// The panel that shows one of heddle's graphs, and leads from its nodes to the source.
import type * as vscode from "vscode";
import { tell } from "../editor/messages";
import { reveal } from "../editor/reveal";
import type { Drawing } from "../editor/tree";
import { placeOfTooltip } from "../results/pictures";
import { readText } from "../results/run";
import { Page } from "./page";
import type { FromGraph, ToGraph } from "./protocol";

export class GraphPanel implements vscode.Disposable {
  private readonly page: Page<ToGraph, FromGraph>;
  private drawing: Drawing | undefined;

  constructor(extension: vscode.Uri) {
    this.page = new Page(extension, "graph", {
      ready: () => this.refresh(),
      message: ({ tooltip }: FromGraph) => this.jump(tooltip),
    });
  }

  show(drawing: Drawing): void {
    this.drawing = drawing;
    this.page.open(drawing.picture.title, true);
    this.refresh();
  }

  dispose(): void {
    this.page.dispose();
  }

  private refresh(): void {
    if (this.drawing) {
      const { title, file } = this.drawing.picture;
      this.page.post({ title, svg: readText(file) });
    }
  }

  private async jump(tooltip: string): Promise<void> {
    const run = this.drawing?.run;
    const place = run && placeOfTooltip(tooltip, run.facts.locator);
    if (run && place?.file) {
      await reveal(run.follow(place), false);
    } else if (place) {
      tell("info", `${place.name} is not in this workspace.`);
    }
  }
}
