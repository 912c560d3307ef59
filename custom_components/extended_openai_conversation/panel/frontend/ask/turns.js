// A question with its answer, and the files that the answer came from.

import { alert, fill, h, icon, pressable, problem } from "../dom.js";
import { joined, placeOf } from "../format.js";
import { iconOf, isAttachment, nameOf } from "../paths.js";
import { preview } from "../preview/preview.js";
import { t } from "../texts.js";
import { markdown } from "./markdown.js";

const FIRST_SOURCES = 4;

const shownName = (path) => nameOf(path.replace(/^attachment:/, ""));
/** An address, or a path that only a function may reach. */
const isElsewhere = (path) => /^(\w+:\/\/|\/)/.test(path);

export function turnView(page, { question, attached, reply, error, ended }) {
  if (ended) return h("p.ended", {}, t("conversation_ended"));
  const file = attached && h("span.with", {}, icon("paperclip"), h("bdi", {}, attached));
  const waiting = !reply && !error && h("div.bubble.waiting", {}, h("ha-spinner", { size: "tiny" }), t("thinking"));
  return h(
    "div.turn",
    {},
    h("p.bubble.mine", { dir: "auto" }, file, question),
    waiting,
    error && (error.spoken ? alert("error", error.spoken) : problem(error)),
    reply && [h("div.bubble", {}, markdown(reply.text)), sourcesView(page, reply)],
  );
}

function sourcesView(page, { sources, files, words, sheets, conversation }) {
  const source = (one) => {
    const { path } = one;
    if (isElsewhere(path)) return h("span.source", {}, icon("open-in-new"), h("bdi", {}, path));
    const place = { ...one, words: `${one.words} ${words}`, sheets };
    const open = () => preview(page, isAttachment(path) ? { ...place, conversation } : place);
    return pressable("source", open, icon(iconOf(path)), h("bdi", {}, joined(shownName(path), placeOf(one))));
  };
  const list = h("div.sources", { role: "group", "aria-label": t("sources") });
  const all = [...files.map((use) => useView(page, use)), ...sources.map(source)].filter(Boolean);
  const count = all.length - FIRST_SOURCES;
  const more = pressable("source", () => fill(list, all), t("more_sources", { count }));
  return fill(list, count > 1 ? [all.slice(0, FIRST_SOURCES), more] : all);
}

/** Show what the agent changed or was refused. What it read is among the sources. */
function useView(page, { action, path, refused }) {
  const name = isElsewhere(path) ? path : shownName(path);
  if (refused) return path !== "." && h("span.source", {}, icon("cancel"), t("use_refused", { name }));
  if (action !== "write") return undefined;
  const content = [icon("pencil-outline"), t("use_changed", { name })];
  return isElsewhere(path) ? h("span.source", {}, content) : pressable("source", () => preview(page, { path }), content);
}
