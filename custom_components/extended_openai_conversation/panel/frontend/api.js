// Talks to the integration. What fails is thrown in the form that `explain` words.

import { h } from "./dom.js";
import { nameOf } from "./paths.js";
import { DOMAIN, refusal } from "./texts.js";

const PAYLOAD_TOO_LARGE = 413;

function fileUrl(path) {
  const bytes = [...new TextEncoder().encode(path)];
  const hex = bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return `/api/${DOMAIN}/file?path=${hex}`;
}

function failure(status, body) {
  try {
    return JSON.parse(body);
  } catch {
    if (status === PAYLOAD_TOO_LARGE) return refusal("proxy_limit");
    return status ? refusal("status", { status }) : {};
  }
}

export class Api {
  constructor(page) {
    this.page = page;
  }

  call(command, fields) {
    return this.page.hass.callWS({ type: `${DOMAIN}/${command}`, ...fields });
  }

  /** Call back whenever files have changed, and resolve to what ends that. */
  subscribe(onChange) {
    return this.page.hass.connection.subscribeMessage(onChange, { type: `${DOMAIN}/subscribe` });
  }

  checkSize(file) {
    const limit = this.page.config.max_upload_bytes;
    if (file.size > limit) throw refusal("upload_too_large", { path: file.name, limit: limit / 1e6 });
  }

  /** A browser says nothing of a download that is refused, so the file is tried first. */
  async download(path) {
    const { hass } = this.page;
    await this.call("check_download", { path });
    const signed = await hass.callWS({ type: "auth/sign_path", path: fileUrl(path) });
    h("a", { href: hass.hassUrl(signed.path), download: nameOf(path) }).click();
  }

  /** Only XMLHttpRequest reports the progress of what it sends. */
  async upload(path, file, { replace, signal, onProgress }) {
    const { auth, hassUrl } = this.page.hass;
    if (auth.expired) await auth.refreshAccessToken();
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("PUT", hassUrl(`${fileUrl(path)}&replace=${replace}`));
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
    const { fetchWithAuth, language } = this.page.hass;
    const body = new FormData();
    body.append("question", JSON.stringify({ ...question, language, filename: file?.name }));
    if (file) {
      this.checkSize(file);
      body.append("file", file, "file");
    }
    const reply = await fetchWithAuth(`/api/${DOMAIN}/ask`, { method: "POST", body });
    if (!reply.ok) throw failure(reply.status, await reply.text());
    return reply.json();
  }
}
