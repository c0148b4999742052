// The form that takes a file, dropped or chosen, with how to read it.

import { upload } from "./api.js";
import { el, fill, icon } from "./dom.js";
import { checkField, choiceField, filledIn, textField } from "./forms.js";

const PROMPT = "Drop a file here, or choose one";

/** `start(form, write)` is called with each file, to show its dry run. */
export function fileForm(isBase, start) {
  const input = el("input.unseen", { type: "file", required: true, onchange: preview });
  const prompt = el("strong", PROMPT);
  const hint = el("span.quiet", "A table of subject, relation and object; or JSON, RDF or text");
  const zone = el("label.drop", input, icon("upload"), prompt, hint);
  const kind = (value, title, help, checked) =>
    el(
      "label.check",
      el("input", { type: "radio", name: "route", value, checked }),
      el("span", el("strong", title), " ", el("span.quiet", help)),
    );
  const reading = el("details", el("summary", "How to read it"), readOptions());
  const form = el(
    "form.stack",
    { onsubmit: preview },
    el(
      "div.stack.tight",
      { role: "radiogroup", "aria-label": "The file holds" },
      kind("apply", "Edits", "are corrections, and outrank all else", !isBase),
      kind("load", "Base facts", "are what is known so far", isBase),
    ),
    zone,
    reading,
    el("div.actions", el("button", "Preview the file")),
  );

  function preview(event) {
    event?.preventDefault();
    const [file] = input.files;
    if (!file) return;
    fill(prompt, el("bdi", file.name));
    const { route, wins, read_as, ...how } = filledIn(form);
    const own = route === "load" ? { read_as } : { wins };
    const params = { filename: file.name, ...how, ...own };
    // Read once, so that what is committed is what the dry run saw.
    let bytes;
    const send = async (options) => {
      bytes ??= await file.arrayBuffer().catch(() => {
        throw new Error(`${file.name} has changed or cannot be read. Choose it again.`);
      });
      return upload(route, bytes, { ...params, ...options }).catch((error) => {
        // What mends a file that cannot be read, such as naming its sheet, is among these.
        reading.open ||= Boolean(error.details.file);
        throw error;
      });
    };
    const [what, verb] = route === "load" ? ["base facts", "Load"] : ["edits", "Apply"];
    start(form, { title: [el("bdi", file.name), ` as ${what}`], verb, send });
  }

  const isOpen = () => !input.matches(":disabled");
  // Without this, choosing the same file again after mending it would not count as a change.
  input.addEventListener("click", () => {
    input.value = "";
    fill(prompt, PROMPT);
  });
  zone.addEventListener("dragover", () => zone.classList.toggle("over", isOpen()));
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", ({ dataTransfer }) => {
    zone.classList.remove("over");
    if (!isOpen() || !dataTransfer.files.length) return;
    input.files = dataTransfer.files;
    preview();
  });
  return form;
}

function readOptions() {
  const guess = { "": "Work it out" };
  return el(
    "div.stack",
    el(
      "div.fields",
      textField("Sheet", "sheet"),
      textField("Columns, in order", "columns", { placeholder: "subject,relation,object" }),
      choiceField("Wide table", "wide", { ...guess, false: "A fact a row", true: "A subject a row" }),
      choiceField("Dates", "dates", { ...guess, dmy: "Day first", mdy: "Month first" }),
      choiceField("Decimal mark", "decimal", { ...guess, ".": "Point", ",": "Comma" }),
      choiceField("Prose in base facts", "read_as", {
        ...guess,
        passages: "Keep as passages",
        sentences: "One fact a line",
      }),
      choiceField("Edits that contradict", "wins", {
        "": "Refuse the file",
        first: "The first wins",
        last: "The last wins",
      }),
    ),
    checkField("Drop what a file of this name gave before and no longer gives", "replace"),
    checkField("Refuse a new name that is close to a known one", "strict"),
  );
}
