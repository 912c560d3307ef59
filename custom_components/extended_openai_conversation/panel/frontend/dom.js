// Builds elements. Strings become text nodes, so nothing is ever parsed as markup.

import { explain } from "./texts.js";

const ATTRIBUTE = /-|^(role|appearance|variant|size|slot|autofocus)$/;

const present = (children) => children.flat(Infinity).filter((child) => child);

/** Return an element: h("p.note", {onclick, "@wa-select": …, "aria-label": "…"}, "text"). */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (value === undefined) continue;
    if (key.startsWith("@")) element.addEventListener(key.slice(1), value);
    else if (ATTRIBUTE.test(key)) element.setAttribute(key, value);
    else element[key] = value;
  }
  element.append(...present(children));
  return element;
}

/** Give an element these children, less the falsy ones. One that stays keeps its focus. */
export function fill(element, ...children) {
  const wanted = present(children).map((one) => (one instanceof Node ? one : new Text(one)));
  const staying = new Set(wanted);
  for (const child of [...element.childNodes]) if (!staying.has(child)) child.remove();
  let next = element.firstChild;
  for (const child of wanted) {
    if (child === next) next = next.nextSibling;
    else element.insertBefore(child, next);
  }
  return element;
}

export const icon = (name, properties) => h("ha-icon", { icon: `mdi:${name}`, ...properties });

export const button = (label, onclick, { symbol, ...properties } = {}) =>
  h("ha-button", { appearance: "plain", onclick, ...properties }, symbol && icon(symbol, { slot: "start" }), label);

export const iconButton = (name, label, onclick, properties) =>
  h("ha-icon-button", { label, onclick, ...properties }, icon(name));

/** Return a button that looks like whatever it holds. */
export const pressable = (kind, onclick, ...children) =>
  h(`button.${kind}`, { type: "button", onclick }, children);

export const alert = (alertType, ...children) => h("ha-alert", { alertType }, children);

export const problem = (error) => alert("error", explain(error));

/** Return the nodes of a text whose pieces are plain and marked in turn. */
export const marked = (pieces) => pieces.map((piece, at) => (at % 2 ? h("mark", {}, piece) : piece));

/** Return a button with a menu of {label, symbol, danger, run}, built when it opens. */
export function menu(label, itemsOf) {
  const trigger = iconButton("dots-vertical", label, undefined, { slot: "trigger" });
  let items;
  const item = ({ label, symbol, danger }, at) =>
    h("ha-dropdown-item", { value: `${at}`, variant: danger ? "danger" : "default" }, icon(symbol, { slot: "icon" }), label);
  const dropdown = h(
    "ha-dropdown",
    {
      placement: "bottom-end",
      "@wa-show": () => fill(dropdown, trigger, (items = itemsOf().filter(Boolean)).map(item)),
      "@wa-select": (event) => items[event.detail.item.value].run(),
    },
    trigger,
  );
  return dropdown;
}

/** Return a key handler that runs on Enter, unless that ends the composing of a character. */
export const onEnter = (run) => (event) => {
  if (event.key !== "Enter" || event.isComposing || event.target.closest("ha-icon-button")) return;
  event.preventDefault();
  run();
};

/** Let the user choose files from the device. */
export function filePicker(properties, onChosen) {
  const input = h("input", { type: "file", hidden: true, ...properties });
  input.onchange = () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) onChosen(files);
  };
  return input;
}
