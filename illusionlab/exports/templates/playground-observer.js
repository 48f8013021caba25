// The twin of distilled.py and calibration.py. The rest of the playground calls only `openObserver`.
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

function see({ gain, knee, sideways, fade, capped }, shown, inducing, raw) {
  const cap = (v, square) => (capped ? times(v, Math.sqrt(square / (square + dot(v, v) + 1e-9))) : v);
  const [light, ...color] = times(minus(raw, shown), gain);
  const [step, ...axis] = minus(shown, inducing);
  const along = times(axis, dot(color, axis) / (dot(axis, axis) + 1e-9));
  const turned = plus(color, times(minus(along, color), 1 - sideways));
  const size = knee ? 1 / Math.cbrt(1 + (light ** 2 + dot(turned, turned)) / knee ** 2) : 1;
  const faded = times(turned, size / Math.sqrt(1 + (fade ? step / fade : 0) ** 2));
  return plus(shown, [...cap([light * size], step ** 2 + 1), ...cap(faded, dot(axis, axis))]);
}

// Gives a function from one panel's paints and targets, in bytes, to each target's Lab as seen.
async function openObserver({ networks, paired, calibration }) {
  const packed = JSON.parse(document.getElementById("networks").textContent);
  const layers = await Promise.all(networks.map((name) => Promise.all(packed[name].map(unpack))));
  return (panel, paints, targets) => {
    const moved = shifts(layers[panel], paints, paired);
    return targets.map(({ shown, inducing }, i) => {
      const raw = toLab(plus(times(shown, 1 / 255), moved.slice(3 * i, 3 * i + 3)));
      return see(calibration, bytesToLab(shown), bytesToLab(inducing), raw);
    });
  };
}
