import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The program that a variable such as RDMAMON_CHROMIUM names, or the first of `names` on PATH. */
export function findBrowser(title, names) {
  const variable = `RDMAMON_${title.toUpperCase()}`, folders = (Deno.env.get("PATH") ?? "").split(delimiter);
  const path = Deno.env.get(variable) ||
    names.flatMap((name) => folders.map((folder) => join(folder, name))).find(isExecutable);
  if (path && isExecutable(path)) return path;
  throw new Error(`${title} was not found. Install it (apt install ${names[0]}), or name it in ${variable}.`);
}
