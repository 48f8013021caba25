// Talking to the studio. Addresses are relative, so each begins with the token.

import { $ } from "./dom.js";

export class Problem extends Error {
  constructor({ message, field, line }) {
    super(message);
    Object.assign(this, { field, line });
  }
}

export class Lost extends Problem {}

function lose(message) {
  Object.assign($("#trouble"), { textContent: message, hidden: false });
  return new Lost({ message });
}

async function ask(address, options) {
  const response = await fetch(address, options).catch((error) => {
    throw error.name === "AbortError" ? error : lose("The studio has stopped. Your work is kept: start it again.");
  });
  if (response.status === 403) throw lose(await response.text());
  $("#trouble").hidden = true;
  if (response.ok) return response.json();
  if (response.status === 400) throw new Problem(await response.json());
  throw new Problem({ message: "The studio failed at this. Its terminal says why." });
}

export const get = (address) => ask(address);
export const post = (address, form = {}, signal) =>
  ask(address, { method: "POST", body: JSON.stringify(form), signal });
export const upload = (file, kind) =>
  ask(`files?${new URLSearchParams({ name: file.name, kind })}`, { method: "POST", body: file });
export const thumbnail = (bench) => `thumbnail?${new URLSearchParams({ form: JSON.stringify(bench) })}`;
