// The Look up view: an entity's facts, and the commits that changed them.

import { addressOf, remember } from "./address.js";
import { get } from "./api.js";
import { count, el, grouped, paged } from "./dom.js";
import { entityLink, valueList } from "./facts.js";
import { filledIn } from "./forms.js";
import { historyOf } from "./history.js";
import { announce, empty, emptyGraph, heading, show } from "./states.js";

export function lookupView(params, head) {
  const input = (name, label, placeholder, required) =>
    el("input", { name, value: params[name], "aria-label": label, placeholder, required });
  const result = el("div.stack");
  const look = (wanted) => show(result, "Looking…", () => entity(wanted, head));
  const submit = (event) => {
    event.preventDefault();
    const wanted = filledIn(event.target);
    remember(wanted);
    look(wanted);
  };
  if (params.name) look(params);
  else show(result, "Loading…", () => (head.version === "empty" ? emptyGraph() : examples()));
  return [
    heading("Look up", "What is known of a thing, and how that came to be."),
    el(
      "form.search",
      { onsubmit: submit, autocomplete: "off" },
      input("name", "Name", "A name, an alias or an id", true),
      input("relation", "Relation (optional)", "Relation (optional)", false),
      el("button.primary", "Look up"),
    ),
    result,
  ];
}

async function entity({ name = "", id, relation }, head) {
  const subject = id || name;
  const facts = await get("get", { subject, relation });
  announce(`${name}: ${count(facts.length, "fact")}`);
  const namesakes = grouped(facts, (fact) => fact.subject_id);
  const cards = namesakes.map((own) => factsCard(own, namesakes.length > 1, head));
  const relations = relation ? [relation] : [...new Set(facts.map((fact) => fact.relation_id))];
  const history = el("div.stack");
  show(history, "Reading its history…", () => historyOf(subject, relations, !relation && name));
  return [cards.length ? cards : nothing(name, id, relation, head), history];
}

function nothing(name, id, relation, head) {
  const add = el("a", { href: addressOf("edit", { subject: name, relation }) }, "add a fact");
  const ask = el("a", { href: addressOf("ask") }, "Ask");
  return empty(
    relation ? `No “${relation}” of “${name}”` : `No facts lead from “${name}”`,
    !relation && ["It may be only a value of other facts, which ", ask, " can find. "],
    (relation || !id) && "A name must be whole, and spelt as in the graph. ",
    head.can_write && ["You can ", add, "."],
  );
}

function factsCard(facts, isShared, head) {
  const { subject, subject_id } = facts[0];
  const row = (slot) => {
    const { relation } = slot[0];
    const href = addressOf("edit", { subject: isShared ? subject_id : subject, relation });
    const edit = el("a.action", { href, "aria-label": `Change ${relation}` }, "Change");
    return el("li", el("bdi.quiet", relation), valueList(slot), head.can_write && edit);
  };
  const slots = grouped(facts, (fact) => fact.relation_id);
  return el(
    "section.card.flush",
    el("h2.title", el("bdi", subject), isShared && [" ", el("span.id.quiet", subject_id)]),
    paged(el("ul.rows.facts", { "aria-label": "Facts" }), slots, row),
  );
}

async function examples() {
  const subjects = grouped(await get("facts", { limit: 100 }), (fact) => fact.subject_id);
  const chip = ([fact]) => el("li", entityLink(fact.subject, fact.subject_id));
  const chips = subjects.slice(0, 12).map(chip);
  return chips.length > 0 && [el("h2.eyebrow", "Some in this graph"), el("ul.chips", chips)];
}
