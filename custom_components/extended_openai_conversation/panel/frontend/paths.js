// Takes paths apart. A folder's path ends in a slash, and the top is "".

export const PRIVATE = "private/";

export const isFolder = (path) => path.endsWith("/");
export const bare = (path) => path.replace(/\/$/, "");
export const isAttachment = (path) => path.startsWith("attachment:");
export const nameOf = (path) => bare(path).split("/").pop();
export const folderOf = (path) => bare(path).slice(0, -nameOf(path).length);
export const isPrivate = (path) => path.toLowerCase().startsWith(PRIVATE);
export const suffixOf = (name) => /\.[a-z][a-z0-9]{1,3}$/i.exec(name)?.[0] ?? "";

const ICONS = {
  "file-pdf-box": /\.pdf$/i,
  "file-table-outline": /\.([ct]sv|xls[xm]?|ods)$/i,
  "file-image-outline": /\.(jpe?g|png|gif|webp|hei[cf]|tiff?|bmp)$/i,
  "email-outline": /\.(eml|msg|mbox)$/i,
  "folder-zip-outline": /\.zip$/i,
  "folder-lock": /^private\/$/i,
  folder: /\/$/,
};

export const iconOf = (path) =>
  Object.keys(ICONS).find((name) => ICONS[name].test(path)) ?? "file-document-outline";
