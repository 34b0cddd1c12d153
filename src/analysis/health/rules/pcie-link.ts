// A PCIe link between a card and the CPU that trained below what both of its ends can do.
import { formatBitRate, formatSpeed } from "../../../base/units.ts";
import { bandwidthOf, formatPcieRate, isBelow, linksOf, narrowestOf, type PcieLink } from "../../info/pcie.ts";
import type { Finding } from "../../verdict/finding.ts";
import { type DetailedDevice, DeviceDetails } from "../facts/device-details.ts";
import { activePorts } from "../like-cards.ts";
import { firstFew } from "../phrases.ts";
import { defineRule } from "../rule.ts";

const ADVICE = "Power the node off and reseat the card, and any riser or cable on that link. If it trains low again, " +
  "check the slot's speed and bifurcation in the BIOS, then try another slot. `lspci -vv` shows it as LnkSta.";

function describeLink({ lower, upper, current }: PcieLink): string {
  return `The link between ${lower.address} and ${upper?.address ?? "its bridge"} runs ${formatPcieRate(current)}`;
}

/** The speed of the card's fastest active port, or 0. */
function portSpeed({ ports }: DetailedDevice): number {
  return Math.max(0, ...activePorts(ports).map(({ port }) => port.speed ?? 0));
}

/** A line of evidence, if PCIe is what limits the port. */
function bottleneck(device: DetailedDevice, links: readonly PcieLink[]): string[] {
  const bandwidth = bandwidthOf(narrowestOf(links)!.current);
  if (bandwidth >= portSpeed(device)) return [];
  return [`That carries at most ${formatBitRate(bandwidth)}, and the port runs at ${formatSpeed(portSpeed(device))}`];
}

function degraded(device: DetailedDevice, links: readonly PcieLink[]): Finding {
  const { current, possible, lower } = narrowestOf(links)!;
  const which = lower === device.pciPath[0] ? "Its PCIe link" : "A PCIe link above it";
  return {
    // A card that is not in use may have been put to sleep.
    severity: activePorts(device.ports).length > 0 ? "warning" : "note",
    kind: "pcie_link",
    device: device.sample.name,
    summary: `${which} runs ${formatPcieRate(current)}, below ${formatPcieRate(possible!)}.`,
    evidence: [
      ...links.map((link) => `${describeLink(link)}, and both ends can do ${formatPcieRate(link.possible!)}`),
      ...bottleneck(device, links),
    ],
    advice: ADVICE,
  };
}

/** An older slot is no fault, and neither is a link whose far end is not known. Either can explain a slow job. */
function limited(device: DetailedDevice, links: readonly PcieLink[]): Finding[] {
  const narrowest = narrowestOf(links)!;
  const { current, lower, possible } = narrowest;
  const isUnexplained = !possible && lower.max !== undefined && isBelow(current, lower.max);
  const limit = bottleneck(device, links);
  if (limit.length === 0 && !isUnexplained) return [];
  return [{
    severity: "note",
    kind: "pcie_limit",
    device: device.sample.name,
    summary: isUnexplained
      ? `Its PCIe link runs ${formatPcieRate(current)}, and the card can do ${formatPcieRate(lower.max!)}.`
      : "PCIe is slower than its port.",
    evidence: [describeLink(narrowest), ...limit],
    advice: isUnexplained
      ? "The slot's own limit cannot be seen from here. If it can do more, the link has trained low: reseat the card."
      : "The link does all that its ends can. Only a faster slot would let the port reach its speed.",
  }];
}

function judgeDevice(device: DetailedDevice): Finding[] {
  const links = linksOf(device.pciPath);
  if (links.length === 0) return [];
  const low = links.filter(({ current, possible }) => possible && isBelow(current, possible));
  return low.length > 0 ? [degraded(device, low)] : limited(device, links);
}

/** Above the card, every second function is the lower end of a link. A hypervisor's bridges have none. */
function hasUnknownLink({ pciPath }: DetailedDevice): boolean {
  const judged = linksOf(pciPath).filter(({ possible }) => possible).map(({ lower }) => lower);
  const switchPorts = pciPath.filter((each, hop) => hop > 0 && hop % 2 === 0 && !each.isEmulated && pciPath[hop + 1]);
  return [pciPath[0], ...switchPorts].some((lower) => !judged.includes(lower));
}

export const pcieLink = defineRule({
  kinds: { pcie_link: { explains: ["congestion", "loss", "timeout", "pause_sent", "pause_storm"] }, pcie_limit: {} },
  facts: { details: DeviceDetails },
  judge({ details }) {
    // A virtual function has no link. Where its parent is here too, the parent's is judged.
    const cards = details.devices.filter(({ isSoftware, isVirtualFunction }) => !isSoftware && !isVirtualFunction);
    const addresses = new Set<unknown>(cards.map(({ identity }) => identity.pci_address));
    const orphans = details.devices.filter((device) =>
      device.isVirtualFunction && !addresses.has(device.sample.files["device/physfn"])
    );
    const unknown = [...cards.filter(hasUnknownLink), ...orphans];
    const names = firstFew(unknown.map(({ sample }) => sample.name));
    const why = "they do not show both ends, as for a virtual function, in a virtual machine or in an older recording";
    return { findings: cards.flatMap(judgeDevice), notChecked: names ? [`the PCIe links of ${names}: ${why}`] : [] };
  },
});
