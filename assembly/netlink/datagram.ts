// Splits a netlink datagram into messages, and writes each one's header.
import { align4, big32, stringLength } from "../bytes";
import {
  filtersDevices,
  isCommandNumberWanted,
  isCommandWanted,
  isDeviceWanted,
  isTimeWanted,
} from "../capture/filter";
import { packet } from "../capture/packet";
import { countNetlinkPacket, totals } from "../capture/totals";
import { Attribute, Client, CONTROL_NAMES, MessageFlag, Netlink } from "../generated/netlink";
import { out } from "../output/buffer";
import { beginMessage, endMessage, fault } from "../output/message";
import { beginBody, endBody, isForPrograms } from "../output/structure";
import { headline, putBool, putBytes, putEnum, putHex, putName, putUint } from "../output/values";
import { putAttributes, repeats } from "./attributes";
import { operationName, putClientMessage } from "./clients";
import { putControlMessage } from "./control";
import { clientOf, commandName, nameAt, operationOf, setOfCommand } from "./commands";
import { forgetGenericFamilies, genericFamilyName, learnGenericFamily, putGenericFamily } from "./generic";
import { findMessage, messageName, NO_MESSAGE, putNetworkBody } from "./network";
import {
  attributeType,
  host32,
  isAttribute,
  MESSAGE_HEADER_SIZE,
  messageFlags,
  messageType,
  nextAttribute,
  payloadOf,
  payloadSize,
  wire,
} from "./wire";

/** An ACK or DONE names no device, so it is shown with the message before it. */
let wasDeviceWanted = false;

export function resetNetlink(): void {
  wire.bigEndian = wasDeviceWanted = false;
  forgetGenericFamilies();
}

/** Nothing in a capture states the host's byte order, but the first length makes sense in only one. */
function detectByteOrder(at: usize, size: usize): void {
  const little = <usize>load<u32>(at),
    big = <usize>big32(at);
  const littleFits = little >= MESSAGE_HEADER_SIZE && little <= size,
    bigFits = big >= MESSAGE_HEADER_SIZE && big <= size;
  if (littleFits != bigFits) wire.bigEndian = bigFits;
  else if (!littleFits && little != big) wire.bigEndian = big < little;
  else if (little != big && (little == size || big == size)) wire.bigEndian = big == size;
}

function namesWantedDevice(at: usize, end: usize): bool {
  let index: i64 = -1,
    name: usize = 0,
    nameSize: usize = 0;
  for (; isAttribute(at, end); at = nextAttribute(at)) {
    const type = attributeType(at);
    if (type == <u32>Attribute.dev_index && payloadSize(at) == 4) index = host32(payloadOf(at));
    if (type == <u32>Attribute.dev_name) nameSize = stringLength((name = payloadOf(at)), payloadSize(at));
  }
  return isDeviceWanted(index, name, nameSize);
}

function isNldevWanted(at: usize, end: usize): bool {
  const type = messageType(at);
  if (filtersDevices()) {
    if (clientOf(type) != 0) wasDeviceWanted = namesWantedDevice(at + MESSAGE_HEADER_SIZE, end);
    if (!wasDeviceWanted) return false;
  }
  if (isCommandWanted("nldev") || isCommandWanted(commandName(type))) return true;
  return clientOf(type) != 0 && isCommandNumberWanted(operationOf(type));
}

function putHeaderFields(at: usize): void {
  putUint("seq", host32(at + 8));
  putHex("flags", messageFlags(at), false);
  if (isForPrograms()) putUint("port_id", host32(at + 12));
  if (wire.bigEndian) putBool("big_endian", true);
}

function checkLength(at: usize, end: usize): void {
  const length = <usize>host32(at);
  if (length < MESSAGE_HEADER_SIZE) fault("bad_length", "the message is shorter than its header", at);
  else if (length <= end - at) return;
  else if (packet.isCut) fault("cut_short", "the capture kept only the start of this message", at);
  else fault("bad_length", "the message is longer than its packet", at);
}

function putNldevMessage(at: usize, end: usize): void {
  const type = messageType(at),
    body = at + MESSAGE_HEADER_SIZE,
    name = commandName(type);
  const isRequest = (messageFlags(at) & MessageFlag.Request) != 0;
  beginMessage("nldev", at, end - at);
  checkLength(at, end);
  putEnum(name.length > 0 ? headline("command") : "command", name, operationOf(type));
  putName(headline("direction"), isRequest ? "request" : name == "MONITOR" ? "event" : "reply");
  putHeaderFields(at);
  if (clientOf(type) == 0) return putControlMessage(Netlink.Rdma, at, end);
  if (name.length == 0) putBytes("payload", body, end - body);
  beginBody("attributes");
  putAttributes(body, end, setOfCommand(type), 0);
  endBody();
}

function isNldev(family: u32, type: u32): bool {
  if (family != Netlink.Rdma) return false;
  return clientOf(type) == Client.Nldev || (clientOf(type) == 0 && commandName(type).length > 0);
}

/** The name of a message that is not nldev's, or "". */
function otherCommandName(family: u32, at: usize, end: usize): string {
  if (family == Netlink.Rdma) return operationName(messageType(at));
  const row = findMessage(family, at, end);
  return row == NO_MESSAGE ? nameAt(CONTROL_NAMES, messageType(at)) : messageName(row);
}

function isOtherWanted(family: u32, at: usize, end: usize): bool {
  if (filtersDevices()) return false;
  if (isCommandWanted("netlink") || isCommandWanted(otherCommandName(family, at, end))) return true;
  if (family == Netlink.Route) return isCommandWanted("route");
  return family == Netlink.Generic && isCommandWanted(genericFamilyName(messageType(at)));
}

function putOtherMessage(family: u32, at: usize, end: usize): void {
  const type = messageType(at);
  const name = otherCommandName(family, at, end);
  beginMessage("netlink", at, end - at);
  checkLength(at, end);
  if (family == Netlink.Generic) putGenericFamily(headline("generic_family"), type);
  if (family != Netlink.Rdma && name.length > 0) putName(headline("command"), name);
  putUint("family", family);
  putUint("type", type);
  putHeaderFields(at);
  if (family == Netlink.Rdma) putClientMessage(at, end);
  else if (nameAt(CONTROL_NAMES, type).length > 0) putControlMessage(family, at, end);
  else putNetworkBody(family, at, end);
}

function dissectMessage(family: u32, at: usize, end: usize): void {
  const isForNldev = isNldev(family, messageType(at));
  // Also from a message that the filters hide.
  if (family == Netlink.Generic) learnGenericFamily(at, end);
  const isWanted = isForNldev ? isNldevWanted(at, end) : isOtherWanted(family, at, end);
  if (!isWanted || !isTimeWanted()) return;
  const start = out.cursor;
  repeats.seen = repeats.dropEarlier = false;
  while (true) {
    if (isForNldev) putNldevMessage(at, end);
    else putOtherMessage(family, at, end);
    if (!repeats.seen || repeats.dropEarlier || !isForPrograms()) break;
    // A key came twice. That is rare, so it is cheaper to write the message again than to look ahead in every list.
    out.cursor = start;
    repeats.dropEarlier = true;
  }
  endMessage();
}

function isAllZero(at: usize, end: usize): bool {
  while (at < end && load<u8>(at) == 0) at++;
  return at == end;
}

/** Bytes that are too few for a header still get a record, with the keys that every such record has. */
function dissectFragment(family: u32, at: usize, size: usize): void {
  if (filtersDevices() || !isTimeWanted() || !isCommandWanted("netlink")) return;
  beginMessage("netlink", at, size);
  fault(packet.isCut ? "cut_short" : "stray_bytes", "too few bytes are left for a message", at);
  putUint("family", family);
  putUint("type", 0);
  putUint("seq", 0);
  putHex("flags", 0, false);
  putUint("port_id", 0);
  putBytes("payload", at, size);
  endMessage();
}

export function dissectNetlink(family: u32, at: usize, size: usize): void {
  countNetlinkPacket(family);
  if (size >= MESSAGE_HEADER_SIZE) detectByteOrder(at, size);
  const start = at;
  for (const end = at + size; at < end;) {
    // `ip` sends the whole buffer of a dump request, and the kernel ignores the unused part.
    if (family != Netlink.Rdma && at > start && isAllZero(at, end)) return;
    totals.messages++;
    if (end - at < MESSAGE_HEADER_SIZE) return dissectFragment(family, at, end - at);
    const declared = <usize>host32(at);
    // After a wrong length there is no telling where the next message starts.
    const length = declared < MESSAGE_HEADER_SIZE || declared > end - at ? end - at : declared;
    dissectMessage(family, at, at + length);
    at += align4(length);
  }
}
