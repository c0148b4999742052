// What differs between two versions: slots, and the names, relations and passages around them.

import { el, paged } from "./dom.js";
import { objectOf, slotTitle } from "./facts.js";

export function diffList(changes) {
  const row = (change) => (change.kind === "slot" ? slotRow : definitionRow)(change);
  return paged(el("ul.rows.diff", { "aria-label": "Changes" }), changes, row);
}

function slotRow(change) {
  const id = [...change.before, ...change.after][0]?.subject_id;
  return el("li", slotTitle(change, id), valueChanges(change));
}

/** The values that went and came. Those that stayed are only counted, as a list may be long. */
export function valueChanges({ before, after }) {
  const key = (fact) => JSON.stringify([fact.object_id, fact.object, fact.origin]);
  const without = (facts, others) => {
    const keys = new Set(others.map(key));
    return facts.filter((fact) => !keys.has(key(fact)));
  };
  const [gone, come] = [without(before, after), without(after, before)];
  const value = (fact) => [objectOf(fact), fact.origin === "edit" && el("small", "edit")];
  const stayed = after.length - come.length;
  return el(
    "div.sides",
    gone.map((fact) => side("del", value(fact))),
    come.map((fact) => side("ins", value(fact))),
    stayed > 0 && el("span.quiet", `${stayed} unchanged`),
    !before.length && !after.length && el("span.quiet", "No value on either side"),
  );
}

export function definitionRow({ kind, name, before, after }) {
  // Something new needs no line to repeat its name.
  const plain = (state) => (before && after ? state : state && { ...state, label: "" });
  const [was, now] = [before, after].map(plain).map(lines);
  const what = before && after ? kind : `${after ? "new" : "removed"} ${kind}`;
  const only = (some, others) => some.filter((line) => !others.includes(line));
  return el(
    "li",
    el("span.slot", el("bdi", name), " ", el("span.quiet", `(${what})`)),
    el(
      "div.sides",
      only(was, now).map((line) => side("del", el("bdi", line))),
      only(now, was).map((line) => side("ins", el("bdi", line))),
    ),
  );
}

function lines(state) {
  if (!state?.sentences) {
    return Object.entries(state ?? {}).flatMap(([name, text]) => (text ? `${name}: ${text}` : []));
  }
  const marks = state.marks.map(({ tag, sentence }) => `sentence ${sentence + 1} marked ${tag}`);
  return [...state.sentences, ...marks, state.source && `source: ${state.source}`].filter(Boolean);
}

function side(tag, content) {
  return el(tag, el("span.unseen", tag === "del" ? "Was: " : "Now: "), content);
}
