import { RdmamonError } from "../../src/base/errors.ts";

const lacking = (what) => Promise.reject(new RdmamonError("not_recorded", `No ${what}.`));

function filesOf({ state = "ACTIVE", gbps = 100, counters = {} }, part) {
  const number = { DOWN: 1, INIT: 2, ACTIVE: 4 }[state];
  if (part === "info") return { "ports/1/state": `${number}: ${state}`, "ports/1/rate": `${gbps} Gb/sec (4X EDR)` };
  return Object.fromEntries(
    Object.entries({ "counters/link_error_recovery": 0, ...counters }).map((
      [path, value],
    ) => [`ports/1/${path}`, value.error ? value : String(value)]),
  );
}

/**
 * A Source with made-up values, for what Soft-RoCE cannot show. `sampleAt(n)` gives the devices of sample `n`, each
 * with one port: `{ index, name, state, gbps, counters: { "counters/symbol_error": 3 }, resources, summary, fails }`.
 */
export function scriptedHost(samples, sampleAt, { step = 1, processes = {}, events = {} } = {}) {
  let n = 0, cached;
  const now = () => ({ time: Date.UTC(2026, 0, 1) + n * step * 1000, clock: n * step * 1000 });
  const devices = () =>
    cached ??= [sampleAt(n)].flat().map((device, index) => ({ index, name: `mlx5_${index}`, ...device }));
  const named = (name) => devices().find((device) => device.name === name);
  const reading = (value, what) => value ? Promise.resolve({ ...now(), value }) : lacking(what);
  return {
    ends: true,
    now,
    advance: () => Promise.resolve(n + 1 < samples && (n++, cached = undefined, true)),
    host: () => Promise.resolve({ hostname: "node1" }),
    devices: () =>
      Promise.resolve(
        devices().map(({ index, name, fails }) => ({ index, name, ports: fails ? [] : [1], attributes: {} })),
      ),
    port: () => lacking("port"),
    portCounters: () => lacking("counters"),
    perfSamples: () => Promise.resolve([]),
    sysfsDevices: () => Promise.resolve(devices().map(({ name }) => name)),
    sysfs: (name, part) =>
      named(name).fails
        ? Promise.reject(new RdmamonError("io", named(name).fails))
        : reading(filesOf(named(name), part)),
    resourceSummary: ({ name }) => reading(named(name).summary, "summary"),
    resources: (kind, { name }) => reading(named(name).resources && (named(name).resources[kind] ?? []), kind),
    processes: (pids) =>
      Promise.resolve(new Map([...pids].flatMap((pid) => processes[pid] ? [[pid, processes[pid]]] : []))),
    watchEvents: () => Promise.resolve(true),
    takeEvents: () =>
      Promise.resolve((events[n] ?? []).map((attributes) => ({ ...now(), kind: "kernel", attributes }))),
  };
}

export function qps(count, res_pid, res_state = "RTS", first = 100) {
  return Array.from({ length: count }, (_, i) => ({ res_lqpn: first + i, res_pid, res_state }));
}
