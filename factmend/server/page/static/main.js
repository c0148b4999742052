// The frame: it draws the view that the address names, with the branch picker and the footer.

import { addressOf, current } from "./address.js";
import { get } from "./api.js";
import { askView } from "./ask.js";
import { commitView } from "./commit.js";
import { commitsView } from "./commits.js";
import { conflictsView } from "./conflicts.js";
import { el, fill, focus, joined } from "./dom.js";
import { editView } from "./edit.js";
import { lookupView } from "./lookup.js";
import { empty, show } from "./states.js";
import { askForToken, forgetToken, token } from "./token.js";

const VIEWS = new Map([
  ["ask", askView],
  ["lookup", lookupView],
  ["edit", editView],
  ["commits", (params, head) => (params.id ? commitView : commitsView)(params, head)],
  ["conflicts", conflictsView],
]);

const main = document.querySelector("main");
const picker = document.getElementById("branch");

async function draw() {
  const { view, params } = current();
  document.title = "factmend";
  for (const link of document.querySelectorAll("nav a")) {
    link.href = addressOf(link.dataset.view);
    link.ariaCurrent = link.dataset.view === view ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · factmend`;
  }
  return show(main, "Loading…", async () => {
    const branches = Object.keys(await get("branches", { branch: "" }));
    drawPicker(branches, params.branch);
    if (params.branch && branches.length && !branches.includes(params.branch)) {
      return empty(`There is no branch “${params.branch}”`, "Choose another above.");
    }
    const head = await get("head");
    drawPicker(branches, head.branch);
    drawFooter(head);
    return VIEWS.get(view)?.(params, head) ?? empty("There is no such view", "Choose one above.");
  });
}

function drawPicker(branches, chosen) {
  const names = [...new Set([...branches, chosen])].filter(Boolean);
  if (String(names) !== String([...picker.options].map((option) => option.value))) {
    fill(picker, names.map((name) => el("option", { value: name }, name)));
  }
  if (chosen) picker.value = chosen;
  picker.parentElement.hidden = false;
}

function drawFooter(head) {
  const change = async () => (await askForToken()) && draw();
  const forget = () => {
    forgetToken();
    location.reload();
  };
  const about = [
    ["Graph: ", el("bdi", head.graph)],
    head.llm ? "With a language model" : "No language model",
    !head.can_write && "Read only",
  ];
  fill(
    document.querySelector("footer"),
    el("span", joined(about, " · ")),
    (token() || !head.can_write) && el("button.link", { onclick: change }, "Use another token"),
    token() && el("button.link", { onclick: forget }, "Forget the token"),
  );
}

picker.addEventListener("change", () => {
  const { view, params } = current();
  // A commit of one branch means little on another.
  const kept = { ...params, id: "", commit: "", branch: picker.value };
  history.pushState(null, "", addressOf(view, kept));
  draw();
});

addEventListener("hashchange", async () => {
  if (await draw()) focus(main.querySelector("h1") ?? main);
  scrollTo(0, 0);
});

document.getElementById("skip").addEventListener("click", () => main.focus());

// A file that misses the drop zone would replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}

draw();
