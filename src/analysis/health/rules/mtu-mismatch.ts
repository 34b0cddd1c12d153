// A RoCE port whose RDMA MTU differs from that of like cards. Two jumbo MTUs give the same one, and are no fault.
import { type Finding, placeOf } from "../../verdict/finding.ts";
import { DeviceDetails } from "../facts/device-details.ts";
import { ExpectedLinks } from "../facts/expected-links.ts";
import { activePorts, describeOthers, type OddOneOut, oddOnesOut } from "../like-cards.ts";
import { defineRule } from "../rule.ts";

function findingFor(comparison: OddOneOut<number>, expected: ExpectedLinks): Finding {
  const { odd: { port, info, device }, value, usual, others, isOutvoted } = comparison;
  const usualMtu = others[0].info.mtu;
  return {
    // The virtual functions of one host serve different tenants and networks.
    severity: isOutvoted && value < usual && !device.isVirtualFunction && expected.has(port) ? "warning" : "note",
    kind: "mtu_mismatch",
    ...placeOf(port),
    summary: `Its RDMA MTU is ${value}, and that of like cards ${usual}.`,
    evidence: [
      `Its netdev ${port.netdev} has an MTU of ${info.mtu}`,
      describeOthers(others, `an RDMA MTU of ${usual}`),
    ],
    advice: "A QP between two ports with different MTUs fails at its first large message, unless the program takes " +
      `the smaller. If this port is on the same network as the others: \`ip link set ${port.netdev} mtu ${usualMtu}\`, ` +
      "and the same on its switch port.",
  };
}

export const mtuMismatch = defineRule({
  kinds: { mtu_mismatch: { explains: ["error", "gave_up", "timeout", "loss", "receiver_not_ready", "qp_error"] } },
  facts: { details: DeviceDetails, expected: ExpectedLinks },
  judge({ details, expected }) {
    const ports = activePorts(details.ports).filter(({ isRoce }) => isRoce);
    const odd = oddOnesOut(ports, ({ info }) => info.rdma_mtu, (a, b) => a - b);
    return { findings: odd.map((each) => findingFor(each, expected)) };
  },
});
