// Labelled form controls.

import { el } from "./dom.js";

export function textField(label, name, attributes = {}) {
  return el("label.field", label, el("input", { name, autocomplete: "off", ...attributes }));
}

/** `choices` maps each value to its text. */
export function choiceField(label, name, choices) {
  const options = Object.entries(choices).map(([value, text]) => el("option", { value }, text));
  return el("label.field", label, el("select", { name }, options));
}

export function checkField(label, name) {
  return el("label.check", el("input", { type: "checkbox", name, value: "true" }), label);
}

/** The texts of a form, without those left empty. */
export function filledIn(form) {
  const texts = [...new FormData(form)].filter(([, value]) => typeof value === "string");
  return Object.fromEntries(texts.map(([name, text]) => [name, text.trim()]).filter(([, t]) => t));
}
