// Finds one packet in a capture, and renders its fields.
import type { CaptureInput } from "../../../capture/chunks.ts";
import { readCapture } from "../../../capture/read.ts";
import { CaptureDecoder } from "../../../protocol/core/capture-decoder.ts";
import { parseLayout } from "../../../protocol/core/layout.ts";
import { Format, IndexFlag } from "../../../protocol/schema/abi.ts";
import { PacketMode } from "../../../protocol/schema/packet-record.ts";
import type { TreeField } from "../table.ts";

export interface PacketDetail {
  /** The first line of `decode --tree`. */
  headline: string;
  fields: TreeField[];
  bytes: Uint8Array;
}

const PROTOCOLS = ["transport", "icmp", "pause"];

async function firstOutput<Output>(
  input: CaptureInput,
  frame: number,
  format: number,
  take: (decoder: CaptureDecoder) => Output,
): Promise<Output | undefined> {
  const packets = { mode: PacketMode.List, frame };
  const decoder = new CaptureDecoder(format, IndexFlag.WithBytes, { commands: PROTOCOLS, packets });
  for await (const output of readCapture(input, decoder, take)) return output;
}

/** `read` gives the capture from its start. Undefined if the frame is no packet of a flow. */
export async function findPacket(read: () => CaptureInput, frame: number): Promise<PacketDetail | undefined> {
  const [layout, record] = await Promise.all([
    firstOutput(read(), frame, Format.Layout, (decoder) => new TextDecoder().decode(decoder.output())),
    firstOutput(read(), frame, Format.Index, (decoder) => decoder.records<{ bytes: Uint8Array }>()[0]),
  ]);
  if (layout === undefined || record === undefined) return undefined;
  const { label, children } = parseLayout(layout);
  return { headline: label, fields: children, bytes: record.bytes.slice() };
}
