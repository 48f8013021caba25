// The collected palettes, and the worksheet that is made of them.

import { get, post, thumbnail } from "./api.js";
import { $, $$, followFormat, keyed, make } from "./dom.js";
import { downloads } from "./jobs.js";
import { problems } from "./problems.js";

const form = $("#worksheet form");
const errors = problems(form, "submit");
let openBench;

function item({ id, title, bench }, index) {
  const action = (verb, text, label) =>
    make("button", {
      type: "button", class: "link", "aria-label": label, "data-action": `${verb} ${id}`,
      onclick: () => errors.attempt(async () => {
        show(await post(`collection/${id}/${verb}`));
        ($(`[data-action="${verb} ${id}"]`) ?? $$("#entries .tile")[Math.max(index - 1, 0)])?.focus();
      }),
    }, text);
  const name = `${index + 1}. ${title}`;
  return make(
    "li", {},
    make(
      "button", { type: "button", class: "tile", onclick: () => errors.attempt(() => openBench(bench)) },
      make("img", { src: thumbnail(bench), alt: "", loading: "lazy" }), make("span", {}, name),
    ),
    make("div", { class: "row" }, action("remove", "Remove", `Remove ${name}`), index > 0 && action("advance", "Move up", `Move up ${name}`)),
  );
}

function show(entries) {
  $("#collected").textContent = entries.length || "";
  $("#worksheet .empty").hidden = entries.length > 0;
  keyed($("#entries"), entries, () => entries.map(item));
  return entries;
}

export const showWorksheet = () => errors.attempt(async () => show(await get("collection")));
export const collect = async (bench) => show(await post("collection", bench));

export function setUpWorksheet(open) {
  openBench = open;
  followFormat(form);
  downloads(form, "gallery");
  showWorksheet();
  addEventListener("focus", showWorksheet); // Another tab may have changed it.
}
