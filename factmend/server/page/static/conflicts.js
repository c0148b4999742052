// The Conflicts view: slots whose sources disagree, and sentences marked as contradicted.

import { addressOf } from "./address.js";
import { get } from "./api.js";
import { count, el, joined, paged } from "./dom.js";
import { badge, entityLink, slotTitle, valueList } from "./facts.js";
import { announce, empty, heading, show } from "./states.js";

const LIMIT = 500;

export function conflictsView(params, head) {
  const result = el("div.stack");
  show(result, "Looking for conflicts…", async () => {
    const open = await get("conflicts", { limit: LIMIT });
    announce(count(open.length, "open conflict"));
    if (!open.length) return empty("No open conflicts", "No two sources disagree on a slot.");
    const card = (one) => el("li.card.dispute", (one.kind === "slot" ? slot : mark)(one, head));
    return [
      paged(el("ul.stack"), open, card),
      open.length >= LIMIT && el("p.quiet", `These are the first ${LIMIT}.`),
    ];
  });
  return [
    heading("Conflicts", "Where sources disagree, every value is kept until an edit settles it."),
    result,
  ];
}

function slot(disputed, head) {
  const { subject, relation, facts } = disputed;
  const keep = (object) => settle(head, { subject, relation, object }, `Keep ${object}`);
  return [
    el("h2", slotTitle(disputed, facts[0].subject_id)),
    valueList(facts),
    el("div.actions", disputed.values.map(keep)),
  ];
}

function mark({ title, source, text, tag, reason }, head) {
  return [
    el("h2", title ? entityLink(title) : "A passage"),
    el("blockquote", el("bdi", text)),
    el("p.provenance", badge("conflict", `Marked ${tag}`), joined([reason, source], " · ")),
    el("div.actions", settle(head, { subject: title }, "Edit the fact that it states")),
  ];
}

function settle(head, edit, text) {
  return head.can_write && el("a.button", { href: addressOf("edit", edit) }, text);
}
