// Shows a file as the reader gives it to a model.

import { show } from "./dialogs.js";
import { button, fill, h, iconButton, problem } from "./dom.js";
import { nameOf } from "./format.js";

/** Open a file at its start, or at the page and line of a search result. */
export async function preview(page, { path, page: pageNumber, line = 1 }) {
  const body = h("div.content", { tabIndex: 0, role: "region", "aria-label": "Content" });
  const [modes, pager] = [h("div.modes"), h("span.pager")];
  const dialog = h(
    "dialog.preview",
    { "aria-label": nameOf(path) },
    h(
      "header",
      {},
      iconButton("close", "Close", () => dialog.close()),
      h(
        "div.text",
        {},
        h("h2.name", { dir: "auto" }, nameOf(path)),
        h("span.muted", {}, "What the assistant gets"),
      ),
    ),
    body,
    h("footer", {}, modes, pager),
  );
  const asText = { mode: "text", offset: line };
  const asPages = { mode: "both", offset: pageNumber ?? 1, limit: 1 };
  let reads = 0;

  // `trail` holds the places that were read before, since text pages only lead forward.
  async function read(place, trail = []) {
    const mine = ++reads;
    body.ariaBusy = "true";
    const reply = await page.api.call("read", { path, ...place }).catch((error) => ({ error }));
    if (mine !== reads) return;
    body.ariaBusy = "false";
    if (reply.error) return fill(body, problem(reply.error));
    const { result, pictures } = reply;
    if (mine === 1 && pageNumber && result.total_pages) return read(asPages);
    const alt = place.mode === "text" ? nameOf(path) : `Page ${result.offset}`;
    fill(
      body,
      result.note && h("p.note", {}, result.note),
      result.encoding && h("p.note", {}, `Encoding: ${result.encoding}`),
      pictures.map((src) => h("img", { src, alt })),
      result.content && h("pre", { dir: "auto" }, result.content),
    ).scrollTo(0, 0);
    const hadFocus = page.root.activeElement?.closest("footer");
    fill(modes, result.total_pages && [mode("Text", asText, place), mode("Pages", asPages, place)]);
    fill(pager, result.offset && controls(place, trail, result));
    if (hadFocus) body.focus();
  }

  function mode(label, start, place) {
    const one = button("plain", () => read(start), label);
    one.setAttribute("aria-pressed", start.mode === place.mode);
    return one;
  }

  function controls(place, trail, result) {
    const isText = place.mode === "text";
    const { offset, next_offset: next, next_column: column } = result;
    const total = isText ? result.total_lines : result.total_pages;
    const unit = isText ? "Line" : "Page";
    const at = (number) => ({ ...place, offset: number, column: 0 });
    const lines = Math.min(offset - 1, 100);
    const before = isText ? { ...at(offset - lines), limit: lines } : at(offset - 1);
    const after = { ...at(next), column, limit: isText ? 0 : 1 };
    const onchange = ({ target }) =>
      target.reportValidity() && read({ ...after, offset: +target.value, column: 0 });
    const limits = { min: 1, max: total || 1, required: true };
    return [
      h("label", {}, unit, h("input", { type: "number", value: offset, ...limits, onchange })),
      `of ${total.toLocaleString()}`,
      iconButton("previous", "Previous", () => read(trail.at(-1) ?? before, trail.slice(0, -1)), {
        disabled: offset <= 1 && !trail.length,
      }),
      iconButton("next", "Next", () => read(after, [...trail, place]), { disabled: !next }),
    ];
  }

  await Promise.all([show(page.root, dialog), read(asText)]);
}
