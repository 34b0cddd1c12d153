import * as assert from "uvu/assert";
import {
  beside,
  cli,
  kernelSuite,
  olderThan,
  output,
  setLoss,
  start,
  twoHosts,
  waitFor,
  writeTraffic,
} from "./support/mod.ts";

const test = kernelSuite("flows", { skip: olderThan("7.0") && "Soft-RoCE cannot enter a network namespace here" });

const WRITES = 80;
const countersOf = (link) =>
  JSON.parse(output(beside(link, ["rdma", "-j", "statistic", "show", "link", link.device + "/1"])))[0];

test("flows and the driver's counters agree on a lossy transfer", async () => {
  const { near, far } = twoHosts();
  const path = "/tmp/lossy.pcap";
  const options = ["-Z", "root", "-U", "--immediate-mode", "-B", "8192", "-s", "128"];
  const tcpdump = start(beside(far, ["tcpdump", ...options, "-i", far.netdev, "-w", path, "udp port 4791"]));
  await waitFor("tcpdump to listen", () => tcpdump.stderr.includes("listening on"));
  setLoss(near, 6);
  await writeTraffic(near, far, WRITES);

  const { sender, receiver, flows } = await waitFor("the capture to hold all that the driver counted", async () => {
    const [sender, receiver] = [near, far].map(countersOf);
    const { stdout } = await cli(["flows", "-j", path]);
    const { packets, flows } = JSON.parse(stdout || "{}");
    return packets === receiver.rcvd_pkts + sender.rcvd_pkts && { sender, receiver, flows };
  });
  const [{ packets, responses, naks, messages, bytes, problems, causes }] = flows;
  assert.is(flows.length, 1);
  assert.ok(naks.sequence > 0);
  assert.equal(
    [packets, responses, naks.sequence],
    [receiver.rcvd_pkts, sender.rcvd_pkts, receiver.out_of_seq_request],
  );
  assert.equal([messages.write, bytes, problems], [WRITES, WRITES * 4096, ["loss"]]);
  assert.match(causes[0].summary, /^A request was lost before the place of capture/);
});

test.run();
