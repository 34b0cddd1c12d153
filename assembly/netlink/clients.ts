// The NETLINK_RDMA clients other than nldev: their operations by name, their attributes raw.
import {
  Client,
  LOCAL_SERVICE_HEADER_SIZES,
  LOCAL_SERVICE_NAMES,
  MessageFlag,
  PORT_MAPPER_NAMES,
} from "../generated/netlink";
import { beginArray, beginBody, endArray, endBody, isForPrograms, span } from "../output/structure";
import { putBytes, putEnum } from "../output/values";
import { clientOf, nameAt, operationOf } from "./commands";
import {
  checkListEnd,
  isAttribute,
  MESSAGE_HEADER_SIZE,
  messageFlags,
  messageType,
  nextAttribute,
  putRawAttribute,
} from "./wire";

export function operationName(type: u32): string {
  if (clientOf(type) == Client.PortMapper) return nameAt(PORT_MAPPER_NAMES, operationOf(type));
  return clientOf(type) == Client.LocalService ? nameAt(LOCAL_SERVICE_NAMES, operationOf(type)) : "";
}

/** Two of the local service's requests have a fixed header before their attributes. The operation must be known. */
function familyHeaderSize(message: usize): usize {
  const type = messageType(message);
  if (clientOf(type) != Client.LocalService || (messageFlags(message) & MessageFlag.Request) == 0) return 0;
  return unchecked(LOCAL_SERVICE_HEADER_SIZES[operationOf(type)]);
}

export function putClientMessage(message: usize, end: usize): void {
  const type = messageType(message),
    client = clientOf(type),
    operation = operationName(type);
  let at = message + MESSAGE_HEADER_SIZE;
  putEnum("client", client == Client.PortMapper ? "IWCM" : client == Client.LocalService ? "LS" : "", client);
  putEnum("operation", operation, operationOf(type));
  if (operation.length == 0) return putBytes("payload", at, end - at);

  if (!isForPrograms()) beginBody("");
  const headerSize = min(familyHeaderSize(message), end - at);
  span(at, headerSize);
  if (headerSize > 0) putBytes("header", at, headerSize);
  at += headerSize;
  span(at, end - at);
  beginArray("raw_attributes");
  for (; isAttribute(at, end); at = nextAttribute(at)) putRawAttribute(at);
  checkListEnd(at, end);
  endArray();
  if (!isForPrograms()) endBody();
}
