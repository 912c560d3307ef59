// The card where an agent is asked, with a file attached.

import { DOMAIN } from "./api.js";
import { button, filePicker, fill, h, icon, iconButton, problem } from "./dom.js";
import { nameOf, placeOf } from "./format.js";
import { preview } from "./preview.js";

const VERBS = { read: "Read", search: "Searched", list: "Listed", write: "Wrote", delete: "Deleted" };

export class Ask {
  #attachment;
  #conversation = {};
  #entities;

  constructor(page) {
    this.page = page;
    this.agent = h("select", { "aria-label": "Agent", onchange: () => this.#restart() });
    this.log = h("div.log", { role: "log" });
    this.chip = h("div.attached");
    this.text = h("input", { placeholder: "Ask a question", "aria-label": "Question", dir: "auto" });
    this.send = iconButton("send", "Send", null, { type: "submit" });
    const picker = filePicker({ name: "attachment" }, ([file]) => this.attach({ file }));
    const onsubmit = (event) => {
      event.preventDefault();
      this.#ask();
    };
    this.element = h(
      "section.card.ask",
      { "aria-label": "Ask an agent" },
      h(
        "div.bar",
        {},
        h("h2", {}, "Ask an agent"),
        iconButton("plus", "New conversation", () => this.#restart()),
      ),
      this.agent,
      this.log,
      this.chip,
      h(
        "form",
        { onsubmit },
        iconButton("attach", "Attach a file from this device", () => picker.click()),
        this.text,
        this.send,
      ),
      picker,
    );
    this.#restart();
  }

  /** Offer the integration's agents, as the entity registry has them now. */
  update({ entities, states }) {
    if (entities === this.#entities && this.agent.value) return;
    this.#entities = entities;
    const chosen = this.agent.value;
    const options = Object.values(entities ?? {})
      .filter(({ platform, entity_id: id }) => platform === DOMAIN && id.startsWith("conversation."))
      .map(({ entity_id: id }) =>
        h("option", { value: id, selected: id === chosen }, states[id]?.attributes.friendly_name ?? id),
      );
    fill(this.agent, options.length ? options : h("option", { value: "" }, "No agent is set up"));
    this.text.disabled = !options.length;
  }

  /** Attach {path} from the workspace, {file} from the device, or nothing. */
  attach(attachment) {
    this.#attachment = attachment && {
      ...attachment,
      name: attachment.file?.name ?? nameOf(attachment.path),
    };
    const remove = iconButton("close", "Remove the attachment", () => this.attach());
    fill(this.chip, attachment && [icon("file"), h("bdi.name", {}, this.#attachment.name), remove]);
    this.text.focus();
  }

  #restart() {
    this.#conversation = {};
    this.send.disabled = false;
    const hint =
      "Ask about your files, or attach one. A file from this device stays with the conversation and is not added to the workspace.";
    fill(this.log, h("p.empty", {}, hint));
  }

  async #ask() {
    const [text, attachment, conversation] = [this.text.value.trim(), this.#attachment, this.#conversation];
    if (!text || this.send.disabled) return;
    const answer = h("div.answer", {}, h("p.bubble.muted", {}, "Thinking…"));
    const name = attachment && h("span.with", {}, icon("attach"), h("bdi", {}, attachment.name));
    this.log.querySelector(".empty")?.remove();
    this.log.append(h("p.bubble.mine", { dir: "auto" }, name, text), answer);
    this.log.scrollTop = this.log.scrollHeight;
    this.text.value = "";
    this.attach();
    this.send.disabled = true;
    try {
      const { response, files, passages, conversation_id: id } = await this.page.api.ask(
        { agent_id: this.agent.value, text, conversation_id: conversation.id, path: attachment?.path },
        attachment?.file,
      );
      conversation.id = id;
      if (files.some((use) => use.action === "write")) this.page.files.load();
      const message = response.speech.plain?.speech ?? "";
      const failed = response.response_type === "error";
      fill(
        answer,
        failed ? problem({ message }) : h("p.bubble", { dir: "auto" }, message),
        h(
          "div.used",
          {},
          files.map((use) => this.#used(use)),
          passages.map((hit) => this.#found(hit)),
        ),
      );
    } catch (error) {
      fill(answer, problem(error));
      if (conversation === this.#conversation && !this.text.value) {
        this.text.value = text;
        this.attach(attachment);
      }
    }
    if (conversation === this.#conversation) this.send.disabled = false;
    this.log.scrollTop = this.log.scrollHeight;
  }

  #used({ action, path, refused }) {
    const verb = refused ? `Could not ${action}` : (VERBS[action] ?? action);
    const label = `${verb} ${path === "." ? "the workspace" : path.replace(/^attachment:/, "")}`;
    return this.#badge(label, action === "read" && !refused && { path });
  }

  #found(hit) {
    return this.#badge(`${nameOf(hit.path.replace(/^attachment:/, ""))}, ${placeOf(hit)}`, hit);
  }

  /** A badge opens its file, if that is in the workspace. */
  #badge(label, file) {
    return file && !/^(\w+:|\/)/.test(file.path)
      ? button("badge", () => preview(this.page, file), label)
      : h("span.badge", {}, label);
  }
}
