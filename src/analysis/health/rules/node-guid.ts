// A device whose node GUID is 0. librdmacm finds its device by that GUID, so connects through it fail.
import { isIpGid } from "../../info/gids.ts";
import type { Finding } from "../../verdict/finding.ts";
import { type DetailedDevice, DeviceDetails } from "../facts/device-details.ts";
import { activePorts } from "../like-cards.ts";
import { firstFew } from "../phrases.ts";
import { defineRule } from "../rule.ts";

/** These work without a GUID, and have had none in some versions. */
const DRIVERS_WITHOUT_GUID = /^(efa|mana|usnic)/;
const ADVICE = "Programs that connect through the RDMA CM cannot find the device. For a virtual function, set its " +
  "GUIDs (`ip link set PF vf N node_guid GUID port_guid GUID`) or on RoCE its MAC address, and bind its driver again.";

function lacksGuid({ identity: { node_guid, driver = "" }, isSoftware }: DetailedDevice): boolean {
  return node_guid === "0000:0000:0000:0000" && !isSoftware && !DRIVERS_WITHOUT_GUID.test(driver);
}

/** A host's spare virtual functions have neither a GUID nor an address. */
function isInUse({ ports, isVirtualFunction }: DetailedDevice): boolean {
  return activePorts(ports).some(({ isRoce, info }) => !isVirtualFunction || !isRoce || info.gids?.some(isIpGid));
}

export const nodeGuid = defineRule({
  kinds: { zero_guid: { explains: ["failed_connect"] } },
  facts: { details: DeviceDetails },
  judge({ details }) {
    const lacking = details.devices.filter(lacksGuid);
    const findings = lacking.filter(isInUse).map(({ identity }): Finding => ({
      severity: "warning",
      kind: "zero_guid",
      device: identity.device,
      summary: "Its node GUID is 0.",
      evidence: [`node_guid reads ${identity.node_guid}, and it has an active port`],
      advice: ADVICE,
    }));
    const unused = lacking.filter((device) => !isInUse(device)).map(({ identity }) => identity.device);
    if (unused.length > 0) {
      const summary = "Devices that are not in use have a node GUID of 0.";
      findings.push({ severity: "note", kind: "zero_guid", summary, evidence: [firstFew(unused)], advice: ADVICE });
    }
    return { findings };
  },
});
