// What /proc and the `rdma` cgroup say about a process.
import type { HostInfo, ProcessInfo } from "../source.ts";
import { readTextNow } from "./files.ts";

type CgroupLimits = NonNullable<ProcessInfo["rdmaLimits"]>;
type CgroupLimit = CgroupLimits[string][number] & { device: string };

/** Lines such as `mlx5_0 hca_handle=2 hca_object=max`. */
function parseAmounts(text: string | undefined): { device: string; resource: string; amount: number }[] {
  return (text ?? "").split("\n").flatMap((line) => {
    const [, device, amounts = ""] = /^(.*?)((?: \w+=\w+)+) *$/.exec(line) ?? [];
    return [...amounts.matchAll(/(\w+)=(\d+)/g)].map(([, resource, digits]) => ({ device, resource, amount: +digits }));
  });
}

function limitsOf(mount: string, cgroup: string): CgroupLimit[] {
  const limits = parseAmounts(readTextNow(`${mount}${cgroup}/rdma.max`));
  const usage = limits.length > 0 ? parseAmounts(readTextNow(`${mount}${cgroup}/rdma.current`)) : [];
  return limits.flatMap(({ device, resource, amount: max }) => {
    const current = usage.find((used) => used.device === device && used.resource === resource)?.amount;
    return current === undefined ? [] : [{ device, resource, current, max, cgroup }];
  });
}

/** Of a cgroup and its ancestors, the limit with the least room left for each device and resource. */
function tightestLimits(cgroups: string, cgroupRoot: string): CgroupLimits | undefined {
  const version1 = /^\d+:(?:[^:]*,)?rdma(?:,[^:]*)?:(.*)$/m.exec(cgroups)?.[1];
  const path = version1 ?? /^0::(.*)$/m.exec(cgroups)?.[1];
  // A path that leaves this cgroup namespace is not under the mount.
  if (path === undefined || path.startsWith("/..")) return undefined;
  const mount = version1 === undefined ? cgroupRoot : `${cgroupRoot}/rdma`, steps = path.split("/").filter(Boolean);
  const ancestors = Array.from({ length: steps.length + 1 }, (_, depth) => `/${steps.slice(0, depth).join("/")}`);
  const all = ancestors.flatMap((cgroup) => limitsOf(mount, cgroup));
  const byDevice = new Map<string, CgroupLimits[string]>();
  for (const { device, ...limit } of all.sort((a, b) => (a.max - a.current) - (b.max - b.current))) {
    const kept = byDevice.get(device) ?? [];
    if (!kept.some(({ resource }) => resource === limit.resource)) byDevice.set(device, [...kept, limit]);
  }
  return byDevice.size > 0 ? Object.fromEntries(byDevice) : undefined;
}

function leaderOf(proc: string, pid: number): number | undefined {
  const tgid = Number(/^Tgid:\s*(\d+)$/m.exec(readTextNow(`${proc}/${pid}/status`) ?? "")?.[1] ?? pid);
  return tgid === pid ? undefined : tgid;
}

/** Leaves out the processes that have gone. Each pid, and each cgroup, is read once. */
export function readProcesses(
  pids: Iterable<number>,
  withCgroups: boolean,
  { proc, cgroupRoot } = { proc: "/proc", cgroupRoot: "/sys/fs/cgroup" },
): Map<number, ProcessInfo> {
  const found = new Map<number, ProcessInfo>(), limits = new Map<string, CgroupLimits | undefined>();
  for (const pid of new Set(pids)) {
    const name = readTextNow(`${proc}/${pid}/comm`);
    if (name === undefined) continue;
    const cgroup = withCgroups ? readTextNow(`${proc}/${pid}/cgroup`) : undefined;
    if (cgroup !== undefined && !limits.has(cgroup)) limits.set(cgroup, tightestLimits(cgroup, cgroupRoot));
    const tgid = withCgroups ? leaderOf(proc, pid) : undefined;
    found.set(pid, cgroup === undefined ? { name } : { name, tgid, cgroup, rdmaLimits: limits.get(cgroup) });
  }
  return found;
}

export function readHost(): HostInfo {
  return { hostname: readTextNow("/proc/sys/kernel/hostname"), kernel: readTextNow("/proc/sys/kernel/osrelease") };
}
