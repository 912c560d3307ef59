// A file or a folder in the list.

import { h, icon, menu, pressable } from "../dom.js";
import { day, joined, size } from "../format.js";
import { PRIVATE, folderOf, iconOf, isFolder, nameOf } from "../paths.js";
import { preview } from "../preview/preview.js";
import { counted, t, worded } from "../texts.js";
import { actionsFor } from "./actions.js";

export function entryRow(page, entry, withFolder) {
  const { path } = entry;
  const { selection } = page.files;
  const added = page.files.addedFolderOf(path);
  const { symbol, lines, state } = isFolder(path) ? folderFacts(path, added) : fileFacts(entry, page.hass);
  const name = h("bdi.name", {}, (withFolder ? folderOf(path) : "") + nameOf(path));
  const content = [
    icon(symbol, { className: isFolder(path) ? "folder" : "" }),
    h("span.text", {}, name, lines),
    state && h("span.state", { "data-state": state }, t(`state_${state}`)),
  ];
  if (selection.isOn) {
    const tick = pressable("row", () => selection.toggle(path), content);
    return h("li", {}, selection.checkbox(path, !page.files.isChangeable(path)), tick);
  }
  const open = () => (isFolder(path) ? page.go(path) : preview(page, { path }));
  const hasActions = !isFolder(path) || page.files.isChangeable(path);
  const more = hasActions && menu(t("actions_for", { name: nameOf(path) }), () => actionsFor(page, path));
  const dropsIn = isFolder(path) ? path : withFolder ? folderOf(path) : undefined;
  return h("li", { "data-folder": dropsIn }, pressable("row", open, content), more);
}

function folderFacts(path, added) {
  const isRoot = added && !folderOf(path);
  const isClosed = isRoot ? added.admin_only : path.toLowerCase() === PRIVATE;
  const marks = joined(isRoot && t("added_folder"), isClosed && t("admins_only"));
  return {
    symbol: isClosed ? "folder-lock" : isRoot ? "folder-network" : "folder",
    lines: marks && h("span.muted", {}, marks),
    state: isRoot && added.away && "away",
  };
}

function fileFacts({ path, title, date, pages, size: bytes, state, reason }, hass) {
  const facts = joined(date && day(date, hass), pages && counted("pages", pages), size(bytes, hass));
  return {
    symbol: iconOf(path),
    lines: [
      title && h("bdi.title", {}, title),
      h("span.muted", {}, facts),
      reason && h("span.muted.reason", {}, worded(reason)),
    ],
    state: state === "waiting" && reason ? "queued" : state,
  };
}
