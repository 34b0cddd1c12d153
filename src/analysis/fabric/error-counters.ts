// The counters that tell of a bad link, and when one link's count stands out from the others'.
import type { FabricPort } from "./model.ts";

/**
 * By perfquery's name: the least that can stand out. Plugging a cable in, or rebooting a host, leaves a few errors on a
 * sound link. PortRcvSwitchRelayErrors and the two Dropped counters are left out: they grow on a sound fabric too.
 */
export const ERROR_FLOORS: Readonly<Record<string, number>> = {
  SymbolErrorCounter: 100,
  LinkErrorRecoveryCounter: 10,
  LinkDownedCounter: 20,
  PortRcvErrors: 100,
  PortRcvRemotePhysicalErrors: 100,
  PortXmitDiscards: 1000,
  PortXmitConstraintErrors: 100,
  PortRcvConstraintErrors: 100,
  LocalLinkIntegrityErrors: 2,
  ExcessiveBufferOverrunErrors: 2,
};

export const ERROR_COUNTERS: readonly string[] = Object.keys(ERROR_FLOORS);

/** A count stands out at this many times what is usual. */
const OUTLIER_FACTOR = 10;
/** What is usual is the count that this share of the ports do not pass. */
const USUAL_SHARE = 0.75;

export interface Outlier {
  port: FabricPort;
  name: string;
  count: number;
  usual: number;
}

/** `countOf` is undefined for a counter that is not known. */
export function findOutliers(
  ports: readonly FabricPort[],
  countOf: (port: FabricPort, name: string) => bigint | undefined,
): Outlier[] {
  const outliers: Outlier[] = [];
  for (const name of ERROR_COUNTERS) {
    const counted: { port: FabricPort; count: number }[] = [];
    let zeros = 0;
    for (const port of ports) {
      const count = countOf(port, name);
      if (count === 0n) zeros++;
      else if (count !== undefined) counted.push({ port, count: Number(count) });
    }
    const ascending = counted.map(({ count }) => count).sort((a, b) => a - b);
    const rank = Math.floor((zeros + ascending.length - 1) * USUAL_SHARE);
    const usual = ascending[rank - zeros] ?? 0;
    const least = Math.max(ERROR_FLOORS[name], usual * OUTLIER_FACTOR);
    for (const { port, count } of counted) {
      if (count >= least) outliers.push({ port, name, count, usual });
    }
  }
  return outliers;
}
