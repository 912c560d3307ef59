// The card where an agent is asked, with a file attached.

import { alert, filePicker, fill, h, icon, iconButton, onEnter, pressable } from "../dom.js";
import { iconOf } from "../paths.js";
import { DOMAIN, t } from "../texts.js";
import { attachmentName, conversationOf } from "./conversation.js";
import { turnView } from "./turns.js";

export class Ask {
  #agents = [];
  #entities;
  #views = new WeakMap();

  constructor(page) {
    this.page = page;
    const conversation = (this.conversation = conversationOf(page));
    const picker = filePicker({ name: "attachment" }, ([file]) => this.attach({ file }));
    this.send = iconButton("send", t("send"), () => conversation.send(), { slot: "end", className: "send" });
    this.text = h(
      "ha-input",
      {
        appearance: "outlined",
        placeholder: t("question"),
        enterkeyhint: "send",
        onkeydown: onEnter(() => conversation.send()),
        oninput: () => {
          conversation.draft = this.text.value;
          conversation.save();
        },
      },
      iconButton("paperclip", t("attach"), () => picker.click(), { slot: "start" }),
      this.send,
    );
    this.agent = h("ha-select", { label: t("agent"), "@selected": (event) => this.#choose(event.detail.value) });
    this.restart = iconButton("comment-plus-outline", t("new_conversation"), () => conversation.restart());
    this.heading = h("h2.place", {}, t("ask_title"));
    this.turns = h("div.turns");
    this.log = h("div.log", { role: "log" }, this.turns);
    this.chip = h("div.attached");
    this.element = h(
      "ha-card.ask",
      { role: "region", "aria-label": t("ask_title") },
      h("div.bar", {}, this.heading, this.agent, this.restart),
      [this.log, this.chip, this.text, picker],
    );
    // An answer gets its height a moment after it is added, and on a phone once it is shown.
    this.sizes = new ResizeObserver(() => this.#showLast());
    conversation.onChange = () => this.#draw();
    this.update(page.hass);
  }

  /** Offer the integration's agents, as the entity registry has them now. */
  update({ entities, states }) {
    if (entities === this.#entities) return;
    this.#entities = entities;
    this.#agents = Object.values(entities ?? {})
      .filter(({ platform, entity_id: id }) => platform === DOMAIN && id.startsWith("conversation."))
      .map(({ entity_id: value }) => ({ value, label: states[value]?.attributes.friendly_name ?? value }));
    const { conversation } = this;
    if (this.#agents.length && !this.#agents.some(({ value }) => value === conversation.agent)) {
      conversation.agent = this.#agents[0].value;
    }
    this.#draw();
  }

  /** Attach {path} among the files or {file} from the device. */
  attach(attachment) {
    this.conversation.set({ attachment });
    this.page.showAsk();
  }

  focus() {
    this.text.focus();
  }

  #choose(agent) {
    this.conversation.agent = agent;
    this.conversation.restart();
  }

  #draw() {
    const { agent, attachment, draft, isWaiting, turns } = this.conversation;
    const hasChoice = this.#agents.length > 1;
    Object.assign(this.agent, { options: this.#agents, value: agent, hidden: !hasChoice });
    this.heading.hidden = hasChoice;
    this.restart.disabled = !turns.length;
    this.text.value = draft;
    this.text.disabled = !this.#agents.length;
    this.send.disabled = isWaiting || !this.#agents.length;
    const remove = iconButton("close", t("detach"), () => this.conversation.set({ attachment: undefined }));
    const name = attachment && attachmentName(attachment);
    fill(this.chip, name && [icon(iconOf(name)), h("bdi.name", {}, name), remove]);
    const before = this.turns.lastElementChild;
    fill(this.turns, turns.length ? turns.map((turn) => this.#view(turn)) : this.#welcome());
    if (before === this.turns.lastElementChild) return;
    this.sizes.disconnect();
    if (turns.length) this.sizes.observe(this.turns.lastElementChild);
  }

  #view(turn) {
    const outcome = turn.reply ?? turn.error;
    const known = this.#views.get(turn);
    if (!known || known.outcome !== outcome) this.#views.set(turn, { outcome, view: turnView(this.page, turn) });
    return this.#views.get(turn).view;
  }

  /** Show all of the last turn, or the start of a long one. */
  #showLast() {
    this.log.scrollTop = this.turns.lastElementChild.offsetTop - 8;
  }

  #welcome() {
    if (!this.#agents.length) return alert("info", t("no_agent"));
    const example = (draft) =>
      pressable("source", () => {
        this.conversation.set({ draft });
        this.focus();
      }, draft);
    const examples = [t("example_manual"), t("example_bill"), t("example_sum")].map(example);
    return h("div.empty", {}, icon("comment-question-outline"), h("p", {}, t("ask_hint")), examples);
  }
}
