import { closeSync, existsSync, mkdirSync, openSync, renameSync, writeSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { fixture } from "../support/fixtures.ts";

export const BENCH_FOLDER = fileURLToPath(new URL("../../.cache/bench/", import.meta.url));
const PCAP_HEADER_SIZE = 24;

/** The path of a pcap of at least this size: the packets of a fixture, over and over. */
export function repeatedCapture(megabytes, name = "recordings/qp-20010.pcap.gz") {
  const path = `${BENCH_FOLDER}${basename(name)}-${megabytes}MB.pcap`;
  if (existsSync(path)) return path;
  mkdirSync(BENCH_FOLDER, { recursive: true });
  const capture = name.endsWith(".gz") ? gunzipSync(fixture(name)) : fixture(name);
  const file = openSync(`${path}.part`, "w");
  for (let size = writeSync(file, capture); size < megabytes * 1e6;) size += writeSync(file, capture, PCAP_HEADER_SIZE);
  closeSync(file);
  renameSync(`${path}.part`, path);
  return path;
}
