// What can be done with a file or folder.

import { askName, confirm } from "../dialogs.js";
import { h } from "../dom.js";
import { bare, folderOf, isFolder, nameOf, suffixOf } from "../paths.js";
import { counted, t } from "../texts.js";
import { move } from "./moving.js";
import { names } from "./names.js";
import { restore } from "./versions.js";

/** Return the items of an entry's menu. */
export function actionsFor(page, path) {
  const download = () => page.attempt(() => page.api.download(path));
  const reading = [
    { label: t("ask_about"), symbol: "comment-question-outline", run: () => page.ask.attach({ path }) },
    { label: t("download"), symbol: "download", run: download },
  ];
  if (page.files.addedFolderOf(path)) return reading;
  const versions = { label: t("versions"), symbol: "history", run: () => page.attempt(() => restore(page, path)) };
  return [
    ...(isFolder(path) ? [] : [...reading, versions]),
    { label: t("rename"), symbol: "rename-outline", run: () => rename(page, path) },
    { label: t("move"), symbol: "folder-move-outline", run: () => move(page, [path]) },
    { label: t("delete"), symbol: "delete-outline", danger: true, run: () => remove(page, [path]) },
  ];
}

export async function makeFolder(page, folder) {
  const run = (name) => page.api.call("make_folder", { path: folder + name });
  if (await askName(page, { title: t("new_folder"), verb: t("create"), run })) await page.files.load();
}

async function rename(page, path) {
  const old = nameOf(path);
  const suffix = isFolder(path) ? "" : suffixOf(old);
  const run = async (typed) => {
    // Without its ending, no other program would open the file.
    const name = suffixOf(typed) ? typed : typed + suffix;
    if (name.normalize() === old.normalize()) return true;
    return page.api.call("rename", { path: bare(path), new_path: folderOf(path) + name });
  };
  const selected = old.length - suffix.length;
  if (await askName(page, { title: t("rename"), verb: t("rename"), value: old, selected, run })) {
    await page.files.load();
  }
}

/** Delete files and folders, and resolve to whether that was done. */
export async function remove(page, paths) {
  const left = [...paths];
  const forGood = h("ha-checkbox", {}, t("delete_for_good"));
  const done = await confirm(page, {
    title: paths.length > 1 ? counted("delete_items", paths.length) : t("delete_title"),
    body: [
      names(paths),
      paths.some(isFolder) && h("p", {}, t("delete_folders")),
      h("p", {}, t("delete_kept", { days: page.config.kept_days })),
      forGood,
    ],
    verb: t("delete"),
    danger: true,
    run: async () => {
      for (; left.length; left.shift()) {
        await page.api.call("delete", { path: bare(left[0]), for_good: Boolean(forGood.checked) });
      }
    },
  });
  await page.files.load();
  return done;
}
