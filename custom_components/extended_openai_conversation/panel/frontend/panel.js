// The sidebar page: lays out its parts, and keeps the folder in the address.

import { Api } from "./api.js";
import { Ask } from "./ask.js";
import { fill, h, iconButton } from "./dom.js";
import { Files } from "./files.js";
import { Uploads, dropped } from "./uploads.js";

const POLL_MS = 1500;

class AssistantFilesPanel extends HTMLElement {
  #hass;
  #listening;
  #timer;

  constructor() {
    super();
    this.root = this.attachShadow({ mode: "open" });
    this.api = new Api(this);
    this.uploads = new Uploads(this);
    this.files = new Files(this);
    this.ask = new Ask(this);
    this.menuButton = iconButton("menu", "Sidebar", () =>
      this.dispatchEvent(new Event("hass-toggle-menu", { bubbles: true, composed: true })),
    );
    const layout = h(
      "div.layout",
      { hidden: true },
      h("header.toolbar", {}, this.menuButton, h("h1", {}, "Assistant files")),
      h("main", {}, this.files.element, this.ask.element),
    );
    const href = new URL("panel.css", import.meta.url);
    const onload = () => (layout.hidden = false);
    fill(this.root, h("link", { rel: "stylesheet", href, onload }), layout);
    this.#acceptDrops(layout);
  }

  get hass() {
    return this.#hass;
  }

  set hass(hass) {
    const isFirst = !this.#hass;
    this.#hass = hass;
    this.ask.update(hass);
    this.style.colorScheme = hass.themes?.darkMode ? "dark" : "light";
    this.menuButton.classList.toggle("always", hass.dockedSidebar === "always_hidden");
    if (isFirst && this.isConnected) this.#openAddress();
  }

  connectedCallback() {
    this.#listening = new AbortController();
    addEventListener("popstate", () => this.#openAddress(), { signal: this.#listening.signal });
    this.#timer = setInterval(() => document.hidden || this.files.poll(), POLL_MS);
    if (this.#hass) this.#openAddress();
  }

  disconnectedCallback() {
    this.#listening.abort();
    clearInterval(this.#timer);
    for (const dialog of this.root.querySelectorAll("dialog")) dialog.close();
  }

  go(folder) {
    const hash = folder && `#${new URLSearchParams({ folder })}`;
    if (hash !== location.hash) history.pushState(null, "", location.pathname + hash);
    this.#openAddress();
  }

  #openAddress() {
    const folder = new URLSearchParams(location.hash.slice(1)).get("folder") ?? "";
    this.files.open(folder.replace(/([^/])$/, "$1/"));
  }

  /** A file dropped on the agent's card is attached. Else it goes in the folder it lands on. */
  #acceptDrops(layout) {
    const targetOf = (event) => event.target.closest(".ask, [data-folder]") ?? this.files.element;
    const mark = (target) => {
      layout.querySelector(".dropping")?.classList.remove("dropping");
      target?.classList.add("dropping");
    };
    layout.ondragover = (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      mark(targetOf(event));
    };
    layout.ondragleave = () => mark();
    layout.ondrop = async (event) => {
      const [file] = event.dataTransfer.files;
      if (!file) return;
      event.preventDefault();
      mark();
      const target = targetOf(event);
      const { folder = this.files.folder } = target.dataset;
      if (target === this.ask.element) this.ask.attach({ file });
      else this.uploads.add(folder, await dropped(event.dataTransfer));
    };
  }
}

customElements.define("assistant-files-panel", AssistantFilesPanel);
