async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Float32Array(await new Response(stream).arrayBuffer());
}

// The twin of distilled.py.
function shifts(layers, paints, paired) {
  const rgb = paints.map((paint) => paint.map((c) => c / 127.5 - 1));
  const compared = rgb.slice(0, paired);
  const differences = compared.flatMap((a, i) => compared.slice(i + 1).map((b) => minus(b, a)));
  const directions = differences.map((d) => times(d, 1 / Math.sqrt(dot(d, d) + 0.01)));
  return layers.reduce((values, layer, depth) => {
    const width = layer.length / (values.length + 1);
    return Array.from({ length: width }, (_, j) => {
      const sum = [...values, 1].reduce((total, value, i) => total + value * layer[i * width + j], 0);
      return depth < layers.length - 1 ? sum / (1 + Math.exp(-sum)) : sum;
    });
  }, [...rgb, ...differences, ...directions].flat());
}

function colorOf(game, chosen, name) {
  const rule = game.derived.get(name);
  const other = (source) => colorOf(game, chosen, source);
  if (!rule) return fromHex(chosen.get(name) ?? name);
  if (rule.type === "Adjust") return adjust(other(rule.source), rule);
  return blend(other(rule.under), other(rule.over), rule.amount ?? 1, rule.multiply);
}

function measure(game, networks, chosen) {
  const targets = game.panels.filter((panel) => panel.targets.length).flatMap((panel) => {
    const paints = panel.paints.map((name) => colorOf(game, chosen, name));
    const moved = shifts(networks[panel.network], paints, game.paired);
    return panel.targets.map(({ name, inducer, veils, base, washes }, i) => {
      const bytes = washes.reduce((c, [paint, ...how]) => blend(c, paints[paint], ...how), paints[base]);
      const raw = toLab(plus(times(bytes, 1 / 255), moved.slice(3 * i, 3 * i + 3)));
      const color = (paint) => colorOf(game, chosen, paint);
      const ground = veils.reduce((c, [paint, ...how]) => blend(c, color(paint), ...how), color(inducer));
      const [shown, inducing] = [bytes, ground].map(bytesToLab);
      return { name, shown, seen: see(game.calibration, shown, inducing, raw) };
    });
  }).filter(({ name }) => game.goal.targets.includes(name));
  const apart = (key) => targets.flatMap((a, i) => targets.slice(i + 1).map((b) => din99(a[key], b[key])));
  const drift = (game.goal.aim === "differ" ? Math.min : Math.max)(...apart("seen"));
  return { drift, physical: Math.min(...apart("shown")) };
}

function draw(canvas, game, chosen) {
  let left = 0;
  for (const panel of game.panels) {
    const paints = panel.paints.map((name) => colorOf(game, chosen, name));
    const image = new ImageData(panel.width, game.height);
    image.data.fill(255);
    panel.base.forEach((paint, i) => paint >= 0 && image.data.set(paints[paint], 4 * i));
    for (const wash of panel.washes) {
      wash.alpha.forEach((alpha, i) => {
        if (!alpha) return;
        const at = 4 * ((wash.top + Math.floor(i / wash.width)) * panel.width + wash.left + (i % wash.width));
        image.data.set(blend([...image.data.subarray(at, at + 3)], paints[wash.paint], alpha, wash.multiply), at);
      });
    }
    canvas.getContext("2d").putImageData(image, left, 0);
    left += panel.width;
  }
}

function verdict({ aim, tolerance }, now, best) {
  const compare = (mine, theirs) => (mine > theirs + 0.05 ? " You have beaten it!" : "");
  if (aim === "differ") return ["drift", now.drift, `The best palette has ${best.drift.toFixed(1)}.${compare(now.drift, best.drift)}`];
  if (aim === "steady") return ["drift", now.drift, `Less is better. The best palette has ${best.drift.toFixed(1)}.${compare(best.drift, now.drift)}`];
  const record = `The best palette's are ${best.physical.toFixed(1)} apart.`;
  const drawn = `As drawn they are ${now.physical.toFixed(1)} apart.`;
  return ["apart as seen", now.drift, now.drift <= tolerance
    ? `A match. ${drawn} ${record}${compare(now.physical, best.physical)}`
    : `No match yet: bring it down to ${tolerance}. ${drawn} ${record}`];
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function play(root, networks) {
  const game = JSON.parse(root.querySelector("script").textContent);
  game.derived = new Map(game.derived);
  for (const panel of game.panels) {
    panel.base = await unpack(panel.base);
    for (const wash of panel.washes) wash.alpha = await unpack(wash.alpha);
  }
  const [canvas, output] = [root.querySelector("canvas"), root.querySelector("output")];
  canvas.width = game.panels.reduce((sum, panel) => sum + panel.width, 0);
  canvas.height = game.height;
  const start = new Map(game.colors.filter(([name]) => !game.derived.has(name)));
  const [chosen, best, setters] = [new Map(start), measure(game, networks, start), new Map()];

  function update() {
    const now = measure(game, networks, chosen);
    const [label, figure, sentence] = verdict(game.goal, now, best);
    output.dataset.drift = now.drift;
    output.replaceChildren(element("b", {}, figure.toFixed(1)), ` ${label}. ${sentence}`);
    draw(canvas, game, chosen);
  }

  for (const name of start.keys()) {
    const picker = element("input", { type: "color", ariaLabel: name });
    const field = element("input", { type: "text", ariaLabel: `${name} as hex`, spellcheck: false });
    const set = (color, typing) => {
      chosen.set(name, (picker.value = color));
      field.ariaInvalid = false;
      if (!typing) field.value = color;
    };
    picker.addEventListener("input", () => (set(picker.value), update()));
    field.addEventListener("input", () => {
      const digits = field.value.trim().toLowerCase().match(/^#?([0-9a-f]{6})$/);
      field.ariaInvalid = !digits;
      if (digits) (set(`#${digits[1]}`, true), update());
    });
    setters.set(name, set);
    root.querySelector(".controls").append(element("div", { className: "control" }, element("span", {}, name), picker, field));
  }
  const setAll = (colorFor) => (setters.forEach((set, name) => set(colorFor(name))), update());
  root.querySelector("[data-action=best]").onclick = () => setAll((name) => start.get(name));
  root.querySelector("[data-action=shuffle]").onclick = () => setAll(() => toHex([0, 0, 0].map(() => toByte(Math.random()))));
  // The reader starts from the best palette under a blue veil, to have room to gain.
  setAll((name) => toHex(blend(fromHex(start.get(name)), [40, 110, 220], 0.7)));
  root.hidden = false;
}

(async () => {
  const networks = JSON.parse(document.getElementById("networks").textContent);
  for (const name in networks) networks[name] = await Promise.all(networks[name].map(unpack));
  for (const root of document.querySelectorAll(".playground")) await play(root, networks);
})();
