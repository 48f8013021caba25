const sliders = all("#dials input");
const HERE = `${study.id} here`;
const LAST = `${study.id} last`;
let [sitting, began] = [null, 0];
let measure = recall("localStorage", "screen") ?? { card: (CARD_CM * 96 * devicePixelRatio) / 2.54, measured: false };

const setting = () => toHex(fromLab(sliders.map((slider) => Number(slider.value))).map(toByte));
const isDone = ({ answers, queue }) => answers.length === queue.length;
const typedView = () => ({ ...measure, distance: find("#distance").valueAsNumber });
const store = () => keep("localStorage", sittingName(sitting.person), sitting);

function show(part) {
  for (const each of all("#start, #trial, #thanks")) each.hidden = each.id !== part;
  for (const button of all(".undo, .save")) button.disabled = !sitting?.answers.length;
  scrollTo(0, 0);
}

function describe() {
  sitting = sittingOf(find("#person").value);
  const count = sitting?.answers.length;
  find("#progress").textContent = count
    ? `${sitting.person} has answered ${count} of ${sitting.queue.length} here. If that is not you, type another code.`
    : "";
  find("#begin").textContent = count ? "Carry on" : "Begin";
  find("#start .save").hidden = find("#start .save").disabled = !count;
  find("#card").style.width = `${measure.card / devicePixelRatio}px`;
  find("#width").value = measure.card / devicePixelRatio;
  find("#fit").textContent = find("#distance").validity.valid ? adviceOn(typedView()) : "";
}

function welcome(person) {
  keep("sessionStorage", HERE, null);
  find("#person").value = person;
  find("#distance").value = sittingOf(person)?.view.distance ?? "";
  show("start");
  describe();
}

// `undone` is the answer that was just taken back, which is then where the sliders start.
function present(undone) {
  show(isDone(sitting) ? "thanks" : "trial");
  if (isDone(sitting)) return find("#save").focus();
  const { item, mirrored } = sitting.queue[sitting.answers.length];
  const { picture, key, row } = study.items[item];
  find("#count").textContent = `${sitting.answers.length + 1} of ${sitting.queue.length}`;
  find(".stimulus").innerHTML = study.pictures[picture];
  find("#key").src = study.keys[Number(row.kind === "control")][key];
  for (const part of all(".stimulus, #key")) part.classList.toggle("mirrored", mirrored);
  arrange(sitting.view);
  // A start that is off at random, so that an untouched square cannot pass for an answer.
  const start = bytesToLab(fromHex(undone?.match ?? row.test));
  start.forEach((value, i) => (sliders[i].value = value + (undone ? 0 : 40 * Math.random() - 20)));
  paint(Boolean(undone));
  sliders[0].focus({ preventScroll: true });
  began = performance.now();
}

function paint(touched) {
  find("#match").setAttribute("fill", setting());
  find("#next").disabled = !touched;
}

function step(change) {
  const undone = change(sitting.answers);
  sitting.steps += 1;
  store();
  present(undone);
}

// The smallest step that changes the color on the screen.
function nudge(slider, way) {
  const before = setting();
  for (let tries = 0; tries < 8 && setting() === before; tries++) {
    slider.stepUp(way);
    if (!sliders.includes(slider)) break;
  }
  slider.dispatchEvent(new Event("input"));
}

function on(selector, type, act) {
  for (const each of all(selector)) {
    each.addEventListener(type, (event) => {
      event.preventDefault();
      act(each);
    });
  }
}

on(".dial button:first-child", "click", (button) => nudge(button.nextElementSibling, -1));
on(".dial button:last-child", "click", (button) => nudge(button.previousElementSibling, 1));
on("#dials input", "input", () => paint(true));
on("#person, #distance", "input", describe);
on("#width", "input", (slider) => {
  measure = { card: slider.value * devicePixelRatio, measured: true };
  keep("localStorage", "screen", measure);
  describe();
});
on("#start", "submit", () => {
  const person = find("#person").value;
  sitting = { ...(sittingOf(person) ?? newSitting(person)), view: typedView(), invited };
  store();
  keep("localStorage", LAST, person);
  keep("sessionStorage", HERE, person);
  present();
});
on("#trial", "submit", () => {
  const seconds = Number(((performance.now() - began) / 1000).toFixed(1));
  step((answers) => void answers.push({ match: setting(), seconds, ...arrange(sitting.view) }));
});
on(".undo", "click", () => step((answers) => answers.pop()));
on("#pause", "click", () => welcome(sitting.person));
on("#another", "click", () => welcome(newCode()));
on(".save", "click", () => {
  download(sitting);
  sitting.saved = sitting.steps;
  store();
});

const atWork = () => find("#start").hidden;
new ResizeObserver(() => atWork() && arrange(sitting.view)).observe(find("#stage"));
addEventListener("resize", () => atWork() || describe());
// The same person may have gone on in another tab.
addEventListener("storage", ({ key }) => {
  if (!atWork() || !key?.endsWith(sittingName(sitting.person))) return;
  sitting = sittingOf(sitting.person) ?? sitting;
  present();
});
addEventListener("beforeunload", (event) => memory.size && sitting?.steps > sitting?.saved && event.preventDefault());

// A reload goes straight on. A new tab offers the code in its link, or the last one if that is unsaved.
const invited = new URLSearchParams(location.search).get("code");
const here = sittingOf(recall("sessionStorage", HERE) ?? "");
const last = sittingOf(recall("localStorage", LAST) ?? "");
if (here && (!invited || here.invited === invited)) {
  sitting = here;
  present();
} else {
  welcome(invited ?? (last && !(isDone(last) && last.saved === last.steps) ? last.person : newCode()));
}
