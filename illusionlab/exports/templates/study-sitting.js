// One person's way through the study: kept in the browser after every step, and saved as CSV.
const find = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const study = JSON.parse(find("#study").textContent);
const memory = new Map();

// A browser may refuse storage, or run out of it. The sitting then lasts as long as the page.
function recall(store, name) {
  try {
    return JSON.parse(memory.get(name) ?? window[store].getItem(`illusionlab ${name}`));
  } catch {
    return null;
  }
}

function keep(store, name, value) {
  try {
    window[store].setItem(`illusionlab ${name}`, JSON.stringify(value));
    memory.delete(name);
  } catch {
    memory.set(name, JSON.stringify(value));
    find("#unkept").hidden = false;
  }
}

const sittingName = (person) => `${study.id} sitting ${person.trim().toLowerCase()}`;
const sittingOf = (person) => recall("localStorage", sittingName(person));
const randomWord = (letters, length) =>
  [...crypto.getRandomValues(new Uint32Array(length))].map((n) => letters[n % letters.length]).join("");
// Without vowels, so that it spells nothing, and no spreadsheet takes it for a date.
const newCode = (length = 5) => randomWord("BCDFGHJKLMNPQRSTVWXZ", length);

function newSitting(person) {
  const queue = study.items
    .flatMap((_, item) => [false, true].map((mirrored) => ({ item, mirrored, order: Math.random() })))
    .sort((a, b) => a.order - b.order);
  return { person: person.trim(), id: newCode(12), queue, answers: [], steps: 0, saved: 0 };
}

function cell(value) {
  // The apostrophe keeps a spreadsheet from running text as a formula.
  const text = typeof value === "string" ? value.replace(/^[=+\-@\t\r]/, "'$&") : String(value ?? "");
  return `"${text.replaceAll('"', '""')}"`;
}

// Every row stands alone, so that any may be deleted. `save` tells a later file from an earlier.
function rowsOf({ person, id, queue, answers, steps }) {
  return answers.map(({ match, seconds, ...view }, n) => {
    const { palette, plate_id, ...shown } = study.items[queue[n].item].row;
    const { degrees, ...provenance } = study.provenance;
    const packed = study.plates[plate_id];
    return {
      person, plate: study.plate, trial: n + 1, mirrored: queue[n].mirrored, ...shown, match, seconds,
      ...view, meant_degrees: study.degrees, ...provenance, study: study.id, sitting: id, save: steps,
      format: study.format, palette, plate_id, plate_data: packed.length > study.maxCell ? "" : packed,
    };
  });
}

function download(sitting) {
  const rows = rowsOf(sitting);
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)].map((row) => row.map(cell).join(","));
  const href = URL.createObjectURL(new Blob([`\ufeff${lines.join("\r\n")}\r\n`], { type: "text/csv" }));
  const name = `matches-${study.plate.slice(0, 40)}-${sitting.person}`.replace(/[^\p{L}\p{N}_-]+/gu, "_");
  Object.assign(document.createElement("a"), { href, download: `${name}.csv` }).click();
}
