// Joins the controls, the judge and the canvas. What is said, and when, is in playground.html.
function randomColor({ name, choices }, rules) {
  if (choices) return choices[Math.floor(Math.random() * choices.length)];
  return toHex(lchToBytes(["lightness", "chroma", "hue"].map((measure) => {
    const { least, most } = rules.find((rule) => rule.measure === measure && rule.slots[0] === name);
    return least + Math.random() * (most - least);
  })));
}

// A browser may refuse storage, and what it kept may date from an earlier page at this address.
function recall(key, slots) {
  try {
    const kept = new Map(JSON.parse(localStorage.getItem(key)));
    const fits = ({ name, choices }) => choices?.includes(kept.get(name)) ?? /^#[0-9a-f]{6}$/.test(kept.get(name));
    return slots.every(fits) ? new Map(slots.map(({ name }) => [name, kept.get(name)])) : null;
  } catch {
    return null;
  }
}

function remember(key, chosen) {
  try {
    localStorage.setItem(key, JSON.stringify([...chosen]));
  } catch {
    // The colors then last until the page is closed.
  }
}

function shellWords(chosen) {
  const words = [...chosen].map(([name, color]) => `'${name.replaceAll("'", "'\\''")}=${color}'`);
  return (words.some((word) => word.startsWith("'-")) ? "-- " : "") + words.join(" ");
}

// From pairs of the map's judgment and the true one: how far off a drift can be, and the lead that
// it takes to win. That is twice a score's error, since the record is the map's too.
function doubt(checks) {
  const most = (some, key) => some.map(([map, real]) => Math.abs(map[key] - real[key]))
    .sort((a, b) => a - b)[Math.ceil(0.95 * some.length) - 1];
  const contenders = [...checks].sort(([a], [b]) => b.value - a.value).slice(0, Math.max(checks.length / 4, 12));
  return { error: Math.max(most(checks, "drift"), 0.1), margin: Math.max(2 * most(contenders, "value"), 0.1) };
}

async function play(root, index) {
  const game = JSON.parse(root.querySelector("script").textContent);
  const { slots, rules, goal } = game;
  const [plate, see] = [await openPlate(game.plate), await openMap(game.map)];
  const part = (selector) => root.querySelector(selector);
  const palette = (colorFor) => new Map(slots.map((slot) => [slot.name, colorFor(slot)]));
  const lawful = (colors) => !broken(rules, plate, colors).length;
  // By the map, unless `answers` gives the colors that are really seen.
  const measure = (colors, enough, answers) => {
    const targets = targetsOf(plate, colors);
    return judge(goal, new Map(goal.targets.map((name, i) => {
      const { shown, inducing, paints } = targets.get(name);
      const seen = answers?.[i] ?? see(i, [shown, inducing, ...paints]);
      return [name, { shown: bytesToLab(shown), inducing: bytesToLab(inducing), seen }];
    })), enough);
  };
  const { error, margin } = doubt(game.map.checks.map(([colors, answers]) => {
    const checked = new Map(slots.map(({ name }, i) => [name, colors[i]]));
    return [measure(checked), measure(checked, Infinity, answers)];
  }));

  const card = palette((slot) => slot.color);
  const { value: record, grounds } = measure(card);
  // The reader starts from the card with duller colors, to have room to gain.
  const start = [0.5, 0.75]
    .map((chroma) => palette(({ color, choices }) => (choices ? color : toHex(adjust(fromHex(color), { chroma })))))
    .find((colors) => lawful(colors) && measure(colors).value <= record);
  const key = JSON.stringify(["illusionlab", location.pathname, index, game.name]);
  const chosen = new Map(recall(key, slots) ?? start ?? card);

  function update() {
    const [now, faults] = [measure(chosen, game.contest ? grounds : Infinity), broken(rules, plate, chosen)];
    // The map's error must not decide a verdict, and least of all against the search's own.
    const found = game.contest && slots.every(({ name, color }) => chosen.get(name) === color);
    const over = goal.aim === "differ" ? -Infinity : now.drift - goal.tolerance;
    const [met, unmet] = [now.met && (found || over <= -error), !now.trivial && !found && over > error];
    const leads = met && !faults.length && now.value >= record + 0.1;
    const holds = {
      met,
      unmet,
      trivial: now.trivial,
      borderline: !met && !unmet && !now.trivial,
      ahead: leads && now.value >= record + margin,
      close: leads && now.value < record + margin,
      unlawful: faults.length,
    };
    for (const said of root.querySelectorAll("[data-if]")) said.hidden = !holds[said.dataset.if];
    for (const figure of root.querySelectorAll("[data-figure]")) {
      figure.textContent = { ...now, record, error, margin }[figure.dataset.figure].toFixed(1).replace(/^-(0\.0)$/, "$1");
    }
    Object.assign(part("output").dataset, { drift: now.drift, value: now.value, margin });
    part(".faults").replaceChildren(...faults.map((words) => element("li", {}, words)));
    part(".words").textContent = shellWords(chosen);
    part(".copied").textContent = "";
    draw(part("canvas"), plate, chosen);
  }

  const change = (colors) => {
    for (const [name, color] of colors) chosen.set(name, color);
    remember(key, chosen);
    update();
  };
  const controls = new Map(slots.map((slot) => [slot.name, control(slot, (color) => change([[slot.name, color]]))]));
  const show = (colors) => colors.forEach((color, name) => controls.get(name).show(color));
  part(".controls").append(...[...controls.values()].map(({ row }) => row));
  part("[data-action=card]").onclick = () => (show(card), change(card));
  part("[data-action=shuffle]").onclick = () => {
    let [colors, tries] = [null, 2000];
    do colors = palette((slot) => randomColor(slot, rules));
    while (!lawful(colors) && --tries);
    show(colors);
    change(colors);
  };
  part("[data-action=copy]").onclick = async () => {
    try {
      await navigator.clipboard.writeText(part(".words").textContent);
      part(".copied").textContent = "Copied.";
    } catch {
      getSelection().selectAllChildren(part(".words"));
      part(".copied").textContent = document.execCommand("copy") ? "Copied." : "The browser refused. Copy the selected words.";
    }
  };
  show(chosen);
  update();
  root.hidden = false;
}

document.querySelectorAll(".playground").forEach(play);
