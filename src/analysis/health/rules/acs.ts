// Access Control Services on a PCIe switch send traffic between a card and a GPU up through the CPU.
import type { PciFunction } from "../../info/pcie.ts";
import { type DetailedDevice, DeviceDetails } from "../facts/device-details.ts";
import { firstFew } from "../phrases.ts";
import { defineRule } from "../rule.ts";

/** The control register's bits for P2P Request Redirect and P2P Completion Redirect. */
const REDIRECT_BITS = 0x000c;
/** A card, the two ports of a switch, and a root port. */
const HOPS_WITH_A_SWITCH = 4;

/** Without a switch all traffic goes through the CPU anyway, and a virtual machine needs ACS. */
function bridgesOf({ pciPath, isVirtualFunction }: DetailedDevice): PciFunction[] {
  const isVirtual = isVirtualFunction || pciPath.slice(1).some(({ isEmulated }) => isEmulated);
  return isVirtual || pciPath.length < HOPS_WITH_A_SWITCH ? [] : pciPath.slice(1);
}

export const acs = defineRule({
  kinds: { pcie_acs: {} },
  facts: { details: DeviceDetails },
  judge({ details }) {
    const evidence = details.devices.flatMap((device) => {
      const redirecting = bridgesOf(device).filter(({ acsControl = 0 }) => acsControl & REDIRECT_BITS);
      const addresses = redirecting.map(({ address }) => address).join(", ");
      return addresses ? [`Above ${device.sample.name}, ACS redirects at ${addresses}`] : [];
    });
    const unread = details.devices.filter((device) => bridgesOf(device).some((each) => each.acsControl === undefined));
    const names = firstFew(unread.map(({ sample }) => sample.name));
    const finding = {
      severity: "note" as const,
      kind: "pcie_acs",
      summary: "PCIe ACS sends peer-to-peer traffic through the CPU.",
      evidence,
      advice:
        "That slows or stalls GPUDirect RDMA. On bare metal, turn ACS off in the BIOS or with `setpci`. Leave it " +
        "on where devices are passed to virtual machines.",
    };
    return {
      findings: evidence.length > 0 ? [finding] : [],
      notChecked: names ? [`ACS above ${names}: only root can read a bridge's configuration`] : [],
    };
  },
});
