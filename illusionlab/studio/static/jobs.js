// Starting and following slow work, and the parts that every result has.

import { Problem, get, post } from "./api.js";
import { $, $$, keyed, lastName, make, paragraphs, valuesOf } from "./dom.js";
import { problems } from "./problems.js";

const PACE = 200;

export const start = (name, form) => post(`jobs?function=${name}`, form);
export const addressOf = (path) => path.split("/").map(encodeURIComponent).join("/");

// Follows one job at a time. `show` gets each status, and `watch` resolves with the last.
export function watcher(show) {
  let turn = 0;
  return {
    leave: () => ++turn,
    async watch(id) {
      const mine = ++turn;
      for (;;) {
        const status = await get(`jobs/${encodeURIComponent(id)}`);
        if (mine !== turn) return null;
        show(status);
        if (status.state === "failed") throw failure(status);
        if (status.state !== "running") return status;
        await new Promise((resolve) => setTimeout(resolve, PACE));
      }
    },
  };
}

function failure({ job, report }) {
  const ofFile = report.error.includes(lastName(job.call.subject));
  return new Problem({ message: report.error, field: ofFile ? "file" : null });
}

export function command(text) {
  const copy = make("button", { type: "button", class: "link", "aria-label": "Copy the command" }, "Copy");
  copy.addEventListener("click", async () => {
    await navigator.clipboard.writeText(text);
    copy.textContent = "Copied";
  });
  // Word by word, so that no line ends within an option's dashes.
  const words = text.split(/(?<= )/).map((word) => make("span", {}, word));
  return make("div", { class: "command" }, make("code", {}, ...words), copy);
}

// Under a form: that its job is under way, or its notes, its files and its command.
export function showOutcome(element, status, files = status.files) {
  const { state, report } = status;
  const said = { running: "Working\u2026", cancelled: "Cancelled." }[state];
  const count = state === "running" && report.planned ? ` ${report.done} of ${report.planned}` : "";
  keyed(element, [status.id, state, count], () => {
    if (state !== "done") return said ? [make("p", { role: "status" }, said + count)] : [];
    const links = files.map((path) => make("a", { href: addressOf(path), download: lastName(path) }, lastName(path)));
    return [make("div", { class: "downloads" }, ...links), ...paragraphs(report.notes), command(status.command)];
  });
}

// A form whose job ends in files to download. `more` gives what its controls do not.
// Returns what to call when its last result is no longer of what is on show.
export function downloads(form, name, more = () => ({})) {
  const errors = problems(form, "submit");
  const outcome = $(".outcome", form);
  const jobs = watcher((status) => showOutcome(outcome, status));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    errors.attempt(async () => {
      const { id } = await start(name, { ...valuesOf(form), ...more() });
      if (await jobs.watch(id)) for (const link of $$("a", outcome)) link.click();
    });
  });
  return () => {
    errors.clear();
    if ($("a", outcome)) outcome.replaceChildren();
  };
}

// Fills a menu with earlier jobs, newest first.
export async function listEarlier(select, name) {
  const all = await get(`jobs?function=${name}`);
  const label = ({ job, state }) => {
    const when = new Date(job.begun * 1000).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
    return `${job.title}, ${when}${state === "done" ? "" : `, ${state}`}`;
  };
  const open = select.value;
  select.replaceChildren(
    new Option(select.getAttribute("aria-label"), ""),
    ...all.map((status) => new Option(label(status), status.id, false, status.id === open)),
  );
  select.hidden = !all.length;
}
