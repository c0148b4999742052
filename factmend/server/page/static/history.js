// An entity's history: that of its slots and of the passages under its name, by commit.

import { get } from "./api.js";
import { definitionRow, valueChanges } from "./diff.js";
import { el, grouped, joined, paged } from "./dom.js";
import { commitLink, commitTitle, signature } from "./facts.js";

// The server keeps a history for each slot, so each relation costs a request.
const RELATIONS = 30;
const REVISIONS = 100;

export async function historyOf(subject, relations, title) {
  const asked = relations.slice(0, RELATIONS).map((relation) => ({ subject, relation }));
  if (title) asked.push({ subject: title });
  const lists = await Promise.all(asked.map((one) => get("history", { ...one, limit: REVISIONS })));
  const revisions = lists.flat().sort((a, b) => b.commit.time.localeCompare(a.commit.time));
  const commits = grouped(revisions, (revision) => revision.commit.id);
  if (!commits.length) return null;
  const remarks = [
    relations.length > RELATIONS && `This covers its first ${RELATIONS} relations.`,
    title && "To see the history of a fact that is gone, name its relation above.",
    lists.some((list) => list.length >= REVISIONS) && "Older changes are left out.",
  ];
  return [
    el("h2", "History"),
    el("div.card.flush", paged(el("ol.rows.history", { "aria-label": "History" }), commits, row)),
    el("p.meta", joined(remarks, " ")),
  ];
}

function row(revisions) {
  const { commit } = revisions[0];
  return el(
    "li",
    el("strong", el("bdi", commitTitle(commit))),
    el("p.meta", commitLink(commit.id), " · ", signature(commit)),
    el("ul.diff", revisions.map(change)),
  );
}

function change(revision) {
  if (revision.passages) return revision.passages.map(definitionRow);
  const { relation, source, note, hidden, commit } = revision;
  const hides = hidden.length > 0 && `an edit hides ${hidden.map((f) => f.object).join(", ")}`;
  const remark = el("span.quiet", joined([source !== commit.name && source, note, hides], " · "));
  return el("li", el("bdi.quiet", relation), el("div.revision", valueChanges(revision), remark));
}
