// Shows a model's Markdown as Assist does, but with no HTML and no image.

import { h } from "../dom.js";

// It cannot be seen, and after `<` or `!` it keeps a tag or an image from being one.
const JOINER = "\u2060";

export function markdown(text) {
  const content = text.replace(/<|!(?=\[)/g, `$&${JOINER}`);
  const oncopy = (event) => {
    const selected = getSelection().toString();
    if (!selected.includes(JOINER)) return;
    event.clipboardData.setData("text/plain", selected.replaceAll(JOINER, ""));
    event.preventDefault();
  };
  return h("ha-markdown", { content, breaks: true, dir: "auto", oncopy });
}
