// The Commits view: the branch's log, newest first.

import { addressOf } from "./address.js";
import { get } from "./api.js";
import { el } from "./dom.js";
import { commitTitle, signature } from "./facts.js";
import { counts } from "./report.js";
import { emptyGraph, heading } from "./states.js";

const PAGE = 50;

export async function commitsView({ from }) {
  const log = await get("log", { at: from, limit: PAGE + 1 });
  const older = log[PAGE] && addressOf("commits", { from: log[PAGE].id });
  return [
    heading("Commits", "Every change to this branch. Open one to see its diff, or to revert it."),
    log.length ? el("ol.card.flush.rows.log", log.slice(0, PAGE).map(row)) : emptyGraph(),
    older && el("p", el("a", { href: older }, "Older commits")),
  ];
}

function row(commit) {
  const href = addressOf("commits", { id: commit.id });
  return el(
    "li",
    el(
      "div",
      el("a.subject", { href }, el("bdi", commitTitle(commit))),
      el("p.meta", el("span.id", commit.id), ` · ${commit.kind} · `, signature(commit)),
    ),
    counts(commit.report),
  );
}
