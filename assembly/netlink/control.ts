// ERROR and DONE: the error number, the request that an ERROR answers, and the extended ACK.
import { align4, stringLength } from "../bytes";
import {
  Client,
  Control,
  ERRNO_NAMES,
  ERRNO_NUMBERS,
  EXTENDED_ACK_NAMES,
  ExtendedAck,
  MessageFlag,
  Netlink,
} from "../generated/netlink";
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
import { clientOf, commandName, nameAt, operationOf, setOfCommand } from "./commands";
import { findMessage, messageName, NO_MESSAGE, putContents } from "./network";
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

function putErrno(errno: i32): void {
  putInt("errno", errno);
  for (let i = 0; i < ERRNO_NUMBERS.length; i++) {
    if (<i32>unchecked(ERRNO_NUMBERS[i]) == errno) putName(headline("errno_name"), unchecked(ERRNO_NAMES[i]));
  }
}

/** The bit of a field of the extended ACK that is decoded by name, or 0. */
function ackFieldBit(attribute: usize): u32 {
  const type = attributeType(attribute);
  return nameAt(EXTENDED_ACK_NAMES, type).length > 0 && (type == ExtendedAck.message || payloadSize(attribute) == 4)
    ? 1 << type
    : 0;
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
    else if (type == ExtendedAck.message)
      putText("message", payloadOf(at), stringLength(payloadOf(at), payloadSize(at)));
    else putUint(nameAt(EXTENDED_ACK_NAMES, type), host32(payloadOf(at)));
  }
  checkListEnd(at, end);
  if (hasOthers) {
    span(start, end - start);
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
function putRequest(family: u32, at: usize, end: usize, isCapped: bool): usize {
  if (end - at < MESSAGE_HEADER_SIZE) {
    fault("bad_size", "the error lacks the header of its request", at);
    return end;
  }
  const type = messageType(at),
    body = at + MESSAGE_HEADER_SIZE,
    isNldev = family == Netlink.Rdma && clientOf(type) == Client.Nldev;
  const requestEnd = isCapped ? body : at + max(min(<usize>host32(at), end - at), MESSAGE_HEADER_SIZE);
  span(at, requestEnd - at);
  beginObject("request");
  const row = findMessage(family, at, requestEnd);
  span(at + 4, 2);
  if (isNldev) putEnum("command", commandName(type), operationOf(type));
  else putUint("type", type);
  // Generic netlink's type is the family, and its command is the first byte of the body.
  if (family == Netlink.Generic) span(body, min<usize>(1, requestEnd - body));
  if (row != NO_MESSAGE) putName("command", messageName(row));
  span(at + 8, 4);
  putUint("seq", host32(at + 8));
  span(at + 6, 2);
  putHex("flags", messageFlags(at), false);
  if (isForPrograms()) putUint("port_id", host32(at + 12));
  span(body, requestEnd - body);
  if (requestEnd > body && isNldev) {
    // The kernel echoes even a request that it refused as malformed, so a fault here belongs to the request.
    beginObject("attributes");
    enter("request");
    putAttributes(body, requestEnd, setOfCommand(type), 0);
    leave();
    endObject();
  } else if (requestEnd > body && row != NO_MESSAGE) {
    enter("request");
    putContents(row, at, requestEnd);
    leave();
  } else if (requestEnd > body) {
    putBytes("payload", body, requestEnd - body);
  }
  endObject();
  return at + align4(requestEnd - at);
}

export function putControlMessage(family: u32, message: usize, end: usize): void {
  const type = messageType(message),
    flags = messageFlags(message);
  let at = message + MESSAGE_HEADER_SIZE;
  const hasErrno = (type == Control.ERROR || type == Control.DONE) && end - at >= 4;
  if (hasErrno) putErrno(-(<i32>host32(at)));
  else if (type == Control.ERROR) fault("bad_size", "the error lacks its number", at);
  beginBody("attributes");
  endBody();
  if (!hasErrno) return;
  at += 4;
  if (type == Control.ERROR) at = putRequest(family, at, end, (flags & MessageFlag.Capped) != 0);
  if ((flags & MessageFlag.ExtendedAck) != 0 && at < end) putExtendedAck(at, end);
}
