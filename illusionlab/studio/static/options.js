// A control for each of the plate's options.

import { $, choices, keyed, make } from "./dom.js";
import { fileField } from "./files.js";
import { change, own, state } from "./state.js";

const labelOf = (name) => name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
const valueOf = (option) => own(state.bench.source.options, option.name) ?? option.default;

function set(name, value) {
  change(({ source }) => { source.options = { ...source.options, [name]: value }; });
}

function fileControl(option) {
  const field = make("div", { "data-field": `options.${option.name}` });
  const file = fileField(field, {
    label: `Drop a ${labelOf(option.name).toLowerCase()} here, or choose one`,
    kind: "picture",
    taken(path) {
      file.show(path);
      Object.assign(state.bench, { colors: {}, carried: {}, locked: [], run: null });
      set(option.name, path);
    },
  });
  file.show(valueOf(option));
  return field;
}

function input(option) {
  if (option.kind === "choice") return make("select", {}, ...choices(option.choices));
  if (option.kind !== "text") return numberInput(option);
  const lines = state.screen === "words" && option.name === "text";
  return lines ? make("textarea", { class: "words", rows: 2 }) : make("input", { type: "text" });
}

// Text, so that a mistake reaches the studio and gets the command's message. Arrows step it.
function numberInput(option) {
  const control = make("input", { type: "text", inputmode: "decimal" });
  const decimals = (text) => text.split(".")[1]?.length ?? 0;
  control.addEventListener("keydown", (event) => {
    const sign = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    const now = control.value || option.default;
    if (!sign || Number.isNaN(Number(now))) return;
    event.preventDefault();
    const places = Math.min(Math.max(decimals(now), decimals(option.default)), 2);
    control.value = Number((Number(now) + sign / 10 ** places).toFixed(6));
    set(option.name, control.value);
  });
  return control;
}

function control(option) {
  if (option.kind === "file") return fileControl(option);
  const element = input(option);
  Object.assign(element, { value: valueOf(option), placeholder: option.default });
  element.addEventListener("input", () => set(option.name, element.value));
  return make("label", { "data-field": `options.${option.name}` }, labelOf(option.name), element);
}

// `subject` changes whenever the values were set from elsewhere than these controls.
export function showOptions(options, subject) {
  keyed($("#options"), [subject, options], () => options.map(control));
}
