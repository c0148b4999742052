// What a part of the page shows while it waits, when it is empty and when it fails.

import { addressOf } from "./address.js";
import { el, fill, focus, icon } from "./dom.js";

const SLOW_MS = 4000;
const latest = new WeakMap();

/** Says it to a screen reader. */
export function announce(text) {
  document.getElementById("announcer").textContent = text;
}

/**
 * Fills a region with what `work` gives, and says whether it did. A slow reply never replaces
 * a later one. `slow` explains a long wait, and `retry` is the button that follows an error.
 */
export async function show(region, waiting, work, { slow, retry } = {}) {
  const spinner = el("p.waiting", waiting);
  const timer = slow && setTimeout(() => spinner.append(` ${slow}`), SLOW_MS);
  latest.set(region, spinner);
  // Focus would fall back to the top of the page once its holder is replaced.
  if (region.contains(document.activeElement)) focus(region);
  fill(region, spinner).setAttribute("aria-busy", "true");
  let content, isDone = true;
  try {
    content = await work();
  } catch (error) {
    const again = () => show(region, waiting, work, { slow });
    content = failure(error, retry ?? el("button", { onclick: again }, "Try again"));
    isDone = false;
  }
  clearTimeout(timer);
  if (latest.get(region) !== spinner) return false;
  fill(region, content).removeAttribute("aria-busy");
  return isDone;
}

export function clear(region) {
  latest.delete(region);
  fill(region).removeAttribute("aria-busy");
}

function failure(error, action) {
  const conflicts = (error.details?.conflicts ?? []).map(({ name, ours }) => {
    const now = ours.map((held) => held.object ?? held).join(", ") || "nothing";
    return el("li", `${name} is now ${now}`);
  });
  const list = conflicts.length > 0 && el("ul", conflicts);
  const text = el("div", { role: "alert" }, el("p", error.message), list);
  return el("div.note.error", icon("conflict"), text, action);
}

export function empty(title, ...help) {
  return el("div.empty", el("h2", title), el("p", help));
}

export function emptyGraph() {
  const link = el("a", { href: addressOf("edit", { as: "load" }) }, "Load a file of facts");
  return empty("This graph is empty", link, " to begin: a spreadsheet will do.");
}

export function heading(title, help) {
  return el("div.heading", el("h1", title), el("p.quiet", help));
}
