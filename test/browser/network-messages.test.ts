import * as assert from "uvu/assert";
import { fixturePath } from "../support/fixtures.ts";
import { eventually, viewerSuite } from "./support/viewer.ts";

const test = viewerSuite("the viewer's route and generic netlink");

async function openMessages(viewer, name) {
  await viewer.open(fixturePath(`ethernet/${name}.pcap`));
  await viewer.show("Messages");
}

test("ethtool's messages are decoded again by themselves, with their netdev", async (viewer) => {
  await openMessages(viewer, "link-state");
  await viewer.filter("ext_state=NO_CABLE");
  await eventually(() => viewer.column("Frame"), ["15"]);
  const [{ Command, Direction, Where, Contents }] = await viewer.rows();
  assert.equal([Command, Direction, Where], ["ethtool LINKSTATE_GET", "reply", "pfc0"]);
  assert.match(Contents, "link=0 ext_state=NO_CABLE");
  await viewer.filter("EOPNOTSUPP WOL_GET");
  await eventually(() => viewer.column("Where"), ["pfc0"]);
});

test("a DCB reply is told from its request, though both have the request flag", async (viewer) => {
  await openMessages(viewer, "pfc");
  await eventually(() => viewer.column("Direction"), ["request", "reply", "reply"]);
  assert.equal(await viewer.column("Command"), ["GETDCB", "GETDCB", "ACK"]);
});

test.run();
