// The card with a folder's files, or with what a search found.

import { alert, button, filePicker, fill, h, icon, iconButton, menu, problem } from "../dom.js";
import { PRIVATE, isPrivate } from "../paths.js";
import { counted, t, worded } from "../texts.js";
import { makeFolder } from "./actions.js";
import { crumbs } from "./crumbs.js";
import { showDeleted } from "./deleted.js";
import { findFiles, hitRow } from "./hits.js";
import { entryRow } from "./rows.js";
import { Selection } from "./selection.js";
import { restore } from "./versions.js";

const TYPING_MS = 350;

export class Files {
  folder = "";
  isBusy = false;
  #added = new Map();
  #offsets = [];
  #wantedHits = 1;
  #drawn = new Map();
  #redrawn;
  #reply;
  #loads = 0;
  #typing;

  constructor(page) {
    this.page = page;
    this.selection = new Selection(page, () => this.#draw());
    this.query = h("ha-input-search", {
      appearance: "outlined",
      placeholder: t("search"),
      oninput: () => {
        clearTimeout(this.#typing);
        this.#typing = setTimeout(() => this.#turn([]), TYPING_MS);
      },
    });
    this.picker = filePicker({ multiple: true, name: "upload" }, (files) =>
      page.uploads.add(this.folder, files.map((file) => ({ path: file.name, file }))),
    );
    this.upload = button(t("upload"), () => this.picker.click(), { symbol: "upload", appearance: "filled", size: "s" });
    this.crumbs = h("div.place");
    this.bar = h("div.bar", {}, this.crumbs, this.upload, menu(t("more"), () => this.#menuItems()));
    this.lists = { hits: h("ul"), entries: h("ul") };
    this.body = h("div.listing", { tabIndex: -1 });
    this.progress = h("p.progress", { role: "status" });
    this.element = h(
      "ha-card.files",
      { role: "region", "aria-label": t("files") },
      [this.query, this.picker, this.bar, this.selection.element],
      [page.uploads.element, this.progress, this.body],
    );
  }

  open(folder) {
    this.folder = folder;
    this.query.value = "";
    this.selection.end();
    return this.#turn([]);
  }

  /** Return {admin_only, away} for a path in a folder that was added, which is read-only. */
  addedFolderOf(path) {
    return this.#added.get(path.split("/")[0]);
  }

  /** The folder for administrators is always there, so that it is never renamed open. */
  isChangeable(path) {
    return !this.addedFolderOf(path) && path.toLowerCase() !== PRIVATE;
  }

  async load() {
    const load = ++this.#loads;
    const { api } = this.page;
    const query = this.query.value.trim();
    const offset = this.#offsets.at(-1) ?? 1;
    const reply = await Promise.all([
      api.call("list", { path: query ? "" : this.folder, pattern: query, offset }),
      query && findFiles(api, query, this.#wantedHits),
    ]).then(
      ([listing, found]) => ({ listing, found, query, offset }),
      (error) => ({ error }),
    );
    if (load !== this.#loads) return;
    const { listing } = reply;
    if (listing?.entries.length === 0 && offset > 1) return this.#turn(this.#offsets.slice(0, -1));
    if (listing) this.#added = new Map(Object.entries(listing.added));
    this.isBusy = Boolean(!listing || listing.waiting || (listing.scans.waiting && !listing.scans.note));
    this.#reply = reply;
    this.#draw();
  }

  async #turn(offsets) {
    this.#offsets = offsets;
    this.#wantedHits = 1;
    await this.load();
    this.body.scrollTo(0, 0);
  }

  #menuItems() {
    const { page, folder } = this;
    const writing = [
      { label: t("new_folder"), symbol: "folder-plus-outline", run: () => makeFolder(page, folder) },
      { label: t("select_several"), symbol: "format-list-checks", run: () => this.selection.begin() },
    ];
    return [
      ...(this.addedFolderOf(folder) ? [] : writing),
      { label: t("versions"), symbol: "history", run: () => page.attempt(() => restore(page)) },
      { label: t("deleted"), symbol: "delete-restore", run: () => page.attempt(() => showDeleted(page)) },
    ];
  }

  /** Return an element that is built anew only when its data has changed. */
  #kept(data, build) {
    const key = JSON.stringify(data);
    const element = this.#drawn.get(key) ?? build();
    this.#redrawn.set(key, element);
    return element;
  }

  #draw() {
    if (!this.#reply) return;
    const { page, folder, selection } = this;
    const { listing, found, error } = this.#reply;
    const hadFocus = [this.body, this.crumbs].some((part) => part.contains(page.root.activeElement));
    this.#redrawn = new Map();
    selection.offer(listing?.entries.map(({ path }) => path).filter((path) => this.isChangeable(path)) ?? []);
    this.bar.hidden = selection.isOn;
    this.upload.hidden = Boolean(this.addedFolderOf(folder));
    fill(this.crumbs, this.#kept(["crumbs", folder], () => crumbs(folder, (one) => page.go(one))));
    const progress = listing ? progressOf(listing) : "";
    if (progress !== this.progress.textContent) fill(this.progress, progress);
    if (error) fill(this.body, this.#kept(error, () => problem(error)));
    else {
      const warnings = listing.warnings.map((one) => this.#kept(one, () => alert("warning", worded(one))));
      fill(this.body, warnings, found ? this.#results() : this.#entries(), this.#pager(), this.#readers());
    }
    this.#drawn = this.#redrawn;
    if (hadFocus && !page.root.activeElement) this.body.focus({ preventScroll: true });
  }

  #rows(entries) {
    const { page, selection } = this;
    const withFolder = Boolean(this.#reply.found);
    const row = (entry) =>
      this.#kept([entry, withFolder, selection.isOn, this.addedFolderOf(entry.path)], () =>
        entryRow(page, entry, withFolder),
      );
    return fill(this.lists.entries, entries.map(row));
  }

  #entries() {
    const { entries } = this.#reply.listing;
    const isEmpty = entries.every(({ path }) => path === PRIVATE);
    return [isEmpty && this.#kept(["empty", this.folder], () => this.#empty()), this.#rows(entries)];
  }

  #empty() {
    if (this.addedFolderOf(this.folder)) return h("div.empty", {}, icon("folder-outline"), t("empty_folder"));
    const choose = button(t("choose_files"), () => this.picker.click(), { symbol: "upload", appearance: "accent" });
    const hints = this.folder ? [t("empty_drop")] : [t("empty_what"), t("empty_then")];
    const lines = hints.map((hint) => h("p", {}, hint));
    return h("div.empty", {}, icon("file-document-multiple-outline"), h("h2", {}, t("empty_title")), lines, choose);
  }

  #results() {
    const { listing, found, query } = this.#reply;
    const hits = found.files.map((file) => this.#kept([file, query], () => hitRow(this.page, file, query)));
    const shown = new Set(found.files.map(({ path }) => path));
    const named = listing.entries.filter(({ path }) => !shown.has(path));
    const showMore = () => {
      this.#wantedHits = found.files.length + 1;
      this.load();
    };
    return [
      hits.length && [h("h3", {}, counted("found", found.total)), fill(this.lists.hits, hits)],
      found.next_offset &&
        this.#kept(["more", hits.length], () => h("div.pager", {}, button(t("show_more"), showMore))),
      named.length && [h("h3", {}, t("found_by_name")), this.#rows(named)],
      !hits.length && !named.length && h("div.empty", {}, icon("magnify"), t("nothing_found")),
      found.unread && h("p.aside", {}, icon("alert-outline"), counted("unsearched", found.unread)),
    ];
  }

  #pager() {
    const { listing, offset } = this.#reply;
    const { entries, total, next_offset: next } = listing;
    if (offset === 1 && !next) return undefined;
    const range = t("range", { first: offset, last: offset + entries.length - 1, total });
    const [back, on] = [() => this.#turn(this.#offsets.slice(0, -1)), () => this.#turn([...this.#offsets, next])];
    return this.#kept(range, () =>
      h(
        "div.pager",
        {},
        range,
        iconButton("chevron-left", t("previous"), back, { disabled: offset === 1 }),
        iconButton("chevron-right", t("next"), on, { disabled: !next }),
      ),
    );
  }

  /** Say who can have these files read. */
  #readers() {
    if (this.#reply.found) return undefined;
    const added = this.addedFolderOf(this.folder);
    const isClosed = added ? added.admin_only : isPrivate(this.folder);
    const sentences = [
      added && t("readers_read_only"),
      isClosed ? t("readers_admins") : t("readers_everyone"),
      !added && !isClosed && t("readers_private"),
      t("readers_provider"),
    ];
    return h("p.aside", {}, icon("shield-lock-outline"), sentences.filter(Boolean).join(" "));
  }
}

function progressOf({ waiting, scans }) {
  if (waiting) return counted("indexing", waiting);
  if (!scans.waiting) return "";
  return scans.note ? worded(scans.note) : counted("recognising", scans.waiting);
}
