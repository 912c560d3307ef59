// Ticking several files, to move or delete them at once.

import { button, fill, h, iconButton } from "../dom.js";
import { nameOf } from "../paths.js";
import { counted, t } from "../texts.js";
import { remove } from "./actions.js";
import { move } from "./moving.js";

export class Selection {
  isOn = false;
  #offered = [];
  #ticked = new Set();
  #boxes = new Map();

  constructor(page, onSwitch) {
    this.onSwitch = onSwitch;
    const act = (action) => async () => (await action(page, [...this.#ticked])) && this.end();
    this.all = tickBox(t("select_all"), () => this.#tick(this.all.checked ? this.#offered : []));
    this.count = h("span.place", { role: "status" });
    this.actions = [
      button(t("move"), act(move), { appearance: "filled", size: "s" }),
      iconButton("delete-outline", t("delete"), act(remove)),
    ];
    const close = iconButton("close", t("cancel"), () => this.end());
    this.element = h("div.bar.selecting", { hidden: true }, this.all, this.count, this.actions, close);
  }

  begin() {
    this.#switch(true);
  }

  end() {
    if (this.isOn) this.#switch(false);
  }

  /** Take the paths that can be ticked now. What is no longer in view is unticked. */
  offer(paths) {
    this.#offered = paths;
    this.#tick(paths.filter((path) => this.#ticked.has(path)));
  }

  toggle(path) {
    this.#tick(this.#offered.filter((one) => this.#ticked.has(one) !== (one === path)));
  }

  checkbox(path, disabled) {
    const box = tickBox(t("select", { name: nameOf(path) }), () => this.toggle(path));
    this.#boxes.set(path, Object.assign(box, { disabled, checked: this.#ticked.has(path) }));
    return box;
  }

  #switch(isOn) {
    this.isOn = isOn;
    this.element.hidden = !isOn;
    this.#ticked.clear();
    this.#boxes.clear();
    this.onSwitch();
  }

  #tick(paths) {
    this.#ticked = new Set(paths);
    for (const [path, box] of this.#boxes) box.checked = this.#ticked.has(path);
    this.all.checked = paths.length > 0 && paths.length === this.#offered.length;
    for (const action of this.actions) action.disabled = !paths.length;
    const count = counted("selected", paths.length);
    if (count !== this.count.textContent) fill(this.count, count);
  }
}

const tickBox = (label, onchange) => h("ha-checkbox", { onchange }, h("span.unseen", {}, label));
