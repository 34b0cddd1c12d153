// Makes docs/images/top.png from the sample recording: TZ=UTC deno run -A test/ui/top/picture.ts
import { readFileSync } from "node:fs";
import { openCapture } from "../../../src/sources/replay/replay.ts";
import { screenFrame } from "../../../src/ui/top/frame.ts";
import { TopModel } from "../../../src/ui/top/monitor.ts";
import { BLOCKS } from "../../../src/ui/top/sparkline.ts";
import { INITIAL_VIEW } from "../../../src/ui/top/view.ts";
import { launchChromium } from "../../support/chromium.ts";
import { inCheckout } from "../../support/markdown.ts";

const SIZE = { columns: 116, rows: 31 }, MOMENT = "+35s";
const PAGE = `<style>
  pre { display: inline-block; margin: 0; padding: 14px 16px; font: 13px/17px "DejaVu Sans Mono", monospace;
    width: ${SIZE.columns}ch; background: #14171c; color: #d4d8de;
    /* Grey edges on letters, which make a smaller file. */ will-change: transform }
  .title { font-weight: bold; color: #fff }
  .heading { background: #aab2bd; color: #14171c }
  .faint { color: #848b95 }
  .good { color: #6fcf7c }
  .warning { color: #e6c15c }
  .bad { font-weight: bold; color: #ff7069 }
  .graph { color: #56c2d6 }
</style><pre></pre>`;

const source = await openCapture(readFileSync(inCheckout("samples/incident.pcapng.gz")), {
  position: "start",
  at: MOMENT,
});
const monitor = await TopModel.open(source);
do await monitor.readProcesses("rxe0"); while (await source.advance(1) && (await monitor.sample(), true));
const lines = screenFrame(monitor.snapshot, INITIAL_VIEW, SIZE, { marks: BLOCKS, hasEnded: false });

const browser = await launchChromium();
try {
  const page = await browser.newPage();
  await page.setContent(PAGE);
  await page.locator("pre").evaluate((screen, lines) => {
    const element = ({ text, style = "" }) =>
      Object.assign(document.createElement("span"), { textContent: text, className: style });
    for (const line of lines) screen.append(...line.map(element), "\n");
  }, lines);
  await page.locator("pre").screenshot({ path: inCheckout("docs/images/top.png") });
} finally {
  await browser.close();
}
