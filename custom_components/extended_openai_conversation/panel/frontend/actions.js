// What can be done with a file or folder.

import { confirm, prompt } from "./dialogs.js";
import { h } from "./dom.js";
import { bare, folderOf, isFolder, isPrivate, nameOf } from "./format.js";
import { restore } from "./versions.js";

/** Return the items of an entry's menu. */
export function actionsFor(page, path) {
  const reading = [
    { label: "Ask about it", run: () => page.ask.attach({ path }) },
    { label: "Download", run: () => page.api.download(path) },
  ];
  if (page.files.addedFolderOf(path)) return isFolder(path) ? [] : reading;
  const forFiles = [...reading, { label: "Earlier versions", run: () => restore(page, path) }];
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

/** Return where typed text leads. A bare name stays in the file's own folder. */
function targetOf(path, typed) {
  if (!typed.includes("/")) return folderOf(path) + typed;
  return (isFolder(typed) ? typed + nameOf(path) : typed).replace(/^(\.?\/)+/, "");
}

async function rename(page, path) {
  const done = await prompt(page.root, {
    title: "Rename or move",
    label: "Path",
    value: bare(path),
    hint: `A name alone stays in this folder. To move it, start with a folder, as in private/${nameOf(path)}, or with / for the top.`,
    verb: "Save",
    run: async (typed) => {
      const target = targetOf(path, typed);
      if (target === bare(path)) return;
      const stays = isPrivate(isFolder(path) ? `${target}/` : target) && !target.includes("../");
      if (isPrivate(path) && !stays && !(await mayPublish(page, path))) return;
      await page.api.call("rename", { path: bare(path), new_path: target });
    },
  });
  if (done) await page.files.load();
}

function mayPublish(page, path) {
  const warning = " will be open to anyone who can talk to an agent, voice satellites included.";
  return confirm(page.root, {
    title: "Move it out of private?",
    body: h("p", {}, h("bdi.strong", {}, nameOf(path)), warning),
    verb: "Move out",
    danger: true,
  });
}

async function remove(page, path) {
  const what = isFolder(path) ? " and everything in it" : "";
  const forGood = h("input", { type: "checkbox" });
  const done = await confirm(page.root, {
    title: isFolder(path) ? "Delete this folder?" : "Delete this file?",
    body: [
      h("p", {}, h("bdi.strong", {}, nameOf(path)), `${what} can be restored for 30 days.`),
      h("label.check", {}, forGood, "Remove it for good instead"),
    ],
    verb: "Delete",
    danger: true,
    run: () => page.api.call("delete", { path: bare(path), for_good: forGood.checked }),
  });
  if (done) await page.files.load();
}
