// The browser's twin of color.py, calibration.py and the derived slots. Tests hold them together.
const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const plus = (a, b) => a.map((value, i) => value + b[i]);
const minus = (a, b) => a.map((value, i) => value - b[i]);
const times = (a, factor) => a.map((value) => value * factor);
const XYZ = [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]
  .map((row) => times(row, 1 / (row[0] + row[1] + row[2])));
const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
const KNEE = 6 / 29;

const fromHex = (hex) => [1, 3, 5].map((i) => parseInt(hex.slice(i, i + 2), 16));
const toHex = (bytes) => "#" + bytes.map((c) => c.toString(16).padStart(2, "0")).join("");
const toLinear = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
const fromLinear = (c) => (c <= 0.0031308 ? c * 12.92 : 1.055 * c ** (1 / 2.4) - 0.055);

function toByte(c) {
  const value = Math.min(Math.max(c, 0), 1) * 255;
  // Halves go to the even neighbor, as in numpy.
  return value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}

function toLab(rgb) {
  const [x, y, z] = XYZ.map((row) => dot(row, rgb.map(toLinear)))
    .map((t) => (t > KNEE ** 3 ? Math.cbrt(t) : t / (3 * KNEE ** 2) + 4 / 29));
  return [116 * y - 16, 500 * (x - y), 200 * (y - z)];
}

function fromLab([lightness, a, b]) {
  const y = (lightness + 16) / 116;
  const xyz = [y + a / 500, y, y - b / 200].map((f) => (f > KNEE ? f ** 3 : 3 * KNEE ** 2 * (f - 4 / 29)));
  const columns = [cross(XYZ[1], XYZ[2]), cross(XYZ[2], XYZ[0]), cross(XYZ[0], XYZ[1])];
  const linear = columns.map((column, i) => times(column, xyz[i])).reduce(plus);
  return times(linear, 1 / dot(XYZ[0], columns[0])).map(fromLinear);
}

const bytesToLab = (bytes) => toLab(bytes.map((c) => c / 255));

function din99(first, second) {
  const [cos, sin] = [Math.cos((16 * Math.PI) / 180), Math.sin((16 * Math.PI) / 180)];
  const [one, other] = [first, second].map(([lightness, a, b]) => {
    const [e, f] = [a * cos + b * sin, 0.7 * (b * cos - a * sin)];
    const g = Math.hypot(e, f) || 1e-12;
    const squeeze = Math.log(1 + 0.045 * g) / (0.045 * g);
    return [105.509 * Math.log(1 + 0.0158 * lightness), e * squeeze, f * squeeze];
  });
  return Math.hypot(...minus(one, other));
}

function blend(under, over, alpha, multiply) {
  return under.map((c, i) => toByte(multiply
    ? fromLinear(toLinear(c / 255) * (1 - alpha + alpha * toLinear(over[i] / 255)))
    : (c * (1 - alpha) + over[i] * alpha) / 255));
}

function adjust(bytes, { lightness = 0, chroma = 1, hue = 0 }) {
  const [l, a, b] = bytesToLab(bytes);
  const turn = Math.atan2(b, a) + (hue * Math.PI) / 180;
  const at = (share) => fromLab([
    Math.min(Math.max(l + lightness, 0), 100),
    ...times([Math.cos(turn), Math.sin(turn)], share * chroma * Math.hypot(a, b)),
  ]);
  let share = 0;
  for (let step = 1; step >= 1 / 256; step /= 2) {
    const trial = Math.min(share + step, 1);
    if (at(trial).every((c) => Math.abs(c - 0.5) <= 0.501)) share = trial;
  }
  return at(share).map(toByte);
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
