import { chromium } from "playwright-core";
import { findBrowser } from "./find-browser.ts";

/** A headless playwright `Browser`, which the caller closes. It talks to nothing but the pages that it is given. */
export function launchChromium() {
  return chromium.launch({
    executablePath: findBrowser("Chromium", ["chromium", "chromium-browser", "google-chrome"]),
    args: ["--disable-gpu", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
}
