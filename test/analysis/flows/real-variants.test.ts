// The staged scenes of real traffic, as other ways of capturing would have given them.
import { Buffer } from "node:buffer";
import { gunzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { fixture } from "../../support/fixtures.ts";
import { seeded } from "../../support/random.ts";
import { membersLike, reportOn } from "./support.ts";

const SCENES = ["clean", "mixed", "loss", "ack-loss", "read-loss", "not-ready", "dead-peer", "bad-key", "mtu-mismatch"];
const PCAP_HEADER = 24, RECORD_HEADER = 16, SOURCE_ADDRESS = RECORD_HEADER + 26;

function open(name) {
  const file = gunzipSync(fixture(`flows/${name}.pcap.gz`)), records = [];
  for (let at = PCAP_HEADER; at < file.length; at += records.at(-1).length) {
    records.push(file.subarray(at, at + RECORD_HEADER + file.readUInt32LE(at + 8)));
  }
  const flowsOf = async (records) => {
    const { flows } = await reportOn(Buffer.concat([file.subarray(0, PCAP_HEADER), ...records]));
    return flows.sort((a, b) => a.destination_qp - b.destination_qp);
  };
  return { records, flowsOf };
}

const timeOf = (record) => record.readUInt32LE(0) * 1e6 + record.readUInt32LE(4);
const isFromSender = (record) => record[SOURCE_ADDRESS] === 192;

/** `change` takes a capture's records and its name. The flows must keep the members that `kept` picks. */
function variant(title, change, kept, scenes = SCENES) {
  test(title, async () => {
    for (const name of scenes.flatMap((scene) => [`${scene}.sender`, `${scene}.receiver`])) {
      const { records, flowsOf } = open(name);
      const expected = (await flowsOf(records)).map(kept), flows = await flowsOf(change(records, name));
      assert.equal(flows.map((flow, i) => membersLike(expected[i], flow)), expected, name);
    }
  });
}

const problems = ({ problems }) => ({ problems });
const delivery = ({ problems, messages, bytes, source_qp }) => ({ problems, messages, bytes, source_qp });
const counts = ({ packets, retransmitted, gaps }) => ({ packets, retransmitted, gaps });

variant(
  "each packet twice",
  (records) => records.flatMap((record) => [record, record]),
  (flow) => ({ ...delivery(flow), ...counts(flow), naks: flow.naks }),
);

variant(
  "the sender's and the receiver's captures merged",
  (_, name) =>
    ["sender", "receiver"].flatMap((end) => open(name.replace(/\w+$/, end)).records)
      .sort((a, b) => timeOf(a) - timeOf(b)),
  delivery,
);

variant("requests only", (records) => records.filter(isFromSender), counts);
variant("requests only, where those show the problem", (records) => records.filter(isFromSender), problems, [
  "clean",
  "mixed",
  "loss",
  "ack-loss",
  "read-loss",
  "dead-peer",
]);

for (const snap of [54, 58, 70]) {
  const cut = (record) => {
    const start = Buffer.from(record.subarray(0, RECORD_HEADER + snap));
    start.writeUInt32LE(start.length - RECORD_HEADER, 8);
    return start;
  };
  // A NAK's syndrome is in the four bytes after the first 54.
  const scenes = snap === 54 ? ["clean", "mixed", "loss", "ack-loss", "read-loss", "dead-peer"] : SCENES;
  variant(`the first ${snap} bytes`, (records) => records.map(cut), snap === 70 ? delivery : problems, scenes);
}

for (const skipped of [2, 3, 5, 8, 13]) {
  const scenes = SCENES.filter((scene) => scene !== "mtu-mismatch");
  variant(`a start after ${skipped} packets`, (records) => records.slice(skipped), problems, scenes);
}

for (const seed of [1, 2, 3, 4]) {
  const scenes = SCENES.filter((scene) => scene !== "mtu-mismatch" && scene !== "bad-key");
  variant(
    `a capture that drops 8% of the packets, by seed ${seed}`,
    (records) => {
      const random = seeded(seed);
      return records.filter(() => !random.chance(0.08));
    },
    problems,
    scenes,
  );
}

test.run();
