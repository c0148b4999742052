// A commit's report: its counts, what to check before trusting it, and what else it did.

import { count, el, icon } from "./dom.js";

const COUNTED = ["added", "replaced", "removed", "unchanged"];

export function counts(report) {
  const some = (prefix, draw) =>
    COUNTED.filter((what) => report[prefix + what]).map((what) =>
      el(`span.count.${what}`, `${draw(report[prefix + what])} ${what}`),
    );
  return el(
    "span.counts",
    some("", (number) => number.toLocaleString("en")),
    some("passages_", (number) => count(number, "passage")),
  );
}

export function reportDetails(report) {
  const [warnings, remarks] = [warningsOf(report), remarksOf(report)].map((lines) =>
    lines.filter(Boolean).map((line) => el("li", line)),
  );
  return [
    warnings.length > 0 &&
      el("div.note.warning", icon("conflict"), el("ul", { "aria-label": "Warnings" }, warnings)),
    remarks.length > 0 && el("ul.remarks", remarks),
  ];
}

function warningsOf(report) {
  const close = ({ kind, name, known, line }) =>
    `${line ? `Line ${line}: the` : "The"} ${kind} “${name}” is new. Did you mean “${known}”?`;
  const stale = ({ subject, relation, op, object, now }) =>
    `${subject} — ${relation}: ${op} ${object} (base: ${now.join(", ") || "nothing"})`;
  const left = report.more_warnings + report.more_suggestions + report.more_stale_edits;
  return [
    ...report.warnings,
    ...report.suggestions.map(close),
    named("Ignored columns", report.ignored_columns),
    report.conflicts && `Sources disagree on ${count(report.conflicts, "slot")}.`,
    report.hidden && `An edit hides what was loaded in ${count(report.hidden, "slot")}.`,
    ...report.hiding.map((edit) => `An edit hides a changed fact. ${stale(edit)}`),
    ...report.unneeded.map((edit) => `An edit is no longer needed. ${stale(edit)}`),
    report.marked && `Marked as contradicted: ${count(report.marked, "sentence")}.`,
    report.unexamined && `Not compared with known names: ${count(report.unexamined, "new name")}.`,
    left && `And ${count(left, "more warning")}.`,
  ];
}

function remarksOf({ understood, new_entities, new_relations, inferred, moved }) {
  const holding = (kind) => Object.keys(inferred).filter((name) => inferred[name] === kind);
  return [
    ...understood.map((triple) => `Understood as: ${triple}`),
    new_entities && `New entities: ${new_entities.toLocaleString("en")}`,
    named("New relations", new_relations.filter((name) => !Object.hasOwn(inferred, name))),
    named("Relations taken to hold one value", holding("one")),
    named("Relations taken to hold many values", holding("many")),
    moved && `Slots moved: ${moved.toLocaleString("en")}`,
  ];
}

function named(title, names) {
  return names.length > 0 && `${title}: ${names.join(", ")}`;
}
