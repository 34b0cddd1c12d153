// The messages of route and generic netlink: a fixed header, then attributes.
import { align4 } from "../bytes";
import {
  FIRST_OTHER_NAME,
  MESSAGE_ADDRESS_FAMILIES,
  MESSAGE_FAMILIES,
  MESSAGE_HEADERS,
  MESSAGE_NUMBERS,
  MESSAGE_SENDERS,
  MESSAGE_SETS,
  MessageFlag,
  Netlink,
  NetworkFamily,
  Sender,
} from "../generated/netlink";
import { fault } from "../output/message";
import { beginBody, beginObject, endBody, endObject, isForPrograms, span } from "../output/structure";
import { putBytes } from "../output/values";
import { putAttributes } from "./attributes";
import { nameOf } from "./descriptors";
import { genericFamily } from "./generic";
import { putMembers, structSize } from "./leaves";
import { tableName } from "./names";
import { isAttribute, MESSAGE_HEADER_SIZE, messageFlags, messageType, nextAttribute } from "./wire";

export const NO_MESSAGE = -1;

/** The row of the message tables that describes this message, or `NO_MESSAGE`. */
export function findMessage(protocol: u32, message: usize, end: usize): i32 {
  const body = message + MESSAGE_HEADER_SIZE;
  // The first byte is the address family in route netlink, and the command in generic netlink.
  const firstByte = body < end ? <u32>load<u8>(body) : 0;
  const isRoute = protocol == Netlink.Route;
  if (!isRoute && protocol != Netlink.Generic) return NO_MESSAGE;
  const family = isRoute ? NetworkFamily.route : genericFamily(messageType(message));
  const number = isRoute ? messageType(message) : firstByte;
  const sender = (messageFlags(message) & MessageFlag.Request) != 0 ? Sender.User : Sender.Kernel;
  for (let row = 0; row < MESSAGE_NUMBERS.length; row++) {
    if (<i32>unchecked(MESSAGE_FAMILIES[row]) != family || <u32>unchecked(MESSAGE_NUMBERS[row]) != number) continue;
    const rowSender = <i32>unchecked(MESSAGE_SENDERS[row]);
    const addressFamily = <u32>unchecked(MESSAGE_ADDRESS_FAMILIES[row]);
    if ((rowSender == Sender.Any || rowSender == sender) && (addressFamily == 0 || addressFamily == firstByte))
      return row;
  }
  return NO_MESSAGE;
}

export function messageName(row: i32): string {
  return tableName(FIRST_OTHER_NAME + row);
}

function isAttributeList(at: usize, end: usize): bool {
  while (isAttribute(at, end)) at = nextAttribute(at);
  return at >= end;
}

function isRouteDumpRequest(row: i32, flags: u32): bool {
  if (unchecked(MESSAGE_FAMILIES[row]) != NetworkFamily.route || (flags & MessageFlag.Request) == 0) return false;
  // In a request that is no GET, the bits of Dump mean something else.
  return (flags & MessageFlag.Dump) != 0 && messageName(row).charCodeAt(0) == "G".charCodeAt(0);
}

function putPayload(at: usize, end: usize): void {
  span(at, end - at);
  putBytes("payload", at, end - at);
}

/** Writes the header and the attributes into the open object. */
export function putContents(row: i32, message: usize, end: usize): void {
  const header = <u32>unchecked(MESSAGE_HEADERS[row]);
  const body = message + MESSAGE_HEADER_SIZE;
  const headerSize = min(structSize(header), end - body);
  // The kernel lets a request for a dump give just the address family, or the header of another message.
  const isLenient = isRouteDumpRequest(row, messageFlags(message));
  if (headerSize < structSize(header) && !isLenient) fault("bad_size", "the message ends within its header", body);
  span(body, headerSize);
  beginObject(isForPrograms() ? "header" : nameOf(header));
  putMembers(header, body, headerSize);
  endObject();

  const start = body + align4(headerSize);
  const isOpaque = isLenient && !isAttributeList(start, end);
  if (isForPrograms()) beginObject("attributes");
  if (!isOpaque) putAttributes(start, end, unchecked(MESSAGE_SETS[row]), 0);
  if (isForPrograms()) endObject();
  if (isOpaque) putPayload(start, end);
}

/** Writes what follows netlink's header. A message that the tables lack stays bytes. */
export function putNetworkBody(protocol: u32, message: usize, end: usize): void {
  const row = findMessage(protocol, message, end);
  if (!isForPrograms()) beginBody("");
  if (row == NO_MESSAGE) putPayload(message + MESSAGE_HEADER_SIZE, end);
  else putContents(row, message, end);
  if (!isForPrograms()) endBody();
}
