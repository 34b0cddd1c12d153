import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function findChromium() {
  const folders = (Deno.env.get("PATH") ?? "").split(delimiter);
  const path = Deno.env.get("RDMAMON_CHROMIUM") ||
    NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(isExecutable);
  if (path && isExecutable(path)) return path;
  throw new Error("Chromium was not found. Install it (apt install chromium), or name it in RDMAMON_CHROMIUM.");
}

/** A headless playwright `Browser`, which the caller closes. It talks to nothing but the pages that it is given. */
export function launchChromium() {
  return chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-gpu", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
}
