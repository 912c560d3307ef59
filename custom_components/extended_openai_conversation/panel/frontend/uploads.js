// Sends files one after another, and shows how far each has come.

import { confirm } from "./dialogs.js";
import { fill, h, iconButton, problem } from "./dom.js";

/** Return [{path, file}] for what was dropped. A folder has no file. */
export async function dropped(transfer) {
  const found = [];
  const visit = async (entry) => {
    if (entry.name.startsWith(".")) return;
    const path = entry.fullPath.slice(1);
    if (entry.isFile) {
      found.push({ path, file: await new Promise((...ends) => entry.file(...ends)) });
      return;
    }
    found.push({ path });
    const reader = entry.createReader();
    const read = () => new Promise((...ends) => reader.readEntries(...ends));
    for (let batch = await read(); batch.length; batch = await read()) {
      for (const child of batch) await visit(child);
    }
  };
  const items = [...transfer.items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  for (const [entry, file] of items) {
    if (entry?.isDirectory) await visit(entry);
    else if (file) found.push({ path: file.name, file });
  }
  return found;
}

export class Uploads {
  element = h("ul.uploads", { "aria-label": "Uploads" });
  #queue = Promise.resolve();

  constructor(page) {
    this.page = page;
  }

  add(folder, items) {
    for (const { path, file } of items) {
      const stop = new AbortController();
      const progress = h("progress", { value: 0, "aria-label": path });
      const state = h("div", {}, progress);
      const cancel = iconButton("close", `Cancel ${path}`, () => {
        stop.abort();
        row.remove();
      });
      const row = h("li", {}, h("div.text", {}, h("bdi.name", {}, path), state), cancel);
      const options = { signal: stop.signal, onProgress: (part) => (progress.value = part) };
      this.element.append(row);
      this.#queue = this.#queue
        .then(() => stop.signal.aborted || this.#send(folder + path, file, options))
        .then(
          () => row.remove(),
          (error) => fill(state, problem(error)),
        );
    }
    this.#queue = this.#queue.then(() => this.page.files.load());
  }

  async #send(path, file, options) {
    const { api, root } = this.page;
    try {
      if (!file) return await api.call("make_folder", { path });
      api.checkSize(file);
      await api.call("check_upload", { path });
      await api.upload(path, file, { ...options, replace: false });
    } catch (error) {
      if (error.code !== "already_exists") throw error;
      if (!file) return;
      const replace = await confirm(root, {
        title: "Replace this file?",
        body: h("p", {}, h("bdi.strong", {}, path), " already exists."),
        verb: "Replace",
        cancel: "Keep the old one",
        danger: true,
      });
      if (replace) await api.upload(path, file, { ...options, replace: true });
    }
  }
}
