// The twin of plate.py and raster.py. `chosen` maps each slot that is not derived to #rrggbb.
async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Float32Array(await new Response(stream).arrayBuffer());
}

async function openPlate(plate) {
  for (const panel of plate.panels) {
    panel.base = await unpack(panel.base);
    panel.photo &&= await unpack(panel.photo);
    panel.edges = { steps: await unpack(panel.edges.steps), shares: await unpack(panel.edges.shares) };
    for (const wash of panel.washes) wash.alpha = await unpack(wash.alpha);
  }
  return { ...plate, derived: new Map(plate.derived) };
}

function colorOf(plate, chosen, name) {
  const rule = plate.derived.get(name);
  const other = (source) => colorOf(plate, chosen, source);
  if (!rule) return fromHex(chosen.get(name) ?? name);
  if (rule.type === "Adjust") return adjust(other(rule.source), rule);
  return blend(other(rule.under), other(rule.over), rule.amount ?? 1, rule.multiply);
}

// By name: each target's color and ground as drawn, and its panel's paints.
function targetsOf(plate, chosen) {
  const color = (name) => colorOf(plate, chosen, name);
  const under = (base, washes) => washes.reduce((c, [paint, ...how]) => blend(c, color(paint), ...how), color(base));
  return new Map(plate.panels.flatMap(({ paints, targets }) => targets.map(({ name, base, washes, inducer, veils }) => (
    [name, { shown: under(base, washes), inducing: under(inducer, veils), paints: paints.map(color) }]))));
}

// The twin of smoothing.py, by the shares that playground.py took from it.
function smooth({ data, width }, { steps, shares }) {
  const sharp = data.slice();
  const light = Array.from({ length: 256 }, (_, c) => toLinear(c / 255));
  const neighbor = (place, number) => place + ((number - (place % 3) + 4) % 3) - 1;
  let at = 0;
  steps.forEach((step, i) => {
    at += step;
    const [row, column, sum] = [Math.floor(at / width), at % width, [0, 0, 0]];
    shares.subarray(9 * i, 9 * i + 9).forEach((share, number) => {
      const from = 4 * (neighbor(row, Math.floor(number / 3)) * width + neighbor(column, number % 3));
      if (share) for (let c = 0; c < 3; c++) sum[c] += share * light[sharp[from + c]];
    });
    data.set(sum.map((c) => toByte(fromLinear(c))), 4 * at);
  });
}

function draw(canvas, plate, chosen) {
  canvas.width = plate.panels.reduce((sum, panel) => sum + panel.width, 0);
  canvas.height = plate.height;
  let left = 0;
  for (const panel of plate.panels) {
    const paints = panel.paints.map((name) => colorOf(plate, chosen, name));
    const image = new ImageData(panel.width, plate.height);
    image.data.fill(255);
    panel.base.forEach((paint, i) => paint >= 0 && image.data.set(paints[paint], 4 * i));
    panel.photo?.forEach((rgb, i) => rgb >= 0 && image.data.set([rgb >> 16, (rgb >> 8) & 255, rgb & 255], 4 * i));
    for (const wash of panel.washes) {
      wash.alpha.forEach((alpha, i) => {
        if (!alpha) return;
        const at = 4 * ((wash.top + Math.floor(i / wash.width)) * panel.width + wash.left + (i % wash.width));
        image.data.set(blend([...image.data.subarray(at, at + 3)], paints[wash.paint], alpha, wash.multiply), at);
      });
    }
    smooth(image, panel.edges);
    canvas.getContext("2d").putImageData(image, left, 0);
    left += panel.width;
  }
}
