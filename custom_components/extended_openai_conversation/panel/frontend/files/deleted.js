// The dialog that brings back what was deleted, or removes it for good.

import { confirm, show } from "../dialogs.js";
import { fill, h, icon, iconButton, problem } from "../dom.js";
import { joined, size, time } from "../format.js";
import { bare, iconOf } from "../paths.js";
import { t } from "../texts.js";
import { names } from "./names.js";

export async function showDeleted(page) {
  const [list, error] = [h("ul.deleted"), h("div")];
  const send = (command, { path, id }) => page.api.call(command, { path: bare(path), deleted_id: id });
  const purge = (one) =>
    confirm(page, {
      title: t("purge_title"),
      body: [names([one.path]), h("p", {}, t("purge_warning"))],
      verb: t("purge"),
      danger: true,
      run: () => send("purge", one),
    });
  const act = (run) => async () => {
    try {
      await run();
      fill(error);
      await load();
    } catch (reason) {
      fill(error, problem(reason));
    }
  };
  const row = (one) => {
    const name = one.path;
    const facts = joined(time(one.deleted, page.hass), size(one.size, page.hass));
    return h(
      "li",
      {},
      icon(iconOf(name)),
      h("span.text", {}, h("bdi.name", {}, name), h("span.muted", {}, facts)),
      iconButton("restore", t("restore_named", { name }), act(() => send("undelete", one))),
      iconButton("delete-forever-outline", t("purge_named", { name }), act(() => purge(one))),
    );
  };
  const load = async () => {
    const { deleted } = await page.api.call("deleted");
    fill(list, deleted.length ? deleted.map(row) : h("li", {}, t("deleted_none")));
  };
  await load();
  const hint = h("p.muted", {}, t("delete_kept", { days: page.config.kept_days }));
  await show(page, h("ha-dialog", { headerTitle: t("deleted") }, h("div.form", {}, hint, error, list)));
}
