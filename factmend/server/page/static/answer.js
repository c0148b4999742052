// An answer as a card: what it says, how far to trust it, and its path.

import { el } from "./dom.js";
import { badge } from "./facts.js";
import { path } from "./path.js";

// As on the command line, a lower confidence is pointed out.
const SURE = 0.8;
const VALUES_TOLD = 12;

export function headline({ status, values, text }) {
  if (status === "unknown") return "Not known";
  const more = values.length - VALUES_TOLD;
  if (more > 0) return `${values.slice(0, VALUES_TOLD).join(", ")} and ${more} more`;
  return status === "answered" ? text : values.join(" or ") || text;
}

export function answerCard(answer, title, options) {
  const { status, confidence, hops, missing } = answer;
  const isOpen = status === "conflict" || status === "ambiguous";
  return el(
    "section.card.answer",
    el("h2.eyebrow", title),
    el(`p.verdict.${status === "unknown" ? "quiet" : ""}`, el("bdi", headline(answer))),
    isOpen &&
      el(
        "p.remark",
        badge("conflict", status === "conflict" ? "Conflict" : "Ambiguous"),
        ` ${status === "conflict" ? "Sources disagree" : "A name fits several things"}: `,
        el("bdi", answer.text),
      ),
    confidence > 0 &&
      confidence < SURE &&
      el("p.remark", `Check the hops: confidence in this reading is ${percent(confidence)}.`),
    hops.length + missing.length > 0
      ? path(answer, options)
      : status === "unknown" &&
          el("p.remark", "No hop was found. Name a thing, and ask for a fact that leads from it."),
  );
}

const percent = (share) => `${Math.round(share * 100)}%`;
