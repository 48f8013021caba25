// An error beside the field that it concerns.

import { Lost, Problem } from "./api.js";
import { $, $$, make } from "./dom.js";

let count = 0;

// One error at a time. If it names no field that is on show, it goes to `usual`.
export function problems(root, usual) {
  let note, control;
  function clear() {
    note?.remove();
    control?.removeAttribute("aria-invalid");
    control?.removeAttribute("aria-describedby");
  }
  function show(error) {
    if (!(error instanceof Problem)) throw error;
    clear();
    if (error instanceof Lost) return;
    const fields = [...$$("[data-field]", root), ...$$("[data-field]", root.closest(".screen"))];
    const named = (name) => fields.find((f) => f.dataset.field === name && !f.closest("[hidden]"));
    const field = named(error.field) ?? named(usual) ?? root;
    note = make("p", { class: "problem", role: "alert", id: `problem-${++count}` }, error.message);
    // Not within a label, or it would become part of the control's name.
    if (field.matches("label")) field.after(note);
    else field.append(note);
    field.closest("details")?.setAttribute("open", "");
    control = field === named(error.field) ? $("textarea, input:not([type=color]), select", field) : null;
    control?.setAttribute("aria-invalid", "true");
    control?.setAttribute("aria-describedby", note.id);
  }
  async function attempt(work) {
    clear();
    try {
      return await work();
    } catch (error) {
      show(error);
    }
  }
  return { show, clear, attempt };
}
