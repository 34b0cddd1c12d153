// Writes the record of one MAD.
import { big64 } from "../bytes";
import { filtersDevices, isCommandWanted, isTimeWanted } from "../capture/filter";
import { packet } from "../capture/packet";
import { totals } from "../capture/totals";
import { Format } from "../generated/abi";
import { Layout, Names } from "../generated/layouts";
import { CommonAttribute, MAD_SIZE, MadClass, Method, PerfCapability2 } from "../generated/mad";
import { Header } from "../generated/mad-fields";
import { withoutTrailingZeros } from "../layout/field";
import { putField, spanField } from "../layout/print";
import { endField, fieldAt, firstField, nameOf, NO_LAYOUT, readNamed } from "../layout/table";
import { beginMessage, endMessage, fault } from "../output/message";
import { BARE, beginBody, beginObject, endBody, endObject, isForPrograms, sink, span } from "../output/structure";
import { putBool, putBytes, putCount, putHex, putHexString, putName, putUint } from "../output/values";
import { Carrier, putRoute, route } from "../packet/route";
import { rememberSender, resetAgents, Support, supportOfSender } from "./agents";
import {
  forgetExchange,
  putExchange,
  putExchangeTotals,
  resetExchanges,
  Role,
  roleOf,
  trackExchange,
} from "./exchanges";
import {
  hasAdditionalCounters,
  hasCounters,
  putFields,
  putResets,
  putRouteFields,
  putSaturated,
  subject,
} from "./fields";
import {
  attributeName,
  attributeOf,
  className,
  classOf,
  HEADER_SIZE,
  methodOf,
  NO_SEGMENT,
  segmentTypeOf,
  statusName,
  statusOf,
} from "./header";
import { layoutOf, routeLayoutOf } from "./layout";

/** A copy of the header, filled up with zeros where the MAD ends within it. */
const HEADER = memory.data(<i32>HEADER_SIZE, 8);

let mads: u64 = 0,
  zeroedHeaders: u64 = 0;

export function resetMads(): void {
  mads = zeroedHeaders = 0;
  resetExchanges();
  resetAgents();
}

export function putMadTotals(): void {
  beginObject("mads");
  putCount("count", mads);
  putCount("zeroed_headers", zeroedHeaders);
  putExchangeTotals();
  endObject();
}

function isZeroed(size: usize): bool {
  return size >= HEADER_SIZE && load<u32>(HEADER) == 0;
}

function checkForm(at: usize, size: usize): void {
  const version = load<u8>(HEADER);
  if (size < MAD_SIZE && packet.isCut) fault("cut_short", "the capture kept only the start of this message", at + size);
  else if (size < MAD_SIZE) fault("bad_length", "the MAD is shorter than 256 bytes", at + size);
  else if (isZeroed(size)) fault("bad_header", "the header is zeroed", at);
  // 0x80 is Omni-Path's.
  else if (version != 1 && version != 0x80) fault("bad_header", "unknown base version", at);
}

function isWanted(): bool {
  if (filtersDevices() || !isTimeWanted()) return false;
  const madClass = classOf(HEADER);
  return (
    isCommandWanted("mad") ||
    isCommandWanted(className(madClass)) ||
    isCommandWanted(attributeName(madClass, attributeOf(HEADER)))
  );
}

/** JSON and the index already have the number from the header. Text shows the name without a key, or else the number. */
function putTitle(numberKey: string, nameKey: string, name: string, value: u32): void {
  if (name.length > 0) putName(isForPrograms() ? nameKey : BARE, name);
  else if (!isForPrograms()) putHex(numberKey, value, false);
}

function putTitles(): void {
  const madClass = classOf(HEADER),
    method = methodOf(HEADER),
    attribute = attributeOf(HEADER),
    status = statusOf(HEADER);
  putTitle("class", "class_name", className(madClass), madClass);
  putTitle("method", "method_name", nameOf(Names.Method, method), method);
  putTitle("attribute", "attribute_name", attributeName(madClass, attribute), attribute);
  if (status != 0 || isForPrograms()) putTitle("status", "status_name", statusName(HEADER), status);
}

function putHeader(at: usize, size: usize): void {
  for (let i = firstField(Layout.MadHeader); i < endField(Layout.MadHeader); i++) {
    const field = fieldAt(i);
    if (<usize>field.end > size && !isForPrograms()) return;
    spanField(at, field);
    putField(HEADER, field);
  }
}

/** The attribute modifier says which port or which block of a table is meant, so the one-line format shows it. */
function putSubnetModifier(): void {
  const modifier = Header.readModifier(HEADER);
  if (modifier != 0 && routeLayoutOf(HEADER) != NO_LAYOUT) putUint("modifier", modifier);
}

function putPayload(at: usize, size: usize): void {
  const shown = isForPrograms() ? size : withoutTrailingZeros(at, size);
  span(at, size);
  if (shown > 0) putBytes("payload", at, shown);
}

function putContents(at: usize, size: usize, role: Role): void {
  const isReading = role == Role.Answers && statusOf(HEADER) == 0;
  const support = isReading ? supportOfSender() : Support.Unknown;
  const routeLayout = routeLayoutOf(HEADER);
  const isEmptySubnetMad = routeLayout != NO_LAYOUT && (methodOf(HEADER) == Method.Get || statusOf(HEADER) != 0);
  subject.isBlank = isEmptySubnetMad || (classOf(HEADER) == MadClass.PerfMgt && !isReading);
  subject.lacksAdditionalCounters = support == Support.Lacks;
  beginBody("fields");
  if (sink.format == Format.Tree || sink.format == Format.Layout) {
    span(at, min(size, HEADER_SIZE));
    beginObject("header");
    putHeader(at, size);
    endObject();
  }
  if (routeLayout != NO_LAYOUT) putRouteFields(routeLayout);
  if (subject.layout != NO_LAYOUT) putFields();
  endBody();
  if (subject.layout == NO_LAYOUT) {
    if (size > HEADER_SIZE) putPayload(at + HEADER_SIZE, size - HEADER_SIZE);
  } else if (hasCounters()) {
    putSaturated();
    if (methodOf(HEADER) == Method.Set) putResets();
    span(at, 0);
    if (isReading && support == Support.Unknown && hasAdditionalCounters()) putBool("unconfirmed_error_counters", true);
  }
}

function learnFromReply(at: usize, size: usize): void {
  if (classOf(at) != MadClass.PerfMgt || attributeOf(at) != CommonAttribute.ClassPortInfo || statusOf(at) != 0) return;
  if (size < 72) return;
  const capabilities = readNamed(at, size, subject.layout, "CapabilityMask2");
  rememberSender(capabilities & PerfCapability2.AdditionalCounters ? Support.Has : Support.Lacks);
}

/** `route` says where it came from. `size` is at most `MAD_SIZE`. */
export function dissectMad(at: usize, size: usize): void {
  memory.fill(HEADER, 0, HEADER_SIZE);
  memory.copy(HEADER, at, min(size, HEADER_SIZE));
  subject.at = at;
  subject.size = size;
  // A segment can start anywhere in a table of records.
  subject.layout = segmentTypeOf(at, size) == NO_SEGMENT ? layoutOf(HEADER) : NO_LAYOUT;
  totals.messages++;
  mads++;
  if (isZeroed(size)) zeroedHeaders++;
  const role = roleOf(size < HEADER_SIZE ? HEADER : at, size);
  // The exchanges are followed whatever the filters show.
  forgetExchange();
  if (size >= HEADER_SIZE) {
    if (route.carrier != Carrier.None) trackExchange(at, size, role);
    if (role == Role.Answers) learnFromReply(at, size);
  }
  if (!isWanted()) return;

  beginMessage("mad", at, size);
  checkForm(at, size);
  putRoute();
  if (isForPrograms()) {
    if (role != Role.None) putName("direction", role == Role.Asks ? "request" : "reply");
    putHeader(at, size);
  }
  putTitles();
  if (sink.format == Format.Line) putHexString("tid", big64(HEADER + 8), 16);
  if (sink.format == Format.Line) putSubnetModifier();
  putExchange();
  putContents(at, size, role);
  endMessage();
}
