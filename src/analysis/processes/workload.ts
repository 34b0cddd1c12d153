/** What a process runs under, as far as its cgroup tells. A container can be inside a pod or a job. */
export interface Workload {
  slurm_job?: string;
  slurm_step?: string;
  /** A Kubernetes pod's UID. */
  pod?: string;
  /** An ID, or for LXC and systemd-nspawn a name. */
  container?: string;
  runtime?: string;
  /** A systemd service, where there is nothing more specific. */
  service?: string;
}

const SLURM = /\/[^/]*slurm[^/]*\/(?:uid_\d+\/)?(?:job_(\d+)|(s[\dA-Z]{13}))(?:\/step_([^/]+))?(?=\/|$)/;
const POD = /[/-]pod([\da-f]{8}(?:[-_]?[\da-f]{4}){3}[-_]?[\da-f]{12})/;
const CONTAINER_ID =
  /(?:[/:](docker|cri-containerd|crio|libpod(?:-payload)?|nerdctl)[-/:]|\/)([\da-f]{64})(?:\.scope)?(?=\/|$)/;
const NAMED_CONTAINERS = {
  lxc: /\/lxc(?:\.payload\.|\.payload\/|\/)([^/]+)/,
  machine: /\/machine\.slice\/(?:machine-([^/]+)\.scope|systemd-nspawn@([^/]+)\.service)/,
};
const RUNTIMES: Readonly<Record<string, string>> = {
  docker: "docker",
  "cri-containerd": "containerd",
  nerdctl: "containerd",
  crio: "cri-o",
  libpod: "podman",
  "libpod-payload": "podman",
};
const SERVICE = /^\/system\.slice\/(?:[^/]+\.slice\/)*([^/]+\.service)(?=\/|$)/;

/** The paths in the text of /proc/PID/cgroup: that of version 2 first, then one for each version 1 hierarchy. */
function pathsIn(cgroupFile: string): string[] {
  const entries = [...cgroupFile.matchAll(/^(\d+):[^:\n]*:(\/.*)$/gm)];
  return entries.sort((a, b) => Number(a[1]) - Number(b[1])).map(([, , path]) => path);
}

function containerIn(path: string): Workload {
  const [, prefix, id] = CONTAINER_ID.exec(path) ?? [];
  if (id) return { container: id, ...prefix && { runtime: RUNTIMES[prefix] } };
  for (const [runtime, pattern] of Object.entries(NAMED_CONTAINERS)) {
    const name = pattern.exec(path)?.slice(1).find(Boolean);
    if (name) return { container: name.replaceAll("\\x2d", "-"), runtime };
  }
  return {};
}

function jobOrContainerIn(path: string): Workload {
  const [, number, uniqueId, step] = SLURM.exec(path) ?? [];
  const job = number ?? uniqueId;
  const pod = POD.exec(path)?.[1].replaceAll("_", "-");
  return { ...job && { slurm_job: job }, ...step && { slurm_step: step }, ...pod && { pod }, ...containerIn(path) };
}

/** Reads the text of /proc/PID/cgroup. `cgroup` is the path that told the most. */
export function placeOf(cgroupFile: string): { cgroup?: string; workload?: Workload } {
  const paths = pathsIn(cgroupFile);
  for (const cgroup of paths) {
    const workload = jobOrContainerIn(cgroup);
    if (Object.keys(workload).length > 0) return { cgroup, workload };
  }
  for (const cgroup of paths) {
    const service = SERVICE.exec(cgroup)?.[1];
    if (service) return { cgroup, workload: { service } };
  }
  return { cgroup: paths.find((path) => path !== "/") ?? paths[0] };
}

/** `slurm 4242.0`, `pod 1b2c3d4e containerd 0123456789ab`, `nvme-connect.service`: IDs as their tools shorten them. */
export function describeWorkload({ slurm_job, slurm_step, pod, container, runtime, service }: Workload = {}): string {
  return [
    slurm_job && `slurm ${slurm_job}${slurm_step ? `.${slurm_step}` : ""}`,
    pod && `pod ${pod.slice(0, 8)}`,
    container && `${runtime ?? "container"} ${container.replace(/^([\da-f]{12})[\da-f]{52}$/, "$1")}`,
    service,
  ].filter(Boolean).join(" ");
}
