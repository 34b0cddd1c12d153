// The fields that several kinds of row share.
import type { NldevAttributes } from "../../../protocol/generated/nldev.ts";
import type { DriverField } from "../../../protocol/schema/values.ts";
import type { Device, ProcessInfo } from "../../../sources/source.ts";
import { toHex } from "../../../base/text/escape.ts";
import { type Field, field, type Row } from "../fields.ts";

export type DeviceName = Pick<Device, "index" | "name">;
export type Processes = ReadonlyMap<number, ProcessInfo>;

/** `0: mlx5_0: ` */
export function numberedDevice({ index, name }: DeviceName): Row {
  return [field("ifindex", index, `${index}: `), field("ifname", name, `${name}: `)];
}

/** `dev mlx5_0 ` */
export function onDevice({ index, name }: DeviceName): Row {
  return [field("ifindex", index, ""), field("ifname", name, `dev ${name} `)];
}

/** `link mlx5_0/1 `, or `link mlx5_0/- ` without a port. */
export function onLink({ index, name }: DeviceName, port: number | undefined): Row {
  return [field("ifindex", index, ""), field("ifname", name, `link ${name}/${port ?? "-"} `), field("port", port, "")];
}

/** The process's name, or in brackets the kernel module's. */
export function ownerName({ res_pid, res_kern_name }: NldevAttributes, processes: Processes | undefined): Field {
  if (res_pid !== undefined) return field("comm", processes?.get(res_pid)?.name);
  return field("comm", res_kern_name, `comm [${res_kern_name}] `);
}

export function counterFields(counters: readonly NldevAttributes[] = []): Row {
  return counters.map(({ stat_hwcounter_entry_name: key = "", stat_hwcounter_entry_value: value }) => (
    { key, value, startsLine: true }
  ));
}

function driverField(detail: DriverField): Field & { text: string } {
  const key = `drv_${detail.key}`;
  const value = detail.value instanceof Uint8Array ? toHex(detail.value) : detail.value;
  if (detail.print_type !== "HEX" || typeof value === "string") return { key, value, text: `${key} ${value} ` };
  const unsigned = BigInt.asUintN(typeof value === "bigint" ? 64 : 32, BigInt(value));
  return { key, value, text: `${key} 0x${unsigned.toString(16)} ` };
}

/** `rdma` goes on to a new line once it has passed this many characters. */
const DRIVER_LINE_WIDTH = 80;

export function driverFields(details: readonly DriverField[]): Row {
  let width = Infinity;
  return details.map(driverField).map((detail) => {
    const startsLine = width > DRIVER_LINE_WIDTH;
    width = (startsLine ? 0 : width) + detail.text.length;
    return { ...detail, startsLine };
  });
}
