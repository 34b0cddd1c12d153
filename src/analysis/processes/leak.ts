// The words for what an owner holds, which `ps`, `top` and `check` share.
import { formatCount } from "../../base/units.ts";
import type { Count, GrownUsage } from "./growth.ts";

export const COUNT_NAMES: Readonly<Record<Count, string>> = {
  qps: "QPs",
  cqs: "CQs",
  mrs: "MRs",
  pds: "PDs",
  srqs: "SRQs",
  contexts: "contexts",
  cm_ids: "CM IDs",
};

/** `40 QPs and 3 MRs`: what an owner that seems to leak has gained. */
export function describeLeak({ growth }: GrownUsage): string | undefined {
  return growth?.rising.map((count) => `${formatCount(growth[count]!)} ${COUNT_NAMES[count]}`).join(" and ") ||
    undefined;
}
