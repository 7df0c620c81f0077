// The graph page: a drawing that can be zoomed and dragged, whose nodes lead to the source.
import type { FromGraph, ToGraph } from "../src/panels/protocol";
import { button, element, iconButton } from "./dom";
import { copyDrawing } from "./drawing";

const NATURAL = 4 / 3; // Pixels to a point.
const SMALLEST_READABLE = 0.75;
const ZOOM_STEP = 1.25;

class GraphPage {
  private readonly scroller: HTMLElement;
  private scale = NATURAL;

  constructor(
    private readonly drawing: SVGSVGElement,
    private readonly send: (message: FromGraph) => void,
  ) {
    this.scroller = element("main", "", drawing);
    const hint = drawing.querySelector("[data-place]") ? "A node leads to its line." : "";
    const toolbar = element(
      "nav",
      "",
      iconButton("M3 8h10", "Zoom out (-)", () => this.zoom(this.scale / ZOOM_STEP)),
      iconButton("M3 8h10M8 3v10", "Zoom in (+)", () => this.zoom(this.scale * ZOOM_STEP)),
      element("span", "counter", hint),
      button("Fit", "Show it all (0)", () => this.zoom(this.fittingScale())),
    );
    document.body.replaceChildren(toolbar, this.scroller);
    this.listen();
    const widthScale = this.scroller.clientWidth / drawing.viewBox.baseVal.width;
    this.zoom(Math.min(NATURAL, Math.max(SMALLEST_READABLE, widthScale * 0.97)));
    this.scroller.scrollTo((this.scroller.scrollWidth - this.scroller.clientWidth) / 2, 0);
  }

  press(event: KeyboardEvent): void {
    if (event.altKey || event.ctrlKey || event.metaKey) {
      return;
    }
    if (event.key === "Enter") {
      this.jump(event);
    } else if (event.key === "0") {
      this.zoom(this.fittingScale());
    } else if (["+", "=", "-"].includes(event.key)) {
      this.zoom(event.key === "-" ? this.scale / ZOOM_STEP : this.scale * ZOOM_STEP);
    }
  }

  private listen(): void {
    const { scroller } = this;
    this.drawing.addEventListener("click", (event) => this.jump(event));
    this.drawing.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
      if (buttons === 1) {
        scroller.scrollBy(-movementX, -movementY);
      }
    });
    const wheel = (event: WheelEvent) => {
      if (event.ctrlKey || event.metaKey) {
        event.preventDefault();
        this.zoom(this.scale * ZOOM_STEP ** (-event.deltaY / 100));
      }
    };
    scroller.addEventListener("wheel", wheel, { passive: false });
  }

  private jump({ target }: Event): void {
    const node = target instanceof Element ? target.closest<SVGElement>("[data-place]") : null;
    if (node?.dataset.place) {
      this.drawing.querySelector(".chosen")?.classList.remove("chosen");
      node.classList.add("chosen");
      this.send({ kind: "jump", tooltip: node.dataset.place });
    }
  }

  private fittingScale(): number {
    const { width, height } = this.drawing.viewBox.baseVal;
    const { offsetWidth, offsetHeight } = this.scroller;
    return Math.min(NATURAL, 0.98 * Math.min(offsetWidth / width, offsetHeight / height));
  }

  // What is in the middle of the view stays there.
  private zoom(wanted: number): void {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.scroller;
    const scale = Math.min(Math.max(wanted, 0.02), 6);
    const growth = scale / this.scale;
    const { width, height } = this.drawing.viewBox.baseVal;
    this.scale = scale;
    this.drawing.setAttribute("width", String(width * scale));
    this.drawing.setAttribute("height", String(height * scale));
    this.scroller.scrollTo(
      (scrollLeft + clientWidth / 2) * growth - clientWidth / 2,
      (scrollTop + clientHeight / 2) * growth - clientHeight / 2,
    );
  }
}

function start(): void {
  const editor = acquireVsCodeApi();
  let page: GraphPage | undefined;
  window.addEventListener("message", ({ data }: MessageEvent<ToGraph>) => {
    const drawing = copyDrawing(data.svg);
    page = drawing && new GraphPage(drawing, (message) => editor.postMessage(message));
    if (drawing) {
      drawing.ariaLabel = data.title;
    } else {
      document.body.replaceChildren(element("p", "", "This graph is gone. Run the job again."));
    }
  });
  window.addEventListener("keydown", (event) => page?.press(event));
  editor.postMessage({ kind: "ready" });
}

start();
