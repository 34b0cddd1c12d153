// Writes `MadFields`, which merges the fields of every attribute by name. A new attribute that reuses a name with
// another type would widen that member and break the programs that read it, so the build refuses.
import { type FieldSpec, type Layout, MAD_ENUMS, type MadEnumName } from "../../src/protocol/schema/mad.ts";

/** The released members, by their type. An enum's name stands for its members. Add to this at each release. */
const RELEASED_MEMBERS: Readonly<Record<string, string>> = {
  "number": `
    BaseVersion ClassVersion CapabilityMask CapabilityMask2 RespTimeValue RedirectTC RedirectSL RedirectFL
    RedirectLID RedirectPKey RedirectQP RedirectQKey TrapTC TrapSL TrapFL TrapLID TrapPKey TrapHL TrapQP TrapQKey
    PortSelect CounterSelect CounterSelect2 PortLocalPhysicalErrors PortMalformedPktErrors PortBufferOverrunErrors
    PortDLIDMappingErrors PortVLMappingErrors PortLoopingErrors PortInactiveDiscards PortNeighborMTUDiscards
    PortSwLifetimeLimitDiscards PortSwHOQLifetimeLimitDiscards DLID SLID SL LocalCommID LocalQPN ResponderResources
    InitiatorDepth RemoteCMResponseTimeout StartingPSN RetryCount PartitionKey PathMTU RNRRetryCount MaxCMRetries
    LocalLID RemoteLID TrafficClass HopLimit LocalACKTimeout IPVersion SourcePort DestinationPort RemoteCommID
    ServiceTimeout RejectInfoLength RemoteQPN RequestID`,
  "string": `
    RedirectGID TrapGID ComponentMask DGID SGID ServiceID LocalCAGUID LocalGID RemoteGID SourceIP DestinationIP`,
  "number | bigint": `
    SymbolErrorCounter LinkErrorRecoveryCounter LinkDownedCounter PortRcvErrors PortRcvRemotePhysicalErrors
    PortRcvSwitchRelayErrors PortXmitDiscards PortXmitConstraintErrors PortRcvConstraintErrors
    LocalLinkIntegrityErrors ExcessiveBufferOverrunErrors QP1Dropped VL15Dropped PortXmitData PortRcvData
    PortXmitPkts PortRcvPkts PortXmitWait`,
  "bigint": "PortUnicastXmitPkts PortUnicastRcvPkts PortMulticastXmitPkts PortMulticastRcvPkts",
  "CmTransport | number": "Transport",
  "PortSpace | number": "PortSpace",
  "CmMessage | number": "Message",
  "RejectReason | number": "Reason",
  "Uint8Array": "RejectInfo PrivateData",
  "SidrStatus | number": "Status",
};

function releasedTypes(): Map<string, Set<string>> {
  const types = new Map<string, Set<string>>();
  for (const [union, names] of Object.entries(RELEASED_MEMBERS)) {
    for (const name of names.trim().split(/\s+/)) types.set(name, new Set(union.split(" | ")));
  }
  return types;
}

function valueTypes({ type, width, enum: enumName }: FieldSpec): string[] {
  if (enumName) return [enumName, "number"];
  if (type === "bytes") return ["Uint8Array"];
  if (type === "words") return ["number[]"];
  if (type === "id" || type === "gid" || type === "ip" || type === "text" || type === "path") return ["string"];
  return [width > 32 ? "bigint" : "number"];
}

function spellOut(type: string): string[] {
  if (!Object.hasOwn(MAD_ENUMS, type)) return [type];
  return Object.keys(MAD_ENUMS[type as MadEnumName]).map((name) => `"${name}"`);
}

export function madFieldsType(layouts: Readonly<Record<string, Layout>>): string {
  const released = releasedTypes();
  const types = new Map<string, Set<string>>();
  for (const [attribute, { fields }] of Object.entries(layouts)) {
    for (const [name, spec] of Object.entries(fields)) {
      const allowed = released.get(name);
      const wider = allowed && valueTypes(spec).find((type) => !allowed.has(type));
      if (wider) {
        throw new Error(
          `${attribute}.${name} would add ${wider} to the released type of MadFields.${name}. ` +
            `Give the field another name, or the type ${[...allowed].join(" | ")}.`,
        );
      }
      types.set(name, new Set([...types.get(name) ?? [], ...valueTypes(spec).flatMap(spellOut)]));
    }
  }
  const members = [...types].map(([name, union]) => `  ${name}?: ${[...union].join(" | ")};\n`);
  return `/** The fields of a MAD's attribute. A counter is a \`bigint\` where it has 64 bits. */
export interface MadFields {
${members.join("")}}
`;
}
