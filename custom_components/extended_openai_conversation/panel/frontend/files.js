// The card with a folder's files, or with what a search found.

import { actionsFor, makeFolder } from "./actions.js";
import { showDeleted } from "./deleted.js";
import { menu } from "./dialogs.js";
import { button, filePicker, fill, h, icon, iconButton, problem } from "./dom.js";
import { count, folderOf, isFolder, isPrivate, nameOf, placeOf, size } from "./format.js";
import { preview } from "./preview.js";
import { restore } from "./versions.js";

const STATES = { indexed: "Indexed", waiting: "Indexing…", failed: "Not indexed" };
const READERS = {
  everyone: "Anyone who can talk to an agent, voice satellites included, can have it read these files.",
  admins: "An agent reads these files only for a logged-in administrator.",
};
const TYPING_MS = 350;

export class Files {
  folder = "";
  #added = new Map();
  #offsets = [];
  #statusViews = new Map();
  #loads = 0;
  #typing;

  constructor(page) {
    this.page = page;
    this.query = h("input", {
      type: "search",
      placeholder: "Search all files",
      "aria-label": "Search all files",
      oninput: () => {
        clearTimeout(this.#typing);
        this.#typing = setTimeout(() => this.#turn([]), TYPING_MS);
      },
    });
    this.crumbs = h("nav", { "aria-label": "Folders" });
    this.body = h("div.listing", { tabIndex: -1 });
    this.progress = h("span", { role: "status" });
    this.pager = h("span.pager");
    this.readers = h("p.readers");
    const picker = filePicker({ multiple: true, name: "upload" }, (files) =>
      page.uploads.add(this.folder, files.map((file) => ({ path: file.name, file }))),
    );
    this.writing = [
      button("plain", () => makeFolder(page, this.folder), icon("plus"), "New folder"),
      button("filled", () => picker.click(), icon("upload"), "Upload"),
    ];
    this.element = h(
      "section.card.files",
      { "aria-label": "Files" },
      h("label.search", {}, icon("search"), this.query),
      h(
        "div.bar",
        {},
        this.crumbs,
        h(
          "div.buttons",
          {},
          iconButton("history", "Earlier versions of all files", () =>
            restore(page).catch((error) => this.body.prepend(problem(error))),
          ),
          iconButton("trash", "Deleted files", () =>
            showDeleted(page).catch((error) => this.body.prepend(problem(error))),
          ),
          this.writing,
        ),
        picker,
      ),
      page.uploads.element,
      this.body,
      h("div.foot", {}, this.progress, this.pager),
      this.readers,
    );
  }

  open(folder) {
    this.folder = folder;
    this.query.value = "";
    return this.#turn([]);
  }

  /** Return {admin_only, away} for a path in a folder that was added, which is read-only. */
  addedFolderOf(path) {
    return this.#added.get(path.split("/")[0]);
  }

  #turn(offsets) {
    this.#offsets = offsets;
    return this.load();
  }

  async load() {
    const { api, root } = this.page;
    const load = ++this.#loads;
    const pattern = this.query.value.trim();
    const offset = this.#offsets.at(-1) ?? 1;
    let listing, found, failure;
    try {
      [listing, found] = await Promise.all([
        api.call("list", { path: pattern ? "" : this.folder, pattern, offset }),
        pattern && api.call("search", { query: pattern }),
      ]);
    } catch (error) {
      failure = error;
    }
    if (load !== this.#loads) return;
    if (listing?.entries.length === 0 && offset > 1) return this.#turn(this.#offsets.slice(0, -1));
    const hadFocus = [this.body, this.crumbs, this.pager].some((part) =>
      part.contains(root.activeElement),
    );
    if (listing) this.#added = new Map(Object.entries(listing.added));
    this.#statusViews.clear();
    this.#showFolder();
    const note = listing?.note && h("p.note", {}, listing.note);
    fill(this.body, note, failure ? problem(failure) : this.#content(listing, found));
    fill(this.pager, listing && this.#pages(listing, offset));
    if (listing) this.#showStatuses(listing);
    if (hadFocus) this.body.focus({ preventScroll: true });
  }

  /** Follow the index without listing the folder again. */
  async poll() {
    const paths = [...this.#statusViews.keys()];
    const statuses = await this.page.api.call("status", { paths }).catch(() => null);
    if (statuses) this.#showStatuses(statuses);
  }

  #showFolder() {
    const names = this.folder.split("/").slice(0, -1);
    const crumb = (name, depth) => {
      const folder = names.slice(0, depth).map((one) => `${one}/`).join("");
      const link = button("crumb", () => this.page.go(folder), name);
      link.dataset.folder = folder;
      return [depth && icon("next"), link];
    };
    fill(this.crumbs, ["Workspace", ...names].flatMap(crumb));
    const added = this.addedFolderOf(this.folder);
    for (const one of this.writing) one.hidden = Boolean(added);
    let readers = `${READERS.everyone} A top folder named private/ is for logged-in administrators only.`;
    if (added) readers = `This folder is read-only here. ${READERS[added.admin_only ? "admins" : "everyone"]}`;
    else if (isPrivate(this.folder)) readers = READERS.admins;
    fill(this.readers, icon("lock"), `${readers} What an agent reads is sent to its model's provider.`);
  }

  #content({ entries }, found) {
    const rows = entries.map((entry) => this.#row(entry, found));
    if (!found) {
      if (rows.length) return h("ul", {}, rows);
      if (this.addedFolderOf(this.folder)) return h("div.empty", {}, icon("folder"), "No files");
      const hint = "Drop manuals, notes or spreadsheets here, and an agent can answer from them.";
      return h("div.empty", {}, icon("upload"), h("h3", {}, "No files yet"), hint);
    }
    const hits = found.results.map((hit) => this.#hit(hit));
    if (!hits.length && !rows.length) return h("div.empty", {}, icon("search"), "Nothing found");
    return [
      ...(hits.length ? [h("h3", {}, "Passages"), h("ul", {}, hits)] : []),
      ...(rows.length ? [h("h3", {}, "Names"), h("ul", {}, rows)] : []),
    ];
  }

  #hit(hit) {
    const text = h(
      "span.text",
      {},
      h("span.name", {}, h("bdi", {}, hit.path), h("span.badge", {}, placeOf(hit))),
      h("span.passage", { dir: "auto" }, hit.text),
    );
    const row = button("row", () => preview(this.page, hit), icon("file"), text);
    return h("li", { "data-folder": folderOf(hit.path) }, row);
  }

  #row(entry, withFolder) {
    const { page } = this;
    const { path } = entry;
    const [details, state] = [h("span.muted"), h("span.state")];
    const name = h("bdi.name", {}, (withFolder ? folderOf(path) : "") + nameOf(path));
    const added = isFolder(path) && !folderOf(path) && this.addedFolderOf(path);
    const isClosed = added?.admin_only || /^private\/$/i.test(path);
    const symbol = !isFolder(path) ? "file" : isClosed ? "lock" : "folder";
    const marks = [added && "Added folder", isClosed && "Administrators only"];
    fill(details, marks.filter(Boolean).join(" · "));
    if (added?.away) fill(state, "Away").dataset.state = "failed";
    if (symbol === "file") {
      fill(details, size(entry.size));
      this.#statusViews.set(path, (status) => {
        const facts = [status.id, status.pages && count(status.pages, "page"), size(entry.size)];
        const reason = status.reason && h("span.reason", {}, status.reason);
        fill(details, facts.filter(Boolean).join(" · "), reason);
        const isScan = status.state === "waiting" && status.reason;
        fill(state, isScan ? "Waiting" : STATES[status.state]).dataset.state = status.state;
      });
    }
    const open = () => (isFolder(path) ? page.go(path) : preview(page, { path }));
    const actions = actionsFor(page, path);
    const more = iconButton(
      "more",
      `Actions for ${nameOf(path)}`,
      () =>
        menu(page.root, more, actions).catch((error) =>
          this.body.prepend(problem(error)),
        ),
      { "aria-haspopup": "menu", hidden: !actions.length },
    );
    const text = h("span.text", {}, name, details);
    const place = { "data-folder": isFolder(path) ? path : folderOf(path) };
    const takesDrops = isFolder(path) || withFolder;
    return h("li", takesDrops ? place : {}, button("row", open, icon(symbol), text, state), more);
  }

  #pages({ entries, total, next_offset: next }, offset) {
    if (offset === 1 && !next) return [];
    const turn = async (offsets) => {
      await this.#turn(offsets);
      this.element.scrollIntoView();
    };
    return [
      `${offset}–${offset + entries.length - 1} of ${total.toLocaleString()}`,
      iconButton("previous", "Previous files", () => turn(this.#offsets.slice(0, -1)), {
        disabled: offset === 1,
      }),
      iconButton("next", "Next files", () => turn([...this.#offsets, next]), { disabled: !next }),
    ];
  }

  #showStatuses({ statuses, waiting, scans }) {
    for (const [path, status] of Object.entries(statuses)) this.#statusViews.get(path)?.(status);
    const left = scans.waiting ? `Recognising text: ${count(scans.waiting, "file")} left…` : "";
    const text = waiting ? `Indexing ${count(waiting, "file")}…` : left && (scans.note ?? left);
    if (text !== this.progress.textContent) fill(this.progress, text);
  }
}
