// Turns the DaemonSet's pod into a shell command, with the namespaces, mounts and user that a runtime would give it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import { quoteForShell } from "../../src/base/text/escape.ts";
import { ROOT } from "../support/package.ts";

export function podOfDaemonSet() {
  const documents = parseAllDocuments(readFileSync(join(ROOT, "examples/kubernetes/daemonset.yaml"), "utf8"));
  return documents.map((document) => document.toJS()).find(({ kind }) => kind === "DaemonSet").spec.template.spec;
}

function volumeMounts(pod, container) {
  return container.volumeMounts.map(({ name, mountPath, readOnly }) => {
    const { path } = pod.volumes.find((volume) => volume.name === name).hostPath;
    return `mkdir -p .${mountPath}; mount -o bind,${readOnly ? "ro" : "rw"} ${path} .${mountPath}`;
  });
}

/** The host's /usr stands in for the Debian image, and `release` for the package in it. Seccomp is not applied. */
export function podCommand(pod, release, args = pod.containers[0].args) {
  const [container] = pod.containers;
  const security = container.securityContext;
  const privileges = [
    `--reuid=${security.runAsUser} --regid=${security.runAsGroup} --clear-groups`,
    security.capabilities.drop.includes("ALL") ? "--bounding-set=-all --inh-caps=-all" : "",
    security.allowPrivilegeEscalation ? "" : "--no-new-privs",
  ];
  const script = [
    "set -e; cd $(mktemp -d); mount -t tmpfs -o mode=755 tmpfs .; cd $PWD",
    "mkdir usr opt proc sys dev; ln -s usr/bin usr/lib usr/lib64 .",
    `mount --bind /usr usr; mount --bind ${release} opt`,
    "mount -t proc proc proc; mount -t sysfs -o ro sysfs sys; mknod -m 666 dev/null c 1 3",
    ...volumeMounts(pod, container),
    security.readOnlyRootFilesystem ? "mount -o remount,ro ." : "",
    `exec chroot . setpriv ${privileges.join(" ")} env -i /opt/bin/rdmamon ${args.map(quoteForShell).join(" ")}`,
  ];
  const namespaces = ["--mount --ipc", pod.hostNetwork ? "" : "--net --uts", pod.hostPID ? "" : "--pid --kill-child"];
  return `unshare ${namespaces.join(" ")} sh -c ${quoteForShell(script.join("\n"))}`;
}
