// screenshots.ts [FOLDER]: draws docs/images/viewer.png from the sample; with FOLDER, every view in every look instead.
import { launchChromium } from "../support/chromium.ts";
import { inCheckout } from "../support/markdown.ts";
import { eventually, NARROW, Viewer } from "./support/viewer.ts";

const TABS = ["Overview", "Counters", "Resources", "Messages"];
const LOOKS = {
  light: {},
  dark: { colorScheme: "dark" },
  narrow: NARROW,
};

const [folder] = Deno.args, browser = await launchChromium();

async function shoot(options, tabs, pathOf) {
  const viewer = await Viewer.start(browser, options);
  await viewer.openSample();
  for (const tab of tabs) {
    await viewer.show(tab);
    if (tab !== "Overview") await eventually(async () => (await viewer.rows()).length > 0, true);
    await viewer.page.screenshot({ path: pathOf(tab) });
  }
}

try {
  if (folder) {
    for (const [look, options] of Object.entries(LOOKS)) {
      await shoot(options, TABS, (tab) => `${folder}/${tab.toLowerCase()}-${look}.png`);
    }
  } else {
    await shoot({ viewport: { width: 1100, height: 706 } }, ["Counters"], () => inCheckout("docs/images/viewer.png"));
  }
} finally {
  await browser.close();
}
