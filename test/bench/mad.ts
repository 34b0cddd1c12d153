// `decode` of a RoCE capture as a whole process, against tshark picking out the same MADs.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { concat } from "../../src/capture/chunks.ts";
import { fixture } from "../support/fixtures.ts";
import { BENCH_FOLDER } from "./captures.ts";
import { execute, peakMegabytes, race, RDMAMON } from "./measure.ts";

const PCAP_HEADER_SIZE = 24, SIZE = 50e6;

export async function run() {
  const recording = fixture("mad/roce-pma.pcap"), packets = recording.subarray(PCAP_HEADER_SIZE);
  const path = `${BENCH_FOLDER}roce.pcap`;
  mkdirSync(BENCH_FOLDER, { recursive: true });
  writeFileSync(path, concat([recording, ...Array(Math.ceil(SIZE / packets.length)).fill(packets)]));
  const decode = [...RDMAMON, "decode", "-j", path], summary = [...RDMAMON, "decode", "--summary", path];
  const [ours, summarized] = await race([decode, summary].map((command) => () => execute(command)), 5);
  const [tshark] = await race([() => execute(["tshark", "-nr", path, "-Y", "infiniband.mad"])], 1, 0);
  const memory = peakMegabytes(summary);
  rmSync(path);
  return [
    { what: "decode -j of 50 MB of RoCE", value: SIZE / 1e3 / ours, unit: "MB/s" },
    { what: "  speed against tshark's one line a MAD", value: tshark / ours, unit: "×" },
    { what: "decode --summary of the same", value: SIZE / 1e3 / summarized, unit: "MB/s" },
    { what: "  peak memory", value: memory, unit: "MB" },
  ];
}
