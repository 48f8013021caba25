// The browser's twin of color.py and the derived slots. Tests hold them together.
const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const plus = (a, b) => a.map((value, i) => value + b[i]);
const minus = (a, b) => a.map((value, i) => value - b[i]);
const times = (a, factor) => a.map((value) => value * factor);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const [cos, sin] = [Math.cos, Math.sin].map((f) => (degrees) => f((degrees * Math.PI) / 180));
const XYZ = [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]
  .map((row) => times(row, 1 / (row[0] + row[1] + row[2])));
const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
const KNEE = 6 / 29;

const fromHex = (hex) => [1, 3, 5].map((i) => parseInt(hex.slice(i, i + 2), 16));
const toHex = (bytes) => "#" + bytes.map((c) => c.toString(16).padStart(2, "0")).join("");
const toLinear = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
const fromLinear = (c) => (c <= 0.0031308 ? c * 12.92 : 1.055 * c ** (1 / 2.4) - 0.055);

function toByte(c) {
  const value = clamp(c, 0, 1) * 255;
  // Halves go to the even neighbor, as in numpy.
  return value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}

function linearToLab(light) {
  const [x, y, z] = XYZ.map((row) => dot(row, light))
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

const bytesToLab = (bytes) => linearToLab(bytes.map((c) => toLinear(c / 255)));
const toLch = ([lightness, a, b]) => [lightness, Math.hypot(a, b), ((Math.atan2(b, a) * 180) / Math.PI + 360) % 360];
// From one hue to another the short way round, from -180 to 180.
const turn = (from, to) => ((((to - from) % 360) + 540) % 360) - 180;

function din99(first, second) {
  const [one, other] = [first, second].map(([lightness, a, b]) => {
    const [e, f] = [a * cos(16) + b * sin(16), 0.7 * (b * cos(16) - a * sin(16))];
    const g = Math.hypot(e, f) || 1e-12;
    const squeeze = Math.log(1 + 0.045 * g) / (0.045 * g);
    return [105.509 * Math.log(1 + 0.0158 * lightness), e * squeeze, f * squeeze];
  });
  return Math.hypot(...minus(one, other));
}

// Sharma, Wu and Dalal (2005).
function ciede2000(first, second) {
  const vivid = (chroma) => Math.sqrt(chroma ** 7 / (chroma ** 7 + 25 ** 7));
  const stretch = 1.5 - vivid((toLch(first)[1] + toLch(second)[1]) / 2) / 2;
  const [[l1, c1, h1], [l2, c2, h2]] = [first, second].map(([l, a, b]) => toLch([l, a * stretch, b]));
  const [l, c, h] = [(l1 + l2) / 2 - 50, (c1 + c2) / 2, (h1 + turn(h1, h2) / 2 + 360) % 360];
  const t = 1 - 0.17 * cos(h - 30) + 0.24 * cos(2 * h) + 0.32 * cos(3 * h + 6) - 0.2 * cos(4 * h - 63);
  const lightness = (l2 - l1) / (1 + (0.015 * l ** 2) / Math.sqrt(20 + l ** 2));
  const chroma = (c2 - c1) / (1 + 0.045 * c);
  const hue = (2 * Math.sqrt(c1 * c2) * sin(turn(h1, h2) / 2)) / (1 + 0.015 * c * t);
  const rotation = -2 * vivid(c) * sin(60 * Math.exp(-(((h - 275) / 25) ** 2)));
  return Math.sqrt(lightness ** 2 + chroma ** 2 + hue ** 2 + rotation * chroma * hue);
}

function contrastRatio(...colors) {
  const lights = colors.map((bytes) => dot(XYZ[1], bytes.map((c) => toLinear(c / 255))) + 0.05);
  return Math.max(...lights) / Math.min(...lights);
}

function blend(under, over, alpha, multiply) {
  return under.map((c, i) => toByte(multiply
    ? fromLinear(toLinear(c / 255) * (1 - alpha + alpha * toLinear(over[i] / 255)))
    : (c * (1 - alpha) + over[i] * alpha) / 255));
}

// With the chroma lowered as far as sRGB needs.
function lchToBytes([lightness, chroma, hue]) {
  const at = (share) => fromLab([lightness, ...times([cos(hue), sin(hue)], share * chroma)]);
  let share = 0;
  for (let step = 1; step >= 1 / 256; step /= 2) {
    const trial = Math.min(share + step, 1);
    if (at(trial).every((c) => Math.abs(c - 0.5) <= 0.501)) share = trial;
  }
  return at(share).map(toByte);
}

function adjust(bytes, { lightness = 0, chroma = 1, hue = 0 }) {
  const [l, c, h] = toLch(bytesToLab(bytes));
  return lchToBytes([clamp(l + lightness, 0, 100), c * chroma, h + hue]);
}
