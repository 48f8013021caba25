// A row for each of the plate's colors, and the papers that they may be cut from.

import { $, $$, keyed, make } from "./dom.js";
import { fileField } from "./files.js";
import { change, loosen, own, state } from "./state.js";

const MOST_IN_TRAY = 120;
const LOCKS = { open: "A search keeps a locked color", fixed: "The plate fixes this color" };

const setPapers = (path) => change((bench) => { loosen(bench); bench.source.papers = path; });
const papers = fileField($("#papers"), { label: "Load a set of papers", kind: "swatches", taken: setPapers, noun: "papers" });
const tray = $("#papers").appendChild(make("div", { class: "tray" }));

function row({ name, kind, papers }, index) {
  const derived = kind === "derived";
  const set = (color) => change((bench) => { bench.colors = { ...bench.colors, [name]: color }; });
  const choose = ({ target }) => set((text.value = target.value));
  const picker = make("input", { type: "color", "aria-label": `Pick ${name}`, disabled: derived, oninput: choose });
  const text = make("input", {
    id: `slot-${index}`, type: "text", spellcheck: "false", autocapitalize: "off", readonly: derived,
    title: derived && "It follows from other colors", oninput: () => set(text.value),
  });
  const lock = make("input", {
    type: "checkbox", class: "lock", "aria-label": `Lock ${name}`, title: LOCKS[kind], disabled: kind !== "open",
    onchange: () => change((bench) => {
      bench.locked = [...bench.locked.filter((other) => other !== name), ...(lock.checked ? [name] : [])];
      bench.colors = { [name]: text.value, ...bench.colors };
    }),
  });
  const listed = Object.entries(papers).map(([color, label]) => new Option(label, color));
  return make(
    "div", { class: "slot", "data-field": `colors.${name}` },
    picker, make("label", { for: text.id }, ...name.split(/(?<=_)/).flatMap((part) => [part, make("wbr")])), text, !derived && lock,
    listed.length > 0 && make("select", { "aria-label": `Paper for ${name}`, onchange: choose }, ...listed),
  );
}

export function showSlots(slots) {
  const { colors, locked } = state.bench;
  keyed($("#slots"), slots.map(({ name, kind, papers }) => [name, kind, papers]), () => slots.map(row));
  for (const [index, element] of $$(".slot", $("#slots")).entries()) {
    const { name, kind, color } = slots[index];
    const [picker, text, lock] = $$("input", element);
    for (const control of [picker, ...$$("select", element)]) control.value = color;
    const typed = (kind !== "derived" && own(colors, name)) || color;
    if (text.value !== typed) text.value = typed;
    if (lock) lock.checked = kind === "fixed" || locked.includes(name);
  }
  const cut = Object.entries(state.bench.source.papers ? (slots.findLast(isCut)?.papers ?? {}) : {});
  keyed(tray, cut, () => cut.slice(0, MOST_IN_TRAY).map(chip));
}

const isCut = (slot) => Object.keys(slot.papers).length > 0;

function chip([color, title]) {
  const element = make("i", { title });
  element.style.background = color;
  return element;
}

export function showPapers() {
  papers.show(state.bench.source.papers);
  tray.hidden = !state.bench.source.papers;
}
