// The twin of the built-in objectives and of space.py's rules. Tests hold them together.
const AXES = { lighter: [1, 0, 0], redder: [0, 1, 0], yellower: [0, 0, 1], warmer: [0, 0.574, 0.819] };
const OPPOSITES = { darker: "lighter", greener: "redder", bluer: "yellower", cooler: "warmer" };

// How far a move goes the wrong way, in lightness and in color apart.
function against(move, way) {
  const wrong = (part) => Math.max(-dot(part, move) / (Math.hypot(...part) + 1e-9) - 1, 0);
  return wrong(way.slice(0, 1)) + wrong([0, ...way.slice(1)]);
}

// Of what a pair gained, the part that people would see too.
function counted(gained, pair, direction) {
  if (!direction) return gained;
  const moves = pair.map(({ shown, seen }) => minus(seen, shown));
  const ways = pair.map(({ shown, inducing }) => times(minus(shown, inducing), direction === "contrast" ? 1 : -1));
  const [move, way] = [minus(...moves), minus(...ways)];
  const agreement = dot(move, way) / Math.max(Math.hypot(...move) * Math.hypot(...way), 1e-9);
  // Both targets may contrast with the whole pattern, so only their difference need assimilate.
  const backslide = direction === "contrast" ? against(moves[0], ways[0]) + against(moves[1], ways[1]) : against(move, way);
  return Math.min(gained, Math.abs(gained) * clamp(2 * agreement, -1, 1)) - backslide;
}

// `targets` holds each target's Lab colors by name: shown, inducing and seen.
// `enough` is how far apart a search's own grounds were, since a plate may not allow `apart`.
function judge({ aim, targets: names, metric, wish, tolerance, direction, apart, penalty }, targets, enough = Infinity) {
  const pairs = names.flatMap((a, i) => names.slice(i + 1).map((b) => [targets.get(a), targets.get(b)]));
  const between = ([a, b], key, distance = { din99, ciede2000 }[metric]) => distance(a[key], b[key]);
  const least = (figure) => Math.min(...pairs.map(figure));
  const drift = (aim === "differ" ? Math.min : Math.max)(...pairs.map((pair) => between(pair, "seen")));
  const physical = least((pair) => between(pair, "shown"));
  if (aim === "steady") {
    const grounds = least((pair) => between(pair, "inducing", din99));
    const [value, trivial] = [-drift - Math.max(apart - grounds, 0), grounds < Math.max(Math.min(apart, enough), 1)];
    return { drift, grounds, value, trivial, met: drift <= tolerance && !trivial };
  }
  const gained = (pair) => {
    if (aim === "match") return between(pair, "shown");
    if (!wish) return between(pair, "seen") - between(pair, "shown");
    const move = minus(...pair.map(({ shown, seen }) => minus(seen, shown)));
    return AXES[wish] ? dot(move, AXES[wish]) : -dot(move, AXES[OPPOSITES[wish]]);
  };
  const value = least((pair) => counted(gained(pair), pair, direction));
  if (aim === "differ") return { drift, physical, value, met: value >= 1 };
  const trivial = physical <= tolerance || (drift <= tolerance && physical < drift + 1);
  return { drift, physical, value: value - penalty * Math.max(drift - tolerance, 0), trivial, met: drift <= tolerance && !trivial };
}

// The words of each rule that these colors break.
function broken(rules, plate, chosen) {
  const targets = targetsOf(plate, chosen);
  return rules.filter(({ measure, slots, target, least, most }) => {
    const drawn = targets.get(target);
    const colors = drawn ? [drawn.shown, drawn.inducing] : slots.map((name) => colorOf(plate, chosen, name));
    if (measure === "contrast") return contrastRatio(...colors) < least;
    if (measure === "gap") return ciede2000(...colors.map(bytesToLab)) < least;
    const [lightness, chroma, hue] = toLch(bytesToLab(colors[0]));
    const middle = (least + most) / 2;
    // No 8-bit color has an exact lightness or hue, so a very narrow range is widened to hold some.
    if (measure === "hue") return Math.abs(turn(middle, hue)) > Math.max(most - middle, 1);
    return Math.abs({ lightness, chroma }[measure] - middle) > Math.max(most - middle, 0.3) + 1e-9;
  }).map((rule) => rule.words);
}
