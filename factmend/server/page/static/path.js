// An answer's hops, drawn as a path. Each origin has its own word, icon and line, besides colour.

import { addressOf } from "./address.js";
import { el, paged } from "./dom.js";
import { badge, entityLink, provenance } from "./facts.js";
import { treesOf } from "./tree.js";

/** `isChanged` picks the facts to point out. `canCompare` offers each edit's before and after. */
export function path(answer, options) {
  const context = { answer, ...options };
  const trunk = (root) =>
    el("ol.path", { "aria-label": "Hops" }, el("li", place(root)), onward(root, context));
  return el("div.paths", treesOf(answer).map(trunk));
}

/** The items that follow a place: one line of hops, until it forks. */
function onward(from, context) {
  const { steps } = from;
  if (steps.length <= 1) return steps.map((step) => chain(step, context));
  const inConflict = context.answer.status === "conflict" && isDisputed(steps);
  const title = inConflict ? badge("conflict", "Sources disagree") : `${steps.length} branches`;
  const joint = (at) => at > 0 && el("span.joint", inConflict ? "or" : `branch ${at + 1}`);
  const branch = (step) =>
    el("li", joint(steps.indexOf(step)), el("ol.path", chain(step, context)));
  const branches = paged(el("ul.branches"), steps, branch);
  return el(`li.fork.${inConflict ? "disputed" : ""}`, el("p", title), branches);
}

/** A list from one source is no dispute, even in an answer that has one elsewhere. */
function isDisputed(steps) {
  const facts = steps.flatMap((step) => (step.backward ? [] : step.facts));
  const sources = facts.map((fact) => JSON.stringify([fact.source, fact.commit, fact.citations]));
  return new Set(sources).size > 1 && new Set(facts.map((fact) => fact.relation)).size === 1;
}

function chain(step, context) {
  const kind = step.missing ? "missing" : step.facts[0].origin;
  const isChanged = step.facts.some((fact) => context.isChanged?.(fact));
  const relation = el(
    "p.relation",
    el("bdi", step.relation),
    step.backward && el("span.meta", " · walked backwards"),
    isChanged && el("span.changed", "differs"),
  );
  const why = step.missing ? gap(step.missing, context) : step.facts.map((f) => basis(f, context));
  const edge = el(`div.edge.${step.backward ? "backward" : ""}`, relation, why);
  if (step.missing) return el("li.hop.missing", edge, el("p.place.unknown", "Not known"));
  const isAnswer = !step.to.steps.length && context.answer.values.includes(step.to.label);
  const rejoins = step.to.rejoins && !isAnswer && el("p.meta.rejoins", "Joins another branch");
  return [el(`li.hop.${kind}`, edge, place(step.to, isAnswer), rejoins), onward(step.to, context)];
}

function place({ label, id }, isAnswer) {
  return el(`p.place.${isAnswer ? "final" : ""}`, id ? entityLink(label, id) : el("bdi", label));
}

function basis(fact, { answer, canCompare }) {
  const href = addressOf("ask", { q: answer.question, commit: fact.commit });
  const isComparable = canCompare && fact.origin === "edit" && fact.commit;
  const overridden = (old) =>
    el("div.overridden", "Overrides ", el("del", old.object), " ", provenance(old), quotes(old));
  return [
    provenance(
      fact,
      fact.origin === "model" && "from its memory",
      isComparable && el("a.compare", { href }, "before and after"),
    ),
    quotes(fact),
    fact.overrides.map(overridden),
  ];
}

function quotes(fact) {
  return fact.citations.map(({ text, title, source, marks }) =>
    el(
      "blockquote",
      el("bdi", text),
      !fact.source.includes(title || source) && [" ", el("cite", title || source)],
      marks.map((mark) => [" ", badge("conflict", `Marked ${mark}`)]),
    ),
  );
}

function gap({ subject, relation, backward, is_emptied }, { canWrite }) {
  const href = addressOf("edit", { relation, [backward ? "object" : "subject"]: subject });
  const why = is_emptied ? "an edit removed it" : "no fact says";
  const offer = canWrite && [" · ", el("a", { href }, "add it")];
  return el("span.provenance", badge("missing"), el("span", why, offer));
}
