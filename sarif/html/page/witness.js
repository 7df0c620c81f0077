// A finding's interleaving: a column for each thread, and a step at a time.
import { button, counted, make, markCurrent, prose } from "./dom.js";
import { excerpt, placeLabel } from "./source.js";

export class Witness {
    /** @param {Step[]} steps */
    constructor(steps) {
        this.steps = steps;
        this.threads = [...new Set(steps.map((step) => step.thread))].sort(
            new Intl.Collator("en", { numeric: true }).compare,
        );
        this.position = 0;
        /** @type {string | undefined} The thread that stepping keeps to. */
        this.followed = undefined;
        this.cells = steps.map((step, i) => this.cellOf(step, i));
        this.heads = this.threads.map((thread) =>
            button("thread", () => this.follow(thread), thread),
        );
        this.lanes = this.makeLanes();
        this.back = button("", () => this.step(-1), "← Back");
        this.next = button("", () => this.step(1), "Next →");
        this.status = make("span", "status");
        this.status.role = "status";
        this.view = make("div", "view");
        const toFault = button("", () => this.goToFault(), "To the fault");
        this.element = make(
            "section",
            "witness",
            make("h3", "", "The interleaving"),
            make("div", "controls", this.back, this.next, toFault, this.status),
            make("div", "tour", this.lanes, this.view),
        );
        this.show();
    }

    /**
     * @param {Step} step
     * @param {number} index
     */
    cellOf(step, index) {
        const cell = button(
            step.atFault ? "step fault" : "step",
            () => this.goTo(index),
            make("span", "", `${index + 1}. `, prose(step.text)),
            placeLabel(step.at),
        );
        cell.tabIndex = -1;
        cell.style.gridColumn = String(this.threads.indexOf(step.thread) + 1);
        return cell;
    }

    makeLanes() {
        const lanes = make("div", "lanes");
        lanes.style.setProperty("--threads", String(this.threads.length));
        for (const head of this.heads) {
            head.title = "Step through this thread only";
            lanes.append(head);
        }
        let row = 2;
        this.cells.forEach((cell, i) => {
            const missing = this.steps[i]?.leftOutBefore;
            if (missing) {
                const gap = make("div", "gap", counted(missing, "other step"));
                gap.style.gridRow = String(row++);
                lanes.append(gap);
            }
            cell.style.gridRow = String(row++);
            lanes.append(cell);
        });
        return lanes;
    }

    /** @param {number} index */
    isFollowed(index) {
        return this.followed === undefined || this.steps[index]?.thread === this.followed;
    }

    /**
     * The nearest followed step in a direction.
     * @param {1 | -1} direction
     */
    neighbour(direction) {
        for (let i = this.position + direction; i >= 0 && i < this.steps.length; i += direction) {
            if (this.isFollowed(i)) {
                return i;
            }
        }
        return undefined;
    }

    /** @param {1 | -1} direction */
    step(direction) {
        this.goTo(this.neighbour(direction) ?? this.position);
    }

    goToFault() {
        const fault = this.steps.findIndex((step) => step.atFault);
        this.goTo(fault < 0 ? this.steps.length - 1 : fault);
    }

    /** @param {number} index */
    goTo(index) {
        if (!this.isFollowed(index)) {
            this.followed = undefined;
        }
        this.position = index;
        this.show();
        this.element.scrollIntoView({ block: "nearest" });
        this.cells[index]?.scrollIntoView({ block: "nearest", inline: "nearest" });
    }

    /**
     * Keeps to one thread, or to all again if it was that one already.
     * @param {string | undefined} thread
     */
    follow(thread) {
        this.followed = thread === this.followed ? undefined : thread;
        const nearest = this.neighbour(1) ?? this.neighbour(-1) ?? this.position;
        this.goTo(this.isFollowed(this.position) ? this.position : nearest);
    }

    followNext() {
        this.follow(
            this.threads[this.followed === undefined ? 0 : this.threads.indexOf(this.followed) + 1],
        );
    }

    show() {
        const step = this.steps[this.position];
        markCurrent(this.lanes, this.cells[this.position]);
        this.cells.forEach((cell, i) => cell.classList.toggle("aside", !this.isFollowed(i)));
        this.heads.forEach(
            (head, i) => (head.ariaPressed = String(this.threads[i] === this.followed)),
        );
        this.back.ariaDisabled = String(this.neighbour(-1) === undefined);
        this.next.ariaDisabled = String(this.neighbour(1) === undefined);
        this.status.replaceChildren(
            `Step ${this.position + 1} of ${this.steps.length}: ${step?.thread} `,
            prose(step?.text ?? ""),
        );
        this.view.replaceChildren(excerpt(step?.at));
    }
}
