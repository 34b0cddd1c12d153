// An owner keeps gaining resources. A job that is starting looks the same, so this is only a note.
import { describeLeak } from "../../processes/leak.ts";
import type { Finding } from "../../verdict/finding.ts";
import { ResourceUsage } from "../facts/resource-usage.ts";
import { nameOfOwner, seenAt } from "../phrases.ts";
import { defineRule } from "../rule.ts";

export const leak = defineRule({
  kinds: { leak: {} },
  facts: { resources: ResourceUsage },
  judge({ resources }) {
    const findings: Finding[] = [];
    for (const { usage } of resources.devices) {
      for (const owner of usage.owners) {
        const gain = describeLeak(owner);
        if (!gain) continue;
        findings.push({
          severity: "note",
          kind: "leak",
          device: usage.device.name,
          summary: `The resources of ${nameOfOwner(owner)} keep growing.`,
          evidence: [`It gained ${gain} in ${owner.growth!.seconds.toFixed(1)} s`],
          advice: "Unless it is starting up, it leaks. Follow it with `rdmamon ps --interval 5`.",
          ...seenAt(usage),
        });
      }
    }
    return { findings, notChecked: resources.notChecked("qps") };
  },
});
