import { suite } from "uvu";
import * as assert from "uvu/assert";
import { launchChromium } from "../support/chromium.ts";
import { fixturePath } from "../support/fixtures.ts";
import { withView } from "../support/view.ts";
import { eventually, Viewer } from "./support/viewer.ts";

const test = suite("the viewer, served by view");

test("shows the capture, and asks for nothing else", () =>
  withView([fixturePath("containers/qp.pcap.gz")], {}, async ({ href }) => {
    const browser = await launchChromium();
    try {
      const viewer = await Viewer.start(browser, { url: href });
      await eventually(() => viewer.find(".headline").textContent(), /^qp.pcap.gz.*16 messages/);
      assert.equal(viewer.requests, [href, `${href}capture`]);
      assert.equal(viewer.faults, []);
    } finally {
      await browser.close();
    }
  }));

test.run();
