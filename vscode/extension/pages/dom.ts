// Builds elements from nodes and strings, so that no text is ever parsed as HTML.

export const SVG = "http://www.w3.org/2000/svg";

type Child = Node | string;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** heddle writes the user's names in `backquotes`. */
export function withCode(text: string): Child[] {
  return text.split(/`([^`]*)`/).map((part, i) => (i % 2 ? element("code", "", part) : part));
}

export function button(label: string, hint: string, act: () => void): HTMLButtonElement {
  const made = element("button", "", label);
  made.title = hint;
  made.addEventListener("click", act);
  return made;
}

/** `outline` is the path of a line drawing, 16 units square. */
export function iconButton(outline: string, hint: string, act: () => void): HTMLButtonElement {
  const picture = document.createElementNS(SVG, "svg");
  picture.setAttribute("viewBox", "0 0 16 16");
  picture.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", outline);
  const made = button("", hint, act);
  made.className = "icon";
  made.ariaLabel = hint;
  made.append(picture);
  return made;
}
