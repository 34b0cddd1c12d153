import { RdmamonError } from "../../src/base/errors.ts";
import { networkSourceOf } from "../../src/sources/network-questions.ts";

const lacking = () => Promise.reject(new RdmamonError("unavailable", "There is none."));

/**
 * A `Source` whose `host` a test edits between samples. Each device is `{ index, name, guid, files, netlink }`, where
 * `files` is its sysfs and `netlink` its counters there, or an error. A device without an index is only in sysfs.
 */
export function madeUpSource(devices) {
  const host = { devices, clock: 0, beforeSysfs: undefined };
  const now = () => ({ time: host.clock, clock: host.clock });
  const reading = (value) => ({ ...now(), value });
  const source = {
    now,
    network: networkSourceOf(lacking),
    perfSamples: () => Promise.resolve([]),
    devices: () =>
      Promise.resolve(
        host.devices.filter(({ index }) => index !== undefined)
          .map(({ index, name, guid }) => ({ index, name, ports: [1], attributes: { node_guid: guid } })),
      ),
    port: () => Promise.resolve(reading({ port_state: "ACTIVE" })),
    resourceSummary: lacking,
    portCounters({ index }) {
      const { netlink = {} } = host.devices.find((device) => device.index === index) ?? {};
      if (netlink instanceof Error) return Promise.reject(netlink);
      return Promise.resolve(reading(
        Object.entries(netlink).map(([name, value]) => (
          { stat_hwcounter_entry_name: name, stat_hwcounter_entry_value: BigInt(value) }
        )),
      ));
    },
    sysfsDevices: () => Promise.resolve(host.devices.filter(({ files }) => files).map(({ name }) => name)),
    async sysfs(name, part) {
      const began = host.clock;
      await host.beforeSysfs?.(name, part);
      const { files } = host.devices.find((device) => device.name === name) ?? {};
      if (!files) throw new RdmamonError("not_found", `${name} has gone.`);
      const texts = Object.entries(files).map(([path, value]) => [path, value.error ? value : String(value)]);
      const wanted = texts.filter(([path]) => /counters|cm_/.test(path) === (part === "counters"));
      return { ...reading(Object.fromEntries(wanted)), took: host.clock - began };
    },
  };
  return { source, host };
}
