// The dialog that brings back what a file held before it was written or replaced.

import { confirm } from "./dialogs.js";
import { h } from "./dom.js";
import { size, time } from "./format.js";

/** Offer the versions of one file or, without a path, of every file. */
export async function restore(page, path) {
  const { versions } = await page.api.call("versions", path ? { path } : {});
  const row = (version, index) => {
    const saved = time(version.saved, page.api.hass);
    return h(
      "label.version",
      {},
      h("input", { type: "radio", name: "version", value: index, checked: !index }),
      h(
        "span.text",
        {},
        !path && h("bdi.strong", {}, version.path),
        `${saved} · ${size(version.size)}`,
        version.ending && h("span.passage", { dir: "auto" }, version.ending),
      ),
    );
  };
  const list = h("div.versions", { role: "radiogroup", "aria-label": "Versions" }, versions.map(row));
  const hint = versions.length
    ? "What the file holds now is kept as a version too."
    : "None yet. One is kept whenever an agent or an upload changes a file.";
  const run = () => {
    const { path, id } = versions[list.querySelector(":checked").value];
    return page.api.call("restore", { path, version: id });
  };
  const done = await confirm(page.root, {
    title: "Earlier versions",
    body: [path && h("bdi.strong", {}, path), list, h("p.muted", {}, hint)],
    ...(versions.length ? { verb: "Restore", run } : { verb: "OK" }),
  });
  if (done) await page.files.load();
}
