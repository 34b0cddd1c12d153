// Raw contexts with made-up values.
import { codecOf } from "../../src/protocol/contexts/fields.ts";
import { CONTEXT_LAYOUTS } from "../../src/protocol/schema/contexts/layouts.ts";
import { parseGid } from "../../src/base/text/address.ts";
import { fixture } from "./fixtures.ts";
import { big, fromHex, join } from "./wire.ts";

/** Written at the offsets of the kernel's headers, and so independent of our tables. */
export const FIXTURE_CONTEXTS = JSON.parse(new TextDecoder().decode(fixture("contexts.json")))
  .map((row) => ({ ...row, bytes: fromHex(row.data) }));

/** The struct of the layout of this name, with zeros in the fields that `values` leaves out. */
export function struct(layoutName, values, kind = undefined) {
  const layout = CONTEXT_LAYOUTS.find((layout) => layout.name === layoutName && (!kind || layout.kind === kind));
  const unknown = Object.keys(values).find((name) => !(name in layout.fields));
  if (unknown) throw new Error(`${layoutName} has no field ${unknown}.`);
  const list = Object.entries(layout.fields).map(([name, [, width]]) => {
    if (width <= 64) return BigInt(values[name] ?? 0);
    return values[name] ? parseGid(values[name]) : new Uint8Array(0);
  });
  return codecOf(layout.fields, layout.order).write(list, layout.size);
}

export function segment(type, ...body) {
  const bytes = join(...body);
  return join(big.u16(1 + bytes.length / 4), big.u16(type), bytes);
}

export const INFO = segment(0xfffe, big.u32(0), big.u32(0), big.u32(0x1c2903e8));
export const TERMINATE = segment(0xfffb);
export const command = (type, number) => segment(0xfffa, big.u16(type), big.u16(0), big.u32(number), new Uint8Array(8));
export const resource = (type, number, payload) => segment(type, big.u32(0), big.u32(number), big.u32(0), payload);

export function mlx5Dump(type, number, payload) {
  return join(INFO, command(type, number), resource(type, number, payload), TERMINATE);
}

export function mlx5Qp(number, { address = "192.0.2.7", ...values } = {}) {
  const fields = { state: 3, log_sq_size: 8, log_rq_size: 6, "primary_address_path.rgid_rip": address, ...values };
  return mlx5Dump(0x4000, number, struct("query_qp_out", fields));
}

export function hnsQp(values = {}) {
  return struct("qpc", { qp_st: 3, sq_shift: 7, rq_shift: 9, dgid: "192.0.2.8", ...values });
}

/** What `rdma -r -j` prints. */
export function rdmaJson(ifname, ...contexts) {
  return JSON.stringify(contexts.map((bytes) => ({ ifindex: 4, ifname, data: [...bytes] })));
}
