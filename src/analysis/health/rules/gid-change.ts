// A GID that moves to another index, or goes, while its port is up. QPs keep the index, and the kernel sends no event.
import { type Gid, isIpGid } from "../../info/gids.ts";
import { isActive } from "../../sampling/changes.ts";
import { type Finding, placeOf } from "../../verdict/finding.ts";
import { type DetailedPort, DeviceDetails } from "../facts/device-details.ts";
import { type BaselineObservation, defineRule, type Fact, type FactContext, type Observation } from "../rule.ts";

const ADVICE = "QPs that were made with the old index fail, and so do programs that are given it, as by " +
  "NCCL_IB_GID_INDEX. An address was removed and added again: look for DHCP, a network manager or a flap at that " +
  "time. Restart the jobs on this port, and let the library choose the index.";
const MAX_EVIDENCE = 6;

interface Table {
  gids: Gid[];
  time: number;
}

function isSameGid(a: Gid, b: Gid): boolean {
  return a.gid === b.gid && a.type === b.type && a.netdev === b.netdev;
}

function describeMoves(before: readonly Gid[], now: readonly Gid[]): string[] {
  return before.flatMap((old) => {
    const places = now.filter((gid) => isSameGid(gid, old)).map(({ index }) => index);
    if (places.length === 0 || places.includes(old.index)) return [];
    return [`${old.address} (${old.type}) moved from index ${old.index} to ${places[0]}`];
  });
}

/** The addresses of containers come and go, so only those of the port's own netdev count. */
function describeLoss({ port }: DetailedPort, before: readonly Gid[], now: readonly Gid[]): string[] {
  if (now.length > 0 || !isActive(port)) return [];
  return before.filter(({ netdev }) => netdev === port.netdev)
    .map(({ address, type, index }) => `${address} (${type}) is gone from index ${index}`);
}

class GidChanges implements Fact {
  /** By the port's ID. */
  readonly findings = new Map<number, Finding>();
  /** The ports whose table was read only once, as in a short recording. */
  readonly readOnce = new Set<number>();
  readonly #details: DeviceDetails;
  readonly #tables = new Map<number, Table>();

  constructor({ fact }: FactContext) {
    this.#details = fact(DeviceDetails);
  }

  /** No QP outlives a reboot. */
  baseline({ hasRebooted }: BaselineObservation): void {
    if (!hasRebooted) this.finish();
  }

  observe({ changes }: Observation): void {
    for (const { kind, port } of changes) if (kind === "removed") this.#tables.delete(port.id);
    if (this.#details.areNew) this.finish();
  }

  finish(): void {
    for (const port of this.#details.ports) if (port.isRoce && port.info.gids) this.#compare(port);
  }

  #compare(detailed: DetailedPort): void {
    const { port, info, device } = detailed;
    const before = this.#tables.get(port.id);
    const now = { gids: info.gids!.filter(isIpGid), time: device.gids!.time };
    // A link that is down has no addresses, and they may come back at other indexes.
    if (now.gids.length > 0 || isActive(port)) this.#tables.set(port.id, now);
    if (!before) this.readOnce.add(port.id);
    if (!before || before.time === now.time) return;
    this.readOnce.delete(port.id);

    const moves = describeMoves(before.gids, now.gids);
    const lines = moves.length > 0 ? moves : describeLoss(detailed, before.gids, now.gids);
    if (lines.length === 0) return;
    const earlier = this.findings.get(port.id);
    this.findings.set(port.id, {
      severity: "warning",
      kind: "gid_change",
      ...placeOf(port),
      summary: moves.length > 0 ? "A GID moved to another index." : "The port lost its GID for an IP address.",
      evidence: [...earlier?.evidence ?? [], ...lines].slice(-MAX_EVIDENCE),
      advice: ADVICE,
      first: earlier?.first ?? before.time,
      last: now.time,
    });
  }
}

export const gidChange = defineRule({
  kinds: { gid_change: { explains: ["gave_up", "timeout", "loss", "error", "failed_connect", "qp_error"] } },
  facts: { changes: GidChanges },
  judge: ({ changes }) => ({
    findings: [...changes.findings.values()],
    notChecked: changes.readOnce.size > 0 ? ["GIDs that move: the window holds only one reading of them"] : [],
  }),
});
