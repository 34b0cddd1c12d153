// What every message's record starts and ends with, whatever its protocol.
import { packet } from "../capture/packet";
import { totals } from "../capture/totals";
import { Format, IndexFlag, Limit } from "../generated/abi";
import { reserve, writeAscii, writeChar } from "./buffer";
import { writeDecimal } from "./numbers";
import {
  beginObject,
  beginRecord,
  beginText,
  endObject,
  endRecord,
  endText,
  isForPrograms,
  sink,
  span,
} from "./structure";
import { writeIsoTime } from "./time";
import { headline, putBytes, putCount, putName, putNull, putUint } from "./values";

const PATH_CAPACITY: usize = 2 * <usize>Limit.Nesting + 8;
/** Each step of a path is a name, or 0 and a row number. */
const PATH = memory.data(<i32>PATH_CAPACITY * 8),
  FAULT_PATH = memory.data(<i32>PATH_CAPACITY * 8);
let pathLength: usize = 0,
  faultPathLength: usize = 0;
let messageStart: usize = 0,
  messageSize: usize = 0;
let faultCode = "",
  faultText = "",
  faultAt: usize = 0;

export function enter(name: string): void {
  store<u32>(PATH + (pathLength++ << 3), changetype<u32>(name));
}


@inline export function enterRow(row: u32): void {
  store<u64>(PATH + (pathLength++ << 3), (<u64>row) << 32);
}


@inline export function leave(): void {
  pathLength--;
}

/** Marks the message as malformed. Only its first fault is reported, and decoding goes on. */
export function fault(code: string, what: string, at: usize): void {
  if (faultCode.length > 0) return;
  faultCode = code;
  faultText = what;
  faultAt = at;
  faultPathLength = pathLength;
  memory.copy(FAULT_PATH, PATH, pathLength << 3);
}

export function putTime(key: string): void {
  if (!packet.hasTime) return putNull(key);
  if (!beginText(key)) return;
  writeIsoTime(packet.seconds, packet.nanoseconds, packet.hasNanoseconds);
  endText();
}

export function beginMessage(protocol: string, at: usize, size: usize): void {
  messageStart = at;
  messageSize = size;
  pathLength = 0;
  faultCode = "";
  beginRecord(at, size);
  if (isForPrograms()) putCount("frame", packet.frame);
  else writeDecimal(packet.frame);
  putTime(headline("time"));
  putName(headline("protocol"), protocol);
}

function putFault(): void {
  span(faultAt, min<usize>(4, messageStart + messageSize - faultAt));
  beginObject("error");
  putName("code", faultCode);
  putName("what", faultText);
  putUint("offset", faultAt - messageStart);
  beginText("path");
  for (let i: usize = 0; i < faultPathLength; i++) {
    const name = load<u32>(FAULT_PATH + (i << 3));
    reserve(0);
    if (name == 0) {
      writeChar("[");
      writeDecimal(load<u32>(FAULT_PATH + (i << 3), 4));
      writeChar("]");
    } else {
      if (i > 0) writeChar(".");
      writeAscii(changetype<string>(name));
    }
  }
  endText();
  endObject();
}

export function endMessage(): void {
  totals.shown++;
  if (faultCode.length > 0) {
    totals.malformed++;
    putFault();
  }
  if (sink.format == Format.Index && (sink.flags & IndexFlag.WithBytes) != 0)
    putBytes("bytes", messageStart, messageSize);
  endRecord();
}
