import type { NldevAttributes } from "../../../protocol/generated/nldev.ts";
import { deviceChange, type Plan } from "../plan.ts";
import type { Words } from "../words.ts";

const KEY_FORM = "VENDOR_KEY:NUM_DMA_BLOCKS:ACCESS_FLAGS:ATS";

function readPoolKey(words: Words): NldevAttributes {
  const text = words.value(`a pool key, ${KEY_FORM}`);
  const parts = text.split(":").map((part) => /^(?:0x)?([\da-f]{1,16})$/i.exec(part)?.[1]);
  const [vendorKey, blocks, access, ats, ...later] = parts.includes(undefined)
    ? []
    : parts.map((hex) => BigInt(`0x${hex}`));
  // Fields that a later kernel may add are accepted while they are 0.
  if (ats === undefined || ats > 1n || access >= 2n ** 32n || later.some(Boolean)) {
    throw words.error(`"${text}" is not a pool key. Write ${KEY_FORM} in hexadecimal, with ATS 0 or 1.`);
  }
  return {
    frmr_pool_key_ats: Number(ats),
    frmr_pool_key_access_flags: Number(access),
    frmr_pool_key_vendor_key: vendorKey,
    frmr_pool_key_num_dma_blocks: blocks,
  };
}

/** The words after `resource set`. */
export function setFrmrPools(words: Words): Plan {
  words.keyword("frmr_pools");
  words.keyword("dev");
  const name = words.value("a device name");
  if (words.keyword("aging", "pinned") === "aging") {
    return deviceChange(name, "FRMR_POOLS_SET", { frmr_pools_aging_period: words.number("the seconds", 1) });
  }
  const key = readPoolKey(words), handles = words.number("the handles to pin");
  return deviceChange(name, "FRMR_POOLS_SET", { frmr_pool_pinned_handles: handles, frmr_pool_key: key });
}
