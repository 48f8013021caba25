// The menus of observers, and the field that adds a distilled one to them.

import { get, Problem } from "./api.js";
import { $, $$, choices } from "./dom.js";
import { fileField } from "./files.js";

function offer({ observers }) {
  for (const select of $$("[name=observer]")) {
    const chosen = select.value;
    select.replaceChildren(...choices(observers));
    if (chosen) select.value = chosen;
  }
}

async function taken(path, name) {
  const catalog = await get("catalog");
  if (!catalog.observers.includes(path)) throw new Problem({ message: `${name} is not an .npz file from illusionlab distill` });
  offer(catalog);
  $("#search").elements.observer.value = path;
}

export function setUpObservers(catalog) {
  offer(catalog);
  fileField($("#distilled"), { label: "Add a distilled observer", kind: "observer", taken });
}
