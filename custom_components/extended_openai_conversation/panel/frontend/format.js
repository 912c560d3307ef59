// Paths, sizes and counts, as people read them. A folder's path ends in a slash.

export const isFolder = (path) => path.endsWith("/");
export const bare = (path) => path.replace(/\/$/, "");
export const nameOf = (path) => bare(path).split("/").pop();
export const folderOf = (path) => bare(path).slice(0, -nameOf(path).length);
export const isPrivate = (path) => /^private\//i.test(path);
export const placeOf = (hit) => (hit.page ? `page ${hit.page}` : `line ${hit.line}`);
export const count = (number, noun) =>
  `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log10(bytes || 1) / 3));
  const number = (bytes / 1000 ** power).toLocaleString([], { maximumFractionDigits: 1 });
  return `${number} ${["B", "kB", "MB", "GB"][power]}`;
}

export const time = (iso, hass) =>
  new Date(iso).toLocaleString(hass.locale?.language, { dateStyle: "medium", timeStyle: "medium" });
