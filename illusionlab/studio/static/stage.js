// The plate, its proof and the predicted drift.

import { $, keyed, paragraphs } from "./dom.js";
import { command } from "./jobs.js";

const flip = $("#flip");
let desk = null; // Until the user chooses, the studio does.
$("#desk").addEventListener("input", ({ target }) => { desk = target.checked; });
flip.addEventListener("click", () => {
  flip.setAttribute("aria-pressed", flip.getAttribute("aria-pressed") !== "true");
});

// As an image, in which nothing can run.
function draw(image, svg) {
  if (svg) image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  else image.removeAttribute("src");
}

export function room() {
  const style = getComputedStyle($("#easel"));
  const width = $("#easel").clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
  const height = innerHeight * style.getPropertyValue("--tallest");
  return { width, height, density: devicePixelRatio, desk };
}

export function showPictures({ picture, proof }) {
  draw($("#picture"), picture);
  draw($("#cover"), proof);
  draw($("#proof"), proof);
}

export function showStage(preview) {
  const { reading } = preview;
  showPictures(preview);
  $("#bench").style.setProperty("--width", `${preview.width ?? 0}px`);
  flip.disabled = $("#search .primary").disabled = !preview.proof;
  $("#picture").alt = $("#description").textContent = preview.description ?? "";
  $("#desk").checked = desk ?? preview.desk;
  $("#reading").hidden = !reading;
  $("#drift").textContent = reading?.drift ?? "";
  $("#detail").textContent = `predicted drift${reading?.detail ?? ""}`;
  $("#answer").textContent = [preview.answer, reading?.warning].join(" ").trim();
  $("#sentences").replaceChildren(...paragraphs(reading?.sentences ?? []));
  $("#notes").replaceChildren(...paragraphs(preview.notes ?? []));
  const unsaved = paragraphs(preview.picture ? ["Save the plate to get the command that repeats this."] : []);
  keyed($("#again"), [preview.command, unsaved.length], () => (preview.command ? [command(preview.command)] : unsaved));
}

export function resetStage() {
  desk = null;
  flip.setAttribute("aria-pressed", "false");
}
