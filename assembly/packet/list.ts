// Writes the message of a transport packet, for `decode --packets`. Its bytes are those of the whole frame.
import { packet } from "../capture/packet";
import { Format } from "../generated/abi";
import { Layout, Names } from "../generated/layouts";
import { Extension, EXTENSION_NAMES, EXTENSION_SIZES, Service, SyndromeKind } from "../generated/packet";
import { Aeth, Bth } from "../generated/wire-fields";
import { putLayout } from "../layout/print";
import { nameOf } from "../layout/table";
import { writeAscii, writeChar } from "../output/buffer";
import { beginMessage, endMessage, fault } from "../output/message";
import { writeHex } from "../output/numbers";
import {
  beginBody,
  beginObject,
  beginText,
  endBody,
  endObject,
  endText,
  isForPrograms,
  sink,
  span,
} from "../output/structure";
import { headline, putBool, putEnum, putUint } from "../output/values";
import {
  findExtension,
  hasExtension,
  hasKnownHeaders,
  headersSize,
  isCnp,
  payloadSize,
  sourceQpOf,
} from "./extensions";
import { ROUTER, tooBig } from "./icmp";
import { keepAddresses, putAddress, putRoute, route } from "./route";
import { admitToList, NO_QP } from "./selection";

/** The same names as `opcodeName` gives in src/protocol/schema/transport.ts. */
function putOpcodeName(opcode: u32): void {
  if (!beginText(headline("opcode_name"))) return;
  const service = nameOf(Names.TransportService, opcode >> 5);
  const operation = nameOf(Names.TransportOperation, opcode & 31);
  if (isCnp(opcode)) {
    writeAscii("CNP");
  } else if (service.length > 0 && operation.length > 0) {
    writeAscii(service);
    writeChar("_");
    writeAscii(operation);
  } else {
    writeAscii(opcode >> 5 == Service.DC ? "DC opcode 0x" : "opcode 0x");
    writeHex(opcode, 2);
  }
  endText();
}

/** A line has the headers' fields side by side, and the other formats an object for each header. */
export function putHeader(name: string, layout: i32, at: usize, size: usize): void {
  const isNested = sink.format != Format.Line;
  span(at, size);
  if (isNested) beginObject(name);
  putLayout(at, size, layout);
  if (layout == Layout.WireAeth && Aeth.readKind(at) == SyndromeKind.Nak) {
    span(at, 1);
    putEnum("nak", nameOf(Names.NakReason, Aeth.readCode(at)), Aeth.readCode(at));
  }
  if (isNested) endObject();
}

function putHeaders(bth: usize, size: usize): void {
  putHeader("bth", Layout.WireBth, bth, Bth.END);
  // The table lists the extensions' layouts right after the base header's, in the same order as `Extension`.
  for (let extension = 0; extension < EXTENSION_NAMES.length; extension++) {
    const at = hasExtension(Bth.readOpcode(bth), extension) ? findExtension(bth, size, <Extension>extension) : 0;
    if (at) putHeader(EXTENSION_NAMES[extension], Layout.WireBth + 1 + extension, at, EXTENSION_SIZES[extension]);
  }
}

function putNetwork(): void {
  if (route.isCongested) putBool("ecn_marked", true);
  if (sink.format == Format.Line) return;
  if (route.trafficClass >= 0) putUint("dscp", route.trafficClass >> 2);
  if (route.sourcePort >= 0) putUint("udp_source_port", route.sourcePort);
}

function putTransport(bth: usize, size: usize, wireSize: usize): void {
  const opcode = Bth.readOpcode(bth);
  putOpcodeName(opcode);
  putNetwork();
  if (isForPrograms()) {
    putUint("opcode", opcode);
    putUint("destination_qp", Bth.readDestinationQp(bth));
    putUint("psn", Bth.readPsn(bth));
  }
  beginBody("headers");
  putHeaders(bth, size);
  endBody();
  if (!hasKnownHeaders(opcode)) return;
  const payload = payloadSize(bth, wireSize);
  const start = min(headersSize(opcode), size);
  span(bth + start, min(<usize>max(payload, 0), size - start));
  if (payload > 0 || (payload == 0 && isForPrograms())) putUint("payload_length", payload);
  if (payload < 0) fault("bad_length", "the packet is too short for the headers of its opcode", bth);
  else if (start < headersSize(opcode)) putBool("headers_cut", true);
}

export function listTransportPacket(bth: usize, size: usize, wireSize: usize): void {
  if (!admitToList("transport", Bth.readDestinationQp(bth), sourceQpOf(bth, size))) return;
  keepAddresses();
  beginMessage("transport", packet.start, packet.size);
  putRoute();
  putTransport(bth, size, wireSize);
  endMessage();
}

/** The addresses and headers are those of the packet that was too big. */
export function listQuotedPacket(bth: usize, size: usize, wireSize: usize): void {
  const hasBth = size >= Bth.END;
  if (!admitToList("icmp", hasBth ? Bth.readDestinationQp(bth) : NO_QP, NO_QP)) return;
  keepAddresses();
  beginMessage("icmp", packet.start, packet.size);
  putAddress("too_big_for", ROUTER);
  putUint("mtu", tooBig.mtu);
  putRoute();
  if (hasBth) putTransport(bth, size, wireSize);
  endMessage();
}
