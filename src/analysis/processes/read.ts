import { RdmamonError } from "../../base/errors.ts";
import type { Device, ProcessInfo, ResourceQuery, Source, Stamp } from "../../sources/source.ts";
import { OWNED_KINDS, type OwnedKind, type ResourceRows } from "./owners.ts";
import { type Usage, usageByOwner } from "./usage.ts";

/** Who holds what on one device. Its stamp is that of the latest dump. */
export interface DeviceUsage extends Stamp {
  device: Device;
  owners: Usage[];
  /** The rows behind `owners`, and the processes behind those: `ownerFinder` takes both. */
  rows: ResourceRows;
  processes: Map<number, ProcessInfo>;
  /** Why each kind that is not in `rows` could not be read. */
  failures: Partial<Record<OwnedKind, RdmamonError>>;
  /** The capture never asked for a driver's own QPs, so there may have been more. */
  lacksDriverQps: boolean;
}

/** Unless it is asked for them, the kernel leaves out all of EFA's QPs and mlx5's DC initiators. */
const WITH_DRIVER_QPS: ResourceQuery = { driverDetails: true };

/** The processes that `rows` name, and for each thread among them its process too. */
export async function readProcesses(source: Source, rows: ResourceRows): Promise<Map<number, ProcessInfo>> {
  const threads = new Set<number>();
  for (const list of Object.values(rows)) for (const { res_pid } of list) if (res_pid) threads.add(res_pid);
  const known = await source.processes(threads, true);
  const leaders = new Set([...known.values()].flatMap(({ tgid }) => tgid && !known.has(tgid) ? [tgid] : []));
  return leaders.size > 0 ? new Map([...known, ...await source.processes(leaders, true)]) : known;
}

/**
 * Dumps a device's resources and totals them by owner. A dump that fails costs only its own kind. Returns `previous`
 * itself if a capture has no newer dump.
 */
export async function readUsage(
  source: Source,
  device: Device,
  kinds: readonly OwnedKind[] = OWNED_KINDS,
  previous?: DeviceUsage,
): Promise<DeviceUsage> {
  const rows: ResourceRows = {};
  const failures: DeviceUsage["failures"] = {};
  let lacksDriverQps = false;
  let latest: Stamp | undefined;
  for (const kind of kinds) {
    try {
      const reading = await source.resources(kind, device, kind === "qp" ? WITH_DRIVER_QPS : undefined);
      if (reading.lacks === "rows") {
        throw new RdmamonError(
          "truncated",
          `The capture holds only part of the ${kind} dump, so its counts are unknown.`,
        );
      }
      lacksDriverQps ||= reading.lacks === "driver_qps";
      rows[kind] = reading.value;
      if (!latest || reading.clock > latest.clock) latest = reading;
    } catch (error) {
      if (!(error instanceof RdmamonError)) throw error;
      failures[kind] = error;
    }
  }
  if (previous && latest?.clock === previous.clock && kinds.every((kind) => !rows[kind] === !previous.rows[kind])) {
    return previous;
  }
  const { time, clock } = latest ?? source.now();
  const processes = await readProcesses(source, rows);
  return { time, clock, device, owners: usageByOwner(rows, processes), rows, processes, failures, lacksDriverQps };
}
