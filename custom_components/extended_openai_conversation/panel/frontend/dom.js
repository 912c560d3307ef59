// Builds elements. Strings become text nodes, so nothing is ever parsed as markup.

const ICONS = {
  attach: "M16.5,6V17.5A4,4 0 0,1 8.5,17.5V5A2.5,2.5 0 0,1 13.5,5V15.5A1,1 0 0,1 11.5,15.5V6H10V15.5A2.5,2.5 0 0,0 15,15.5V5A4,4 0 0,0 7,5V17.5A5.5,5.5 0 0,0 18,17.5V6Z",
  close: "M19,6.4L17.6,5L12,10.6L6.4,5L5,6.4L10.6,12L5,17.6L6.4,19L12,13.4L17.6,19L19,17.6L13.4,12Z",
  file: "M6,2H14L20,8V20A2,2 0 0,1 18,22H6A2,2 0 0,1 4,20V4A2,2 0 0,1 6,2M6,4V20H18V9H13V4ZM8,12H16V14H8ZM8,16H13V18H8Z",
  folder: "M4,4H10L12,6H20A2,2 0 0,1 22,8V18A2,2 0 0,1 20,20H4A2,2 0 0,1 2,18V6A2,2 0 0,1 4,4Z",
  history: "M4,12A9,9 0 1,1 6.6,18.4L8,17A7,7 0 1,0 6,12H9L5,16L1,12ZM12,8H13.5V12.2L17,14.3L16.3,15.5L12,13Z",
  lock: "M7,8V6A5,5 0 0,1 17,6V8H18A2,2 0 0,1 20,10V20A2,2 0 0,1 18,22H6A2,2 0 0,1 4,20V10A2,2 0 0,1 6,8ZM9,8H15V6A3,3 0 0,0 9,6ZM10,15A2,2 0 0,0 14,15A2,2 0 0,0 10,15Z",
  menu: "M3,6H21V8H3ZM3,11H21V13H3ZM3,16H21V18H3Z",
  more: "M10,6A2,2 0 0,0 14,6A2,2 0 0,0 10,6M10,12A2,2 0 0,0 14,12A2,2 0 0,0 10,12M10,18A2,2 0 0,0 14,18A2,2 0 0,0 10,18Z",
  next: "M8.6,16.6L13.2,12L8.6,7.4L10,6L16,12L10,18Z",
  plus: "M19,13H13V19H11V13H5V11H11V5H13V11H19Z",
  previous: "M15.4,16.6L10.8,12L15.4,7.4L14,6L8,12L14,18Z",
  search: "M3,10A7,7 0 1,1 14.2,15.6A7,7 0 0,1 3,10M5,10A5,5 0 0,0 15,10A5,5 0 0,0 5,10M15.6,14.2L21,19.6L19.6,21L14.2,15.6Z",
  send: "M2,21L23,12L2,3V10L17,12L2,14Z",
  trash: "M9,3H15L16,4H20V6H4V4H8ZM6,7H18V19A2,2 0 0,1 16,21H8A2,2 0 0,1 6,19ZM8,9V19H16V9Z",
  upload: "M9,16V10H5L12,3L19,10H15V16ZM5,20V18H19V20Z",
};

const present = (children) => children.flat().filter((child) => child);

/** Return an element: h("p.note", {onclick, "aria-label": "…"}, "text"). */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key.includes("-") || key === "role") element.setAttribute(key, value);
    else element[key] = value;
  }
  return fill(element, ...children);
}

/** Replace an element's children, leaving out those that are falsy. */
export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.dataset.icon = name;
  path.setAttribute("d", ICONS[name]);
  return fill(svg, path);
}

export const button = (kind, onclick, ...children) =>
  h(`button.${kind}`, { type: "button", onclick }, ...children);

export const iconButton = (name, label, onclick, properties = {}) =>
  h(
    "button.icon",
    { type: "button", title: label, "aria-label": label, onclick, ...properties },
    icon(name),
  );

export const problem = (error) =>
  h("p.alert", { role: "alert" }, error.message ?? "The connection was lost.");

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
