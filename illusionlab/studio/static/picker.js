// Choosing a plate, by name or by its picture.

import { thumbnail } from "./api.js";
import { $, choices, keyed, make } from "./dom.js";
import { fresh, onChange, put, state } from "./state.js";

export function setUpPicker({ plates, problems }) {
  const select = $("#plate");
  const dialog = $("#all-plates");
  const choose = (plate) => put(fresh({ plate, papers: state.bench.source.papers }));
  const packages = Map.groupBy(plates, (plate) => plate.package);
  for (const [label, own] of packages) {
    select.append(make("optgroup", { label }, ...choices(own.map((plate) => plate.name))));
  }
  select.closest(".group").append(...problems.map((text) => make("p", { class: "problem" }, text)));
  select.addEventListener("change", () => choose(select.value));
  onChange(() => { select.value = state.bench.source.plate; });

  const tile = ({ name, description }) =>
    make(
      "button", { class: "tile", title: description, onclick: () => choose(name) },
      make("img", { src: thumbnail({ source: { plate: name } }), alt: "", loading: "lazy" }),
      make("span", {}, name),
    );
  $("#browse").addEventListener("click", () => {
    keyed($(".tiles", dialog), "all", () => plates.map(tile));
    dialog.showModal();
  });
}
