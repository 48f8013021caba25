const find = (selector) => document.querySelector(selector);
const study = JSON.parse(find("#study").textContent);
const sliders = [...document.querySelectorAll("input[type=range]")];
const queue = study.items
  .flatMap((item) => [false, true].map((mirrored) => ({ ...item, mirrored, order: Math.random() })))
  .sort((a, b) => a.order - b.order);
const answers = [];
let [saved, began] = [0, 0];

const setting = () => toHex(fromLab(sliders.map((slider) => Number(slider.value))).map(toByte));
const paint = () => find("#match").setAttribute("fill", setting());

function present() {
  const item = queue[answers.length];
  find("#trial").hidden = !item;
  find("#thanks").hidden = Boolean(item);
  find("#save").hidden = !answers.length;
  if (!item) return find("#save").focus();
  find("#count").textContent = `${answers.length + 1} of ${queue.length}`;
  find(".stimulus").innerHTML = study.pictures[item.picture];
  find(".key").innerHTML = study.keys[item.key];
  for (const part of [".stimulus", ".key"]) find(part).classList.toggle("mirrored", item.mirrored);
  // A start that is off at random, so that an untouched square cannot pass for an answer.
  bytesToLab(fromHex(item.test)).forEach((value, i) => (sliders[i].value = value + 40 * Math.random() - 20));
  find("#next").disabled = true;
  paint();
  sliders[0].focus({ preventScroll: true });
  began = performance.now();
}

function cell(value) {
  // The apostrophe keeps a spreadsheet from running text as a formula.
  return `"${String(value).replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
}

function save() {
  const rows = answers.map((answer, i) => ({ ...answer, plate_data: i ? "" : study.packed, format: study.format }));
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)].map((row) => row.map(cell).join(","));
  const href = URL.createObjectURL(new Blob([`\ufeff${lines.join("\r\n")}\r\n`], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "matches.csv" }).click();
  saved = answers.length;
}

for (const slider of sliders) slider.addEventListener("input", () => (paint(), (find("#next").disabled = false)));
find("#start").addEventListener("submit", (event) => {
  event.preventDefault();
  event.target.hidden = true;
  present();
});
find("#trial").addEventListener("submit", (event) => {
  event.preventDefault();
  const { kind, target, test, surround, degrees, palette, mirrored } = queue[answers.length];
  const [person, seconds] = [find("[name=person]").value, ((performance.now() - began) / 1000).toFixed(1)];
  const shown = { plate: study.plate, kind, target, mirrored, test, surround, gray: study.gray, degrees };
  answers.push({ person, ...shown, match: setting(), seconds, palette });
  present();
});
find("#save").addEventListener("click", save);
addEventListener("beforeunload", (event) => answers.length > saved && event.preventDefault());
