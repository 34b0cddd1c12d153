// A recording keeps what netlink lacks in notes: JSON in packets of Wireshark's "exported PDU" link type.
import { big16, startsWith } from "../bytes";
import { packet } from "../capture/packet";
import { totals } from "../capture/totals";
import { Format, IndexFlag } from "../generated/abi";
import { PduTag } from "../generated/packet";
import { putTime } from "../output/message";
import { beginRecord, endRecord, sink } from "../output/structure";
import { putBytes, putCount, putName } from "../output/values";

export function dissectNote(at: usize, size: usize): void {
  const end = at + size;
  // A list of tags, which names the dissector, comes before the JSON.
  for (let tag: u32 = 1; tag != PduTag.End;) {
    if (at + 4 > end) return;
    tag = big16(at);
    at += 4 + big16(at + 2);
  }
  if (at > end || !startsWith(at, end - at, '{"rdmamon":')) return;
  totals.notes++;
  if (sink.format != Format.Index || (sink.flags & IndexFlag.WithNotes) == 0) return;
  beginRecord(at, end - at);
  putCount("frame", packet.frame);
  putTime("time");
  putName("protocol", "note");
  putBytes("json", at, end - at);
  endRecord();
}
