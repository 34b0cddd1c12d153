// ERROR and DONE: the error number, the request that an ERROR answers, and the extended ACK.
import { align4, stringLength } from "../bytes";
import { ERRNO_NAMES, ERRNO_NUMBERS, Netlink } from "../generated/netlink";
import { enter, fault, leave } from "../output/message";
import {
  beginArray,
  beginBody,
  beginObject,
  endArray,
  endBody,
  endObject,
  isForPrograms,
  span,
} from "../output/structure";
import { headline, putBytes, putEnum, putHex, putInt, putName, putText, putUint } from "../output/values";
import { putAttributes } from "./attributes";
import { clientOf, commandName, nameAt, operationOf, scopeOfCommand } from "./commands";
import {
  attributeType,
  checkListEnd,
  host16,
  host32,
  isAttribute,
  MESSAGE_HEADER_SIZE,
  messageFlags,
  messageType,
  nextAttribute,
  payloadOf,
  payloadSize,
  putRawAttribute,
} from "./wire";

const REQUEST_IS_CAPPED: u32 = 0x100,
  HAS_EXTENDED_ACK: u32 = 0x200;
const ACK_MESSAGE: u32 = 1;
const ACK_NAMES: StaticArray<string> = ["", "message", "offset", "", "", "missing_type", "missing_nest"];

function putErrno(errno: i32): void {
  putInt("errno", errno);
  for (let i = 0; i < ERRNO_NUMBERS.length; i++) {
    if (<i32>unchecked(ERRNO_NUMBERS[i]) == errno) putName(headline("errno_name"), unchecked(ERRNO_NAMES[i]));
  }
}

/** The bit of a field of the extended ACK that is decoded by name, or 0. */
function ackFieldBit(attribute: usize): u32 {
  const type = attributeType(attribute);
  return nameAt(ACK_NAMES, type).length > 0 && (type == ACK_MESSAGE || payloadSize(attribute) == 4) ? 1 << type : 0;
}

function putExtendedAck(start: usize, end: usize): void {
  span(start, end - start);
  beginObject("extended_ack");
  enter("extended_ack");
  let at = start,
    named: u32 = 0,
    hasOthers = false;
  for (; isAttribute(at, end); at = nextAttribute(at)) {
    const bit = ackFieldBit(at) & ~named,
      type = attributeType(at);
    named |= bit;
    span(at, host16(at));
    if (bit == 0) hasOthers = true;
    else if (type == ACK_MESSAGE) putText("message", payloadOf(at), stringLength(payloadOf(at), payloadSize(at)));
    else putUint(nameAt(ACK_NAMES, type), host32(payloadOf(at)));
  }
  checkListEnd(at, end);
  if (hasOthers) {
    beginArray("unknown");
    for (at = start, named = 0; isAttribute(at, end); at = nextAttribute(at)) {
      if ((ackFieldBit(at) & ~named) == 0) putRawAttribute(at);
      named |= ackFieldBit(at);
    }
    endArray();
  }
  leave();
  endObject();
}

/** Returns where the copy of the request ends. */
function putRequest(at: usize, end: usize, isCapped: bool): usize {
  if (end - at < MESSAGE_HEADER_SIZE) {
    fault("bad_size", "the error lacks the header of its request", at);
    return end;
  }
  const type = messageType(at),
    body = at + MESSAGE_HEADER_SIZE,
    isNldev = clientOf(type) == <u32>Netlink.NldevClient;
  const requestEnd = isCapped ? body : at + max(min(<usize>host32(at), end - at), MESSAGE_HEADER_SIZE);
  span(at, requestEnd - at);
  beginObject("request");
  if (isNldev) putEnum("command", commandName(type), operationOf(type));
  else putUint("type", type);
  putUint("seq", host32(at + 8));
  putHex("flags", messageFlags(at), false);
  if (isForPrograms()) putUint("port_id", host32(at + 12));
  if (requestEnd > body && isNldev) {
    // The kernel echoes even a request that it refused as malformed, so a fault here belongs to the request.
    beginObject("attributes");
    enter("request");
    putAttributes(body, requestEnd, scopeOfCommand(type), 0);
    leave();
    endObject();
  } else if (requestEnd > body) {
    putBytes("payload", body, requestEnd - body);
  }
  endObject();
  return at + align4(requestEnd - at);
}

export function putControlMessage(message: usize, end: usize): void {
  const name = commandName(messageType(message)),
    flags = messageFlags(message);
  let at = message + MESSAGE_HEADER_SIZE;
  const hasErrno = (name == "ERROR" || name == "DONE") && end - at >= 4;
  if (hasErrno) putErrno(-(<i32>host32(at)));
  else if (name == "ERROR") fault("bad_size", "the error lacks its number", at);
  beginBody("attributes");
  endBody();
  if (!hasErrno) return;
  at += 4;
  if (name == "ERROR") at = putRequest(at, end, (flags & REQUEST_IS_CAPPED) != 0);
  if ((flags & HAS_EXTENDED_ACK) != 0 && at < end) putExtendedAck(at, end);
}
