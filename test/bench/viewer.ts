import { readFileSync } from "node:fs";
import { Viewer } from "../browser/support/viewer.ts";
import { launchChromium } from "../support/chromium.ts";
import { repeatedCapture } from "./captures.ts";
import { atMost } from "./measure.ts";

const FRAMES = 300, PIXELS_PER_FRAME = 120;
/** Two frames at 60 Hz, and the clock's jitter. */
const SMOOTH_MILLISECONDS = 34;

/** The proportional set size, which counts memory that processes share once among them. */
function megabytesOf(pid) {
  try {
    return Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))[1]) * 1024 / 1e6;
  } catch {
    return 0;
  }
}

/** Samples the tab's process, which its workers are part of, and all of Chromium's. Returns a function that stops. */
async function watchMemory(browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const sample = () => {
    const sizes = processInfo.map(({ id }) => megabytesOf(id));
    const tab = Math.max(...sizes.filter((_, i) => processInfo[i].type === "renderer"));
    return { tab, all: sizes.reduce((sum, size) => sum + size) };
  };
  const samples = [sample()], timer = setInterval(() => samples.push(sample()), 200);
  return () => {
    clearInterval(timer);
    const peak = (key) => Math.max(...samples.map((one) => one[key]));
    return { tab: peak("tab"), added: peak("all") - samples[0].all };
  };
}

/** In the page: milliseconds from choosing a file to the frame that shows rows, and to the end of all work. */
function timeOpening() {
  const frame = () => new Promise(requestAnimationFrame);
  globalThis.opening = new Promise((resolve) => addEventListener("change", resolve, true)).then(async () => {
    const start = performance.now(), row = "[role=tabpanel]:not([hidden]) .list-body [role=gridcell]";
    while (!document.querySelector(row)) await frame();
    await frame();
    const firstRows = performance.now() - start;
    while (!document.querySelector("main[aria-busy=false]")) await new Promise((resolve) => setTimeout(resolve, 20));
    return { firstRows, finished: performance.now() - start };
  });
}

/** In the page: the time between frames while a list scrolls, and how many frames lacked a row. */
async function scroll(list, { frames, step }) {
  const times = [];
  let incomplete = 0;
  for (let last = await new Promise(requestAnimationFrame); times.length < frames;) {
    list.scrollTop += step;
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
    if (list.querySelector(".pending")) incomplete++;
  }
  return { slow: times.sort((a, b) => a - b)[Math.floor(frames * 0.95)], incomplete };
}

async function scrolling(viewer, what) {
  const { slow, incomplete } = await viewer.find(".grid").evaluate(scroll, { frames: FRAMES, step: PIXELS_PER_FRAME });
  return [
    atMost(`scrolling ${what}: frame time, 95th percentile`, slow, "ms", SMOOTH_MILLISECONDS),
    { what: `scrolling ${what}: frames that lack a row`, value: 100 * incomplete / FRAMES, unit: "%" },
  ];
}

async function secondsUntil(viewer, count, act) {
  const start = performance.now();
  await act();
  await viewer.find(".count").filter({ hasText: count }).waitFor();
  return (performance.now() - start) / 1000;
}

export async function run() {
  const path = repeatedCapture(100), browser = await launchChromium();
  try {
    const viewer = await Viewer.start(browser), stopWatching = await watchMemory(browser);
    viewer.page.setDefaultTimeout(300_000);
    await viewer.page.evaluate(timeOpening);
    await viewer.choose(path);
    const { firstRows, finished } = await viewer.page.evaluate(() => globalThis.opening);
    const figures = [
      atMost("100 MB capture: first rows", firstRows, "ms", 1000),
      { what: "100 MB capture: decoded, replayed and checked", value: finished / 1000, unit: "s" },
      ...await scrolling(viewer, "the messages"),
    ];
    const search = await secondsUntil(viewer, /^[1-9][\d,]* of .* messages$/, () => viewer.filter("lqpn=12345"));
    const resources = await secondsUntil(viewer, /^20,0\d\d rows$/, () => viewer.show("Resources"));
    await viewer.page.getByLabel("Group by process").uncheck();
    figures.push(
      { what: "searching every message for one QP", value: search, unit: "s" },
      { what: "the QPs at the last moment", value: resources, unit: "s" },
      ...await scrolling(viewer, "the QPs"),
    );
    const { tab, added } = stopWatching();
    if (viewer.faults.length > 0) throw new Error(viewer.faults.join("\n"));
    return [
      ...figures,
      atMost("peak memory of the tab with its workers", tab, "MB", 500),
      atMost("peak memory added to all of Chromium", added, "MB", 500),
    ];
  } finally {
    await browser.close();
  }
}
