// Saved sweeps with damaged MADs, and node name maps.
import { parseNodeNameMap } from "../../src/analysis/fabric/names.ts";
import { parseTarget } from "../../src/analysis/perf/target.ts";
import { concat } from "../../src/capture/chunks.ts";
import { fatTree } from "../support/cabling.ts";
import { MadeUpFabric } from "../support/made-up-fabric.ts";
import { utf8 } from "../support/wire.ts";
import { allowingRefusal, checkCommand } from "./text-targets.ts";

/** Where a MAD starts in its block: after the block's, ERF's, and the routing, transport and datagram headers. */
const MAD_START = 28 + 16 + 8 + 12 + 8;
const ENHANCED_PACKET = 6;
/** The bytes that steer a sweep: its header, the attribute's fields and the route. The sender's LID comes before. */
const OFFSETS = [-21, 1, 3, 5, 7, 17, 23, 129, 130, 131, ...Array.from({ length: 64 }, (_, i) => 64 + i)];

const QUESTIONS = [["fabric"], ["-j", "fabric"], ["fabric", "--links"], ["fabric", "--nodes", "--csv"], ["decode"]];

async function twoSweeps() {
  const fabric = new MadeUpFabric(fatTree({ leaves: 2, hosts: 2, parallel: 2, isDualPort: true }));
  const first = (await fabric.sweep()).capture;
  fabric.time += 5000;
  fabric.port("leaf1", 2).counters = { SymbolErrorCounter: 500, PortXmitWait: 9, PortXmitData: 77 };
  return [first, concat([first, (await fabric.sweep()).capture])];
}

function madOffsets(capture) {
  const view = new DataView(capture.buffer, capture.byteOffset);
  const offsets = [];
  for (let at = 0; at < capture.length; at += view.getUint32(at + 4, true)) {
    if (view.getUint32(at, true) === ENHANCED_PACKET) offsets.push(at + MAD_START);
  }
  return offsets;
}

/** Changes bytes of some MADs, and puts some in the place of others. */
function mutateSweep(seed, _other, random) {
  const capture = seed.slice();
  const offsets = madOffsets(capture);
  for (let edits = 1 + random.below(12); edits > 0; edits--) {
    const [target, source] = [random.pick(offsets), random.pick(offsets)];
    if (random.chance(0.2)) capture.copyWithin(target, source, source + 256);
    else capture[target + random.pick(OFFSETS)] = random.pick([0, 1, 2, 3, 0xff, random.below(256)]);
  }
  return capture;
}

export const FABRIC_TARGETS = {
  sweep: {
    share: 3,
    seeds: twoSweeps,
    mutate: mutateSweep,
    run(bytes) {
      const args = QUESTIONS[bytes.reduce((sum, byte) => sum + byte, 0) % QUESTIONS.length];
      return checkCommand([...args, ...args.includes("decode") ? ["-"] : ["--from", "-"]], bytes);
    },
  },
  "node-names": {
    share: 1,
    isText: true,
    seeds: () =>
      ['# Row 3\n0x0002c90300001491 "leaf2" # spare\n4096 spine1\n', "leaf2/1-4,7", "mlx5_0 0x200001 3"].map(utf8),
    async run(bytes) {
      const text = new TextDecoder().decode(bytes);
      await allowingRefusal(() => parseNodeNameMap(text));
      await allowingRefusal(() => parseTarget(text.split(" ")));
    },
  },
};
