// Compares the ports of cards that should be alike, to find the odd ones out.
import { portName } from "../../base/text/port-name.ts";
import { textOf } from "../counters/sysfs-values.ts";
import { isActive } from "../sampling/changes.ts";
import type { DetailedDevice, DetailedPort } from "./facts/device-details.ts";
import { firstFew } from "./phrases.ts";

/** Undefined where nothing tells the model. A board ID tells apart the products that share a chip. */
function modelOf({ identity, sample, isSoftware, isVirtualFunction }: DetailedDevice): string | undefined {
  const pciId = textOf(sample.files, "device/device");
  if (!isSoftware && identity.model === undefined && pciId === undefined) return undefined;
  // A bond runs at the sum of its members' speeds.
  const isBond = sample.name.includes("bond") || Object.keys(sample.files).some((path) => path.endsWith("/bond"));
  const hardware = isSoftware ? [] : [identity.model, pciId, identity.board_id, isVirtualFunction, isBond];
  return JSON.stringify([identity.driver, ...hardware]);
}

/** Groups ports by their card's model and their link layer. A port whose model is not known is in no group. */
export function groupLikePorts(ports: readonly DetailedPort[]): DetailedPort[][] {
  const groups = new Map<string, DetailedPort[]>();
  for (const each of ports) {
    const model = modelOf(each.device);
    if (model === undefined) continue;
    const key = `${model} ${each.port.linkLayer}`;
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(each);
  }
  return [...groups.values()];
}

export function activePorts(ports: readonly DetailedPort[]): DetailedPort[] {
  return ports.filter(({ port }) => isActive(port));
}

export interface OddOneOut<Value> {
  odd: DetailedPort;
  value: Value;
  /** The value that most of its group have, and the ports that have it. */
  usual: Value;
  others: DetailedPort[];
  /** Whether at least half have the usual value, with no tie. Otherwise nothing says which side is wrong. */
  isOutvoted: boolean;
}

/**
 * The ports whose value differs from the most common one among like ports. A port without a value is left out.
 * Of two values that are equally common, the one that `compare` sorts last is the usual one.
 */
export function oddOnesOut<Value>(
  ports: readonly DetailedPort[],
  valueOf: (port: DetailedPort) => Value | undefined,
  compare: (a: Value, b: Value) => number,
): OddOneOut<Value>[] {
  return groupLikePorts(ports.filter((port) => valueOf(port) !== undefined)).flatMap((group) => {
    const byValue = new Map<Value, DetailedPort[]>();
    for (const port of group) {
      const value = valueOf(port)!;
      if (!byValue.has(value)) byValue.set(value, []);
      byValue.get(value)!.push(port);
    }
    const [[usual, others], ...rest] = [...byValue].sort((a, b) => b[1].length - a[1].length || compare(b[0], a[0]));
    const isOutvoted = others.length * 2 >= group.length && rest.every(([, odds]) => odds.length < others.length);
    return rest.flatMap(([value, odds]) => odds.map((odd) => ({ odd, value, usual, others, isOutvoted })));
  });
}

/** `7 like ports have WHAT: mlx5_0/1, …`, without naming so many that the odd one is lost among them. */
export function describeOthers(others: readonly DetailedPort[], what: string): string {
  if (others.length === 1) return `The like port ${portName(others[0].port)} has ${what}`;
  return `${others.length} like ports have ${what}: ${firstFew(others.map(({ port }) => portName(port)), 3)}`;
}
