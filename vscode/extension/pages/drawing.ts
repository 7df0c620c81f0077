// Copies an SVG into the page.
//
// Invariant: only shapes, text and their geometry are copied, so nothing in it can run or load.
import { roleOf } from "./colours";
import { SVG } from "./dom";

const XLINK = "http://www.w3.org/1999/xlink";
const SHAPES = new Set(["svg", "g", "a", "path", "polygon", "polyline", "ellipse", "text"]);
const GEOMETRY = [
  ...["viewBox", "transform", "d", "points", "cx", "cy", "rx", "ry", "x", "y"],
  ...["text-anchor", "font-size", "font-family", "font-weight", "stroke-width", "stroke-dasharray"],
];

function makeLink(link: SVGElement, tooltip: string): void {
  link.dataset.place = tooltip;
  link.tabIndex = 0;
  link.role = "link";
  link.appendChild(document.createElementNS(SVG, "title")).textContent = tooltip;
}

function copy(source: Element): SVGElement {
  const made = document.createElementNS(SVG, source.localName === "a" ? "g" : source.localName);
  for (const name of GEOMETRY.filter((each) => source.hasAttribute(each))) {
    made.setAttribute(name, source.getAttribute(name) ?? "");
  }
  for (const paint of ["fill", "stroke"].filter((each) => source.hasAttribute(each))) {
    made.classList.add(`${paint}-${roleOf(source.getAttribute(paint) ?? "")}`);
  }
  const tooltip = source.getAttributeNS(XLINK, "title");
  if (tooltip && /:\d+$/.test(tooltip)) {
    makeLink(made, tooltip);
  }
  if (source.localName === "text") {
    made.textContent = source.textContent;
  } else {
    for (const child of [...source.children].filter((each) => SHAPES.has(each.localName))) {
      made.append(copy(child));
    }
  }
  return made;
}

export function copyDrawing(text: string): SVGSVGElement | undefined {
  const source = new DOMParser().parseFromString(text, "image/svg+xml");
  const isWhole =
    source.documentElement.localName === "svg" && !source.querySelector("parsererror");
  return isWhole ? (copy(source.documentElement) as SVGSVGElement) : undefined;
}
