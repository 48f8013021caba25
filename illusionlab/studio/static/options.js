// A control for each of the plate's options.

import { $, $$, choices, keyed, make } from "./dom.js";
import { fileField } from "./files.js";
import { pointer } from "./pointer.js";
import { change, firstPlates, own, state } from "./state.js";

const labelOf = (name) => name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
const valueOf = (option) => own(state.bench.source.options, option.name) ?? option.default;
const isPhotograph = () => state.bench.source.plate === firstPlates.photograph && state.screen !== "editor";
// Of a photograph's options, those that each one makes void.
const VOIDS = { picture: { at: "", mask: "" }, at: { mask: "" }, mask: { at: "" } };

function set(name, value) {
  change((bench) => {
    bench.source.options = { ...bench.source.options, ...(isPhotograph() && VOIDS[name]), [name]: value };
    // The colors that suit a photograph follow from its object.
    if (isPhotograph()) Object.assign(bench, { colors: {}, carried: {}, locked: [] });
  });
  showValues();
}

function showValues() {
  for (const field of $$("#options > *")) field.showValue?.();
}

function fileControl(option) {
  const field = make("div", { "data-field": `options.${option.name}` });
  const noun = labelOf(option.name).toLowerCase();
  const taken = (path) => set(option.name, path ?? "");
  const file = fileField(field, { label: `Drop a ${noun} here, or choose one`, kind: "picture", taken, noun });
  const aim = make("div");
  field.append(aim);
  field.showValue = () => {
    const path = valueOf(option);
    const at = state.bench.source.options.at ?? "";
    const aimed = isPhotograph() && option.name === "picture" && path;
    file.show(path);
    keyed(aim, aimed, () => (aimed ? [pointer(path, (place) => set("at", place))] : []));
    aim.firstChild?.show(at);
  };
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
  const field = make("label", { "data-field": `options.${option.name}` }, labelOf(option.name), element);
  element.placeholder = option.default;
  element.addEventListener("input", () => set(option.name, element.value));
  field.showValue = () => {
    if (element.value !== valueOf(option)) element.value = valueOf(option);
  };
  return field;
}

export function showOptions(options, subject) {
  keyed($("#options"), [subject, options], () => options.map(control));
  showValues();
}
