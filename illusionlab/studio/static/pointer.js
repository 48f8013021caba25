// Pointing at the object in a photograph, by a click or by the arrow keys.

import { make } from "./dom.js";

const STEP = 0.02;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// `moved` gets, and `show` takes, a place as "X,Y" in shares of the picture.
export function pointer(file, moved) {
  const mark = make("i");
  const image = make("img", { src: `photo?${new URLSearchParams({ file })}`, alt: "", draggable: "false" });
  const label = "Click the object, or move its mark with the arrow keys";
  const pad = make("div", { class: "pointer", role: "application", tabindex: 0, "aria-label": label }, image, mark);
  const whole = make("div", {}, pad, make("p", { class: "quiet" }, "Click the object that is to keep its color."));
  let place;

  function show(text) {
    const shares = text.split(",").map(Number);
    mark.hidden = shares.length !== 2 || !shares.every((share) => share >= 0 && share <= 1);
    place = mark.hidden ? [0.5, 0.5] : shares;
    [mark.style.left, mark.style.top] = place.map((share) => `${100 * share}%`);
  }

  const move = (...shares) => moved(shares.map((share) => Math.min(Math.max(share, 0), 1).toFixed(3)).join());
  image.addEventListener("error", () => { whole.hidden = true; });
  image.addEventListener("click", (event) => move(event.offsetX / image.width, event.offsetY / image.height));
  pad.addEventListener("keydown", (event) => {
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    move(...place.map((share, axis) => share + STEP * arrow[axis]));
  });
  return Object.assign(whole, { show });
}
