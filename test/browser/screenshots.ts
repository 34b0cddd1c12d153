// screenshots.ts [FOLDER]: draws docs/images/viewer.png from the sample; with FOLDER, every view in every look instead.
import { fileURLToPath } from "node:url";
import { launchChromium } from "../support/chromium.ts";
import { eventually, Viewer } from "./support/viewer.ts";

const LOOKS = {
  light: {},
  dark: { colorScheme: "dark" },
  narrow: { viewport: { width: 400, height: 800 } },
};

async function shoot(viewer, tab, path) {
  await viewer.show(tab);
  if (tab !== "Overview") await eventually(async () => (await viewer.rows()).length > 0, true);
  await viewer.page.screenshot({ path });
}

const [folder] = Deno.args, browser = await launchChromium();
try {
  for (
    const [look, options] of Object.entries(folder ? LOOKS : { readme: { viewport: { width: 1100, height: 706 } } })
  ) {
    const viewer = await Viewer.start(browser, options);
    await viewer.openSample();
    if (!folder) {
      await shoot(viewer, "Counters", fileURLToPath(new URL("../../docs/images/viewer.png", import.meta.url)));
    }
    for (const tab of folder ? ["Overview", "Counters", "Resources", "Messages"] : []) {
      await shoot(viewer, tab, `${folder}/${tab.toLowerCase()}-${look}.png`);
    }
  }
} finally {
  await browser.close();
}
