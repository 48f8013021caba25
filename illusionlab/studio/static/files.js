// Files that the user chooses, drops or pastes.

import { upload } from "./api.js";
import { $, $$, lastName, make } from "./dom.js";
import { problems } from "./problems.js";

// Fills `field` with a control that stores a file, and gives its path and its own name to `taken`.
// With a `noun` the file can be removed again, which gives null.
export function fileField(field, { label, kind, taken, noun }) {
  const errors = problems(field);
  const text = make("span", {}, label);
  const input = make("input", { type: "file", "aria-label": label });
  const zone = make("div", { class: "file" }, text, input);
  const remove = make("button", { type: "button", hidden: true, "aria-label": `Remove the ${noun}` }, "Remove");
  let turn = 0;
  zone.take = (files) =>
    errors.attempt(async () => {
      const mine = ++turn;
      for (const file of files) {
        const path = await upload(file, kind);
        if (mine === turn) await taken(path, file.name);
      }
    });
  input.addEventListener("change", () => {
    zone.take([...input.files]);
    input.value = "";
  });
  remove.addEventListener("click", () => {
    taken(null);
    input.focus();
  });
  field.append(make("div", { class: "row" }, zone, noun && remove));
  return {
    input,
    show(path) {
      text.textContent = path ? lastName(path) : label;
      zone.classList.toggle("chosen", Boolean(path));
      remove.hidden = !path;
    },
  };
}

// A file that misses every field goes to the screen's first.
export function acceptDrops() {
  const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
  function deliver(event, files) {
    document.body.classList.remove("dropping");
    if (!files.length) return;
    event.preventDefault();
    const first = $$(".file", $("main")).find((zone) => zone.checkVisibility());
    const zone = event.target.closest?.(".file") ?? first;
    zone?.take([...files].slice(0, $("input", zone).multiple ? undefined : 1));
  }
  addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  // A result's own page would catch a file, so it takes no pointer while the user fetches one.
  addEventListener("blur", () => document.body.classList.toggle("away", !document.hasFocus()));
  for (const back of ["focus", "pointermove"]) addEventListener(back, () => document.body.classList.remove("away"));
  addEventListener("drop", (event) => deliver(event, event.dataTransfer.files));
  addEventListener("paste", (event) => {
    // Copied cells and words often come with a picture of themselves.
    if (!event.target.matches?.("textarea, [type=text]")) deliver(event, event.clipboardData.files);
  });
}
