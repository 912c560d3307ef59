// Moves files and folders to a folder that the user picks.

import { askName, confirm } from "../dialogs.js";
import { button, fill, h, icon, pressable, problem } from "../dom.js";
import { PRIVATE, bare, folderOf, iconOf, isFolder, isPrivate, nameOf } from "../paths.js";
import { counted, t } from "../texts.js";
import { crumbs } from "./crumbs.js";
import { names } from "./names.js";

/** Ask where to, and resolve to whether all were moved. */
export async function move(page, paths) {
  const [way, list] = [h("div.place"), h("ul.picker")];
  let left = paths;
  let chosen, submit;
  const toMove = () => left.filter((path) => folderOf(path) !== chosen);

  async function open(folder) {
    chosen = folder;
    submit.disabled = true;
    fill(way, crumbs(folder, open));
    try {
      const inside = await foldersIn(page, folder);
      if (chosen !== folder) return;
      const offered = inside.filter((one) => !paths.includes(one) && !page.files.addedFolderOf(one));
      fill(list, offered.length ? offered.map(row) : h("li.muted", {}, t("no_folders")));
      submit.disabled = !toMove().length;
    } catch (error) {
      fill(list, problem(error));
    }
  }

  function row(folder) {
    const mark = folder.toLowerCase() === PRIVATE && h("span.muted", {}, t("admins_only"));
    const text = h("span.text", {}, h("bdi.name", {}, nameOf(folder)), mark);
    const symbol = icon(iconOf(folder), { className: "folder" });
    return h("li", {}, pressable("row", () => open(folder), symbol, text, icon("chevron-right")));
  }

  const create = async (name) => {
    await page.api.call("make_folder", { path: chosen + name });
    await open(`${chosen}${name}/`);
  };
  const add = () => askName(page, { title: t("new_folder"), verb: t("create"), run: create });
  const done = await confirm(page, {
    title: paths.length > 1 ? counted("move_items", paths.length) : t("move_title", { name: nameOf(paths[0]) }),
    body: [way, list, h("div", {}, button(t("new_folder"), add, { symbol: "folder-plus-outline", size: "s" }))],
    verb: t("move_here"),
    ready: (parts) => {
      submit = parts.submit;
      open("");
    },
    run: async () => {
      const leaving = isPrivate(chosen) ? [] : toMove().filter(isPrivate);
      if (leaving.length && !(await mayPublish(page, leaving))) return false;
      for (const path of toMove()) {
        await page.api.call("rename", { path: bare(path), new_path: chosen + nameOf(path) });
        left = left.filter((one) => one !== path);
      }
      page.tell(t("moved", { folder: nameOf(chosen) || t("all_files") }));
      return true;
    },
  });
  await page.files.load();
  return done;
}

/** Folders are listed first, so the first file ends the search. */
async function foldersIn(page, path) {
  const folders = [];
  for (let offset = 1; offset; ) {
    const { entries, next_offset: next } = await page.api.call("list", { path, offset });
    folders.push(...entries.map((entry) => entry.path).filter(isFolder));
    offset = next && isFolder(entries.at(-1).path) && next;
  }
  return folders;
}

/** Ask before files that are for administrators become open to all. */
const mayPublish = (page, paths) =>
  confirm(page, {
    title: t("publish_title"),
    body: [names(paths), h("p", {}, t("publish_warning"))],
    verb: t("publish"),
    danger: true,
  });
