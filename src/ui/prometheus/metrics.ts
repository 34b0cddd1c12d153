import type { Metric } from "./exposition.ts";

const HELP = {
  device_info: "What the device is; always 1.",
  port_info: "The port's link layer, netdev and states; always 1.",
  port_up: "1 if the port is ACTIVE, else 0.",
  port_rate_bytes_per_second: "The link's speed in each direction.",
  port_transmit_bytes_total: "Bytes sent, whatever the driver calls them.",
  port_receive_bytes_total: "Bytes received, whatever the driver calls them.",
  port_transmit_packets_total: "Packets sent, whatever the driver calls them.",
  port_receive_packets_total: "Packets received, whatever the driver calls them.",
  stat_total: "Each counter of the port or the device, under the kernel's name and in its own unit.",
  stat_level: "Each level that a driver lists among its counters.",
  netdev_stat_total: "Each counter of the Ethernet adapter under the port, under a name that every driver shares.",
  netdev_paused_seconds_total: "Time for which the link, or one priority of it, was paused.",
  counter_saturated: "1 if this PMA counter has stopped at all ones, else 0.",
  resources: "Resources in use on the device.",
  resource_limit: "The most resources that the device allows.",
  process_resources: "Resources that one owner holds on the device.",
  process_registered_bytes: "The length of one owner's memory regions on the device.",
  processes_omitted: "Owners on the device that have no series of their own.",
  events_total: "Events that the kernel has announced since the exporter started.",
  check_findings: "How many findings of this kind `rdmamon check` has for the latest minute.",
  check_status: "The verdict of `rdmamon check` on the latest minute: 0 OK, 1 warning, 2 critical, 3 unknown.",
  check_timestamp_seconds: "When the minute that was judged ended.",
  scrape_errors: "Files and requests of the device that failed in this scrape.",
  scrape_success: "1 if the devices could be listed, else 0.",
  scrape_duration_seconds: "How long this scrape took to collect.",
} as const;

/** Every metric of rdmamon's own, by its name without the prefix. */
export const METRICS = Object.fromEntries(
  Object.entries(HELP).map(([name, help]) => [name, { name: `rdmamon_${name}`, help }]),
) as Readonly<Record<keyof typeof HELP, Metric>>;
