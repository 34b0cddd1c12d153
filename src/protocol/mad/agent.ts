import { asBytes } from "../../base/bytes.ts";
import { clampCounter } from "../core/counters.ts";
import { decodeMad } from "../core/mad.ts";
import type { MadFields } from "../generated/mad.ts";
import type { MadMessage } from "../messages.ts";
import { MAD_ENUMS, MAD_LAYOUTS, MAD_SIZE, PERF_CAPABILITIES } from "../schema/mad.ts";
import { encodeMad } from "./encode.ts";

/** A port's totals, each from 0 to 2^64 - 1. PerfMgt cannot say "unknown", so one that is left out is sent as 0. */
export interface PortTotals {
  transmitBytes?: bigint;
  receiveBytes?: bigint;
  transmitPackets?: bigint;
  receivePackets?: bigint;
  linkDowned?: bigint;
}

const { Class, Method, Status } = MAD_ENUMS;
const HEADER_SIZE = 24, RESPONSE_BIT = 0x80;

function readingOf({ attribute_name, fields: { PortSelect } }: MadMessage, totals: PortTotals): MadFields | undefined {
  const { transmitBytes = 0n, receiveBytes = 0n, transmitPackets = 0n, receivePackets = 0n, linkDowned = 0n } = totals;
  switch (attribute_name) {
    case "ClassPortInfo":
      return { BaseVersion: 1, ClassVersion: 1, CapabilityMask: PERF_CAPABILITIES.ExtendedWidth };
    case "PortCounters": {
      const { width } = MAD_LAYOUTS.PortCounters.fields.LinkDownedCounter;
      return { PortSelect, LinkDownedCounter: clampCounter(linkDowned, width) };
    }
    case "PortCountersExtended":
      return {
        PortSelect,
        PortXmitData: transmitBytes >> 2n,
        PortRcvData: receiveBytes >> 2n,
        PortXmitPkts: transmitPackets,
        PortRcvPkts: receivePackets,
      };
  }
}

function refusalOf(request: MadMessage): number | undefined {
  if (request.base_version !== 1 || request.class_version !== 1) return Status.BAD_VERSION;
  return request.method === Method.Get ? undefined : Status.UNSUPPORTED_METHOD;
}

/**
 * Answers a PerfMgt request as Soft-RoCE's agent does: ClassPortInfo announces extended width, PortCounters has
 * `LinkDownedCounter`, which stops at 255, and PortCountersExtended has data in 4-byte words, and packets.
 *
 * Another attribute gets status 0x000c, another method 0x0008 and another version 0x0004. The result is undefined where
 * no reply is due: for a response, another class, or less than a header. No request makes it throw.
 *
 * @example
 * ```ts
 * const reply = answerPerfMgt(request, { transmitBytes: 4104n, linkDowned: 300n });
 * if (reply) send(reply);
 * ```
 */
export function answerPerfMgt(request: Uint8Array | ArrayBuffer, totals: PortTotals): Uint8Array | undefined {
  const bytes = asBytes(request, "A request");
  if (bytes.length < HEADER_SIZE) return undefined;
  const asked = decodeMad(bytes.subarray(0, MAD_SIZE));
  if (asked.class !== Class.PerfMgt || asked.method & RESPONSE_BIT || asked.method === Method.TrapRepress) {
    return undefined;
  }
  const refusal = refusalOf(asked), fields = refusal ? undefined : readingOf(asked, totals);
  return encodeMad({
    class: Class.PerfMgt,
    // A Set is answered with GetResp too.
    method: asked.method === Method.Set ? Method.GetResp : asked.method | RESPONSE_BIT,
    status: refusal ?? (fields ? Status.OK : Status.UNSUPPORTED_ATTRIBUTE),
    tid: asked.tid,
    attribute: asked.attribute,
    modifier: asked.modifier,
    fields,
  });
}
