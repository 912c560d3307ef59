// Sends files one after another, and shows how far each has come.

import { confirm } from "../dialogs.js";
import { fill, h, iconButton, problem } from "../dom.js";
import { counted, t } from "../texts.js";
import { names } from "./names.js";

const isTaken = (error) => error.code === "already_exists";

export class Uploads {
  element = h("ul.uploads", { "aria-label": t("uploads") });
  #queue = Promise.resolve();

  constructor(page) {
    this.page = page;
  }

  /** Upload [{path, file}]. One without a file is a folder. */
  add(folder, items) {
    const uploads = items.map(({ path, file }) => ({ path: folder + path, file, ...this.#row(path) }));
    this.#queue = this.#queue.then(() => this.#sendAll(uploads));
  }

  #row(name) {
    const stop = new AbortController();
    const progress = h("progress", { value: 0, "aria-label": name });
    const state = h("div", {}, progress);
    const cancel = iconButton("close", t("cancel_upload", { name }), () => {
      stop.abort();
      row.remove();
    });
    const row = h("li", {}, h("div.text", {}, h("bdi.name", {}, name), state), cancel);
    this.element.append(row);
    return { row, state, signal: stop.signal, onProgress: (part) => (progress.value = part) };
  }

  /** The names that are taken are asked about together, once the rest is sent. */
  async #sendAll(uploads) {
    const taken = [];
    for (const upload of uploads) {
      if (!(await this.#send(upload, false))) taken.push(upload);
    }
    const wanted = taken.filter(({ signal }) => !signal.aborted);
    const replace = wanted.length && (await this.#mayReplace(wanted.map(({ path }) => path)));
    for (const upload of wanted) {
      if (replace) await this.#send(upload, true);
      else upload.row.remove();
    }
    await this.page.files.load();
  }

  /** Resolve to false if the name is taken. Any other failure is shown in the row. */
  async #send({ path, file, row, state, signal, onProgress }, replace) {
    const { api } = this.page;
    try {
      signal.throwIfAborted();
      if (file) {
        api.checkSize(file);
        if (!replace) await api.call("check_upload", { path });
        await api.upload(path, file, { replace, signal, onProgress });
      } else await api.call("make_folder", { path });
      row.remove();
    } catch (error) {
      if (!isTaken(error) || replace) fill(state, problem(error));
      else if (file) return false;
      else row.remove();
    }
    return true;
  }

  #mayReplace(paths) {
    const isOne = paths.length === 1;
    return confirm(this.page, {
      title: counted("taken", paths.length),
      body: [names(paths), h("p", {}, t("replace_kept"))],
      verb: isOne ? t("replace") : t("replace_all"),
      cancel: isOne ? t("skip") : t("skip_all"),
      danger: true,
    });
  }
}
