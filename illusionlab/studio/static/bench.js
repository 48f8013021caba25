// The four screens that have a plate on them, which share their controls.

import { $, $$, choices, followFormat } from "./dom.js";
import { drafted, lastDraft, setUpEditor } from "./editor.js";
import { downloads } from "./jobs.js";
import { goLive } from "./live.js";
import { setUpPicker } from "./picker.js";
import { problems } from "./problems.js";
import { setUpSearch } from "./search.js";
import { change, firstPlates, fresh, loosen, onChange, put, state, store, stored } from "./state.js";
import { collect } from "./worksheet.js";

export function showBench(screen) {
  $("#bench").dataset.screen = screen;
  for (const part of $$("[data-on]")) part.hidden = !part.dataset.on.split(" ").includes(screen);
  const first = screen === "editor" ? lastDraft() : { plate: firstPlates[screen] };
  put(stored(screen) ?? fresh(first), screen);
}

function goTo(screen, bench) {
  store(screen, bench);
  if (location.hash === `#${screen}`) showBench(screen);
  else location.hash = screen;
}

// Puts a stored bench on the screen that suits its plate.
export async function openBench(bench) {
  const { plate } = bench.source;
  if (plate.startsWith("files/")) return goTo("editor", await drafted(bench));
  goTo(Object.keys(firstPlates).find((screen) => firstPlates[screen] === plate) ?? "plates", bench);
}

function press(event) {
  if ($("#bench").hidden || !(event.ctrlKey || event.metaKey)) return;
  const button = { Enter: $("#search .primary"), s: $("#save") }[event.key];
  if (!button?.checkVisibility()) return;
  event.preventDefault();
  button.click();
}

export function setUpBench(catalog) {
  const errors = problems($("#search"), "submit");
  Object.assign(firstPlates, catalog.first_plates);
  setUpPicker(catalog);
  setUpEditor(catalog);
  setUpSearch(openBench);
  goLive();
  $("#format").append(...choices(catalog.formats));
  followFormat($("#export"));
  const forgetExport = downloads($("#export"), "render", () => ({ bench: state.bench }));
  onChange((anew) => anew && forgetExport());
  const sayCollected = (done) => { $("#collect").textContent = done ? "Collected" : "Collect"; };
  onChange(() => sayCollected(false));
  $("#collect").addEventListener("click", async () => {
    sayCollected(true);
    if (!(await errors.attempt(() => collect(state.bench)))) sayCollected(false);
  });
  $("#reset").addEventListener("click", () => change((bench) => {
    Object.assign(bench, { colors: {}, carried: {}, locked: [] });
  }));
  $("#edit").addEventListener("click", () => errors.attempt(async () => {
    const bench = await drafted({ ...state.bench, run: null });
    loosen(bench);
    goTo("editor", bench);
  }));
  addEventListener("keydown", press);
}
