// `decode` of a RoCE capture as a whole process, against tshark picking out the same MADs.
import { statSync } from "node:fs";
import { repeatedCapture } from "./captures.ts";
import { execute, peakMegabytes, race, RDMAMON } from "./measure.ts";

export async function run() {
  const path = repeatedCapture(50, "mad/roce-pma.pcap"), { size } = statSync(path);
  const decode = [...RDMAMON, "decode", "-j", path], summary = [...RDMAMON, "decode", "--summary", path];
  const [ours, summarized] = await race([decode, summary].map((command) => () => execute(command)), 5);
  const [tshark] = await race([() => execute(["tshark", "-nr", path, "-Y", "infiniband.mad"])], 1, 0);
  const memory = peakMegabytes(summary);
  return [
    { what: "decode -j of 50 MB of RoCE", value: size / 1e3 / ours, unit: "MB/s" },
    { what: "  speed against tshark's one line a MAD", value: tshark / ours, unit: "×" },
    { what: "decode --summary of the same", value: size / 1e3 / summarized, unit: "MB/s" },
    { what: "  peak memory", value: memory, unit: "MB" },
  ];
}
