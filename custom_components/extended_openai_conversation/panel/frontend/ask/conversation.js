// The conversation. It outlasts the page: a visit elsewhere, and a reload of the tab.

import { nameOf } from "../paths.js";
import { DOMAIN } from "../texts.js";

const MAX_TURNS = 50;

let current;

export function conversationOf(page) {
  current ??= new Conversation(`${DOMAIN}_${page.hass.user.id}`);
  current.page = page;
  return current;
}

export const attachmentName = ({ file, path }) => file?.name ?? nameOf(path);

class Conversation {
  /** Each is {question, attached} with a `reply` or an `error` or neither yet, or is {ended}. */
  turns = [];
  draft = "";
  /** {path} among the files, or {file} from the device. */
  attachment;
  agent;
  onChange;
  #id;
  #endsAt;
  #timer;
  #key;

  constructor(key) {
    this.#key = key;
    try {
      const { id, endsAt, ...rest } = JSON.parse(sessionStorage.getItem(key)) ?? {};
      [this.#id, this.#endsAt] = [id, endsAt];
      Object.assign(this, rest);
    } catch {
      // The browser keeps nothing.
    }
    if (this.isWaiting) this.#fail(this.turns.at(-1), {});
    this.#watchTime();
  }

  get isWaiting() {
    const last = this.turns.at(-1);
    return Boolean(last?.question && !last.reply && !last.error);
  }

  save() {
    const { turns, draft, agent } = this;
    const attachment = this.attachment?.path ? this.attachment : undefined;
    const state = { id: this.#id, endsAt: this.#endsAt, turns, draft, agent, attachment };
    try {
      sessionStorage.setItem(this.#key, JSON.stringify(state));
    } catch {
      // The conversation then lasts until the tab is reloaded.
    }
  }

  /** Change some fields, and show that. */
  set(fields) {
    Object.assign(this, fields);
    this.save();
    this.onChange?.();
  }

  restart() {
    if (this.#id) this.page.api.call("end", { conversation_id: this.#id }).catch(() => {});
    this.#id = undefined;
    this.set({ turns: [] });
  }

  async send() {
    const [question, { attachment, page }] = [this.draft.trim(), this];
    if (!question || this.isWaiting) return;
    const turn = { question, attached: attachment && attachmentName(attachment) };
    const turns = [...this.turns.filter((one) => !one.error), turn].slice(-MAX_TURNS);
    this.set({ turns, draft: "", attachment: undefined });
    const asked = { agent_id: this.agent, text: question, conversation_id: this.#id, path: attachment?.path };
    const outcome = await page.api.ask(asked, attachment?.file).catch((error) => ({ error }));
    if (this.turns !== turns) return;
    if (outcome.error?.code === "conversation_ended") {
      // Without what came before, the question may mean something else. So it is not sent.
      this.#fail(turns.pop(), outcome.error, attachment);
      this.#end();
    } else if (outcome.error) this.#fail(turn, outcome.error, attachment);
    else this.#take(turn, outcome, attachment);
    this.set({});
  }

  #take(turn, { response, conversation_id: id, ...origins }, attachment) {
    this.#id = id;
    this.#endsAt = Date.now() + 1000 * this.page.config.conversation_seconds;
    this.#watchTime();
    const text = response.speech.plain?.speech ?? "";
    if (response.response_type === "error") this.#fail(turn, { spoken: text }, attachment);
    else turn.reply = { text, ...origins, conversation: id };
  }

  /** Put the question back in the box, unless another is being typed there. */
  #fail(turn, error, attachment) {
    turn.error = error;
    if (this.draft) return;
    this.draft = turn.question;
    this.attachment ??= attachment;
  }

  #end() {
    this.#id = undefined;
    if (this.turns.length) this.turns = [...this.turns, { ended: true }];
  }

  #watchTime() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (!this.#id || this.isWaiting) return;
      this.#end();
      this.set({});
    }, this.#endsAt - Date.now());
  }
}
