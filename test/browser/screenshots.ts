// screenshots.ts [FOLDER]: draws docs/images/viewer.png from the sample; with FOLDER, every view in every look instead.
import { fleetOf } from "../analysis/compare/fleet.ts";
import { launchChromium } from "../support/chromium.ts";
import { inCheckout } from "../support/markdown.ts";
import { eventually, NARROW, Viewer } from "./support/viewer.ts";

const FLAPS = { odd: { counters: (second) => ({ link_downed: Number(second >= 4) }) } };
const sample = (name) => (viewer) => viewer.open(inCheckout(`samples/${name}`));

/** How each is opened, and the tabs that are drawn of it. */
const SCENES = {
  host: [sample("incident.pcapng.gz"), ["Overview", "Counters", "Resources", "Messages"]],
  wire: [sample("dead-peer.pcap.gz"), ["Overview", "Flows"]],
  fabric: [sample("fabric.pcapng.gz"), ["Fabric"]],
  fleet: [(viewer) => viewer.chooseAll(fleetOf(6, { 2: FLAPS, 3: { odd: { firmware: "28.39.1002" } } })), ["Compare"]],
};

async function show(viewer, tab) {
  await viewer.show(tab);
  await eventually(async () => await viewer.find(".card, .list-body .row:not(.pending)").count() > 0, true);
}

async function drawEveryView(browser, folder) {
  for (const [scene, [open, tabs]] of Object.entries(SCENES)) {
    for (const isNarrow of [false, true]) {
      const viewer = await Viewer.start(browser, isNarrow ? NARROW : {});
      await open(viewer);
      for (const tab of tabs) {
        await show(viewer, tab);
        for (const look of isNarrow ? ["narrow"] : ["light", "dark"]) {
          await viewer.page.emulateMedia({ colorScheme: look === "dark" ? "dark" : "light" });
          await viewer.page.screenshot({ path: `${folder}/${scene}-${tab.toLowerCase()}-${look}.png` });
        }
      }
      await viewer.page.close();
    }
  }
}

async function drawForManual(browser) {
  const viewer = await Viewer.start(browser, { viewport: { width: 1100, height: 706 } });
  await viewer.openSample();
  await show(viewer, "Counters");
  await viewer.page.screenshot({ path: inCheckout("docs/images/viewer.png") });
}

const [folder] = Deno.args, browser = await launchChromium();
try {
  await (folder ? drawEveryView(browser, folder) : drawForManual(browser));
} finally {
  await browser.close();
}
