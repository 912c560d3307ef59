// The picture of a page, with the words that were looked for marked on it.

import { h } from "../dom.js";
import { t } from "../texts.js";

const SVG = "http://www.w3.org/2000/svg";

function svg(tag, attributes) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** Return {element, target}, where the target is what to scroll to. */
export async function pictureView({ picture, boxes, page }, onZoom) {
  const image = h("img", { src: picture, alt: t("page_number", { page }) });
  await image.decode().catch(() => {}); // Only then has it the height to scroll in.
  const marks = svg("svg", { viewBox: "0 0 1000 1000", preserveAspectRatio: "none", "aria-hidden": true });
  marks.append(...boxes.map((corners) => svg("polygon", { points: corners.join(" ") })));
  return { element: h("div.sheet", { onclick: onZoom }, image, marks), target: marks.firstChild };
}
