// The files that a question is about.

import { h, icon } from "../dom.js";
import { iconOf, nameOf } from "../paths.js";

export const names = (paths) =>
  h("ul.names", {}, paths.map((path) => h("li", {}, icon(iconOf(path)), h("bdi.name", {}, nameOf(path)))));
