// The peers of QPs that a program connected by itself, as NCCL does. Netlink gives only their remote QP's number, but
// the adapter's context also has the address.
import { RdmamonError } from "../../base/errors.ts";
import { plural } from "../../base/text/plural.ts";
import { DECODED_DRIVERS } from "../../protocol/contexts/drivers.ts";
import type { ContextMeaning } from "../../protocol/contexts/meaning.ts";
import { apparentDriver, readContext } from "../../protocol/contexts/read.ts";
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import { ERRNO } from "../../protocol/schema/netlink.ts";
import type { SocketAddress } from "../../protocol/schema/values.ts";
import type { Device, Source } from "../../sources/source.ts";
import { driverOfDevice } from "../contexts/driver.ts";
import { ownerFinder, ownerKey } from "./owners.ts";
import type { DeviceUsage } from "./read.ts";
import type { Connection } from "./usage.ts";

export interface ContextPeers {
  /** By `ownerKey`. */
  connections: Map<string, Connection[]>;
  /** Says how many QPs are left without a peer, and why. */
  problem?: string;
}

/** Each context costs a firmware command, so one listing spends no longer than this on them. */
export const PEER_BUDGET_MS: number = 2000;

interface Meanings {
  byQp: Map<NldevAttributes, ContextMeaning>;
  /** Why the others were not read. */
  stoppedBy?: string;
}

/** The connected QPs that have no CM ID. Those that have failed come first, since the budget may not reach all. */
function selfConnectedQps({ qp = [], cm_id = [] }: DeviceUsage["rows"]): NldevAttributes[] {
  const throughCm = new Set(cm_id.map(({ res_lqpn }) => res_lqpn));
  const qps = qp.filter(({ res_lqpn, res_rqpn, port_index }) => res_rqpn && port_index && !throughCm.has(res_lqpn));
  return qps.sort((a, b) => Number(b.res_state === "ERR") - Number(a.res_state === "ERR"));
}

/** A context is read after its row, so the QP may have changed or been replaced. A wrong layout would show here too. */
function agrees(meaning: ContextMeaning, qp: NldevAttributes): boolean {
  return meaning.state === qp.res_state && meaning.remote_qpn === qp.res_rqpn &&
    (meaning.number ?? qp.res_lqpn) === qp.res_lqpn;
}

function meaningOf({ res_raw = new Uint8Array(0) }: NldevAttributes, driver: string | undefined): ContextMeaning {
  // What fits no layout agrees with no row, and is counted with those.
  return readContext("qp", res_raw, apparentDriver(res_raw) ?? driver).meaning ?? {};
}

function reasonFor(error: RdmamonError): string {
  if (error.code === "not_recorded") return "the capture lacks their contexts";
  if (error.errno === ERRNO.EPERM || error.errno === ERRNO.EACCES) {
    return "they are in the raw contexts of hns and mlx5, which need CAP_NET_ADMIN";
  }
  if (error.errno === ERRNO.EINVAL || error.errno === ERRNO.EOPNOTSUPP) return "its driver has no raw contexts";
  return `their contexts could not be read. ${error.message.replace(/\.$/, "")}`;
}

async function readEach(
  source: Source,
  device: Device,
  driver: string | undefined,
  qps: readonly NldevAttributes[],
  deadline: number,
): Promise<Meanings & { isNotRecorded?: boolean }> {
  const byQp = new Map<NldevAttributes, ContextMeaning>();
  let notRecorded: RdmamonError | undefined;
  for (const qp of qps) {
    if (source.now().clock > deadline) return { byQp, stoppedBy: "reading their contexts took too long. Try --device" };
    try {
      const { value } = await source.resources("qp", device, { port: qp.port_index, id: qp.res_lqpn, raw: true });
      byQp.set(qp, meaningOf(value[0] ?? {}, driver));
    } catch (error) {
      if (!(error instanceof RdmamonError)) throw error;
      if (error.code === "not_recorded") notRecorded = error;
      // A QP that has gone is no reason to give up on the others.
      else if (error.errno !== ERRNO.ENOENT) return { byQp, stoppedBy: reasonFor(error) };
    }
  }
  return { byQp, stoppedBy: notRecorded && reasonFor(notRecorded), isNotRecorded: notRecorded && byQp.size === 0 };
}

/** For a capture of `rdma -r`, which dumps them all at once. Only mlx5's contexts say which QP they belong to. */
async function pickFromDump(source: Source, device: Device, qps: readonly NldevAttributes[]): Promise<Meanings> {
  const byQp = new Map<NldevAttributes, ContextMeaning>();
  try {
    const { value } = await source.resources("qp", device, { raw: true });
    const byNumber = new Map(value.map((row) => meaningOf(row, undefined)).map((meaning) => [meaning.number, meaning]));
    for (const qp of qps) if (byNumber.has(qp.res_lqpn)) byQp.set(qp, byNumber.get(qp.res_lqpn)!);
    return { byQp, stoppedBy: byQp.size < qps.length ? "the capture's contexts do not name them" : undefined };
  } catch (error) {
    if (!(error instanceof RdmamonError)) throw error;
    return { byQp, stoppedBy: reasonFor(error) };
  }
}

async function readMeanings(
  source: Source,
  device: Device,
  qps: readonly NldevAttributes[],
  deadline: number,
): Promise<Meanings> {
  const driver = await driverOfDevice(source, device);
  if (driver !== undefined && !DECODED_DRIVERS.includes(driver)) {
    return { byQp: new Map(), stoppedBy: `no layout is known for the contexts of ${driver}` };
  }
  const meanings = await readEach(source, device, driver, qps, deadline);
  return meanings.isNotRecorded ? await pickFromDump(source, device, qps) : meanings;
}

/** A QP has no port in the sense of TCP, so that is 0. */
function socketAddress(address: string): SocketAddress {
  return { family: address.includes(":") ? "INET6" : "INET", address, port: 0 };
}

/** `deadline` is on the source's clock. */
export async function readContextPeers(source: Source, usage: DeviceUsage, deadline: number): Promise<ContextPeers> {
  const { device, rows, processes } = usage;
  const connections = new Map<string, Connection[]>();
  // Without the CM IDs it is not known which QPs lack one.
  const qps = rows.cm_id ? selfConnectedQps(rows) : [];
  if (qps.length === 0) return { connections };
  const { byQp, stoppedBy } = await readMeanings(source, device, qps, deadline);
  const ownerOf = ownerFinder(rows, processes);
  let missing = qps.length;
  for (const [qp, meaning] of byQp) {
    const { remote_address, remote_lid } = meaning;
    if (!agrees(meaning, qp) || !(remote_address || remote_lid)) continue;
    const key = ownerKey(ownerOf(qp));
    if (!connections.has(key)) connections.set(key, []);
    connections.get(key)!.push({
      state: String(qp.res_state),
      peer: remote_address ? socketAddress(remote_address) : undefined,
      peer_lid: remote_lid,
      qp: qp.res_lqpn,
      remote_qp: qp.res_rqpn,
    });
    missing--;
  }
  if (missing === 0) return { connections };
  const reason = stoppedBy ?? "their contexts name no peer, or do not agree with netlink";
  return {
    connections,
    problem: `No peer is shown for ${plural(missing, "QP")} connected without the RDMA CM: ${reason}.`,
  };
}
