// The plate's YAML, with numbered lines and a mistake shown on its own.

import { get, post } from "./api.js";
import { $, lastName, make } from "./dom.js";
import { fileField } from "./files.js";
import { recall, remember } from "./memory.js";
import { problems } from "./problems.js";
import { change, fresh, loosen, onChange, put, state, stored } from "./state.js";

const MOST_LINES = 5000;
const text = $("#text");
const errors = problems($("#brought"), "brought");
const storedAs = new Map(); // By the name that each file was brought under.
let starter;

// A transparent copy lies under the text, so that its lines wrap alike.
function numberLines() {
  const lines = text.value.split("\n");
  const rest = lines.splice(MOST_LINES);
  if (rest.length) lines.push(`${lines.pop()}\n${rest.join("\n")}\n`);
  $("#lines").replaceChildren(...lines.map((line) => make("div", {}, line)));
}

export function markLine(error) {
  numberLines();
  const line = error?.line && $("#lines").children[error.line - 1];
  if (!line) return;
  // It must not cover what is being typed.
  const below = text.value.slice(0, text.selectionStart).split("\n").length - error.line;
  const above = below > 0 && below < 4 && error.line > 2;
  line.className = "wrong";
  line.append(make("p", { class: `problem${above ? " above" : ""}` }, error.message.replace(/^.*?:\d+: /, "")));
}

async function listPlates() {
  const own = await get("plates");
  $("#own").replaceChildren(
    new Option("Open\u2026", ""),
    new Option("A new plate", "new"),
    ...own.map((path) => new Option(lastName(path), path)),
  );
}

async function save(source) {
  const { plate } = await post("plates", source);
  await listPlates();
  return plate;
}

// A bench with its plate as text. Whatever was being edited is saved first, so nothing is lost.
export async function drafted(bench) {
  const source = bench.source.text == null ? await post("draft", bench.source) : bench.source;
  const before = stored("editor")?.source;
  if (before && before.text !== starter && before.text !== source.text) await save(before);
  return { ...bench, source };
}

// Typed text is the one thing that no file holds, so it outlives the tab. There is one place for
// it, and what another tab left there is saved first.
function keep(source) {
  const left = recall("draft", localStorage);
  if (left && ![starter, source.text, recall("kept")].includes(left.text)) errors.attempt(() => save(left));
  remember("draft", source, localStorage);
  remember("kept", source.text);
}

const newDraft = () => ({ plate: "my-plate", text: starter });
export const lastDraft = () => recall("draft", localStorage) ?? newDraft();

async function open(source) {
  put(await drafted(fresh(source)));
}

// Or the plate would go on showing an earlier file of the same name.
async function rename(names) {
  const asked = text.value;
  const renamed = await post("rename", { text: asked, names: Object.fromEntries(names) });
  if (state.screen !== "editor") return;
  if (text.value !== asked) return rename(names);
  if (renamed === asked) return change(() => {});
  text.value = renamed;
  text.dispatchEvent(new Event("input"));
}

function keepIndent(event) {
  if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
  event.preventDefault();
  const line = text.value.slice(0, text.selectionStart).split("\n").pop();
  document.execCommand("insertText", false, `\n${line.match(/^ */)[0]}`); // Unlike .value, it can be undone.
}

export function setUpEditor(catalog) {
  starter = catalog.starter;
  text.addEventListener("keydown", keepIndent);
  text.addEventListener("input", () => {
    numberLines();
    $("#saved").textContent = "";
    change((bench) => { loosen(bench); bench.source.text = text.value; });
  });
  $("#name").addEventListener("input", ({ target }) => change(({ source }) => { source.plate = target.value; }));
  $("#save").addEventListener("click", () => errors.attempt(async () => {
    $("#saved").textContent = `Saved as ${await save(state.bench.source)} in ${catalog.folder}.`;
    change(() => {});
  }));
  $("#own").addEventListener("change", ({ target: { value } }) => {
    if (value) errors.attempt(() => open(value === "new" ? newDraft() : { plate: value }));
  });
  const brought = fileField($("#brought"), {
    label: "Add a plate file, or a logo, mask or swatches that it names",
    kind: "swatches",
    async taken(path, name) {
      const isPlate = /\.ya?ml$/i.test(path);
      const before = storedAs.get(name) ?? name;
      if (isPlate) await open({ plate: path });
      else storedAs.set(name, lastName(path));
      await rename(isPlate ? storedAs : [name, before].map((old) => [old, lastName(path)]));
      if (!isPlate) $("#saved").textContent = `The plate can now name ${lastName(path)}.`;
    },
  });
  brought.input.multiple = true;
  onChange((anew) => {
    if (state.screen !== "editor") return;
    keep(state.bench.source);
    if (!anew) return;
    text.value = state.bench.source.text;
    $("#name").value = state.bench.source.plate;
    $("#saved").textContent = "";
    numberLines();
    errors.attempt(listPlates);
  });
}
