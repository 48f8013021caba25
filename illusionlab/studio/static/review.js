// Auditing and correcting: a file goes in, and the command's own page comes back.

import { get, post } from "./api.js";
import { $, $$, keyed, make, valuesOf } from "./dom.js";
import { fileField } from "./files.js";
import { addressOf, listEarlier, showOutcome, start, watcher } from "./jobs.js";
import { recall, remember } from "./memory.js";
import { problems } from "./problems.js";

function pairPickers(form) {
  const pairs = $$(".slot", form).map((slot) => $$("input", slot));
  const match = () => pairs.forEach(([picker, text]) => { picker.value = text.value; });
  for (const [picker, text] of pairs) {
    picker.addEventListener("input", () => { text.value = picker.value; });
    text.addEventListener("input", match);
  }
  match();
  return match;
}

// Returns what to call when its screen is shown.
export function setUpReview(name) {
  const screen = $(`#${name}`);
  const [form, stage, earlier, cancel] = ["form", ".stage", ".earlier", ".cancel"].map((s) => $(s, screen));
  const [errors, matchPickers, empty] = [problems(form, "submit"), pairPickers(form), $(".empty", screen)];
  const field = $("[data-field=file]", form);
  let file = "";
  let current = recall(name);

  const chooser = fileField(field, {
    ...field.dataset,
    taken(path) {
      chooser.show((file = path));
      form.requestSubmit();
    },
  });

  const jobs = watcher((status) => {
    const page = status.state === "done" && status.files.find((path) => path.endsWith("/index.html"));
    cancel.hidden = status.state !== "running";
    showOutcome($(".outcome", form), status);
    keyed(stage, page, () => [
      page ? make("iframe", { src: addressOf(page), sandbox: "allow-scripts", title: `The result for ${status.job.title}` }) : empty,
    ]);
  });

  async function follow(id) {
    remember(name, (current = id));
    await jobs.watch(id).finally(() => listEarlier(earlier, name));
  }

  async function reopen(id) {
    const { subject, keywords } = (await get(`jobs/${encodeURIComponent(id)}`)).job.call;
    form.reset();
    for (const [key, value] of Object.entries(keywords)) if (value) form.elements[key].value = value;
    earlier.value = id;
    chooser.show((file = subject));
    matchPickers();
    await follow(id);
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    earlier.value = "";
    errors.attempt(async () => follow((await start(name, { ...valuesOf(form), file })).id));
  });
  cancel.addEventListener("click", () => errors.attempt(() => post(`jobs/${encodeURIComponent(current)}/cancel`)));
  earlier.addEventListener("change", ({ target: { value } }) => value && errors.attempt(() => reopen(value)));

  return () => file || errors.attempt(() => (current ? reopen(current) : listEarlier(earlier, name)));
}
