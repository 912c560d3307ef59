// Leads through a file, by its pages or by the lines of its text.

import { h, iconButton } from "../dom.js";
import { t } from "../texts.js";

const LINES_BACK = 100;

/** `trail` holds the places of a text that came before, since those only lead forward. */
export function pager(view, trail, go) {
  const steps = view.picture ? pageSteps(view) : lineSteps(view, trail);
  const { label, value, total, at, before, after } = steps;
  if (!before && !after) return undefined;
  const onchange = ({ target }) => target.reportValidity() && go(at(+target.value));
  const field = h("input", { type: "number", value, min: 1, max: total, required: true, onchange });
  return h(
    "div.pager",
    {},
    iconButton("chevron-left", t("previous"), () => go(before, trail.slice(0, -1)), { disabled: !before }),
    h("label", {}, label, field),
    t("of_total", { total }),
    iconButton("chevron-right", t("next"), () => go(after, [...trail, steps.here]), { disabled: !after }),
  );
}

function pageSteps({ page, total_pages: total }) {
  const at = (number) => number >= 1 && number <= total && { page: number };
  return { label: t("page"), value: page, total, at, before: at(page - 1), after: at(page + 1) };
}

function lineSteps({ first, column, next, total_lines: total }, trail) {
  const at = (line, column = 0) => ({ as_text: true, line, column });
  return {
    label: t("line"),
    value: first,
    total,
    at,
    here: at(first, column),
    before: trail.at(-1) ?? (first > 1 && at(Math.max(first - LINES_BACK, 1))),
    after: next && at(...next),
  };
}
