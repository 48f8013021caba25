// The twin of playground_map.py.
function through(layer, values) {
  const width = layer.length / (values.length + 1);
  return Array.from({ length: width }, (_, j) => [...values, 1].reduce((sum, value, i) => sum + value * layer[i * width + j], 0));
}

// Gives a function from a target's number in the goal, and the colors at it, to its Lab as seen.
async function openMap({ parts, kinds, span, softness }) {
  const layers = await Promise.all(parts.map((part) => Promise.all(part.layers.map(unpack))));
  const gated = (sums) => sums.splice(0, sums.length / 2).map((sum, i) => sum * Math.tanh(sums[i]));
  return (target, colors) => {
    const kind = kinds[target];
    const light = [0, 1, 2].map((channel) => colors.map((color) => toLinear(color[channel] / 255)));
    const [own, ...others] = parts[kind].mixes.map((mix) => linearToLab(light.map((channel) => dot(mix, channel))));
    const features = [...times(own, 1 / span), ...others.flatMap((other) => {
      const [l, a, b] = minus(own, other);
      return [...times([l, a, b], 1 / span), l / Math.hypot(l, softness), ...times([a, b], 1 / Math.hypot(a, b, softness))];
    })];
    return plus(own, layers[kind].reduce((values, layer, depth) => through(layer, depth ? gated(values) : values), features));
  };
}
