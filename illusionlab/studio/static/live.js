// Asks for the picture after every change, and hands each answer to those who show it.

import { post } from "./api.js";
import { $, choices, keyed } from "./dom.js";
import { markLine } from "./editor.js";
import { latest } from "./latest.js";
import { showOptions } from "./options.js";
import { problems } from "./problems.js";
import { showPapers, showSlots } from "./slots.js";
import { resetStage, room, showPictures, showStage } from "./stage.js";
import { onChange, state, store } from "./state.js";

const REST = 500;
const bench = $("#bench");
const errors = problems(bench, "submit");
const ask = (signal, sharp = false) => post("preview", { bench: state.bench, room: room(), sharp }, signal);
const live = latest(ask, settle);
let subject = 0;
let drawn = null;
let changes = 0;

function settle({ answer, error }, newest) {
  if (answer) {
    drawn = subject;
    showStage(answer);
  }
  // Controls hold the user's newest change, which an older answer must not undo.
  if (!newest) return;
  bench.classList.toggle("outdated", Boolean(error));
  if (state.screen === "editor") markLine(error);
  if (answer) showControls(answer);
  else fail(error);
  bench.removeAttribute("aria-busy");
}

function showControls(answer) {
  errors.clear();
  showOptions(answer.options, subject);
  showSlots(answer.slots);
  keyed($("#export").elements.view, answer.views, () => [new Option("as shown", ""), ...choices(answer.views)]);
  // So that a change of option keeps the palette. A draft's own colors must show as they are typed.
  if (state.screen !== "editor") {
    state.bench.carried = Object.fromEntries(answer.slots.map(({ name, color }) => [name, color]));
    store();
  }
  if (answer.rough) sharpenAtRest(changes);
}

function sharpenAtRest(asked) {
  setTimeout(async () => {
    const answer = asked === changes && (await ask(undefined, true).catch(() => null));
    if (answer && asked === changes) showPictures(answer);
  }, REST);
}

async function fail(error) {
  const asked = changes;
  if (drawn !== subject) {
    // What is on show is another plate's, and an option may be all that this one lacks.
    const options = await post("options", state.bench.source).catch(() => []);
    if (asked !== changes) return;
    showStage({});
    showSlots([]);
    showOptions(options, subject);
  }
  // Without its row, a color that was mistyped before a reload could never be mended.
  const slot = error.field?.match(/^colors\.(.*)/s)?.[1];
  if (slot && drawn !== subject) {
    delete state.bench.colors[slot];
    return refresh();
  }
  // Most colors are mistakes until they are typed in full.
  if (slot) await new Promise((resolve) => setTimeout(resolve, REST));
  if (asked === changes) errors.show(error);
}

function refresh(anew) {
  changes++;
  bench.setAttribute("aria-busy", "true");
  showPapers();
  if (!anew) return live.update();
  subject++;
  errors.clear();
  resetStage();
  live.restart();
}

export function goLive() {
  onChange(refresh);
  $("#desk").addEventListener("change", () => refresh());
  addEventListener("resize", () => bench.hidden || refresh());
}
