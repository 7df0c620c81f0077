// The list of findings, its filters, and the choice of one. Rows are made as they scroll into view.
import { button, byId, counted, fragment, make, markCurrent, prose } from "./dom.js";
import { findingInFull, findingTags } from "./finding.js";
import { pathOf, placeName, report } from "./source.js";
import { Witness } from "./witness.js";

const ROWS_AT_ONCE = 100;

/** @type {Record<string, (finding: Finding) => string[]>} By the id of the menu. */
const FACETS = {
    rule: (finding) => [finding.rule],
    evidence: (finding) => [finding.evidence],
    file: (finding) =>
        [...finding.sides, ...finding.others].flatMap(({ at }) => (at ? [pathOf(at)] : [])),
};

/** @param {Finding} finding */
function searchedText(finding) {
    const stops = finding.sides.flatMap((side) => [side, ...side.trail]).concat(finding.others);
    const words = stops.map((stop) => `${stop.text} ${placeName(stop.at)}`);
    return [finding.message, finding.rule, finding.evidence, ...words].join(" ").toLowerCase();
}

/**
 * @param {HTMLSelectElement} menu
 * @param {(finding: Finding) => string[]} valuesOf
 */
function fillMenu(menu, valuesOf) {
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const value of report.findings.flatMap((finding) => [...new Set(valuesOf(finding))])) {
        counts.set(value, (counts.get(value) ?? 0) + 1);
    }
    for (const value of [...counts.keys()].sort()) {
        menu.append(new Option(`${value} (${counts.get(value)})`, value));
    }
}

// Two findings may have one name, as two files may have a static variable of one name.
function makeIdsUnique() {
    /** @type {Map<string, number>} */
    const uses = new Map();
    for (const finding of report.findings) {
        const use = (uses.get(finding.id) ?? 0) + 1;
        uses.set(finding.id, use);
        finding.id += use > 1 ? `-${use}` : "";
    }
}

export class FindingList {
    constructor() {
        makeIdsUnique();
        this.search = byId("search", HTMLInputElement);
        this.rows = byId("rows", HTMLElement);
        this.detail = byId("detail", HTMLElement);
        this.more = byId("more", HTMLButtonElement);
        this.shown = report.findings;
        this.position = 0;
        /** @type {Witness | undefined} */
        this.witness = undefined;
        /** @type {string[] | undefined} Made at the first search. */
        this.texts = undefined;
        for (const [id, valuesOf] of Object.entries(FACETS)) {
            fillMenu(byId(id, HTMLSelectElement), valuesOf);
        }
        byId("filters", HTMLElement).addEventListener("input", () => this.filter());
        this.more.addEventListener("click", () => this.addRows(this.rows.children.length));
        new IntersectionObserver((entries) => {
            if (entries.some((entry) => entry.isIntersecting)) {
                this.addRows(this.rows.children.length);
            }
        }).observe(this.more);
        this.filter();
    }

    filter() {
        const chosen = this.shown[this.position];
        const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
        if (words.length) {
            this.texts ??= report.findings.map(searchedText);
        }
        this.shown = report.findings.filter((_, i) =>
            words.every((word) => this.texts?.[i]?.includes(word)),
        );
        for (const [id, valuesOf] of Object.entries(FACETS)) {
            const wanted = byId(id, HTMLSelectElement).value;
            this.shown = this.shown.filter(
                (finding) => !wanted || valuesOf(finding).includes(wanted),
            );
        }
        const all = counted(report.findings.length, "finding");
        const isAll = this.shown.length === report.findings.length;
        byId("count", HTMLElement).textContent = isAll
            ? all
            : `${this.shown.length.toLocaleString("en")} of ${all}`;
        this.rows.replaceChildren();
        this.addRows(0);
        this.show(
            Math.max(
                0,
                this.shown.slice(0, ROWS_AT_ONCE).findIndex((finding) => finding === chosen),
            ),
        );
    }

    /**
     * Makes sure of the row at `index`, and of a batch after it.
     * @param {number} index
     */
    addRows(index) {
        const first = this.rows.children.length;
        const rows = this.shown
            .slice(first, index + ROWS_AT_ONCE)
            .map((finding, i) =>
                button(
                    "row",
                    () => this.choose(first + i),
                    findingTags(finding),
                    make("span", "message", prose(finding.message)),
                ),
            );
        this.rows.append(fragment(rows));
        this.more.hidden = this.rows.children.length === this.shown.length;
    }

    /** @param {number} index */
    show(index) {
        const finding = this.shown[index];
        this.position = index;
        if (index >= this.rows.children.length) {
            this.addRows(index);
        }
        markCurrent(this.rows, this.rows.children[index]);
        this.rows.children[index]?.scrollIntoView({ block: "nearest" });
        this.witness = finding?.steps.length ? new Witness(finding.steps) : undefined;
        const none = report.findings.length ? "No finding matches the filters." : report.summary;
        this.detail.replaceChildren(
            finding ? findingInFull(finding, this.witness?.element) : make("p", "quiet", none),
        );
        this.detail.scrollTop = 0;
    }

    /**
     * Shows the finding, if there is one, and names it in the page's address.
     * @param {number} index
     */
    choose(index) {
        const finding = this.shown[index];
        if (finding) {
            this.show(index);
            history.replaceState(null, "", `#${finding.id}`);
        }
    }

    /**
     * Clears the filters and shows the finding of that name, if there is one.
     * @param {string} id
     */
    reveal(id) {
        const index = report.findings.findIndex((finding) => finding.id === id);
        if (index >= 0) {
            for (const field of [
                this.search,
                ...Object.keys(FACETS).map((menu) => byId(menu, HTMLSelectElement)),
            ]) {
                field.value = "";
            }
            this.filter();
            this.show(index);
        }
    }
}
