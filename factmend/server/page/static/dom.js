// Building elements. A string child becomes a text node, so nothing is ever parsed as HTML.

const SVG = "http://www.w3.org/2000/svg";
const FIRST_PAGE = 25;
const PAGE = 200;

/** `el("a.chip", {href, onclick}, ...children)`. The attributes may be left out. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ").trim();
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** Children may be nested in lists, and falsy ones are left out. */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "use")).setAttribute("href", `#icon-${name}`);
  return svg;
}

export function focus(element) {
  element.tabIndex = -1;
  element.focus();
}

export function joined(items, separator) {
  return items.filter(Boolean).map((item, at) => [at > 0 && separator, item]);
}

export function grouped(items, keyOf) {
  return [...Map.groupBy(items, keyOf).values()];
}

export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** A list that is drawn a page at a time, as a diff may have very many rows. */
export function paged(list, items, draw) {
  const more = el("button.more", { type: "button", onclick: () => focus(addPage()) });
  function addPage() {
    const shown = list.children.length;
    const rows = items.slice(shown, shown ? shown + PAGE : FIRST_PAGE).map(draw);
    list.append(...rows);
    const left = items.length - list.children.length;
    more.textContent = `Show more (${left.toLocaleString("en")} left)`;
    more.hidden = left === 0;
    return rows[0];
  }
  addPage();
  return [list, more];
}
