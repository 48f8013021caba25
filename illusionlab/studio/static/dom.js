// Making and finding elements. Text is only ever set as text.

export const $ = (selector, root = document) => root.querySelector(selector);
export const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];

export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.filter((child) => child != null && child !== false));
  return element;
}

export const paragraphs = (texts) => texts.map((text) => make("p", { class: "quiet" }, text));
export const choices = (values) => values.map((value) => new Option(value, value));
export const lastName = (path) => path.split("/").pop();

// Builds a part again only when `key` changes, so that focus and half-typed text stay put.
export function keyed(element, key, build) {
  const text = JSON.stringify(key);
  if (element.builtFor === text) return;
  element.builtFor = text;
  element.replaceChildren(...build());
}

// A form's named controls. Those in a label with data-for count only for those formats.
export function valuesOf(form) {
  const used = [...form.elements].filter((c) => c.name && !c.closest("[data-for][hidden]"));
  return Object.fromEntries(used.map((c) => [c.name, c.type === "checkbox" ? c.checked : c.value]));
}

export function followFormat(form) {
  const { format } = form.elements;
  const show = () => {
    for (const label of $$("[data-for]", form)) {
      label.hidden = !label.dataset.for.split(" ").includes(format.value);
    }
    for (const details of $$("details", form)) details.hidden = !$("label:not([hidden])", details);
  };
  format.addEventListener("change", show);
  show();
}
