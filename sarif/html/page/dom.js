// Building elements. Strings only ever become text nodes, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
    const element = document.createElement(tag);
    element.className = className;
    element.append(...children);
    return element;
}

/**
 * @param {string} className
 * @param {() => void} action
 * @param {...(Node | string)} children
 */
export function button(className, action, ...children) {
    const element = make("button", className, ...children);
    element.addEventListener("click", action);
    return element;
}

/**
 * For lists that may be too long to pass as arguments.
 * @param {Iterable<Node | string>} children
 */
export function fragment(children) {
    const whole = document.createDocumentFragment();
    for (const child of children) {
        whole.append(child);
    }
    return whole;
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function byId(id, kind) {
    const element = document.getElementById(id);
    if (!(element instanceof kind)) {
        throw new Error(`The page has no #${id}.`);
    }
    return element;
}

/**
 * Sets what stands in backquotes as code.
 * @param {string} text
 */
export function prose(text) {
    return fragment(
        text.split(/`([^`]*)`/).map((part, i) => (i % 2 ? make("code", "", part) : part)),
    );
}

/**
 * Makes `chosen` the only current element inside `parent`.
 * @param {Element} parent
 * @param {Element | undefined} chosen
 */
export function markCurrent(parent, chosen) {
    for (const element of parent.querySelectorAll("[aria-current]")) {
        element.removeAttribute("aria-current");
    }
    chosen?.setAttribute("aria-current", "true");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
    return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
