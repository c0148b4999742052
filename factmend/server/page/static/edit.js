// The Edit view: a file, or one edit typed in, and the dry run of either.

import { post } from "./api.js";
import { el } from "./dom.js";
import { fileForm } from "./file.js";
import { choiceField, filledIn, textField } from "./forms.js";
import { readOnlyNote, review } from "./review.js";
import { clear, heading } from "./states.js";

const OPS = {
  "": "Make it the value",
  set: "Replace all of several values",
  add: "Add it to the values",
  retract: "Retract it",
  lift: "Lift earlier edits",
};

export function editView(params, head) {
  const result = el("div.result");
  const start = (form, write) => {
    const onCancel = () => {
      clear(result);
      form.querySelector("button").focus();
    };
    review(result, { ...write, onCancel, onRetry: () => form.requestSubmit() });
  };
  // A dry run of what the forms said earlier must not stay on offer.
  const oninput = () => result.querySelector("form") && clear(result);
  const card = (title, form) =>
    el("fieldset.card", { disabled: !head.can_write }, el("legend", el("h2", title)), form);
  const isBase = params.as === "load" || head.version === "empty";
  const isTyped = params.subject || params.relation;
  const cards = [
    card("From a file", fileForm(isBase, start)),
    card("One edit", editForm(params, start)),
  ];
  return [
    heading("Edit", "You read a dry run first, and any commit can be reverted."),
    readOnlyNote(head),
    el("div.pair", { oninput }, isTyped ? cards.reverse() : cards),
    result,
  ];
}

function editForm(params, start) {
  const submit = (event) => {
    event.preventDefault();
    const edit = filledIn(form);
    const send = (options) => post("edit", { ...edit, ...options });
    const message = `${edit.subject} — ${edit.relation}: ${edit.op ?? "set"} ${edit.object ?? ""}`;
    start(form, { title: "One edit", verb: "Apply", message: message.trim(), send });
  };
  const onchange = () => {
    form.elements.object.required = form.elements.op.value !== "lift";
  };
  const field = (label, name) => textField(label, name, { value: params[name], required: true });
  const form = el(
    "form.stack",
    { onsubmit: submit, onchange },
    field("Subject", "subject"),
    field("Relation", "relation"),
    field("Object", "object"),
    el(
      "div.fields",
      choiceField("What to do", "op", OPS),
      textField("Source (optional)", "source"),
    ),
    el("div.actions", el("button", "Preview the edit")),
  );
  return form;
}
