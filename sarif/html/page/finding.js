// One finding in full.
import { counted, fragment, make, prose } from "./dom.js";
import { placeLabel, report, tour } from "./source.js";

/** @param {Finding} finding */
export function findingTags(finding) {
    return make(
        "span",
        "tags",
        make(
            "span",
            `badge ${finding.evidence}`,
            finding.isDoubtful ? "doubtful" : finding.evidence,
        ),
        make("span", "rule", finding.rule),
        placeLabel(finding.sides[0]?.at),
    );
}

/** @param {Side} side */
function sideSection(side) {
    return make("section", "side", make("h3", "", prose(side.text)), tour(side.at, side.trail));
}

/** @param {Stop[]} others */
function othersSection(others) {
    const title = `The same cause shows at ${counted(others.length, "more place")}`;
    return make("section", "others", make("h3", "", title), tour(others[0]?.at, others));
}

/** @param {Finding} finding */
function ruleSection(finding) {
    const rule = report.rules[finding.rule];
    return make(
        "section",
        "help",
        make("h3", "", `About ${finding.rule}`),
        make("p", "", prose(rule?.description ?? "")),
        make("p", "", make("strong", "", "Repair. "), prose(rule?.repair ?? "")),
    );
}

/**
 * @param {Finding} finding
 * @param {HTMLElement | undefined} witness
 */
export function findingInFull(finding, witness) {
    return fragment([
        findingTags(finding),
        make("h2", "", prose(finding.message)),
        make("p", "quiet", finding.standing),
        finding.cause ? make("p", "", prose(finding.cause)) : "",
        finding.replay ? make("p", "", make("code", "command", finding.replay)) : "",
        witness ?? "",
        ...finding.sides.map(sideSection),
        finding.others.length ? othersSection(finding.others) : "",
        ruleSection(finding),
    ]);
}
