// The small pieces that facts are shown with: names, origins and commits.

import { addressOf } from "./address.js";
import { el, icon, joined } from "./dom.js";

const TITLES = {
  edit: "Edit",
  graph: "Graph",
  passage: "Passage",
  model: "Model",
  missing: "Missing",
  conflict: "Conflict",
};

export function badge(kind, title = TITLES[kind]) {
  return el(`span.badge.${kind}`, icon(kind), title);
}

/** An id tells namesakes apart; the label is what the view then shows. */
export function entityLink(label, id) {
  return el("a", { href: addressOf("lookup", { name: label, id }) }, el("bdi", label));
}

export function objectOf(fact) {
  return fact.object_id ? entityLink(fact.object, fact.object_id) : el("bdi", fact.object);
}

export function commitLink(id) {
  return el("a.id", { href: addressOf("commits", { id }), "aria-label": `Commit ${id}` }, id);
}

/** Where a fact came from. */
export function provenance(fact, ...more) {
  const source = fact.source && el("bdi", fact.source);
  const parts = [source, fact.note && el("q", fact.note), ...more];
  return el("span.provenance", badge(fact.origin), el("span", joined(parts, " · ")));
}

export function slotTitle({ subject, relation }, id) {
  return el("span.slot", entityLink(subject, id), " ", el("bdi.quiet", relation));
}

/** Some facts as a row each, with a value and its provenance. */
export function valueList(facts) {
  const row = (fact) =>
    el("li", objectOf(fact), provenance(fact, fact.commit && commitLink(fact.commit)));
  return el("ul.values", facts.map(row));
}

export function commitTitle({ message, kind, name, merged }) {
  return message || [kind[0].toUpperCase() + kind.slice(1), name || merged].join(" ").trim();
}

export function signature(commit) {
  const format = { dateStyle: "medium", timeStyle: "short" };
  const when = new Date(commit.time).toLocaleString(undefined, format);
  return joined([el("bdi", commit.author), el("time", { datetime: commit.time }, when)], " · ");
}
