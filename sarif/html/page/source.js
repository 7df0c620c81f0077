// Places in the source, and the excerpts around them.
import { button, byId, fragment, make, markCurrent, prose } from "./dom.js";

const LINES_AROUND = 4;

/** @type {ReportData} */
export const report = JSON.parse(byId("data", HTMLScriptElement).text);

/** @param {Place | undefined} at */
export function pathOf(at) {
    return (at && report.files[at[0]]?.path) ?? "";
}

/** @param {Place | undefined} at */
export function placeName(at) {
    if (!at) {
        return "no source";
    }
    return at[1] ? `${pathOf(at)}:${at[1]}` : pathOf(at);
}

/** @param {Place | undefined} at */
export function placeLabel(at) {
    return make("span", "place", placeName(at));
}

/**
 * @param {Place} at
 * @param {number} number
 * @param {string} text
 */
function sourceLine([, line, start, end], number, text) {
    const parts =
        number === line
            ? [text.slice(0, start), make("mark", "", text.slice(start, end)), text.slice(end)]
            : [text];
    return make(
        "div",
        number === line ? "line here" : "line",
        make("span", "number", String(number)),
        make("code", "", ...parts),
    );
}

/** @param {Place | undefined} at */
export function excerpt(at) {
    const lines = make("div", "lines");
    const known = at && report.files[at[0]]?.lines;
    if (at && known?.[at[1]] !== undefined) {
        for (let number = at[1] - LINES_AROUND; number <= at[1] + LINES_AROUND; number++) {
            const text = known[number];
            if (text !== undefined) {
                lines.append(sourceLine(at, number, text));
            }
        }
    } else {
        lines.append(make("p", "quiet", "The source was not at hand when this page was made."));
    }
    return make("figure", "excerpt", make("figcaption", "", placeLabel(at)), lines);
}

/**
 * An excerpt, and a list of stops that each turn it to their own place.
 * @param {Place | undefined} first
 * @param {Stop[]} stops
 */
export function tour(first, stops) {
    const view = make("div", "view", excerpt(first));
    const list = make("div", "stops");
    const rows = stops.map((stop) => {
        const visit = () => {
            markCurrent(list, row);
            view.replaceChildren(excerpt(stop.at));
        };
        const row = button("stop", visit, make("span", "", prose(stop.text)), placeLabel(stop.at));
        return row;
    });
    list.append(fragment(rows));
    markCurrent(list, rows[stops.findIndex((stop) => placeName(stop.at) === placeName(first))]);
    return make("div", "tour", view, list);
}
