// Sizes, days and places, as the user's profile has them written.

import { t } from "./texts.js";

const UNITS = ["byte", "kilobyte", "megabyte", "gigabyte"];

export function size(bytes, hass) {
  const power = Math.min(3, Math.floor(Math.log10(bytes || 1) / 3));
  return (bytes / 1000 ** power).toLocaleString(hass.language, {
    style: "unit",
    unit: UNITS[power],
    unitDisplay: power ? "short" : "long",
    maximumFractionDigits: 1,
  });
}

export const time = (iso, hass) =>
  new Date(iso).toLocaleString(hass.language, {
    dateStyle: "medium",
    timeStyle: "medium",
    hourCycle: { 12: "h12", 24: "h23" }[hass.locale.time_format],
  });

/** A document's day is the same in every time zone. */
export const day = (iso, hass) =>
  new Date(iso).toLocaleDateString(hass.language, { dateStyle: "medium", timeZone: "UTC" });

export const joined = (...facts) => facts.filter(Boolean).join(" · ");

export function placeOf({ page, line }) {
  if (page) return t("at_page", { page });
  return line > 1 ? t("at_line", { line }) : "";
}
