// The way from the top down to a folder.

import { h, icon, pressable } from "../dom.js";
import { t } from "../texts.js";

export function crumbs(folder, open) {
  const names = folder.split("/").slice(0, -1);
  const crumb = (name, depth) => {
    const path = names.slice(0, depth).map((one) => `${one}/`).join("");
    const link = pressable("crumb", () => open(path), h("bdi", {}, name));
    link.dataset.folder = path;
    return [depth && icon("chevron-right"), link];
  };
  return h("nav", { "aria-label": t("folders") }, [t("all_files"), ...names].map(crumb));
}
