// The rows of `statistic`.
import type { NldevAttributes } from "../../../protocol/generated/nldev.ts";
import { field, nameOf, type Row } from "../fields.ts";
import { counterFields, type DeviceName, onDevice, onLink, ownerName, type Processes } from "./common.ts";

/** What QPs can be grouped by, with its bit in `stat_auto_mode_mask`. */
export const AUTO_CRITERIA = { type: 1, pid: 2 } as const;

/** In these rows `rdma` gives no index. */
function onLinkByName(device: DeviceName, port: number): Row {
  return onLink(device, port).slice(1);
}

export function portCountersRow(device: DeviceName, port: number, counters: readonly NldevAttributes[]): Row {
  return [...onLinkByName(device, port), ...counterFields(counters)];
}

export function mrCountersRow(device: DeviceName, mr: NldevAttributes): Row {
  return [...onDevice(device), field("mrn", mr.res_mrn), ...counterFields(mr.stat_hwcounters)];
}

export function boundQps(counter: NldevAttributes): number[] {
  return (counter.res_qp ?? []).flatMap(({ res_lqpn }) => res_lqpn ?? []);
}

export function qpCountersRow(device: DeviceName, counter: NldevAttributes, processes?: Processes): Row {
  const qps = boundQps(counter);
  return [
    ...onLink(device, counter.port_index),
    field("cntn", counter.stat_counter_id),
    field("qp-type", nameOf(counter.res_type)),
    field("pid", counter.res_pid),
    ownerName(counter, processes),
    ...counterFields(counter.stat_hwcounters),
    { key: "lqpn", value: qps, text: `LQPN: <${qps}>`, startsLine: true },
  ];
}

export function counterModeRow(device: DeviceName, port: number, attributes: NldevAttributes): Row {
  const mask = attributes.stat_mode === "AUTO" ? attributes.stat_auto_mode_mask ?? 0 : 0;
  const criteria = Object.entries(AUTO_CRITERIA).filter(([, bit]) => mask & bit).map(([name]) => name);
  const optional = attributes.stat_opcounter_enabled ? "on" : "off";
  const mode = mask ? `${criteria} on optional-counters ${optional}` : "off";
  return [...onLink(device, port), field("mode", `qp auto ${mode}`)];
}

export function optionalCountersRow(device: DeviceName, port: number, key: string, names: readonly string[]): Row {
  const lines = names.map((name, i) => i + 1 < names.length ? `${name},` : name);
  return [...onLinkByName(device, port), { key, value: names, text: [`${key} `, ...lines] }];
}
