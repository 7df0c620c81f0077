// The page as a whole: its heading, its three views, and the keys.
import { byId, fragment, make, prose } from "./dom.js";
import { FindingList } from "./findings.js";
import { setUpGraphs, showFirstGraph } from "./graphs.js";
import { placeLabel, report } from "./source.js";

const VIEWS = ["findings", "graphs", "notices"];

/** @param {string} name */
function showView(name) {
    for (const view of VIEWS) {
        byId(`${view}-view`, HTMLElement).hidden = view !== name;
        byId(`${view}-tab`, HTMLElement).ariaCurrent = view === name ? "page" : null;
    }
    if (name === "graphs") {
        showFirstGraph();
    }
}

/** @param {Notice} notice */
function noticeRow(notice) {
    const text = make("span", "", notice.at ? placeLabel(notice.at) : "", " ", prose(notice.text));
    return make("li", "", make("span", `badge ${notice.level}`, notice.level), text);
}

/** @param {number[]} counts For each view. */
function fillHeading(counts) {
    document.title = `heddle: ${report.headline}`;
    const summary = byId("summary", HTMLElement);
    summary.append(prose(`${report.summary} ${report.verdict ?? ""}`));
    summary.classList.toggle("incomplete", !report.isComplete);
    VIEWS.forEach((view, i) => {
        const tab = byId(`${view}-tab`, HTMLElement);
        tab.append(make("span", "badge", (counts[i] ?? 0).toLocaleString("en")));
        tab.hidden = i > 0 && !counts[i];
    });
}

/**
 * @param {FindingList} list
 * @param {KeyboardEvent} event
 */
function takeKey(list, event) {
    if (
        event.ctrlKey ||
        event.metaKey ||
        event.altKey ||
        byId("findings-view", HTMLElement).hidden
    ) {
        return;
    }
    /** @type {Record<string, (() => void) | undefined>} */
    const actions =
        event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement
            ? { Enter: event.target === list.search ? () => list.search.blur() : undefined }
            : {
                  "/": () => list.search.select(),
                  j: () => list.choose(list.position + 1),
                  k: () => list.choose(list.position - 1),
                  ArrowRight: list.witness && (() => list.witness?.step(1)),
                  ArrowLeft: list.witness && (() => list.witness?.step(-1)),
                  t: () => list.witness?.followNext(),
                  f: () => list.witness?.goToFault(),
              };
    const action = actions[event.key];
    if (action) {
        event.preventDefault();
        action();
    }
}

function start() {
    const list = new FindingList();
    const graphCount = setUpGraphs();
    byId("notice-list", HTMLElement).append(fragment(report.notices.map(noticeRow)));
    fillHeading([report.findings.length, graphCount, report.notices.length]);
    const followAddress = () => {
        const name = location.hash.slice(1);
        const hasOnlyGraphs = !report.findings.length && graphCount > 0 && report.isComplete;
        showView(VIEWS.includes(name) ? name : hasOnlyGraphs ? "graphs" : "findings");
        list.reveal(name);
    };
    followAddress();
    addEventListener("hashchange", followAddress);
    addEventListener("keydown", (event) => takeKey(list, event));
}

start();
