import { closeSync, existsSync, mkdirSync, openSync, renameSync, writeSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { fixture } from "../support/fixtures.ts";

export const BENCH_FOLDER = fileURLToPath(new URL("../../.cache/bench/", import.meta.url));
const PCAP_HEADER_SIZE = 24;

/** The path of a pcap of at least this size: the packets of a dump of 20,010 QPs, over and over. */
export function repeatedCapture(megabytes) {
  const path = `${BENCH_FOLDER}qp-${megabytes}MB.pcap`;
  if (existsSync(path)) return path;
  mkdirSync(BENCH_FOLDER, { recursive: true });
  const capture = gunzipSync(fixture("recordings/qp-20010.pcap.gz"));
  const file = openSync(`${path}.part`, "w");
  for (let size = writeSync(file, capture); size < megabytes * 1e6;) size += writeSync(file, capture, PCAP_HEADER_SIZE);
  closeSync(file);
  renameSync(`${path}.part`, path);
  return path;
}
