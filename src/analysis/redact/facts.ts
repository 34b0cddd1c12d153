// The members of a note that a redacted recording may hold. Each is built anew, so nothing unknown comes along.
import type { ProcessNote } from "../../sources/recording/notes.ts";
import type { Loss } from "../../sources/replay/losses.ts";
import type { HostInfo, JobSettings } from "../../sources/source.ts";
import type { Facts } from "../../sources/replay/items.ts";
import { redactCgroupFile, redactCgroupPath } from "./cgroups.ts";
import { KERNEL_RELEASE } from "./harmless.ts";
import type { StandIns } from "./stand-ins.ts";

/** The type makes whoever adds a member to the notes decide what becomes of it. */
type FactRules = {
  [Member in keyof Facts]-?: (value: NonNullable<Facts[Member]>, standIns: StandIns) => Facts[Member];
};

export const SYSFS_PARTS: readonly string[] = ["info", "gids", "counters", "verbs", "hardware"];

const GID_INDEX_VARIABLE = /^(NCCL_IB|NVSHMEM_IB|UCX_IB|MC)_GID_INDEX$/;
const GID_INDEX = /^(-?\d{1,4}|0x[\da-f]{1,3}|auto)$/;

export function redactHost({ hostname, kernel }: HostInfo, standIns: StandIns): HostInfo {
  const release = kernel && KERNEL_RELEASE.exec(kernel)?.[0];
  if (release !== kernel) standIns.drop("local suffixes of the kernel's release");
  return { hostname: hostname && standIns.host(hostname), kernel: release };
}

function redactLimits(limits: NonNullable<ProcessNote["rdma_limits"]>, standIns: StandIns): ProcessNote["rdma_limits"] {
  return Object.fromEntries(
    Object.entries(limits).map(([device, rows]) => [
      standIns.device(device),
      rows.filter(({ resource }) => resource === "hca_handle" || resource === "hca_object")
        .map(({ resource, current, max, cgroup }) => ({
          resource,
          current,
          max,
          cgroup: redactCgroupPath(cgroup, standIns),
        })),
    ]),
  );
}

function redactJob({ memlock, environment }: JobSettings, standIns: StandIns): JobSettings {
  const settings = Object.entries(environment ?? {}).filter(([name, value]) =>
    (GID_INDEX_VARIABLE.test(name) && GID_INDEX.test(value)) || standIns.drop("environment variables")
  );
  return {
    memlock: memlock && { limit: memlock.limit, pinned: memlock.pinned },
    environment: environment && Object.fromEntries(settings),
  };
}

function redactProcess({ name, tgid, cgroup, rdma_limits, job }: ProcessNote, standIns: StandIns): ProcessNote {
  return {
    name: name && standIns.name("process names", name),
    tgid,
    cgroup: cgroup && redactCgroupFile(cgroup, standIns),
    rdma_limits: rdma_limits && redactLimits(rdma_limits, standIns),
    job: job && redactJob(job, standIns),
  };
}

function redactLoss(loss: Loss, standIns: StandIns): Loss {
  const { kind, count, sysfs } = loss;
  if (typeof sysfs !== "object") return { kind, count, sysfs };
  if (!SYSFS_PARTS.includes(sysfs.part)) return { kind, count };
  return { kind, count, sysfs: { device: standIns.device(sysfs.device), part: sysfs.part } };
}

const FACT_RULES: FactRules = {
  sysfs_devices: (names, standIns) => names.map((name) => standIns.device(name)),
  processes: (processes, standIns) =>
    Object.fromEntries(
      Object.entries(processes).filter(([pid]) => /^\d{1,10}$/.test(pid))
        .map(([pid, process]) => [pid, process && redactProcess(process, standIns)]),
    ),
  left_out: (devices, standIns) => devices.map(({ name, index }) => ({ name: standIns.device(name), index })),
  lost: redactLoss,
};

export function redactFacts(facts: Facts, standIns: StandIns): Facts {
  const kept: Record<string, unknown> = {};
  for (const [member, value] of Object.entries(facts)) {
    if (value !== undefined) kept[member] = FACT_RULES[member as keyof Facts](value as never, standIns);
  }
  return kept;
}
