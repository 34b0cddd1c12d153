// Turns what the user named into an address that the local port can send to.
import { RdmamonError } from "../../base/errors.ts";
import type { Gid } from "../info/gids.ts";
import { MANAGEMENT_QP } from "../../protocol/schema/transport.ts";
import { formatGid, isIpv4Gid, parseIpv6 } from "../../base/text/address.ts";
import type { MadClient, Peer } from "../../sources/mad-client.ts";
import type { PortFacts } from "../../sources/mad-port.ts";
import type { Remote } from "./target.ts";

/** A PathRecord query's bits for DGID and SGID. */
const BY_GIDS = "0xc";

const isLinkLocal = (gid: Uint8Array): boolean => gid[0] === 0xfe && gid[1] === 0x80;

function sharedBits(a: Uint8Array, b: Uint8Array): number {
  const i = a.findIndex((byte, i) => byte !== b[i]);
  return i < 0 ? 128 : 8 * i + Math.clz32(a[i] ^ b[i]) - 24;
}

/** The local GID nearest to `wanted`, of its family. RoCE v2 comes before v1. Without `wanted`, an IPv6 one. */
function chooseGid(gids: readonly Gid[], wanted?: Uint8Array): { index: number; gid: Uint8Array } | undefined {
  const nearness = (gid: Uint8Array): number => {
    if (wanted) return sharedBits(gid, wanted);
    if (isIpv4Gid(gid)) return 0;
    return isLinkLocal(gid) ? 1 : 2;
  };
  const merit = (gid: Uint8Array, type?: string): number => (type === "RoCE v2" ? 256 : 0) + nearness(gid);
  return gids.map(({ index, gid, type }) => ({ index, gid: parseIpv6(gid)!, type }))
    .filter(({ gid }) => !wanted || isIpv4Gid(gid) === isIpv4Gid(wanted))
    .sort((a, b) => merit(b.gid, b.type) - merit(a.gid, a.type))[0];
}

function rocePeer(port: PortFacts, remote: Remote | undefined, gids: readonly Gid[]): Peer {
  const name = `${port.device}/${port.number}`;
  if (remote && "lid" in remote) {
    throw new RdmamonError(
      "invalid",
      `${name} is a RoCE port, and RoCE has no LIDs. Give the peer's IP address or GID.`,
    );
  }
  const own = chooseGid(gids, remote?.gid);
  const gid = remote?.gid ?? own?.gid;
  if (!own || !gid) {
    const family = !gid ? "" : isIpv4Gid(gid) ? "IPv4 " : "IPv6 ";
    throw new RdmamonError("not_found", `${name} has no ${family}GID to send from. \`rdmamon info\` lists its GIDs.`);
  }
  return {
    name: formatGid(gid),
    address: { lid: 0, qp: MANAGEMENT_QP, serviceLevel: 0, global: { gid, index: own.index, localGid: own.gid } },
    advice: isIpv4Gid(gid)
      ? "On RoCE the kernel hands over replies only for IPv6 GIDs: use an IPv6 address."
      : "Check that it is a RoCE port and up. mlx5 and bnxt_re cannot answer over RoCE, and Soft-RoCE on Linux 7.3 " +
        "swallows every reply.",
  };
}

function lidPeer(lid: number, serviceLevel: number, advice: string): Peer {
  return { name: `lid:${lid}`, address: { lid, qp: MANAGEMENT_QP, serviceLevel }, advice };
}

async function infinibandPeer(client: MadClient, port: PortFacts, remote: Remote): Promise<Peer> {
  const advice = "Check that the port is up and has that address, or raise --timeout.";
  if ("lid" in remote) return lidPeer(remote.lid, 0, advice);
  const manager = lidPeer(port.manager.lid, port.manager.serviceLevel, "Is the subnet manager running? Or give a LID.");
  const { status, fields: { DLID, SL = 0 } } = await client.ask(manager, {
    class: "SubnAdm",
    method: "Get",
    attribute: "PathRecord",
    fields: {
      ComponentMask: BY_GIDS,
      DGID: isIpv4Gid(remote.gid) ? `::ffff:${remote.text}` : remote.text,
      SGID: formatGid(port.gid),
    },
  });
  if (status === 0 && DLID) return { ...lidPeer(DLID, SL, advice), name: remote.text };
  throw new RdmamonError(
    "not_found",
    `The subnet manager knows no path to ${remote.text}. Check the GID, or give a LID.`,
  );
}

/** The peer that `remote` names, or without it the local port's own agent. `gids` are needed on RoCE only. */
export async function findPeer(
  client: MadClient,
  port: PortFacts,
  remote: Remote | undefined,
  gids: readonly Gid[],
): Promise<Peer> {
  if (port.isEthernet) return rocePeer(port, remote, gids);
  if (port.isActive && port.lid > 0) return await infinibandPeer(client, port, remote ?? { lid: port.lid });
  throw new RdmamonError(
    "unavailable",
    `${port.device}/${port.number} is not active, so it cannot send MADs. Check its cable and the subnet manager.`,
  );
}
