// The dialog that shows a file, at the place of a source or a hit.

import { heading, show } from "../dialogs.js";
import { alert, button, fill, h, icon, iconButton, pressable, problem } from "../dom.js";
import { day, joined } from "../format.js";
import { iconOf, nameOf } from "../paths.js";
import { t } from "../texts.js";
import { linesView, pageInView } from "./lines.js";
import { pager } from "./pager.js";
import { pictureView } from "./picture.js";

// On a narrower screen, the marked words of a whole page are too small to read.
const READABLE_PIXELS = 600;

/** Open a file, or a conversation's attachment, with some words marked. */
export async function preview(page, { path, page: number, line, words, sheets, conversation }) {
  const spinner = h("div.empty", {}, h("ha-spinner"));
  const body = h("div.content", { tabIndex: 0, role: "region", "aria-label": t("content"), autofocus: "" }, spinner);
  const [notes, footer] = [h("div.notes"), h("div.controls", { slot: "footer" })];
  const name = nameOf(conversation ? path.replace(/^attachment:/, "") : path);
  const download = () => page.api.download(path).catch((error) => fill(notes, problem(error)));
  const facts = h("bdi.facts", { slot: "headerSubtitle" });
  const inHeader = { slot: "headerActionItems" };
  const zoomer = iconButton("magnify-plus-outline", t("zoom"), () => zoom(), { ...inHeader, hidden: true });
  const dialog = h(
    "ha-dialog.preview",
    { accessibleLabel: name, width: "large", flexContent: true },
    [heading(name), facts],
    [zoomer, !conversation && iconButton("download", t("download"), download, inHeader)],
    [notes, body, footer],
  );
  let reads = 0;
  let target;

  // A whole row is read from its start, and a word where it stands.
  const reveal = () => target?.scrollIntoView({ block: "center", inline: target.dataset.line ? "start" : "center" });

  function zoom(isOn) {
    const isZoomed = body.classList.toggle("zoomed", isOn);
    fill(zoomer, icon(isZoomed ? "magnify-minus-outline" : "magnify-plus-outline"));
    reveal();
  }

  async function go(place, trail = []) {
    const mine = ++reads;
    body.ariaBusy = "true";
    const asked = { path, words, conversation_id: conversation, opening: mine === 1, ...place };
    try {
      const view = { ...(await page.api.call("view", asked)), column: place.column };
      const shown = view.picture ? await pictureView(view, () => zoom()) : linesView(view);
      if (mine === reads) draw(view, shown, trail);
    } catch (error) {
      if (mine !== reads) return;
      fill(notes, problem(error));
      spinner.remove();
    }
    if (mine === reads) body.ariaBusy = "false";
  }

  function draw(view, shown, trail) {
    const { title, date, id, scan } = view;
    fill(facts, joined(title, date && day(date, page.hass), id && t("file_id", { id })));
    // That a page was recognised matters only where its text is read.
    const isNoted = scan && (!view.picture || (words && scan !== "recognised"));
    fill(notes, isNoted && alert("info", t(`scan_${scan}`)), members(view));
    fill(body, shown.element).scrollTo(0, 0);
    const hadFocus = footer.contains(page.root.activeElement);
    fill(footer, modes(view), pager(view, trail, go));
    if (hadFocus) body.focus({ preventScroll: true });
    target = shown.target;
    zoomer.hidden = !view.picture;
    if (reads === 1 && view.picture && target && innerWidth < READABLE_PIXELS) zoom(true);
    reveal();
  }

  function members(view) {
    // What lies inside an attachment has no path.
    if (conversation || !view.members.length) return undefined;
    const member = (inside) => {
      const open = () => preview(page, { path: `${view.path}/${inside}`, words });
      return pressable("source", open, icon(iconOf(inside)), h("bdi", {}, inside));
    };
    const count = view.total_members - view.members.length;
    const rest = count && h("span.source", {}, t("more_sources", { count }));
    return h("div.sources", { role: "group", "aria-label": t("inside") }, view.members.map(member), rest);
  }

  function modes(view) {
    if (!view.total_pages) return undefined;
    const mode = (label, isOn, place) =>
      button(label, () => isOn || go(place()), { size: "s", appearance: isOn ? "filled" : "plain" });
    return h(
      "div.modes",
      {},
      mode(t("as_pages"), Boolean(view.picture), () => ({ page: pageInView(body, view) })),
      mode(t("as_text"), !view.picture, () => ({ as_text: true, page: view.page, seek: true })),
    );
  }

  // The place stays in view while the dialog opens, and when a phone is turned.
  new ResizeObserver(reveal).observe(body);
  dialog.addEventListener("after-show", reveal);
  const place = { page: number ?? 0, line: line ?? 0, sheets, seek: Boolean(line || words) };
  await Promise.all([show(page, dialog), go(place)]);
}
