import { suite } from "uvu";
import * as assert from "uvu/assert";
import { concat } from "../../../src/capture/chunks.ts";
import { networkSourceOf } from "../../../src/sources/network-questions.ts";
import { NetworkSurvey } from "../../../src/sources/recording/network-survey.ts";
import { RecordingWriter } from "../../../src/sources/recording/writer.ts";
import { openCapture } from "../../../src/sources/replay/replay.ts";
import { cli } from "../../support/cli.ts";
import { answer, networkSample, troubledSample } from "../../support/network-notes.ts";
import { INCIDENT, withFolder, withSnapLength } from "../replay/recordings.ts";
import { capture } from "../replay/script.ts";

const test = suite("the network in a recording");

const COUNTERS = { topic: "counters", netdev: "bond0" }, ROUTES = { topic: "routes", netdev: "bond0" };
const START = 1_700_000_000_000;

function countersAt(second) {
  const counters = [
    { name: "rx_pfc_frames", priority: 3, value: 2n ** 63n + BigInt(second) },
    { name: "rx_discards", value: 6n },
  ];
  return [{ adapter: "eth0.1", counters }, { adapter: "eth1", counters: [] }];
}

/** Calls `write` for each of some samples, a second apart. */
function record(samples, write) {
  const blocks = [], writer = new RecordingWriter((bytes) => blocks.push(bytes));
  for (let second = 0; second < samples; second++) {
    const stamp = { time: START + second * 1000, clock: START + second * 1000 };
    if (second === 0) writer.start(stamp, {});
    write((question, outcome) => writer.network(stamp, question, outcome), second);
    writer.endSample(stamp, stamp.clock);
  }
  return concat(blocks);
}

const count = (bytes, text) => new TextDecoder().decode(bytes).split(text).length - 1;
const failureOf = (answer) => answer.then(() => "none", ({ code }) => code);

test("each sample replays its counters, and only what changed was written", async () => {
  const routes = [{ destination: "10.0.0.0/24", table: 254 }];
  const bytes = record(5, (write, second) => {
    write(COUNTERS, { value: countersAt(second) });
    write(ROUTES, { value: routes });
    write({ topic: "counters", netdev: "veth0" }, { value: [{ adapter: "veth0", counters: [] }] });
  });
  assert.equal(["rx_discards", "10.0.0.0", '"netdev":"veth0"'].map((text) => count(bytes, text)), [1, 1, 1]);
  const replay = await openCapture(bytes, { position: "start" });
  let second = 0;
  do {
    const { value, time } = await replay.network.counters("bond0");
    assert.equal([value, time], [countersAt(second), START + second++ * 1000]);
    assert.equal((await replay.network.routes("bond0")).value, routes);
  } while (await replay.advance(1));
  assert.is(second, 5);
});

test("a failure replays until an answer replaces it", async () => {
  const bytes = record(3, (write, second) => {
    write(COUNTERS, second === 1 ? { error: { code: "timeout" } } : { value: countersAt(second) });
  });
  assert.is(await failureOf((await openCapture(bytes, { at: "+1s" })).network.counters("bond0")), "timeout");
  assert.equal((await (await openCapture(bytes)).network.counters("bond0")).value, countersAt(2));
});

test("a released recording, a lost note and a malformed one all give not_recorded", async () => {
  assert.is(await failureOf((await openCapture(INCIDENT)).network.rules()), "not_recorded");
  const routesOf = (length) => Array.from({ length }, (_, i) => ({ destination: `10.${i}.0.0/24`, table: 254 }));
  const cut = withSnapLength(record(2, (write, second) => write(ROUTES, { value: routesOf(second * 20) })), 200);
  assert.is(await failureOf((await openCapture(cut)).network.routes("bond0")), "not_recorded");
  const malformed = capture(0, { host: {} }, answer("routes", "bond0", [{ destination: 7 }]), { sample: 0 });
  assert.is(await failureOf((await openCapture(malformed)).network.routes("bond0")), "not_recorded");
});

test("counters that a later release adds are passed over", async () => {
  const counters = { "eth0/rx_novelty": "1", "eth0/rx_discards": "2", "eth0/rx_pfc_frames/9": "3" };
  const replay = await openCapture(capture(0, { host: {} }, answer("counters", "eth0", counters), { sample: 0 }));
  assert.equal((await replay.network.counters("eth0")).value[0].counters, [{ name: "rx_discards", value: 2n }]);
});

test("a recorder reads counters each time, and settings only with the GIDs or when a port changes", async () => {
  const asked = [];
  const survey = new NetworkSurvey(networkSourceOf(({ topic, netdev = "", destination = "" }) => {
    asked.push(`${topic} ${netdev} ${destination}`.trim());
    return Promise.resolve({});
  }));
  const sample = async (state) => {
    await survey.readCounters("mlx5_0", {
      "ports/1/link_layer": "Ethernet",
      "ports/1/netdev": "eth0",
      "ports/1/state": state,
    });
    await survey.readWhatIsDue(["mlx5_0"]);
    return asked.splice(0).join(", ");
  };
  survey.setGids("mlx5_0", { "ports/1/gids/2": "::ffff:a00:1", "ports/1/gid_attrs/ndevs/2": "eth0.7" });
  const paths = "routes eth0.7, neighbours eth0.7";
  assert.is(await sample("ACTIVE"), `counters eth0, netdev eth0, netdev eth0.7, ${paths}, rules`);
  assert.is(await sample("ACTIVE"), "counters eth0");
  survey.setConnections("mlx5_0", [{ res_src_addr: { address: "10.0.0.1" }, res_dst_addr: { address: "10.9.0.2" } }]);
  assert.is(await sample("ACTIVE"), `counters eth0, ${paths}, lookup eth0.7 10.9.0.2`);
  assert.match(await sample("DOWN"), "netdev eth0,");
});

function extracted(bytes, ...args) {
  return withFolder({ "in.pcapng": bytes }, async (folder) => {
    const { code, stderr } = await cli(["extract", `${folder}/in.pcapng`, `${folder}/out.pcapng`, ...args]);
    assert.is(code, 0, stderr);
    return Deno.readFileSync(`${folder}/out.pcapng`);
  });
}

const withoutNetwork = (notes) => notes.filter(({ network }) => !network);
const TROUBLED = capture(
  0,
  { host: {} },
  troubledSample(),
  [1, 2, 3].map((at) => [at, withoutNetwork(troubledSample())]),
);

async function findingsOf(stdin) {
  const { findings } = JSON.parse((await cli(["check", "-j", "--from", "-"], { stdin })).stdout);
  return findings.map(({ severity, kind, device }) => `${severity} ${kind} ${device}`);
}

test("an extract that starts later, or is redacted, has the same findings", async () => {
  const expected = await findingsOf(TROUBLED);
  for (const kind of ["arp_flux", "missing_route", "no_route", "neighbour_failed"]) assert.match(expected.join(), kind);
  assert.equal(await findingsOf(await extracted(TROUBLED, "--since", "+1.5s")), expected);
  const redacted = await extracted(TROUBLED, "--redact");
  assert.equal(await findingsOf(redacted), expected);
  assert.equal(["10.0.0.", "10.9.0.2", "2001:db8", "02:00:00:00:00:01"].map((text) => count(redacted, text)), [
    0,
    0,
    0,
    0,
  ]);
});

test("an extract of one device keeps only its netdevs", async () => {
  const bytes = await extracted(capture(0, { host: {} }, networkSample([{}, {}])), "--device", "mlx5_1");
  assert.is(count(bytes, "eth0"), 0);
  assert.is((await (await openCapture(bytes)).network.netdev("eth1")).value.addresses[0].address, "10.1.0.1");
});

test.run();
