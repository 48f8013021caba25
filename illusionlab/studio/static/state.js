// What is on the bench. Each tab has its own, and one for each of its screens.

import { recall, remember } from "./memory.js";

const listeners = [];
export const state = { screen: null, bench: null, following: false };
// The plate that each screen opens with.
export const firstPlates = {};

export function fresh(source) {
  return { source: { text: null, options: {}, papers: null, ...source }, colors: {}, carried: {}, locked: [], run: null };
}

// A listener is told whether the bench has another subject, or only a change to the same.
export const onChange = (listener) => listeners.push(listener);
export const stored = (screen) => recall(`bench:${screen}`);

export const store = (screen = state.screen, bench = state.bench) => remember(`bench:${screen}`, bench);

export function change(edit, { anew = false, following = false } = {}) {
  edit(state.bench);
  state.following = following;
  store();
  for (const listener of listeners) listener(anew);
}

export function put(bench, screen = state.screen) {
  Object.assign(state, { bench, screen });
  change(() => {}, { anew: true });
}

// Unlocked colors give way to what a changed plate fixes, or to its papers.
export function loosen(bench) {
  const entries = Object.entries(bench.colors);
  bench.carried = { ...bench.carried, ...bench.colors };
  bench.colors = Object.fromEntries(entries.filter(([name]) => bench.locked.includes(name)));
}

// A slot may be called anything, "constructor" too.
export const own = (map, name) => (Object.hasOwn(map, name) ? map[name] : undefined);
