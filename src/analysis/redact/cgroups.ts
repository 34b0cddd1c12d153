// Rewrites cgroup paths so that they still show the same jobs, pods, containers and services, under other names.
import { oneOf } from "./harmless.ts";
import type { StandIns } from "./stand-ins.ts";

/** The folders that systemd, Slurm, Kubernetes and the container runtimes make everywhere. */
const COMMON_FOLDER: RegExp = oneOf(String.raw`
  (?:system|user|machine|app|kubepods|kubepods-burstable|kubepods-besteffort|kubelet|kubelet-kubepods)\.slice
  init\.scope slurmstepd\.scope slurmd\.service kubepods burstable besteffort docker lxc lxc\.payload slurm user system
  container libpod_parent step_(?:\d{1,6}|batch|extern|interactive) task_(?:\d{1,6}|special)
`);

const UUID = /[\da-f]{8}(?:[-_]?[\da-f]{4}){3}[-_]?[\da-f]{12}/g;
const LONG_ID = /[\da-f]{64}/g;
/** A folder of a pod or a container, once its IDs have been blanked. */
const FOLDER_WITH_IDS = new RegExp(
  String.raw`^(?:(?:kubelet-)?(?:kubepods-)?(?:burstable-|besteffort-)?pod<pod>(?:\.slice)?)?` +
    String
      .raw`(?::?(?:(?:docker|cri-containerd|crio|libpod|nerdctl)(?:-conmon|-payload)?[-:])?<container>(?:\.scope)?)?$`,
);
/** What stays around a name that someone chose. */
const NAMED_FOLDER = /^(lxc\.payload\.|machine-|systemd-nspawn@)?(.*?)(\.service|\.scope|\.slice)?$/s;
const CONTROLLERS = oneOf(`
  cpu cpuacct cpuset memory devices freezer net_cls net_prio blkio perf_event hugetlb pids rdma misc name=systemd
`);

/** Tools show only the start of an ID, so the number comes first. */
function hexStandIn(id: string, standIns: StandIns): string {
  const plain = id.replace(/[-_]/g, "");
  const digits = standIns.number("pod and container IDs", plain).toString(16).padStart(8, "0").padEnd(
    plain.length,
    "0",
  );
  let next = 0;
  return id.replace(/[\da-f]/g, () => digits[next++]);
}

function redactFolder(folder: string, standIns: StandIns): string {
  if (folder === "" || folder === ".." || COMMON_FOLDER.test(folder)) return folder;
  if (/^job_\d+$/.test(folder)) return `job_${standIns.number("job IDs", folder)}`;
  if (/^s[\dA-Z]{13}$/.test(folder)) return `s${`${standIns.number("job IDs", folder)}`.padStart(13, "0")}`;
  const [, beforeUser, user, afterUser] = /^(uid_|user-|user@)(\d+)(|\.slice|\.service)$/.exec(folder) ?? [];
  if (user) return `${beforeUser}${standIns.number("user IDs", user)}${afterUser}`;
  if (FOLDER_WITH_IDS.test(folder.replace(LONG_ID, "<container>").replace(UUID, "<pod>"))) {
    return folder.replace(new RegExp(`${LONG_ID.source}|${UUID.source}`, "g"), (id) => hexStandIn(id, standIns));
  }
  const [, before = "", name, after = ""] = NAMED_FOLDER.exec(folder)!;
  // A job is known by a folder above it that has this word, often beside the node's name.
  const slurm = name.includes("slurm") ? "slurm_" : "";
  return before + slurm + standIns.name("cgroup and service names", name) + after;
}

export function redactCgroupPath(path: string, standIns: StandIns): string {
  return path.split("/").map((folder) => redactFolder(folder, standIns)).join("/");
}

/** The text of /proc/PID/cgroup. */
export function redactCgroupFile(text: string, standIns: StandIns): string {
  const lines = [...text.matchAll(/^(\d{1,3}):([^:\n]*):(\/.*)$/gm)].map(([, number, controllers, path]) => {
    const known = controllers.split(",").filter((name) => CONTROLLERS.test(name));
    return `${number}:${known.join(",")}:${redactCgroupPath(path, standIns)}`;
  });
  return lines.join("\n");
}
