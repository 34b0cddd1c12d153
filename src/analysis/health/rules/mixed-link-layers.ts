// Active ports of both InfiniBand and Ethernet. That is common, and trips a library that takes every port it finds.
import { portName } from "../../../base/text/port-name.ts";
import { isActive } from "../../sampling/changes.ts";
import { WatchWindow } from "../facts/window.ts";
import { firstFew } from "../phrases.ts";
import { defineRule } from "../rule.ts";

export const mixedLinkLayers = defineRule({
  kinds: { mixed_link_layers: {} },
  facts: { window: WatchWindow },
  judge({ window }) {
    const namesOn = (layer: string): string[] =>
      window.ports.filter((port) => isActive(port) && port.linkLayer === layer).map(portName);
    const infiniband = namesOn("InfiniBand");
    const ethernet = namesOn("Ethernet");
    if (infiniband.length === 0 || ethernet.length === 0) return { findings: [] };
    return {
      findings: [{
        severity: "note",
        kind: "mixed_link_layers",
        summary: "The active ports have mixed link layers.",
        evidence: [`InfiniBand: ${firstFew(infiniband)}`, `Ethernet: ${firstFew(ethernet)}`],
        advice:
          "An InfiniBand port cannot reach a RoCE one. Name a job's ports, as with NCCL_IB_HCA or UCX_NET_DEVICES.",
      }],
    };
  },
});
