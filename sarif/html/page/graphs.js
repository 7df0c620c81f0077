// The run's graphs, whose nodes lead to their source.
import { button, byId, make, markCurrent } from "./dom.js";
import { excerpt, placeName, report } from "./source.js";

const LEAST_SCALE = 0.6;

/**
 * @param {SVGSVGElement} picture
 * @param {SVGGElement} drawn
 * @param {Stop} node
 */
function leadToSource(picture, drawn, node) {
    const visit = () => {
        markCurrent(picture, drawn);
        byId("graph-source", HTMLElement).replaceChildren(excerpt(node.at));
    };
    drawn.classList.add("placed");
    drawn.tabIndex = 0;
    drawn.role = "button";
    drawn.ariaLabel = `${node.text}, ${placeName(node.at)}`;
    drawn.addEventListener("click", visit);
    drawn.addEventListener("keydown", (event) => {
        if (event.key === "Enter" || event.key === " ") {
            event.preventDefault();
            visit();
        }
    });
}

/**
 * @param {Graph} graph
 * @param {number} index
 */
function pictureOf(graph, index) {
    const template = document.getElementById(`picture-${index}`);
    const picture =
        template instanceof HTMLTemplateElement &&
        document.importNode(template.content, true).querySelector("svg");
    if (!picture) {
        return make("p", "quiet", "This graph is too large to draw. --graphs writes it as DOT.");
    }
    // Graphviz gives each part its inner name as a title, which would show as a tooltip.
    for (const title of picture.querySelectorAll("title")) {
        const node = graph.nodes[Number(/^node(\d+)$/.exec(title.textContent ?? "")?.[1])];
        if (node?.at && title.parentNode instanceof SVGGElement) {
            leadToSource(picture, title.parentNode, node);
        }
        title.remove();
    }
    return picture;
}

// A picture that would shrink too far to read starts at full size, on what matters in it.
function placePicture() {
    const frame = byId("picture", HTMLElement);
    const width = frame.querySelector("svg")?.width.baseVal.value ?? 0;
    byId("fit", HTMLInputElement).checked = width * LEAST_SCALE < frame.clientWidth;
    frame.scrollTo(0, 0);
    const part = frame.querySelector(".added, .removed") ?? frame.querySelector(".fault");
    if (frame.scrollWidth > frame.clientWidth) {
        const middle = part ?? frame.querySelector("text");
        middle?.scrollIntoView({ block: "center", inline: "center" });
    }
}

/**
 * @param {Graph} graph
 * @param {number} index
 */
function showGraph(graph, index) {
    byId("picture", HTMLElement).replaceChildren(pictureOf(graph, index));
    placePicture();
    const hint = graph.nodes.some((node) => node.at) ? "Choose a node to see its source." : "";
    byId("graph-source", HTMLElement).replaceChildren(make("p", "quiet", hint));
}

/** Pictures are measured, so call this once their view shows. */
export function showFirstGraph() {
    const list = byId("graph-list", HTMLElement);
    if (!list.querySelector("[aria-current]")) {
        list.querySelector("button")?.click();
    }
}

/** Returns how many graphs there are to show. */
export function setUpGraphs() {
    const list = byId("graph-list", HTMLElement);
    const graphs = [...report.graphs.entries()].filter(([, graph]) => graph.nodes.length);
    graphs.sort(([, left], [, right]) => Number(right.hasChanged) - Number(left.hasChanged));
    for (const [index, graph] of graphs) {
        const choose = () => {
            markCurrent(list, row);
            showGraph(graph, index);
        };
        const badge = graph.hasChanged ? make("span", "badge changed", "changed") : "";
        const row = button(
            "row",
            choose,
            make("span", "tags", make("span", "rule", graph.name), badge),
            make("span", "quiet", graph.changes ?? ""),
        );
        list.append(row);
    }
    return graphs.length;
}
