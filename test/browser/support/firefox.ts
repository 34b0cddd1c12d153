// The viewer in a stock Firefox, which playwright cannot drive. Puppeteer speaks WebDriver BiDi to it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import puppeteer from "puppeteer-core";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { findBrowser } from "../../support/find-browser.ts";
import { readLineHeight, readRows } from "./in-page.ts";
import { eventually, VIEWER_URL } from "./viewer.ts";

const FRONT = "[role=tabpanel]:not([hidden])";
/** The value of `browser.download.folderList` for a folder of one's own. */
const CUSTOM_FOLDER = 2;

/** No name resolves, no proxy is used, and nothing that would call home is started. */
const OFFLINE_PREFERENCES = {
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "app.normandy.enabled": false,
  "app.update.disabledForTesting": true,
  "browser.region.network.url": "",
  "browser.region.update.enabled": false,
  "browser.safebrowsing.update.enabled": false,
  "browser.newtabpage.enabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.getAddons.cache.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "toolkit.telemetry.enabled": false,
  "toolkit.telemetry.unified": false,
};

function launchFirefox(downloads) {
  return puppeteer.launch({
    browser: "firefox",
    executablePath: findBrowser("Firefox", ["firefox-esr", "firefox"]),
    extraPrefsFirefox: {
      ...OFFLINE_PREFERENCES,
      "browser.download.folderList": CUSTOM_FOLDER,
      "browser.download.dir": downloads,
      "browser.download.alwaysOpenPanel": false,
    },
    // A release build ignores the preference for its settings server without this.
    env: { ...Deno.env.toObject(), MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
    timeout: 90_000,
  });
}

/** Like `Viewer`, but selectors are plain CSS, within the view that is in front. */
class FirefoxViewer {
  /** Script errors. */
  faults = [];

  constructor(page, downloads) {
    this.page = page;
    this.downloads = downloads;
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && this.faults.push(message.text()));
  }

  /** Writes a file that goes when the suite ends, and returns its path. */
  saved(name, bytes) {
    writeFileSync(join(this.downloads, name), bytes);
    return join(this.downloads, name);
  }

  async open(...paths) {
    await (await this.page.$("input[type=file]")).uploadFile(...paths);
    await this.settled();
  }

  async openSample() {
    await this.page.click(".welcome button:not(.primary)");
    await this.settled();
  }

  settled() {
    return eventually(() => this.page.$eval("main", ({ ariaBusy }) => ariaBusy), "false");
  }

  show(tab) {
    return this.page.click(`#${tab.toLowerCase()}-tab`);
  }

  /** Calls `read` in the page, with each element that matches. */
  async read(selector, read, argument) {
    const elements = await this.page.$$(`${FRONT} ${selector}`);
    return Promise.all(elements.map((element) => element.evaluate(read, argument)));
  }

  texts(selector) {
    return this.page.$$eval(`${FRONT} ${selector}`, (elements) => elements.map(({ textContent }) => textContent));
  }

  /** The first that matches and has the text. */
  async click(selector, text = "") {
    const position = async () => (await this.texts(selector)).findIndex((other) => other.includes(text));
    await eventually(async () => await position() >= 0, true);
    await (await this.page.$$(`${FRONT} ${selector}`))[await position()].click();
  }

  async filter(text) {
    await this.press("/");
    await this.page.keyboard.type(text);
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async rows(which = "") {
    return (await this.read(".grid", readRows, which))[0] ?? [];
  }

  async column(title) {
    return (await this.rows()).flatMap((row) => row[title] ?? []);
  }

  async selectedRow() {
    return (await this.rows("[aria-selected=true]"))[0];
  }

  async lineHeight(chart, share) {
    return (await this.read(".chart", readLineHeight, share))[chart];
  }

  async dragChart(from, to) {
    const { x, y, width } = await (await this.page.$(`${FRONT} .u-over`)).boundingBox(), { mouse } = this.page;
    await mouse.move(Math.round(x + width * from), Math.round(y + 30));
    await mouse.down();
    await mouse.move(Math.round(x + width * to), Math.round(y + 30), { steps: 4 });
    await mouse.up();
  }

  /** The text of the file that an export saves. */
  async exported(format) {
    const earlier = readdirSync(this.downloads);
    await this.click(".export button", format);
    const isNew = (name) => name.endsWith(`.${format.toLowerCase()}`) && !earlier.includes(name);
    const text = () =>
      readdirSync(this.downloads).filter(isNew).map((name) => readFileSync(join(this.downloads, name))).join("");
    // Firefox keeps an empty file under the name until the download is complete.
    await eventually(text, /\n$/);
    return text();
  }
}

/** A suite whose tests get a freshly loaded page. Each also fails on a script error. */
export function firefoxSuite(name) {
  const tests = suite(name);
  let browser, viewer, downloads;
  tests.before(async () => {
    downloads = Deno.makeTempDirSync();
    browser = await launchFirefox(downloads);
    viewer = new FirefoxViewer(await browser.newPage(), downloads);
  });
  tests.after(async () => {
    await browser?.close();
    Deno.removeSync(downloads, { recursive: true });
  });
  const test = (title, body, { viewport = { width: 1280, height: 800 } } = {}) =>
    tests(title, async () => {
      await viewer.page.setViewport(viewport);
      await viewer.page.goto(VIEWER_URL);
      await body(viewer);
      assert.equal(viewer.faults.splice(0), []);
    });
  return Object.assign(test, { run: tests.run });
}
