// Turns the end of an earlier capture into a sample that can stand before a window's first, so that growth starts there.
import { RdmamonError } from "../../base/errors.ts";
import { formatToSecond } from "../../base/time.ts";
import type { Source } from "../../sources/source.ts";
import { attempt } from "../counters/device.ts";
import { isTrouble } from "../counters/meanings.ts";
import { type SampleOptions, samplePorts } from "../counters/sample.ts";
import { textOf } from "../counters/sysfs-values.ts";
import type { Counter, DeviceSample, PortSample, Sample } from "../counters/types.ts";
import { provesReset } from "../sampling/growth.ts";
import { type Place, placeOf } from "../verdict/finding.ts";

export interface Baseline {
  /** The earlier capture, standing at its end. */
  source: Source;
  /** Its last sample, on the present clock and with the present keys for the ports that are still there. */
  sample: Sample;
  /** Undefined where either side lacks its boot ID. */
  hasRebooted: boolean | undefined;
  /** The ports whose counters have started again without a reboot, each with a counter that shows it. */
  resets: { place: Place; counter: string }[];
}

/** Two runs read the time of day apart from each other, so the second can seem to start just before the first ends. */
const CLOCK_TOLERANCE_MS = 100;

function refusal(reason: string): RdmamonError {
  return new RdmamonError(
    "invalid",
    `--baseline: ${reason} Make one on this host with \`rdmamon check --write FILE\`.`,
  );
}

async function bootIdOf(source: Source, { devices }: Sample): Promise<string | undefined> {
  for (const { name } of devices.filter(({ files }) => Object.keys(files).length > 0)) {
    // Any device tells it, so one that fails does not matter.
    const hardware = await attempt([], () => source.sysfs(name, "hardware"));
    if (hardware) return textOf(hardware.value, "boot_id");
  }
  return undefined;
}

/** Names and indexes can change at a reboot. A GUID stays, and another GUID under the same name is another card. */
function successorOf(old: PortSample, present: readonly PortSample[]): PortSample | undefined {
  const sameNumber = present.filter(({ port }) => port === old.port);
  return sameNumber.find(({ guid }) => guid !== undefined && guid === old.guid) ??
    sameNumber.find(({ device, guid }) => device === old.device && (guid === undefined || old.guid === undefined));
}

function presentReading({ id }: Counter, successor: PortSample): Counter | undefined {
  return successor.counters.find((counter) => counter.id === id && counter.value !== undefined);
}

/** A link often goes down once while the firmware and the driver start. */
function valueAtBoot(counter: Counter, successor: PortSample): bigint {
  return counter.category === "flap" && presentReading(counter, successor)?.value ? 1n : 0n;
}

/**
 * The counters that have started again. Tools clear single error counters, and narrow ones wrap, so one that has not
 * fallen is taken to be new only if the port's traffic and another error of its group started again.
 */
function restartedCounters(old: PortSample, successor: PortSample): Counter[] {
  const fallen = old.counters.filter((counter) => {
    const now = presentReading(counter, successor);
    return now !== undefined && counter.value !== undefined && provesReset(counter, now);
  });
  if (!fallen.some(({ category, bits }) => category === "traffic" && bits === 64)) return fallen;
  const groups = new Set(fallen.filter(({ category }) => isTrouble(category)).map(({ group }) => group));
  const clearedWithThem = old.counters.filter(({ group, category }) => groups.has(group) && isTrouble(category));
  return [...new Set([...fallen, ...clearedWithThem])];
}

/** A copy of `port` in which each counter is replaced, in its totals too. */
function mapCounters(port: PortSample, replace: (counter: Counter) => Counter): PortSample {
  const counters = port.counters.map(replace);
  const traffic = Object.entries(port.traffic).map((
    [direction, total],
  ) => [direction, { ...total, parts: total.parts.map((part) => counters[port.counters.indexOf(part)]) }]);
  return { ...port, counters, traffic: Object.fromEntries(traffic) };
}

async function requireSameHost(earlier: Source, source: Source, old: Sample, now: Sample): Promise<void> {
  const oldName = (await earlier.host()).hostname;
  const name = (await source.host()).hostname;
  const sharesCard = old.ports.some(({ guid }) => guid !== undefined && now.ports.some((port) => port.guid === guid));
  // A container has a host name of its own.
  if (oldName && name && oldName !== name && !sharesCard) throw refusal(`it is of the host ${oldName}, not ${name}.`);
  if (old.time > now.time + CLOCK_TOLERANCE_MS) {
    throw refusal(`it ends at ${formatToSecond(old.time)}, after this window begins.`);
  }
  if (!old.ports.some(({ counters }) => counters.length > 0)) throw refusal("it holds no counters.");
  const showsOnlyOthers = now.ports.length > 0 && !old.ports.some((port) => successorOf(port, now.ports));
  if (showsOnlyOthers) throw refusal("it holds none of the ports that are being checked.");
}

/** `first` is the window's first sample. A device that has gone since stays in the baseline if `wants` chooses it. */
export async function readBaseline(
  earlier: Source,
  source: Source,
  first: Sample,
  wants: SampleOptions["wants"] = () => true,
): Promise<Baseline> {
  const old = await samplePorts(earlier);
  await requireSameHost(earlier, source, old, first);
  const bootIds = [await bootIdOf(earlier, old), await bootIdOf(source, first)];
  const hasRebooted = bootIds.includes(undefined) ? undefined : bootIds[0] !== bootIds[1];
  const age = Math.max(first.time - old.time, CLOCK_TOLERANCE_MS);
  const shift = first.clock - age - old.clock;

  const resets: Baseline["resets"] = [];
  const align = (port: PortSample): PortSample[] => {
    const successor = successorOf(port, first.ports);
    if (!successor) {
      const wasReplaced = first.ports.some(({ device, port: number }) =>
        device === port.device && number === port.port
      );
      return wasReplaced || !wants(port.device, undefined) ? [] : [{ ...port, key: `baseline ${port.key}` }];
    }
    // All that a counter has counted since it started again is growth, so it stands at 0 in the baseline.
    const restarted = hasRebooted ? port.counters : restartedCounters(port, successor);
    if (!hasRebooted && restarted.length > 0) resets.push({ place: placeOf(successor), counter: restarted[0].name });
    const aligned = mapCounters(port, (counter) => ({
      ...counter,
      clock: counter.clock + shift,
      ...restarted.includes(counter) && { value: hasRebooted ? valueAtBoot(counter, successor) : 0n, saturated: false },
    }));
    return [{ ...aligned, key: successor.key }];
  };
  const devices = old.devices.map((device): DeviceSample => ({ ...device, ports: device.ports.flatMap(align) }))
    .filter(({ ports }) => ports.length > 0);
  const sample = { time: old.time, clock: old.clock + shift, devices, ports: devices.flatMap(({ ports }) => ports) };
  return { source: earlier, sample, hasRebooted, resets };
}
