// Builds made-up recordings, and cuts real ones as editcap would.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { concat } from "../../../src/capture/chunks.ts";
import { fixture } from "../../support/fixtures.ts";
import { ACTIVE_PORT } from "../../support/sysfs-tree.ts";
import { capture } from "./script.ts";

const ENHANCED_PACKET = 6;
const PACKET_HEADER_BYTES = 28;

/** Forty seconds of a real host, node07. */
export const INCIDENT = new Uint8Array(gunzipSync(fixture("recordings/version-1.pcapng.gz")));

/** The notes of one sample of a device that only sysfs shows. */
export function sysfsSample(flaps = 0, device = "mlx5_0") {
  const counters = { "ports/1/counters/link_downed": `${flaps}`, "ports/1/hw_counters/out_of_buffer": "7" };
  return [
    { sysfs_devices: [device] },
    { sysfs: { device, part: "info", files: { ...ACTIVE_PORT, node_guid: "0200:0000:0000:0001" } } },
    { sysfs: { device, part: "counters", files: counters } },
    { sample: 0 },
  ];
}

/** A recording with a sample at each of `seconds`. `clockSetBy` is how many seconds the wall clock was moved before. */
export function recording(hostname, seconds, { flaps = 0, clockSetBy = 0, device = "mlx5_0" } = {}) {
  return capture(
    seconds[0] + clockSetBy,
    { host: { hostname }, clock_offset: clockSetBy * 1000 },
    seconds.map((second) => [second + clockSetBy, sysfsSample(flaps, device)]),
  );
}

function blocksOf(bytes) {
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const blocks = [];
  for (let at = 0; at < bytes.length; at += view.getUint32(at + 4, true)) {
    blocks.push({ type: view.getUint32(at, true), bytes: bytes.slice(at, at + view.getUint32(at + 4, true)) });
  }
  return blocks;
}

/** As `editcap -s`. */
export function withSnapLength(bytes, length) {
  return concat(
    blocksOf(bytes).map(({ type, bytes: block }) => {
      if (type !== ENHANCED_PACKET || new DataView(block.buffer).getUint32(20, true) <= length) return block;
      const cut = new Uint8Array(PACKET_HEADER_BYTES + Math.ceil(length / 4) * 4 + 4);
      cut.set(block.subarray(0, PACKET_HEADER_BYTES + length));
      const view = new DataView(cut.buffer);
      view.setUint32(4, cut.length, true);
      view.setUint32(20, length, true);
      view.setUint32(cut.length - 4, cut.length, true);
      return cut;
    }),
  );
}

export function withoutFirstPackets(bytes, count) {
  let dropped = 0;
  const kept = blocksOf(bytes).filter(({ type }) => type !== ENHANCED_PACKET || dropped++ >= count);
  return concat(kept.map((block) => block.bytes));
}

/** Runs `use` on a new folder that holds `files`, given by path. */
export async function withFolder(files, use) {
  const folder = mkdtempSync(join(tmpdir(), "rdmamon-files-"));
  try {
    for (const [path, bytes] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), bytes);
    }
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
