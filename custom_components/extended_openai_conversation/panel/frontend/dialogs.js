// Dialogs and menus. The browser's own <dialog> keeps the focus in and gives it back.

import { button, fill, h, problem } from "./dom.js";

/** Show a dialog, and resolve to its return value once it has closed. */
export function show(root, dialog) {
  root.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue);
    };
  });
}

/** Ask before `run`. The dialog stays open with the reason if that fails. */
export function confirm(root, { title, body, verb, danger, cancel = "Cancel", run }) {
  const error = h("div");
  const submit = h(danger ? "button.filled.danger" : "button.filled", {}, verb);
  const onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    try {
      await run?.();
      dialog.close("done");
    } catch (reason) {
      fill(error, problem(reason));
      submit.disabled = false;
      dialog.querySelector("input, button").focus();
    }
  };
  const buttons = h("footer", {}, button("plain", () => dialog.close(), cancel), submit);
  const dialog = h(
    "dialog.confirm",
    { "aria-label": title },
    h("form", { onsubmit }, h("h2", {}, title), body, error, buttons),
  );
  return show(root, dialog);
}

/** Ask for a line of text, and give it to `run`. */
export function prompt(root, { label, value = "", hint, run, ...options }) {
  const input = h("input", { value, required: true, spellcheck: false, autocapitalize: "off" });
  const body = [h("label.field", {}, label, input), hint && h("p.muted", {}, hint)];
  const done = confirm(root, { ...options, body, run: () => run(input.value.trim()) });
  input.setSelectionRange(value.lastIndexOf("/") + 1, value.replace(/\.\w+$/, "").length);
  return done;
}

/** Show a menu of {label, danger, run} beside an element. */
export async function menu(root, anchor, items) {
  const buttons = items.map((item, index) => {
    const one = button(item.danger ? "danger" : "item", () => dialog.close(`${index}`), item.label);
    one.setAttribute("role", "menuitem");
    return one;
  });
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    buttons.at((buttons.indexOf(root.activeElement) + step) % buttons.length).focus();
  };
  const onclick = (event) => event.target === dialog && dialog.close();
  const dialog = h("dialog.menu", { onclick, onkeydown }, h("div", { role: "menu" }, buttons));
  const chosen = show(root, dialog);
  const { right, bottom } = anchor.getBoundingClientRect();
  dialog.style.left = `${Math.max(8, right - dialog.offsetWidth)}px`;
  dialog.style.top = `${Math.min(bottom, innerHeight - dialog.offsetHeight - 8)}px`;
  await items[await chosen]?.run();
}
