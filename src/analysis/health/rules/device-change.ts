// Devices that were renamed, removed or added. Only an active one that went and has no successor is a fault.
import { formatToSecond } from "../../../base/time.ts";
import type { Finding } from "../../verdict/finding.ts";
import type { PortChange } from "../../counters/port-watch.ts";
import { PortHistories, type PortHistory } from "../facts/port-histories.ts";
import { defineRule } from "../rule.ts";

/** In order of time. A device that is added again is removed and added in one sample. */
function deviceChangesOf({ changes: { removed, renamed, added } }: PortHistory): PortChange[] {
  return [removed, renamed, added].filter((change) => change !== undefined).sort((a, b) => a.time - b.time);
}

function isLost(history: PortHistory, current: readonly PortHistory[]): boolean {
  if (current.includes(history) || !history.wasActive || history.changes.added) return false;
  const { names, port: { netdev } } = history;
  const isSuccessor = ({ port, changes }: PortHistory): boolean =>
    changes.added !== undefined && (names.has(port.device) || (netdev !== undefined && port.netdev === netdev));
  return !current.some(isSuccessor);
}

function findingFor(device: string, changes: readonly PortChange[], isFault: boolean): Finding {
  const words = changes.map(({ kind, before, port }) =>
    kind === "renamed" ? `renamed from ${before!.device} to ${port.device}` : kind
  );
  return {
    severity: isFault ? "warning" : "note",
    kind: "device_change",
    device,
    summary: `The device was ${words.join(", then ")}.`,
    evidence: changes.map(({ time }, i) => `${formatToSecond(time)}: ${words[i]}`),
    advice: isFault
      ? "Unless someone removed it or moved it to a container, look in `dmesg` for a firmware or PCI fault."
      : "Counters are followed through a rename, and start afresh on a device that is added.",
    first: changes[0].time,
    last: changes.at(-1)!.time,
  };
}

export const deviceChange = defineRule({
  kinds: { device_change: {} },
  facts: { histories: PortHistories },
  judge({ histories }) {
    const byDevice = new Map<string, Finding>();
    for (const history of histories.all) {
      const { device } = history.port;
      const changes = deviceChangesOf(history);
      if (changes.length === 0 || byDevice.get(device)?.severity === "warning") continue;
      byDevice.set(device, findingFor(device, changes, isLost(history, histories.current)));
    }
    return { findings: [...byDevice.values()] };
  },
});
