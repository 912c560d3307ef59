// The dialog that brings back what a file held before it was written or replaced.

import { confirm } from "../dialogs.js";
import { h } from "../dom.js";
import { joined, size, time } from "../format.js";
import { t } from "../texts.js";
import { names } from "./names.js";

/** Offer the versions of one file or, without a path, of every file. */
export async function restore(page, path) {
  const { versions } = await page.api.call("versions", path ? { path } : {});
  const row = (version, index) =>
    h(
      "label.version",
      {},
      h("input", { type: "radio", name: "version", value: index, checked: !index }),
      h(
        "span.text",
        {},
        !path && h("bdi.name", {}, version.path),
        joined(time(version.saved, page.hass), size(version.size, page.hass)),
        version.ending && h("span.muted.ending", { dir: "auto" }, version.ending),
      ),
    );
  const list = h("div.versions", { role: "radiogroup", "aria-label": t("versions") }, versions.map(row));
  const run = () => {
    const { path, id } = versions[list.querySelector(":checked").value];
    return page.api.call("restore", { path, version: id });
  };
  const hint = versions.length ? t("versions_kept") : t("versions_none");
  await confirm(page, {
    title: t("versions"),
    body: [path && names([path]), list, h("p.muted", {}, hint)],
    ...(versions.length ? { verb: t("restore"), run } : { verb: t("close"), cancel: null }),
  });
}
