// The sidebar page: lays out its parts, and keeps the folder in the address.

import { Api } from "./api.js";
import { Ask } from "./ask/ask.js";
import { closeAll } from "./dialogs.js";
import { button, fill, h, iconButton } from "./dom.js";
import { acceptDrops } from "./drops.js";
import { Files } from "./files/files.js";
import { follow } from "./files/following.js";
import { Uploads } from "./files/uploads.js";
import { explain, loadTexts, t } from "./texts.js";

const STYLES = ["panel.css", "files/files.css", "ask/ask.css", "preview/preview.css"];
// Below this width the files and the conversation are two screens.
const SIDE_BY_SIDE_PIXELS = 860;

class AssistantFilesPanel extends HTMLElement {
  root = this.attachShadow({ mode: "open" });
  api = new Api(this);
  #hass;
  #language;
  #styled;
  #attached;
  #bar;
  #back;

  get config() {
    return this.panel.config;
  }

  get hass() {
    return this.#hass;
  }

  set hass(hass) {
    this.#hass = hass;
    this.style.colorScheme = hass.themes?.darkMode ? "dark" : "light";
    this.ask?.update(hass);
    if (hass.language === this.#language) return;
    this.#language = hass.language;
    Promise.all([loadTexts(hass), (this.#styled ??= this.#loadStyles())]).then(
      () => this.#build(),
      () => (this.#language = undefined), // The next update tries again.
    );
  }

  connectedCallback() {
    if (this.#bar) this.#attach();
  }

  disconnectedCallback() {
    this.#attached?.abort();
    closeAll();
  }

  /** Open a folder. */
  go(folder) {
    const hash = folder && `#${new URLSearchParams({ folder })}`;
    if (hash !== location.hash) history.pushState(null, "", location.pathname + hash);
    this.files.open(folder);
    this.#arrange();
  }

  /** Bring the conversation into view. */
  showAsk() {
    if (this.hasAttribute("compact") && !history.state?.filesAsking) {
      history.pushState({ filesAsking: true }, "");
    }
    this.#arrange();
    this.ask.focus();
  }

  /** Say something in Home Assistant's own toast. */
  tell(message) {
    const init = { detail: { message, duration: 6000 }, bubbles: true, composed: true };
    this.dispatchEvent(new CustomEvent("hass-notification", init));
  }

  /** Run an action that has no dialog to show its failure in, and show what it changed. */
  async attempt(run) {
    try {
      await run();
    } catch (error) {
      this.tell(explain(error));
    }
    await this.files.load();
  }

  #loadStyles() {
    const load = (name) =>
      new Promise((onload) => {
        const href = new URL(name, import.meta.url);
        this.root.append(h("link", { rel: "stylesheet", href, onload, onerror: onload }));
      });
    return Promise.all(STYLES.map(load));
  }

  #build() {
    this.uploads = new Uploads(this);
    this.files = new Files(this);
    this.ask = new Ask(this);
    this.#back = iconButton("arrow-left", t("back"), () => history.back(), { slot: "navigationIcon" });
    const fab = button(t("ask"), () => this.showAsk(), {
      className: "fab",
      symbol: "comment-question-outline",
      appearance: "accent",
      size: "l",
    });
    const main = h("main", {}, this.files.element, this.ask.element, fab);
    acceptDrops(this, main);
    this.#bar?.remove();
    this.#bar = h("ha-top-app-bar-fixed", { narrow: this.narrow }, h("h1", { slot: "title" }, t("title")), main);
    this.root.append(this.#bar);
    if (this.isConnected) this.#attach();
  }

  #attach() {
    this.#attached?.abort();
    const { signal } = (this.#attached = new AbortController());
    const sizes = new ResizeObserver(() => this.#arrange());
    sizes.observe(this);
    signal.addEventListener("abort", () => sizes.disconnect());
    const onpopstate = () => {
      if (folderInAddress() !== this.files.folder) this.files.open(folderInAddress());
      // A dialog leaves what is behind it as it is.
      if (!history.state?.filesDialog) this.#arrange();
    };
    addEventListener("popstate", onpopstate, { signal });
    this.files.open(folderInAddress());
    follow(this, signal);
    this.#arrange();
  }

  #arrange() {
    const isCompact = this.clientWidth < SIDE_BY_SIDE_PIXELS;
    const { filesDialog, filesAsking } = history.state ?? {};
    const isAsking = isCompact && Boolean(filesDialog ? this.hasAttribute("asking") : filesAsking);
    this.toggleAttribute("compact", isCompact);
    this.toggleAttribute("asking", isAsking);
    if (!isAsking) this.#back.remove();
    else if (!this.#back.isConnected) this.#bar.append(this.#back);
  }
}

function folderInAddress() {
  const folder = new URLSearchParams(location.hash.slice(1)).get("folder") ?? "";
  return folder.replace(/([^/])$/, "$1/");
}

customElements.define("assistant-files-panel", AssistantFilesPanel);
