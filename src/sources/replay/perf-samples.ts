import type { MadMessage } from "../../protocol/messages.ts";
import { MAD_ENUMS, MAD_LAYOUTS } from "../../protocol/schema/mad.ts";
import type { PerfSample } from "../source.ts";

/** The counters in a PerfMgt reply, without those that its agent may have filled with junk; or the agent's capabilities. */
export function perfSampleOf(mad: MadMessage): PerfSample | undefined {
  const isSample = mad.class === MAD_ENUMS.Class.PerfMgt && mad.direction === "reply" && mad.status === 0 && !mad.error;
  if (isSample && mad.attribute === MAD_ENUMS.CommonAttribute.ClassPortInfo) {
    const { CapabilityMask = 0, CapabilityMask2 = 0 } = mad.fields;
    const fields = { CapabilityMask: BigInt(CapabilityMask), CapabilityMask2: BigInt(CapabilityMask2) };
    return { address: mad.source ?? "", port: 0, attribute: mad.attribute, fields };
  }
  if (!isSample || mad.saturated === undefined) return undefined;
  const layout = MAD_LAYOUTS[mad.attribute_name ?? ""];
  const fields: Record<string, bigint> = {};
  for (const [name, value] of Object.entries(mad.fields ?? {})) {
    const isUnsure = mad.unconfirmed_error_counters && layout?.fields[name]?.when === "additional";
    const isCounter = !name.includes("Select") && (typeof value === "number" || typeof value === "bigint");
    if (isCounter && !isUnsure) fields[name] = BigInt(value);
  }
  return { address: mad.source ?? "", port: Number(mad.fields?.PortSelect ?? 0), attribute: mad.attribute, fields };
}
