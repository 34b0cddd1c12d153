// The transport headers, tunnels and pause frames, and the analysis of flows behind them.
import { readFlows } from "../../src/analysis/flows/analysis.ts";
import { judgeFlows } from "../../src/analysis/flows/findings.ts";
import { reportOf } from "../../src/analysis/flows/report.ts";
import { StoryTeller } from "../../src/analysis/flows/story.ts";
import { hasCode } from "../../src/base/errors.ts";
import { writeFlows } from "../../src/ui/flows/output.ts";
import { randomConnection, simulate } from "../analysis/flows/simulation.ts";
import { captureOf, Op, pauseFrame, roceFrame, Syndrome, tooBigFrame, TUNNELS } from "../support/made-up-traffic.ts";
import { seeded } from "../support/random.ts";
import { checkListedFrame } from "./core-targets.ts";

const LARGE = { from: 1, opcode: Op.writeOnly, qp: 100, payload: 4096, length: 4096 };
const OTHER_FRAMES = [pauseFrame(), pauseFrame(0), tooBigFrame(LARGE, 1500), tooBigFrame(LARGE, 1500, 28)];

function frames() {
  const opcodes = [0x00, 0x0b, 0x0c, 0x11, 0x12, 0x13, 0x17, 0x2a, 0x4a, 0x65, 0xaa, Op.cnp];
  const plain = opcodes.map((opcode) => roceFrame({ opcode, qp: 9, payload: 5 }));
  return [
    ...plain,
    ...OTHER_FRAMES,
    ...Object.values(TUNNELS).flatMap((wrap) => [wrap(plain[1]), wrap(wrap(plain[3]))]),
  ];
}

/** Each four bytes of input are one packet, so that nearly every mutation changes what the tracker sees. */
function packetsFrom(bytes) {
  let time = 0;
  return Array.from({ length: bytes.length >> 2 }, (_, i) => {
    const [opcode, psn, shape, other] = bytes.subarray(4 * i);
    time = Math.max(0, time + [0, 5, 70_000, -50][other >> 6]);
    if (opcode >= 0xfc) return { frame: OTHER_FRAMES[opcode & 3], time };
    const isResponse = opcode === Op.cnp || ((opcode & 31) >= Op.readFirst && (opcode & 31) <= Op.atomicAck);
    return {
      ...isResponse ? { from: 2, to: 1 } : { from: 1, to: 2 },
      time,
      opcode,
      qp: 100 + (shape & 1),
      psn: (psn - 8) * (shape & 2 ? 0x10001 : 1) & 0xffffff,
      payload: [0, 64, 256, 2048][shape >> 2 & 3],
      length: [64, 512, 5000, 0xffffffff][shape >> 4 & 3],
      asks: (shape & 64) > 0,
      marked: shape >= 128,
      syndrome: [...Object.values(Syndrome), 0x7f, 0x40][other & 7],
      ipId: other & 8 ? i : 0,
      ttl: other & 16 ? 63 : 64,
    };
  });
}

function simulatedRuns() {
  return Array.from({ length: 12 }, (_, seed) => {
    const random = seeded(seed);
    const { packets } = simulate({ ...randomConnection(random), mtu: 256, loses: () => random.chance(0.03) });
    return packets.slice(0, 80);
  });
}

async function analyze(capture) {
  const story = new StoryTeller(100);
  let analysis;
  try {
    analysis = await readFlows(capture, {
      observer: (flow, step, packet, amount, flows) => story.observe(flows, flow, step, packet, amount),
    });
  } catch (error) {
    if (hasCode(error, "not_a_capture", "truncated", "damaged", "too_large")) return;
    throw error;
  }
  let text = JSON.stringify(judgeFlows(analysis));
  for (const report of [reportOf(analysis), reportOf(analysis, story)]) {
    for (const format of ["text", "csv"]) {
      for (const tellsStories of [false, true]) writeFlows(report, { format, tellsStories }, (part) => text += part);
    }
    for (const { packets, retransmitted, bytes } of report.flows) {
      if (retransmitted > packets || !(bytes >= 0)) {
        throw new Error(`Impossible counts: ${[packets, retransmitted, bytes]}`);
      }
    }
  }
  const [unclean] = /.{0,80}(undefined|NaN|Infinity|[Ff]rame 0\b).{0,80}/.exec(text) ?? [];
  if (unclean) throw new Error(`The text is not clean: ${unclean}`);
}

export const FLOW_TARGETS = {
  transport: {
    share: 2,
    seeds: frames,
    run: checkListedFrame,
  },
  "flow-capture": {
    share: 2,
    seeds: () => [
      captureOf(frames().map((frame) => ({ frame }))),
      ...simulatedRuns().map((packets) => captureOf(packets.slice(0, 30), { snap: 70 })),
    ],
    run: analyze,
  },
  "flow-sequence": {
    share: 2,
    seeds: () =>
      simulatedRuns().map((packets) =>
        Uint8Array.from(packets.flatMap(({ opcode, slot, syndrome }) => [opcode, slot, 0x58, syndrome ? 0x42 : 0x40]))
      ),
    run: (bytes) => analyze(captureOf(packetsFrom(bytes.subarray(0, 2000)), { snap: 128 })),
  },
};
