// What can be done with a file or folder.

import { confirm, prompt } from "./dialogs.js";
import { h } from "./dom.js";
import { bare, isFolder, nameOf } from "./format.js";
import { restore } from "./versions.js";

/** Return the items of an entry's menu. */
export function actionsFor(page, path) {
  const forFiles = [
    { label: "Ask about it", run: () => page.ask.attach({ path }) },
    { label: "Download", run: () => page.api.download(path) },
    { label: "Earlier versions", run: () => restore(page, path) },
  ];
  return [
    ...(isFolder(path) ? [] : forFiles),
    { label: "Rename or move", run: () => rename(page, path) },
    { label: "Delete", danger: true, run: () => remove(page, path) },
  ];
}

export async function makeFolder(page, folder) {
  const done = await prompt(page.root, {
    title: "New folder",
    label: "Name",
    verb: "Create",
    run: (name) => page.api.call("make_folder", { path: folder + name }),
  });
  if (done) await page.files.load();
}

async function rename(page, path) {
  const done = await prompt(page.root, {
    title: "Rename or move",
    label: "Path",
    value: bare(path),
    hint: `To move it, start with a folder, as in private/${nameOf(path)}. Outside private/, anyone who can talk to an agent can have it read.`,
    verb: "Save",
    run: async (typed) => {
      const target = (isFolder(typed) ? typed + nameOf(path) : typed).replace(/^\/+/, "");
      if (target === bare(path)) return;
      await page.api.call("rename", { path: bare(path), new_path: target });
    },
  });
  if (done) await page.files.load();
}

async function remove(page, path) {
  const what = isFolder(path) ? " and everything in it" : "";
  const done = await confirm(page.root, {
    title: isFolder(path) ? "Delete this folder?" : "Delete this file?",
    body: h("p", {}, h("bdi.strong", {}, nameOf(path)), `${what} will be deleted for good.`),
    verb: "Delete",
    danger: true,
    run: () => page.api.call("delete", { path: bare(path) }),
  });
  if (done) await page.files.load();
}
