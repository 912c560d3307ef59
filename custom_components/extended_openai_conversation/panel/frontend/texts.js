// The page's texts, which are the `common` part of the integration's translations.

export const DOMAIN = "extended_openai_conversation";

let texts = {};
let language = "en";

/** Fetch the texts. Home Assistant fills in English for any that a language lacks. */
export async function loadTexts(hass) {
  const fetch = (category) =>
    hass.callWS({ type: "frontend/get_translations", language: hass.language, category, integration: DOMAIN });
  const parts = await Promise.all(["common", "exceptions"].map(fetch));
  texts = Object.assign({}, ...parts.map((part) => part.resources));
  language = hass.language;
}

const lookUp = (key) => texts[`component.${DOMAIN}.${key}`];

const filled = (text, values) =>
  text.replace(/\{(\w+)\}/g, (_, name) => values?.[name]?.toLocaleString(language) ?? "");

export const t = (key, values) => filled(lookUp(`common.${key}`) ?? key, values);

/** Return a text with a count, whose key ends in `_one` or `_other`. */
export function counted(key, count, values) {
  const form = new Intl.PluralRules(language).select(count) === "one" ? "one" : "other";
  return t(`${key}_${form}`, { count, ...values });
}

/** Word a cause from the server. The page's own text goes before the one for models. */
export function worded([key, placeholders]) {
  // Home Assistant has an exception's message end without a full stop.
  const text = lookUp(`common.error_${key}`) ?? lookUp(`exceptions.${key}.message`)?.replace(/\.?$/, ".");
  return text && filled(text, placeholders);
}

/** Word what was thrown. */
export function explain(error) {
  const known = worded([error.translation_key, error.translation_placeholders]);
  if (known) return known;
  return typeof error.code === "string" ? t("failed", { detail: error.message }) : t("connection_lost");
}

/** Return an error of the page's own, in the form that the server gives one. */
export const refusal = (key, placeholders) => ({
  code: key,
  translation_key: key,
  translation_placeholders: placeholders,
});
