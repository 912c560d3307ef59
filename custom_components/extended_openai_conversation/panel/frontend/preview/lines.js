// A file's text, with its headings and tables.

import { h, marked } from "../dom.js";
import { t } from "../texts.js";

const FIGURE = /^[-+(]?\p{Sc}?\s?\d[\d\s.,']*[-)]?\s?[%\p{Sc}]?$/u;
const CODE = /\.(log|ya?ml|jsonl?|xml|ini|conf|toml|py|js|sh)(\.|$)/i;

function rowView(kind, cells) {
  const cell = (pieces) => {
    const className = FIGURE.test(pieces.join("")) ? "figure" : "";
    return h(kind === "header" ? "th" : "td", { className }, h("bdi", {}, marked(pieces)));
  };
  return h("tr", {}, cells.map(cell));
}

function lineView(kind, [pieces]) {
  const page = pieces.join("");
  if (kind === "page") return h("p.break", {}, t("page_number", { page }));
  if (kind === "slide") return h("p.break", {}, t("slide_number", { page }));
  return h(kind === "heading" ? "h3" : "p", { dir: "auto" }, marked(pieces));
}

/** Return {element, target}, where the target is what to scroll to. */
export function linesView({ lines, focus, path }) {
  const element = h(CODE.test(path) ? "div.lines.code" : "div.lines");
  let table, target;
  for (const [number, kind, cells] of lines) {
    const isRow = kind === "row" || kind === "header";
    if (!isRow) table = undefined;
    else table ??= element.appendChild(h("table"));
    const view = isRow ? rowView(kind, cells) : lineView(kind, cells);
    view.dataset.line = number;
    (table ?? element).append(view);
    if (focus && number <= focus) target = view;
  }
  if (!lines.length) element.append(h("p.muted", {}, t("no_text")));
  const mark = target?.querySelector("mark");
  if (!mark && !(focus > 1)) return { element };
  target?.classList.add("focus");
  return { element, target: mark ?? target };
}

/** Return the page that is being read: that of the marked line while it is in view. */
export function pageInView(scroller, { page, page_starts: starts }) {
  const { top, bottom } = scroller.getBoundingClientRect();
  const isSeen = (line) => {
    const box = line.getBoundingClientRect();
    return box.bottom > top + 1 && box.top < bottom;
  };
  const seen = [...scroller.querySelectorAll("[data-line]")].filter(isSeen);
  const line = seen.find((one) => one.matches(".focus")) ?? seen[0];
  return starts.findLast(([start]) => start <= line?.dataset.line)?.[1] ?? page ?? 1;
}
