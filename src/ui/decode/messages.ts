// The output of `decode`, which the core renders, and the remarks that follow it.
import type { Chunks } from "../../capture/chunks.ts";
import { readCapture } from "../../capture/read.ts";
import { CaptureDecoder, type MessageFilter, type Totals } from "../../protocol/core/capture-decoder.ts";
import { NETLINK_RDMA } from "../../protocol/schema/netlink.ts";

/** Writes a capture's messages in one of the core's text formats. The bytes are valid only during `write`. */
export async function writeMessages(
  chunks: Chunks,
  filter: MessageFilter | undefined,
  format: number,
  write: (text: Uint8Array) => void,
): Promise<Totals> {
  const decoder = new CaptureDecoder(format, 0, filter);
  for await (const text of readCapture(chunks, decoder, () => decoder.output())) write(text);
  return decoder.totals();
}

/** What a reader should know after the output. The usual capture needs none, so their code loads on demand. */
export async function remarksAfter(totals: Totals): Promise<string[]> {
  const holdsRdma = totals.mads.count > 0 || totals.families.some(({ id }) => id === NETLINK_RDMA);
  if (holdsRdma && totals.shown > 0 && totals.malformed === 0 && totals.mads.unanswered === 0) return [];
  return (await import("../../capture/remarks.ts")).remarksOn(totals);
}
