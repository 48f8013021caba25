// One row for each slot: a color to type or pick, a list to pick from, or a locked color.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The browser parses. Gives { color } as #rrggbb, or { problem } in words.
function readColor(typed) {
  const text = typed.trim().replace(/^[0-9a-f]+$/i, "#$&");
  const probe = document.body.appendChild(element("i", { hidden: true }));
  // Mixed with itself, any color comes back as sRGB numbers that are not clamped.
  if (CSS.supports("color", text) && !/currentcolor|(var|env|attr|if)\(/i.test(text)) {
    probe.style.color = `color-mix(in srgb, ${text}, ${text})`;
  }
  const numbers = probe.style.color && getComputedStyle(probe).color.match(/^color\(srgb (.*)\)$/);
  probe.remove();
  if (!numbers) return { problem: `“${typed}” is not a color. Write it like #ff8800, rgb(255 136 0) or orange.` };
  const [red, green, blue, alpha = 1] = numbers[1].split(/[ /]+/).map((number) => Number(number) || 0);
  const color = toHex([red, green, blue].map((c) => Math.round(clamp(c, 0, 1) * 255)));
  if (alpha < 1) return { problem: `“${typed}” is translucent. Give an opaque color.` };
  if ([red, green, blue].every((c) => Math.abs(c - 0.5) <= 0.51)) return { color };
  return { problem: `“${typed}” is outside sRGB. Clipped to fit, it is ${color}.` };
}

function option(color) {
  const ink = bytesToLab(fromHex(color))[0] > 50 ? "#000" : "#fff";
  return element("option", { style: `background: ${color}; color: ${ink}` }, color);
}

// Calls `choose` with each color that the reader gives. `show` puts one in the row.
function control({ name, choices }, choose) {
  const fixed = choices?.length === 1;
  const picker = choices ? element("i", { className: "swatch" }) : element("input", { type: "color", ariaLabel: `${name} picker` });
  const field = choices && !fixed
    ? element("select", { ariaLabel: name }, ...choices.map(option))
    : element("input", { type: "text", ariaLabel: name, readOnly: fixed, spellcheck: false, autocapitalize: "off" });
  const remark = element("small", { role: "status" });
  const paint = (color) => (choices ? (picker.style.background = color) : (picker.value = color));
  const complain = (problem = "") => ((remark.textContent = problem), (field.ariaInvalid = Boolean(problem)));
  const show = (color) => (paint(color), (field.value = color), complain());
  picker.addEventListener("input", () => (show(picker.value), choose(picker.value)));
  field.addEventListener("input", () => {
    const { color, problem } = readColor(field.value);
    complain(field.value.trim() ? problem : "Give a color.");
    if (color) (paint(color), choose(color));
  });
  const label = element("span", {}, name, element("span", { className: "quiet" }, fixed ? " (fixed)" : ""));
  return { row: element("div", { className: "control" }, label, picker, field, remark), show };
}
