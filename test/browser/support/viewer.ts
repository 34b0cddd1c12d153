import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { launchChromium } from "../../support/chromium.ts";
import { readLineHeight, readRows } from "./in-page.ts";

export const VIEWER_URL = new URL("../../../dist/viewer.html", import.meta.url).href;
const TIMEOUT_MS = 30_000;
export const NARROW = { viewport: { width: 380, height: 700 } };

/** The viewer in one tab, driven as a user would. */
export class Viewer {
  /** Script errors, and whatever the content security policy refused. */
  faults = [];
  requests = [];

  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(TIMEOUT_MS);
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && this.faults.push(message.text()));
    page.on("request", (request) => /^(blob|data):/.test(request.url()) || this.requests.push(request.url()));
  }

  static async start(browser, { url = VIEWER_URL, ...options } = {}) {
    const viewer = new Viewer(await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options }));
    await viewer.page.goto(url);
    return viewer;
  }

  /** Hands over a path or bytes, and does not wait. */
  choose(file, name = "capture.pcapng") {
    const chosen = typeof file === "string" ? file : { name, mimeType: "", buffer: Buffer.from(file) };
    return this.page.locator("input[type=file]").setInputFiles(chosen);
  }

  /** Hands over several files, as bytes by name, and does not wait. */
  chooseAll(files) {
    const chosen = Object.entries(files).map(([name, bytes]) => ({ name, mimeType: "", buffer: Buffer.from(bytes) }));
    return this.page.locator("input[type=file]").setInputFiles(chosen);
  }

  async open(file, name) {
    await this.choose(file, name);
    await this.settled();
  }

  async openSample() {
    await this.button("Open the sample").click();
    await this.settled();
  }

  settled() {
    return this.page.locator("main[aria-busy=false]").waitFor();
  }

  show(tab) {
    return this.page.getByRole("tab", { name: tab }).click();
  }

  button(name) {
    return this.page.getByRole("button", { name }).first();
  }

  /** Within the view that is in front. */
  find(selector) {
    return this.page.locator("[role=tabpanel]:not([hidden])").locator(selector);
  }

  filter(text) {
    return this.find(".filter").fill(text);
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  rows(which = "") {
    return this.find(".grid").evaluate(readRows, which);
  }

  async column(title) {
    return (await this.rows()).flatMap((row) => row[title] ?? []);
  }

  async selectedRow() {
    return (await this.rows("[aria-selected=true]"))[0];
  }

  lineHeight(chart, share) {
    return this.find(".chart").nth(chart).evaluate(readLineHeight, share);
  }

  /** Drags across the first chart, between two shares of its width. */
  async dragChart(from, to) {
    const { x, y, width } = await this.find(".u-over").first().boundingBox(), { mouse } = this.page;
    await mouse.move(x + width * from, y + 30);
    await mouse.down();
    await mouse.move(x + width * to, y + 30, { steps: 4 });
    await mouse.up();
  }

  async exported(format) {
    const [download] = await Promise.all([
      this.page.waitForEvent("download"),
      this.button(`Export as ${format}`).click(),
    ]);
    return { name: download.suggestedFilename(), text: readFileSync(await download.path(), "utf8") };
  }
}

/** Waits until `read` gives the expected value, or text that matches it. Workers answer a little later than a click. */
export async function eventually(read, expected) {
  for (const end = Date.now() + TIMEOUT_MS;; await new Promise((resolve) => setTimeout(resolve, 20))) {
    const actual = await read();
    try {
      return expected instanceof RegExp
        ? assert.match(actual ?? "", expected, `${actual} does not match ${expected}`)
        : assert.equal(actual, expected);
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

/** A suite whose tests get a fresh tab. Each also fails on a script error, or on a request to the network. */
export function viewerSuite(name) {
  const tests = suite(name);
  let browser;
  tests.before(async () => browser = await launchChromium());
  tests.after(() => browser?.close());
  const test = (title, body, options) =>
    tests(title, async () => {
      const viewer = await Viewer.start(browser, options);
      try {
        await body(viewer);
        assert.equal(viewer.faults, []);
        assert.equal(viewer.requests, [VIEWER_URL]);
      } finally {
        await viewer.page.close();
      }
    });
  return Object.assign(test, { run: tests.run });
}
