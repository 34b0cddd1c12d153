// The families of generic netlink get their numbers at boot, so their names are learnt from nlctrl's replies.
import { stringLength } from "../bytes";
import { MessageFlag, NETWORK_FAMILY_NAMES, NetworkFamily, Nlctrl } from "../generated/netlink";
import { putName, putText } from "../output/values";
import { spells } from "./names";
import {
  attributeType,
  host16,
  isAttribute,
  MESSAGE_HEADER_SIZE,
  messageFlags,
  messageType,
  nextAttribute,
  payloadOf,
  payloadSize,
} from "./wire";

export const GENERIC_HEADER_SIZE: usize = 4;
export const NO_FAMILY = -1;

/** The kernel's names have up to 15 letters. */
const NAME_SIZE: usize = 16;
const NAMES_SIZE = (Nlctrl.MaxId + 1) * <i32>NAME_SIZE;
const NAMES = memory.data(NAMES_SIZE);
let hasNames = false;

export function forgetGenericFamilies(): void {
  if (hasNames) memory.fill(NAMES, 0, NAMES_SIZE);
  hasNames = false;
}

export function nameGenericFamily(id: u32, name: usize, size: usize): void {
  if (id <= <u32>Nlctrl.Id || id > <u32>Nlctrl.MaxId) return;
  memory.fill(NAMES + id * NAME_SIZE, 0, NAME_SIZE);
  memory.copy(NAMES + id * NAME_SIZE, name, min(size, NAME_SIZE));
  hasNames = true;
}

/** Records a family's number if this message announces it. */
export function learnGenericFamily(message: usize, end: usize): void {
  const body = message + MESSAGE_HEADER_SIZE;
  if (messageType(message) != Nlctrl.Id || (messageFlags(message) & MessageFlag.Request) != 0) return;
  if (end - body < GENERIC_HEADER_SIZE || load<u8>(body) != Nlctrl.NewFamily) return;
  let id: u32 = 0;
  let name: usize = 0;
  for (let at = body + GENERIC_HEADER_SIZE; isAttribute(at, end); at = nextAttribute(at)) {
    if (attributeType(at) == Nlctrl.FamilyId && payloadSize(at) == 2) id = host16(payloadOf(at));
    if (attributeType(at) == Nlctrl.FamilyName) name = at;
  }
  if (name != 0) nameGenericFamily(id, payloadOf(name), payloadSize(name));
}

function learntNameLength(id: u32): usize {
  return id > <u32>Nlctrl.MaxId ? 0 : stringLength(NAMES + id * NAME_SIZE, NAME_SIZE);
}

/** The `NetworkFamily` that has this number, or `NO_FAMILY`. */
export function genericFamily(id: u32): i32 {
  if (id == Nlctrl.Id) return NetworkFamily.nlctrl;
  const length = learntNameLength(id);
  for (let family = NetworkFamily.nlctrl + 1; family < NETWORK_FAMILY_NAMES.length; family++) {
    if (spells(NAMES + id * NAME_SIZE, length, unchecked(NETWORK_FAMILY_NAMES[family]))) return family;
  }
  return NO_FAMILY;
}

/** The name of a family that has tables, or "". */
export function genericFamilyName(id: u32): string {
  const family = genericFamily(id);
  return family == NO_FAMILY ? "" : unchecked(NETWORK_FAMILY_NAMES[family]);
}

/** Writes the family's name, if the capture has announced it. */
export function putGenericFamily(key: string, id: u32): void {
  if (id == Nlctrl.Id) putName(key, genericFamilyName(id));
  else if (learntNameLength(id) > 0) putText(key, NAMES + id * NAME_SIZE, learntNameLength(id));
}
