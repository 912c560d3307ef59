// The dialog that brings back what was deleted, or removes it for good.

import { confirm, show } from "./dialogs.js";
import { button, fill, h, icon, iconButton, problem } from "./dom.js";
import { bare, isFolder, size, time } from "./format.js";

export async function showDeleted(page) {
  const [list, hint, error] = [h("ul.deleted"), h("p.muted"), h("div")];
  const send = (command, { path, id }) =>
    page.api.call(command, { path: bare(path), deleted_id: id });
  const purge = (one) =>
    confirm(page.root, {
      title: "Remove it for good?",
      body: h("p", {}, h("bdi.strong", {}, one.path), " and its earlier versions will be gone."),
      verb: "Remove for good",
      danger: true,
      run: () => send("purge", one),
    });
  const act = (run) => async () => {
    try {
      await run();
      fill(error);
      await Promise.all([load(), page.files.load()]);
    } catch (reason) {
      fill(error, problem(reason));
    }
  };
  const row = (one) => {
    const restore = button("plain", act(() => send("undelete", one)), "Restore");
    restore.setAttribute("aria-label", `Restore ${one.path}`);
    const facts = `${time(one.deleted, page.api.hass)} · ${size(one.size)}`;
    return h(
      "li",
      {},
      icon(isFolder(one.path) ? "folder" : "file"),
      h("span.text", {}, h("bdi.strong", {}, one.path), h("span.muted", {}, facts)),
      restore,
      iconButton("trash", `Remove ${one.path} for good`, act(() => purge(one))),
    );
  };
  const load = async () => {
    const { deleted, days } = await page.api.call("deleted");
    fill(list, deleted.map(row));
    const none = deleted.length ? "" : "None. ";
    fill(hint, `${none}What you delete on this page is kept for ${days} days.`);
  };
  await load();
  const close = h("footer", {}, button("plain", () => dialog.close(), "Close"));
  const content = h("form", {}, h("h2", {}, "Deleted files"), list, hint, error, close);
  const dialog = h("dialog.confirm.wide", { "aria-label": "Deleted files" }, content);
  await show(page.root, dialog);
}
