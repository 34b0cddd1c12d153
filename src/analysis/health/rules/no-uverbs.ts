// Programs reach a device through /dev/infiniband/uverbsN. Without it they find no device, though the link is active.
import { RdmamonError } from "../../../base/errors.ts";
import { lookUp } from "../../../base/look-up.ts";
import type { SysfsFiles } from "../../../sources/source.ts";
import { isActive } from "../../sampling/changes.ts";
import type { Finding } from "../../verdict/finding.ts";
import { firstFew } from "../phrases.ts";
import { defineRule, type Fact, type Observation } from "../rule.ts";

interface Obstacle {
  evidence: string;
  advice: string;
}

const NO_UVERBS_ADVICE = "Load the module with `modprobe ib_uverbs`. Only the kernel's own users work without it.";
const PASS_IT_IN = "Give the container the device: --device /dev/infiniband, or an RDMA resource in the pod's limits.";
const OPEN_ADVICE: Readonly<Record<string, string>> = {
  ENOENT: "Have udev make the node again with `udevadm trigger`, or reload ib_uverbs.",
  EACCES: "Its mode should be 0666, as rdma-core's udev rules set it.",
  EPERM: `A device cgroup or a security policy forbids it. ${PASS_IT_IN}`,
};

class VerbsNodes implements Fact {
  /** By device with an active port. Undefined where the source does not show it. */
  readonly files = new Map<string, SysfsFiles | undefined>();

  async finish({ source, sample, ports }: Observation): Promise<void> {
    const inUse = new Set(ports.filter(isActive).map(({ device }) => device));
    for (const { name, netlink } of sample.devices) {
      // A sub-device for subnet management has no verbs.
      if (!inUse.has(name) || netlink?.attributes.dev_type !== undefined) continue;
      try {
        this.files.set(name, (await source.sysfs(name, "verbs")).value);
      } catch (error) {
        if (!(error instanceof RdmamonError)) throw error;
        this.files.set(name, undefined);
      }
    }
  }
}

/** A saved tree may simply have been copied without class/infiniband_verbs. */
function obstacleOf({ uverbs, dev, open }: SysfsFiles = {}): Obstacle | "none" | "unknown" {
  if (uverbs === "") return { evidence: "No entry of class/infiniband_verbs names it", advice: NO_UVERBS_ADVICE };
  if (typeof uverbs === "object" && uverbs.error === "ENOENT" && dev !== undefined) {
    return { evidence: "There is no /sys/class/infiniband_verbs", advice: NO_UVERBS_ADVICE };
  }
  if (typeof open !== "object") return open === "ok" ? "none" : "unknown";
  const isNotPassedIn = dev === "private" && open.error === "ENOENT";
  const advice = lookUp(OPEN_ADVICE, open.error) ?? "Look in `dmesg` for a fault of the driver.";
  return {
    evidence: `Opening /dev/infiniband/${uverbs} fails with ${open.error}`,
    advice: isNotPassedIn ? PASS_IT_IN : advice,
  };
}

export const noUverbs = defineRule({
  kinds: { no_uverbs: {} },
  facts: { nodes: VerbsNodes },
  judge({ nodes }) {
    const devices = [...nodes.files].map(([name, files]) => ({ name, files, obstacle: obstacleOf(files) }));
    const canOpenSome = devices.some(({ obstacle }) => obstacle === "none");
    const findings: Finding[] = [];
    const notGiven: string[] = [];
    for (const { name, files, obstacle } of devices) {
      if (typeof obstacle === "string") continue;
      // A container sees every device in sysfs, and is often given only its own on purpose.
      const isBanned = typeof files?.open === "object" && (files.dev === "private" || files.open.error === "EPERM");
      if (isBanned && canOpenSome) {
        notGiven.push(name);
        continue;
      }
      findings.push({
        severity: "warning",
        kind: "no_uverbs",
        device: name,
        summary: "Programs here cannot open it: there is no uverbs device for them.",
        evidence: [obstacle.evidence],
        advice: obstacle.advice,
      });
    }
    if (notGiven.length > 0) {
      findings.push({
        severity: "note",
        kind: "no_uverbs",
        summary: `Programs here can open the uverbs devices of some adapters, but not of ${firstFew(notGiven)}.`,
        evidence: ["Their nodes in /dev/infiniband are missing or forbidden, as in a container that has only its own"],
        advice: `That is sound if the job needs none of them. ${PASS_IT_IN}`,
      });
    }
    const isUnknown = devices.some(({ obstacle }) => obstacle === "unknown");
    const notChecked = isUnknown ? ["whether programs can open the devices: /dev was not seen"] : [];
    return { findings, notChecked };
  },
});
