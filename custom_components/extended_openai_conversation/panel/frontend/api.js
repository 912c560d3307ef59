// Talks to the integration. A failure is thrown as {code, message}.

import { h } from "./dom.js";
import { size } from "./format.js";

export const DOMAIN = "extended_openai_conversation";

function fileUrl(path) {
  const bytes = [...new TextEncoder().encode(path)];
  const hex = bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return `/api/${DOMAIN}/file?path=${hex}`;
}

function failure(status, body) {
  try {
    return JSON.parse(body);
  } catch {
    const message = status ? `The server answered with status ${status}.` : undefined;
    return { message };
  }
}

export class Api {
  constructor(panel) {
    this.panel = panel;
  }

  get hass() {
    return this.panel.hass;
  }

  call(command, fields) {
    return this.hass.callWS({ type: `${DOMAIN}/${command}`, ...fields });
  }

  checkSize(file) {
    const limit = this.panel.panel.config.max_upload_bytes;
    if (file.size > limit) throw { message: `File too large (limit: ${size(limit)})` };
  }

  async download(path) {
    const signed = await this.hass.callWS({ type: "auth/sign_path", path: fileUrl(path) });
    h("a", { href: this.hass.hassUrl(signed.path), download: "" }).click();
  }

  /** Only XMLHttpRequest reports the progress of what it sends. */
  async upload(path, file, { replace, signal, onProgress }) {
    const { auth } = this.hass;
    if (auth.expired) await auth.refreshAccessToken();
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("PUT", this.hass.hassUrl(`${fileUrl(path)}&replace=${replace}`));
    request.setRequestHeader("Authorization", `Bearer ${auth.accessToken}`);
    request.upload.onprogress = (event) => onProgress(event.loaded / (event.total || 1));
    signal.onabort = () => request.abort();
    await new Promise((resolve) => {
      request.onloadend = resolve;
      request.send(file);
    });
    if (request.status !== 200) throw failure(request.status, request.responseText);
  }

  async ask(question, file) {
    const body = new FormData();
    body.append("question", JSON.stringify({ ...question, filename: file?.name }));
    if (file) {
      this.checkSize(file);
      body.append("file", file, "file");
    }
    const reply = await this.hass.fetchWithAuth(`/api/${DOMAIN}/ask`, { method: "POST", body });
    if (!reply.ok) throw failure(reply.status, await reply.text());
    return reply.json();
  }
}
