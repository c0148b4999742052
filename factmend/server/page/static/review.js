// Every write takes this path: a dry run to read, and then the commit of exactly that.

import { addressOf } from "./address.js";
import { diffList } from "./diff.js";
import { el, focus, icon } from "./dom.js";
import { commitLink } from "./facts.js";
import { counts, reportDetails } from "./report.js";
import { announce, show } from "./states.js";

/**
 * `send(options)` makes the request. `verb` names the button that commits, and `message` is
 * offered for the log. `onRetry` starts again after an error, and `onCancel` gives up.
 */
export function review(region, write) {
  async function step(waiting, work) {
    focus(region);
    const retry = el("button", { onclick: write.onRetry }, "Preview again");
    await show(region, waiting, work, { retry });
    region.scrollIntoView({ block: "nearest" });
  }
  // With `expect`, the server refuses if anything was committed since the dry run.
  const commit = (expect, message) =>
    step("Committing…", async () => done(await write.send({ expect, message })));
  step("Trying it out…", async () => dryRun(await write.send({ dry_run: true }), write, commit));
}

function dryRun({ parent, report, diff }, { title, verb, onCancel, ...write }, commit) {
  const message = el("input", { value: write.message, autocomplete: "off" });
  const cancel = el("button", { type: "button", onclick: onCancel }, "Cancel");
  const submit = (event) => {
    event.preventDefault();
    commit(parent, message.value.trim());
  };
  const summary = counts(report);
  announce(`Dry run: ${[...summary.children].map((part) => part.textContent).join(", ")}`);
  return el(
    "section.card.stack",
    { "aria-label": "Dry run" },
    el("div", el("p.eyebrow", "Dry run · nothing is written yet"), el("h2", title)),
    summary,
    reportDetails(report),
    diff.length > 0 ? diffList(diff) : el("p.note", "No value would change."),
    el(
      "form.confirm",
      { onsubmit: submit },
      el("label.field", "Message for the log (optional)", message),
      el("div.actions", el("button.primary", verb), cancel),
    ),
  );
}

function done(commit) {
  announce(commit.id ? `Committed ${commit.id}` : "Nothing to commit");
  if (!commit.id) return el("p.note", "Nothing differed, so nothing was committed.");
  const next = el("a", { href: addressOf("ask", { commit: commit.id }) }, "Ask before and after");
  const text = el("p", "Committed ", commitLink(commit.id), " ", counts(commit.report));
  return el("div.note.success", icon("done"), text, next);
}

export function readOnlyNote(head) {
  const text = "You can read here, but not write. Changes need the server's write token.";
  return !head.can_write && el("p.note", text);
}
