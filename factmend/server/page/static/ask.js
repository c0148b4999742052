// The Ask view: one answer, or the answers before and after a commit.

import { addressOf, remember } from "./address.js";
import { answerCard, headline } from "./answer.js";
import { get, post } from "./api.js";
import { el } from "./dom.js";
import { commitLink, commitTitle } from "./facts.js";
import { announce, emptyGraph, heading, show } from "./states.js";

const COMMITS_OFFERED = 50;
const SLOW = "The first question after a start takes longest.";

export async function askView(params, head) {
  const log = await get("log", { limit: COMMITS_OFFERED });
  if (params.commit && !log.some(({ id }) => id === params.commit)) {
    log.push(...(await get("log", { at: params.commit, limit: 1 })));
  }
  const question = el("textarea", {
    rows: 1,
    required: true,
    maxlength: 2000,
    enterkeyhint: "go",
    "aria-label": "Question",
    placeholder: "Ask a question",
    // It is a text area only so that a long question wraps.
    onkeydown: (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      question.form.requestSubmit();
    },
  });
  question.value = params.q ?? "";
  const option = (commit) =>
    el(
      "option",
      { value: commit.id, selected: commit.id === params.commit },
      `${commitTitle(commit)} (${commit.id})`,
    );
  const compared = el(
    "select",
    { id: "compared", onchange: () => question.value.trim() && submit() },
    el("option", { value: "" }, "No commit: the newest answer"),
    log.map(option),
  );
  const result = el("div.stack");

  function ask() {
    const commit = log.find(({ id }) => id === compared.value);
    const text = question.value.trim();
    const work = () => (commit ? beforeAndAfter(text, commit) : newest(text, head));
    announce("Answering…");
    show(result, "Answering…", work, { slow: SLOW });
  }
  function submit(event) {
    event?.preventDefault();
    remember({ q: question.value.trim(), commit: compared.value });
    ask();
  }

  const offer = () => (head.version === "empty" ? emptyGraph() : examples(params.commit));
  if (params.q) ask();
  else show(result, "Loading…", offer);
  return [
    heading("Ask", "Each answer shows its hops, and where each one came from."),
    el(
      "form.stack.tight",
      { onsubmit: submit },
      el("div.search", question, el("button.primary", "Ask")),
      el(
        "div.inline",
        { hidden: !log.length },
        el("label", { for: "compared" }, "Before and after"),
        compared,
      ),
    ),
    result,
  ];
}

async function newest(question, head) {
  const answer = await post("ask", { question });
  announce(`Answer: ${headline(answer)}`);
  const title = answer.version === "empty" ? "Answer" : ["Answer at ", commitLink(answer.version)];
  return answerCard(answer, title, { canCompare: true, canWrite: head.can_write });
}

async function beforeAndAfter(question, commit) {
  const [before, after] = await Promise.all(
    [commit.parent, commit.id].map((at) => post("ask", { question }, { at })),
  );
  announce(`Before: ${headline(before)}. After: ${headline(after)}.`);
  const key = (fact) => JSON.stringify([fact.subject, fact.relation, fact.object, fact.origin]);
  const against = ({ hops }) => ({ isChanged: (fact) => !hops.map(key).includes(key(fact)) });
  return [
    before.text === after.text && el("p.note", "This commit did not change the answer."),
    el(
      "div.pair",
      answerCard(before, "Before", against(after)),
      answerCard(after, ["After ", commitLink(commit.id)], against(before)),
    ),
  ];
}

/** Questions made from the graph's first facts: of two hops, where those join up. */
async function examples(commit) {
  const facts = await get("facts", { limit: 50 });
  const questions = new Map();
  for (const { subject, relation, object_id } of facts) {
    const next = facts.find((fact) => object_id && fact.subject_id === object_id);
    const asked = `${next ? `the ${next.relation} of ` : ""}the ${relation} of ${subject}`;
    if (next || !questions.has(subject)) questions.set(subject, `What is ${asked}?`);
  }
  const chip = (q) => el("li", el("a", { href: addressOf("ask", { q, commit }) }, q));
  const chips = [...questions.values()].slice(0, 4).map(chip);
  return chips.length > 0 && [el("h2.eyebrow", "Try one"), el("ul.chips", chips)];
}
