// Peers that a port cannot reach. A QP's change to RTR, or a connect, then fails, and no counter moves.
import { plural } from "../../../base/text/plural.ts";
import { type Finding, placeOf } from "../../verdict/finding.ts";
import { type LostPeer, type NetdevPaths, PeerPaths } from "../facts/peer-paths.ts";
import { firstFew } from "../phrases.ts";
import { defineRule, type Fact, type FactContext, type Observation } from "../rule.ts";
import { WorstFindings } from "../worst-findings.ts";

/** An older failure may have been put right since, for the entry stays as it is until someone tries again. */
const RECENT_SECONDS = 300;
/** Nothing says which peer a QP waits for, so it is blamed only on an entry that has just failed. */
const JUST_NOW_SECONDS = 30;
const MAX_PEERS_SHOWN = 4;
const SYMPTOMS: readonly string[] = ["connect_hangs", "failed_connect", "gave_up", "timeout", "qp_error"];

type Wording = Pick<Finding, "kind" | "summary" | "advice">;

function wordingOf(role: LostPeer["role"], netdev: string, peers: readonly LostPeer[]): Wording {
  const addresses = firstFew(peers.map(({ address }) => address)), [{ address }] = peers;
  if (role === "unrouted") {
    return {
      kind: "no_route",
      summary: `There is no route through ${netdev} to ${addresses}.`,
      advice: "RDMA uses only the routes of its GID's own netdev. Add one, with " +
        `\`ip route add PREFIX via GATEWAY dev ${netdev}\`, and see \`ip rule\` if it is in another table. ` +
        "Where the rails are not routed to each other, the job must pair ports of one rail (NCCL_CROSS_NIC=0).",
    };
  }
  const who = role === "gateway" ? plural(peers.length, "gateway") : plural(peers.length, "peer");
  return {
    kind: "neighbour_failed",
    summary: `${who} on ${netdev} did not answer ${
      address.includes(":") ? "neighbour discovery" : "ARP"
    }: ${addresses}.`,
    advice: `Try \`ping -I ${netdev} ${address}\`. If only that address is silent, it is down or mistyped, and the ` +
      "fault is not here. If all are, look at this port's cable and at its VLAN on the switch.",
  };
}

/** Any program can ask for a host that is down, so a silent neighbour is a fault only if RDMA needs it. */
function isFault({ role, ageSeconds, owners }: LostPeer, { stalledOwners }: NetdevPaths): boolean {
  if (role !== "neighbour" || owners.length > 0) return ageSeconds <= RECENT_SECONDS;
  return stalledOwners.length > 0 && ageSeconds <= JUST_NOW_SECONDS;
}

function findingOf(role: LostPeer["role"], paths: NetdevPaths, lost: readonly LostPeer[]): Finding {
  const faults = lost.filter((peer) => isFault(peer, paths));
  const peers = faults.length > 0 ? faults : lost;
  const owners = [...new Set(peers.flatMap(({ owners }) => owners))];
  const evidence = peers.slice(0, MAX_PEERS_SHOWN).map(({ evidence }) => evidence);
  if (owners.length > 0) evidence.push(`A cm_id of ${firstFew(owners)} leads there`);
  else if (faults.length > 0 && paths.stalledOwners.length > 0) {
    evidence.push(`A QP of ${firstFew(paths.stalledOwners)} on this port is in INIT or ERR`);
  }
  const { kind, summary, advice } = wordingOf(role, paths.name, peers);
  return {
    severity: faults.length > 0 ? "warning" : "note",
    kind,
    ...placeOf(paths.port.port),
    summary,
    evidence,
    advice,
  };
}

class LostPeers implements Fact {
  readonly worst = new WorstFindings();
  readonly #paths: PeerPaths;

  constructor({ fact }: FactContext) {
    this.#paths = fact(PeerPaths);
  }

  observe({ sample }: Observation): void {
    for (const paths of this.#paths.current) {
      for (const role of new Set(paths.lost.map(({ role }) => role))) {
        const lost = paths.lost.filter((peer) => peer.role === role);
        const key = `${paths.port.port.id} ${paths.name} ${role}`;
        this.worst.add(key, findingOf(role, paths, lost), lost.length, sample.time);
      }
    }
  }

  finish(observation: Observation): void {
    this.observe(observation);
  }
}

export const lostPeers = defineRule({
  kinds: { no_route: { explains: SYMPTOMS }, neighbour_failed: { explains: SYMPTOMS } },
  facts: { lost: LostPeers, paths: PeerPaths },
  judge({ lost, paths }) {
    return { findings: lost.worst.findings, notChecked: paths.gaps.notChecked };
  },
});
