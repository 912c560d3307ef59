// What a search found: each file once, with the places that have the words.

import { h, icon, marked, menu, pressable } from "../dom.js";
import { day, joined, placeOf } from "../format.js";
import { folderOf, iconOf, nameOf } from "../paths.js";
import { preview } from "../preview/preview.js";
import { t } from "../texts.js";
import { actionsFor } from "./actions.js";

/** Return the best files, at least so many if there are. */
export async function findFiles(api, query, wanted) {
  const files = new Map();
  let found = { next_offset: 0 };
  do {
    found = await api.call("search", { query, offset: found.next_offset });
    for (const file of found.files) if (!files.has(file.path)) files.set(file.path, file);
  } while (found.next_offset && files.size < wanted);
  return { ...found, files: [...files.values()] };
}

export function hitRow(page, { path, title, date, places }, words) {
  const open = (place) => () => preview(page, { path, page: place.page, line: place.line, words });
  const passage = (place) => {
    const where = joined(place.page ? placeOf(place) : "", place.section !== title && place.section);
    const text = h("span", { dir: "auto" }, marked(place.snippet));
    return pressable("passage", open(place), where && h("bdi.where", {}, where), text);
  };
  const facts = joined(title, date && day(date, page.hass));
  const head = h("span.text", {}, h("bdi.name", {}, path), facts && h("bdi.muted", {}, facts));
  return h(
    "li.hit",
    { "data-folder": folderOf(path) },
    pressable("row", open(places[0]), icon(iconOf(path)), head),
    menu(t("actions_for", { name: nameOf(path) }), () => actionsFor(page, path)),
    places.map(passage),
  );
}
