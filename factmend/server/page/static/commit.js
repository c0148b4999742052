// One commit: its report, its diff, and the way to revert it.

import { addressOf } from "./address.js";
import { get, post } from "./api.js";
import { diffList } from "./diff.js";
import { count, el, joined } from "./dom.js";
import { commitLink, commitTitle, signature } from "./facts.js";
import { counts, reportDetails } from "./report.js";
import { readOnlyNote, review } from "./review.js";
import { clear, emptyGraph, heading, show } from "./states.js";

// A load's diff has every fact that it gave.
const CHANGES = 2000;

export async function commitView({ id }, head) {
  const [commit] = await get("log", { at: id, limit: 1 });
  if (!commit) return emptyGraph();
  const reverting = el("div.result");
  const revert = el("button", { disabled: !head.can_write, onclick: preview }, "Revert…");

  function preview() {
    review(reverting, {
      title: "Revert this commit? A new commit will make these changes.",
      verb: "Revert",
      send: (options) => post("revert", { commit: commit.id, ...options }),
      onRetry: preview,
      onCancel: () => {
        clear(reverting);
        revert.focus();
      },
    });
  }

  const changes = el("div.card.flush");
  show(changes, "Comparing…", async () => {
    const diff = await get("diff", { old: commit.parent, new: commit.id, limit: CHANGES + 1 });
    if (!diff.length) return el("p.title.quiet", "No value changed.");
    const cut = `Only the first ${count(CHANGES, "change")} are listed: factmend diff gives all.`;
    return [diff.length > CHANGES && el("p.title.quiet", cut), diffList(diff.slice(0, CHANGES))];
  });
  const about = [
    el("span.id", commit.id),
    [commit.kind, commit.name && [" ", el("bdi", commit.name)]],
    signature(commit),
    commit.parent !== "empty" && ["follows ", commitLink(commit.parent)],
    commit.merged && ["merges ", commitLink(commit.merged)],
  ];
  const compare = addressOf("ask", { commit: commit.id });
  return [
    heading(el("bdi", commitTitle(commit)), joined(about, " · ")),
    el("div.actions", el("a.button", { href: compare }, "Ask before and after"), revert),
    readOnlyNote(head),
    reverting,
    el("div.inline", el("h2", "What it changed"), counts(commit.report)),
    reportDetails(commit.report),
    changes,
  ];
}
