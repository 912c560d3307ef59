// Home Assistant's dialogs. Each is a step in the history, so that Back closes it.

import { button, fill, h, onEnter, problem } from "./dom.js";
import { refusal, t } from "./texts.js";

const shown = [];
let steps = Date.now();

addEventListener("popstate", () => {
  const staying = shown.findIndex(({ step }) => step === history.state?.filesDialog);
  for (const { dialog } of shown.slice(staying + 1)) dialog.open = false;
});

const goBack = () =>
  new Promise((resolve) => {
    addEventListener("popstate", resolve, { once: true });
    history.back();
  });

/** Return a dialog's title. Its own is cut at one line, where two names may look alike. */
export const heading = (title) => h("bdi.heading", { slot: "headerTitle" }, title);

/** Show an <ha-dialog>, and resolve once it has closed. */
export async function show(page, dialog) {
  const entry = { dialog, step: ++steps };
  history.pushState({ filesDialog: entry.step }, "");
  shown.push(entry);
  page.root.append(dialog);
  dialog.open = true;
  await new Promise((resolve) => dialog.addEventListener("closed", resolve));
  shown.splice(shown.indexOf(entry), 1);
  dialog.remove();
  if (history.state?.filesDialog === entry.step) await goBack();
}

/** Close every dialog, as the page is being left. */
export function closeAll() {
  for (const { dialog } of shown) dialog.dispatchEvent(new Event("closed"));
}

/**
 * Ask before `run`, and resolve to whether it ran. If it fails the dialog stays open
 * with the reason, and so it does if it gives false.
 */
export async function confirm(page, { title, body, verb, danger, cancel = t("cancel"), run, ready }) {
  let done = false;
  const error = h("div");
  const accept = async () => {
    if (submit.loading || submit.disabled || done) return;
    submit.loading = true;
    try {
      done = (await run?.()) !== false;
      fill(error);
    } catch (reason) {
      fill(error, problem(reason));
    }
    submit.loading = false;
    if (done) dialog.open = false;
  };
  const variant = danger ? "danger" : "brand";
  const submit = button(verb, accept, { slot: "primaryAction", appearance: "accent", variant });
  const refuse = cancel && button(cancel, () => (dialog.open = false), { slot: "secondaryAction" });
  const dialog = h(
    "ha-dialog",
    { accessibleLabel: title, type: "alert" },
    heading(title),
    h("div.form", {}, body, error),
    h("ha-dialog-footer", { slot: "footer" }, refuse, submit),
  );
  ready?.({ submit, accept });
  await show(page, dialog);
  return done;
}

/** Ask for a name, and give it to `run`. */
export function askName(page, { value = "", selected = value.length, run, ...options }) {
  const input = h("ha-input", { label: t("name"), value, autofocus: "", spellcheck: false });
  // The part to retype is selected, as in a file manager.
  const select = (event) => event.composedPath()[0].setSelectionRange?.(0, selected);
  input.addEventListener("focusin", select, { once: true });
  return confirm(page, {
    ...options,
    body: input,
    ready: ({ accept }) => (input.onkeydown = onEnter(accept)),
    run: () => {
      const name = input.value.trim();
      if (name.includes("/")) throw refusal("slash_in_name");
      return Boolean(name) && run(name);
    },
  });
}
