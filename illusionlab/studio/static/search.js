// Searching: palettes as they arrive, cancelling and continuing, and earlier searches.

import { get, post, thumbnail } from "./api.js";
import { $, $$, keyed, make, paragraphs, valuesOf } from "./dom.js";
import { command, listEarlier, start, watcher } from "./jobs.js";
import { problems } from "./problems.js";
import { change, onChange, own, state } from "./state.js";

const form = $("#search");
const errors = problems(form, "submit");
const jobs = watcher(show);
let shown = null;
let chosen = null; // From the menu, until its bench is up.

const isOnBench = (colors) => Object.entries(colors).every(([name, color]) => own(state.bench.colors, name) === color);
const adopt = (colors, following) => change((bench) => { bench.colors = { ...colors }; }, { following });

function headline({ state, report }) {
  const tried = `${report.done} palette${report.done === 1 ? "" : "s"}`;
  if (state === "running") return report.done ? `Searching: ${tried} tried` : "Starting\u2026";
  if (state === "done") return report.found ? `The best of ${tried}` : `The closest try of ${tried}`;
  return state === "cancelled" ? `Cancelled after ${tried}` : "The search failed";
}

// A palette that is on show already keeps its picture, which would otherwise flicker.
function tile({ colors, reading }, source) {
  const src = thumbnail({ source, colors });
  const kept = $$("#palettes img").find((image) => image.getAttribute("src") === src);
  return make(
    "button", { type: "button", class: "tile", onclick: () => adopt(colors, false) },
    kept ?? make("img", { src, alt: Object.entries(colors).flat().join(" ") }),
    make("span", {}, `drift ${reading.drift}${reading.detail}`),
  );
}

function markAdopted() {
  for (const [index, element] of $$("#palettes .tile").entries()) {
    element.setAttribute("aria-pressed", isOnBench(shown.report.palettes[index].colors));
  }
}

function show(status) {
  shown = status;
  const { palettes = [], notes = [], done, planned } = status?.report ?? {};
  const running = status?.state === "running";
  const focused = $("#found").contains(document.activeElement);
  keyed($("#progress"), status && headline(status), () => (status ? [headline(status)] : []));
  $("#bar").hidden = $("#cancel").hidden = !running;
  $("#continue").hidden = status?.state !== "cancelled";
  if (planned) Object.assign($("#bar"), { max: planned, value: done });
  else $("#bar").removeAttribute("value");
  keyed($("#palettes"), [status?.id, palettes], () => palettes.map((found) => tile(found, status.job.bench.source)));
  keyed($("#found .outcome"), [status?.id, notes], () => (status ? [...paragraphs(notes), command(status.command)] : []));
  if (focused && !(document.activeElement.checkVisibility() && $("#found").contains(document.activeElement))) {
    $("#found button:not([hidden])")?.focus();
  }
  // The plate shows the best so far, until the user changes something.
  if (state.following && palettes.length && !isOnBench(palettes[0].colors)) adopt(palettes[0].colors, true);
  markAdopted();
}

const list = () => listEarlier($("#searches"), "search");

function follow(id) {
  return errors.attempt(async () => {
    await list();
    if (state.bench.run === id && (await jobs.watch(id))) await list();
  });
}

async function search(event) {
  event.preventDefault();
  const { bench } = state;
  const status = await errors.attempt(() => start("search", { bench, ...valuesOf(form) }));
  if (!status || bench !== state.bench) return;
  change(() => { bench.run = status.id; }, { following: true });
  show(status);
  $("#searches").value = "";
  $("#found").scrollIntoView({ block: "nearest" });
  follow(status.id);
}

// `open` puts an earlier search's bench on its screen.
export function setUpSearch(open) {
  const tell = (verb) => errors.attempt(() => post(`jobs/${encodeURIComponent(shown.id)}/${verb}`));
  form.addEventListener("submit", search);
  $("#cancel").addEventListener("click", () => tell("cancel"));
  $("#continue").addEventListener("click", async () => {
    state.following = true;
    if (await tell("continue")) follow(shown.id);
  });
  $("#searches").addEventListener("change", ({ target: { value } }) => value && errors.attempt(async () => {
    const { id, job, report } = await get(`jobs/${encodeURIComponent(value)}`);
    chosen = id;
    await open({ ...job.bench, colors: report.palettes[0]?.colors ?? job.bench.colors, run: id });
  }));
  onChange((anew) => {
    if (!anew) return markAdopted();
    jobs.leave();
    errors.clear();
    show(null);
    $("#searches").value = state.bench.run ?? "";
    state.following = chosen !== null && chosen === state.bench.run;
    chosen = null;
    if (state.bench.run) follow(state.bench.run);
    else errors.attempt(list);
  });
}
