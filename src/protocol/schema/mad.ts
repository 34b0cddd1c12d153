/**
 * Management datagrams (InfiniBand Architecture Specification, volume 1, chapters 12 to 16). The core's tables and the
 * type of a message's `fields` are generated from this file. PerfMgt's fields have perfquery's names.
 */

import { lookUp } from "../../base/look-up.ts";
import type { LayoutField, LayoutTable } from "./layout.ts";
import { SMP_DATA_START, SMP_ROUTES, SUBNET_ATTRIBUTES, SUBNET_CONDITIONS, SUBNET_ENUMS } from "./subnet.ts";

export const MAD_SIZE = 256;

/** Values by name. A class's attributes are under the name that `CLASS_ATTRIBUTES` gives. */
export const MAD_ENUMS = {
  Class: {
    Subn: 0x01,
    SubnAdm: 0x03,
    PerfMgt: 0x04,
    BM: 0x05,
    DevMgt: 0x06,
    CM: 0x07,
    SNMP: 0x08,
    /** Stands for 0x09 to 0x0f and 0x30 to 0x4f. */
    Vendor: 0x09,
    DevAdm: 0x10,
    BootMgt: 0x11,
    BIS: 0x12,
    CongMgt: 0x21,
    SubnDirected: 0x81,
  },
  Method: {
    Get: 0x01,
    Set: 0x02,
    Send: 0x03,
    Trap: 0x05,
    Report: 0x06,
    TrapRepress: 0x07,
    GetTable: 0x12,
    GetTraceTable: 0x13,
    GetMulti: 0x14,
    Delete: 0x15,
    GetResp: 0x81,
    ReportResp: 0x86,
    GetTableResp: 0x92,
    GetMultiResp: 0x94,
    DeleteResp: 0x95,
  },
  /** From 0x0100 on, subnet administration's. */
  Status: {
    OK: 0x0000,
    BUSY: 0x0001,
    REDIRECT: 0x0002,
    BAD_VERSION: 0x0004,
    UNSUPPORTED_METHOD: 0x0008,
    UNSUPPORTED_ATTRIBUTE: 0x000c,
    INVALID_VALUE: 0x001c,
    NO_RESOURCES: 0x0100,
    INVALID_REQUEST: 0x0200,
    NO_RECORDS: 0x0300,
    TOO_MANY_RECORDS: 0x0400,
    INVALID_GID: 0x0500,
    TOO_FEW_COMPONENTS: 0x0600,
    DENIED: 0x0700,
  },
  CommonAttribute: { ClassPortInfo: 0x01, Notice: 0x02, InformInfo: 0x03 },
  SubnAttribute: {
    NodeDescription: 0x10,
    NodeInfo: 0x11,
    SwitchInfo: 0x12,
    GUIDInfo: 0x14,
    PortInfo: 0x15,
    PKeyTable: 0x16,
    SLtoVLTable: 0x17,
    VLArbitrationTable: 0x18,
    LinearForwardingTable: 0x19,
    RandomForwardingTable: 0x1a,
    MulticastForwardingTable: 0x1b,
    SMInfo: 0x20,
    VendorDiag: 0x30,
    LedInfo: 0x31,
  },
  SubnAdmAttribute: {
    NodeRecord: 0x11,
    PortInfoRecord: 0x12,
    SwitchInfoRecord: 0x14,
    SMInfoRecord: 0x18,
    LinkRecord: 0x20,
    GUIDInfoRecord: 0x30,
    ServiceRecord: 0x31,
    PKeyTableRecord: 0x33,
    PathRecord: 0x35,
    MCMemberRecord: 0x38,
    MultiPathRecord: 0x3a,
    InformInfoRecord: 0xf3,
  },
  PerfMgtAttribute: {
    PortSamplesControl: 0x10,
    PortSamplesResult: 0x11,
    PortCounters: 0x12,
    PortRcvErrorDetails: 0x15,
    PortXmitDiscardDetails: 0x16,
    PortCountersExtended: 0x1d,
    PortSamplesResultExtended: 0x1e,
    PortExtendedSpeedsCounters: 0x1f,
    PortXmitDataSL: 0x36,
    PortRcvDataSL: 0x37,
  },
  CmAttribute: {
    REQ: 0x10,
    MRA: 0x11,
    REJ: 0x12,
    REP: 0x13,
    RTU: 0x14,
    DREQ: 0x15,
    DREP: 0x16,
    SIDR_REQ: 0x17,
    SIDR_REP: 0x18,
    LAP: 0x19,
    APR: 0x1a,
  },
  CmTransport: { RC: 0, UC: 1, RD: 2 },
  CmMessage: { REQ: 0, REP: 1, OTHER: 2 },
  PortSpace: { TCP: 0x06, UDP: 0x11, IB: 0x3f },
  RejectReason: {
    NO_QP: 1,
    NO_EEC: 2,
    NO_RESOURCES: 3,
    TIMEOUT: 4,
    UNSUPPORTED: 5,
    INVALID_COMM_ID: 6,
    INVALID_COMM_INSTANCE: 7,
    INVALID_SERVICE_ID: 8,
    INVALID_TRANSPORT_TYPE: 9,
    STALE_CONN: 10,
    RDC_NOT_EXIST: 11,
    INVALID_GID: 12,
    INVALID_LID: 13,
    INVALID_SL: 14,
    INVALID_TRAFFIC_CLASS: 15,
    INVALID_HOP_LIMIT: 16,
    INVALID_PACKET_RATE: 17,
    INVALID_ALT_GID: 18,
    INVALID_ALT_LID: 19,
    INVALID_ALT_SL: 20,
    INVALID_ALT_TRAFFIC_CLASS: 21,
    INVALID_ALT_HOP_LIMIT: 22,
    INVALID_ALT_PACKET_RATE: 23,
    PORT_CM_REDIRECT: 24,
    PORT_REDIRECT: 25,
    INVALID_MTU: 26,
    INSUFFICIENT_RESP_RESOURCES: 27,
    CONSUMER_DEFINED: 28,
    INVALID_RNR_RETRY: 29,
    DUPLICATE_LOCAL_COMM_ID: 30,
    INVALID_CLASS_VERSION: 31,
    INVALID_FLOW_LABEL: 32,
    INVALID_ALT_FLOW_LABEL: 33,
    VENDOR_OPTION_NOT_SUPPORTED: 35,
  },
  SidrStatus: { OK: 0, UNSUPPORTED: 1, REJECTED: 2, NO_QP: 3, REDIRECT: 4, BAD_VERSION: 5 },
  ...SUBNET_ENUMS,
} as const;

export type MadEnumName = keyof typeof MAD_ENUMS;
export type MadClassName = keyof typeof MAD_ENUMS.Class;

export const CLASS_ATTRIBUTES: Readonly<Partial<Record<MadClassName, MadEnumName>>> = {
  Subn: "SubnAttribute",
  SubnDirected: "SubnAttribute",
  SubnAdm: "SubnAdmAttribute",
  PerfMgt: "PerfMgtAttribute",
  CM: "CmAttribute",
};

/** Bits of PerfMgt's CapabilityMask, and of its CapabilityMask2. */
export const PERF_CAPABILITIES = {
  AllPortSelect: 1 << 8,
  ExtendedWidth: 1 << 9,
  ExtendedWidthNoIetf: 1 << 10,
  XmitWait: 1 << 12,
  Qp1Dropped: 1 << 15,
} as const;
export const PERF_CAPABILITIES_2 = { AdditionalCounters: 1 << 1 } as const;

/**
 * When a field is shown, beyond the common conditions. `additional`: unless the agent said that it lacks
 * PortCountersExtended's error counters. `ip_service`: where the service ID is an IP port.
 */
const MAD_CONDITIONS = ["additional", "ip_service", ...SUBNET_CONDITIONS] as const;

/** A counter's `select` is the bit of CounterSelect that resets it, or 16 more than its bit of CounterSelect2. */
export type FieldSpec = LayoutField<MadEnumName, (typeof MAD_CONDITIONS)[number]>;

export type Fields = Readonly<Record<string, FieldSpec>>;

export interface Layout {
  class: MadClassName;
  /** Bytes from the start of the MAD. */
  start: number;
  fields: Fields;
}

export const MAD_HEADER: Fields = {
  base_version: { bit: 0, width: 8 },
  class: { bit: 8, width: 8, type: "hex" },
  class_version: { bit: 16, width: 8 },
  method: { bit: 24, width: 8, type: "hex" },
  status: { bit: 32, width: 16, type: "hex" },
  class_specific: { bit: 48, width: 16, type: "hex" },
  tid: { bit: 64, width: 64, type: "id" },
  attribute: { bit: 128, width: 16, type: "hex" },
  modifier: { bit: 160, width: 32, type: "hex" },
};

const counter = (bit: number, width: number, select: number): FieldSpec => ({ bit, width, type: "counter", select });

/** Counters of one width, which follow each other in the MAD and in the select mask. */
function counters(bit: number, width: number, select: number, names: string[], when?: FieldSpec["when"]): Fields {
  return Object.fromEntries(names.map((name, i) => [name, { ...counter(bit + i * width, width, select + i), when }]));
}

const perfMgt = (fields: Fields): Layout => ({ class: "PerfMgt", start: 64, fields });
const subnet = (fields: Fields): Layout => ({ class: "Subn", start: SMP_DATA_START, fields });
const cm = (fields: Fields): Layout => ({ class: "CM", start: 24, fields });

const SELECTORS: Fields = { PortSelect: { bit: 8, width: 8 }, CounterSelect: { bit: 16, width: 16, type: "hex" } };
const DATA_COUNTERS = ["PortXmitData", "PortRcvData", "PortXmitPkts", "PortRcvPkts"];

const LOCAL_ID: Fields = { LocalCommID: { bit: 0, width: 32, type: "hex" } };
const BOTH_IDS: Fields = { ...LOCAL_ID, RemoteCommID: { bit: 32, width: 32, type: "hex" } };
const SERVICE_ID: FieldSpec = { bit: 64, width: 64, type: "id", when: "detail" };

/** What the RDMA IP CM service (annex A11) keeps in the service ID, and in the private data at `bit`. */
function ipService(bit: number): Fields {
  return {
    IPVersion: { bit: bit + 8, width: 4, when: "ip_service" },
    SourceIP: { bit: bit + 32, width: 128, type: "ip", when: "ip_service" },
    SourcePort: { bit: bit + 16, width: 16, when: "ip_service" },
    DestinationIP: { bit: bit + 160, width: 128, type: "ip", when: "ip_service" },
    DestinationPort: { bit: 112, width: 16, when: "ip_service" },
    PortSpace: { bit: 104, width: 8, enum: "PortSpace", when: "ip_service" },
  };
}

/** By the attribute's name. Those of the class `Subn` serve `SubnDirected` too. */
export const MAD_LAYOUTS: Readonly<Record<string, Layout>> = {
  ClassPortInfo: perfMgt({
    BaseVersion: { bit: 0, width: 8, when: "detail" },
    ClassVersion: { bit: 8, width: 8, when: "detail" },
    CapabilityMask: { bit: 16, width: 16, type: "hex" },
    CapabilityMask2: { bit: 32, width: 27, type: "hex" },
    RespTimeValue: { bit: 59, width: 5 },
    RedirectGID: { bit: 64, width: 128, type: "gid", when: "nonzero" },
    RedirectTC: { bit: 192, width: 8, when: "nonzero" },
    RedirectSL: { bit: 200, width: 4, when: "nonzero" },
    RedirectFL: { bit: 204, width: 20, when: "nonzero" },
    RedirectLID: { bit: 224, width: 16, when: "nonzero" },
    RedirectPKey: { bit: 240, width: 16, type: "hex", when: "nonzero" },
    RedirectQP: { bit: 264, width: 24, when: "nonzero" },
    RedirectQKey: { bit: 288, width: 32, type: "hex", when: "nonzero" },
    TrapGID: { bit: 320, width: 128, type: "gid", when: "nonzero" },
    TrapTC: { bit: 448, width: 8, when: "nonzero" },
    TrapSL: { bit: 456, width: 4, when: "nonzero" },
    TrapFL: { bit: 460, width: 20, when: "nonzero" },
    TrapLID: { bit: 480, width: 16, when: "nonzero" },
    TrapPKey: { bit: 496, width: 16, type: "hex", when: "nonzero" },
    TrapHL: { bit: 512, width: 8, when: "nonzero" },
    TrapQP: { bit: 520, width: 24, when: "nonzero" },
    TrapQKey: { bit: 544, width: 32, type: "hex", when: "nonzero" },
  }),
  PortCounters: perfMgt({
    ...SELECTORS,
    SymbolErrorCounter: counter(32, 16, 0),
    LinkErrorRecoveryCounter: counter(48, 8, 1),
    LinkDownedCounter: counter(56, 8, 2),
    PortRcvErrors: counter(64, 16, 3),
    PortRcvRemotePhysicalErrors: counter(80, 16, 4),
    PortRcvSwitchRelayErrors: counter(96, 16, 5),
    PortXmitDiscards: counter(112, 16, 6),
    PortXmitConstraintErrors: counter(128, 8, 7),
    PortRcvConstraintErrors: counter(136, 8, 8),
    CounterSelect2: { bit: 144, width: 8, type: "hex" },
    LocalLinkIntegrityErrors: counter(152, 4, 9),
    ExcessiveBufferOverrunErrors: counter(156, 4, 10),
    QP1Dropped: counter(160, 16, 17),
    VL15Dropped: counter(176, 16, 11),
    ...counters(192, 32, 12, DATA_COUNTERS),
    PortXmitWait: counter(320, 32, 16),
  }),
  PortCountersExtended: perfMgt({
    ...SELECTORS,
    ...counters(64, 64, 0, [
      ...DATA_COUNTERS,
      "PortUnicastXmitPkts",
      "PortUnicastRcvPkts",
      "PortMulticastXmitPkts",
      "PortMulticastRcvPkts",
    ]),
    CounterSelect2: { bit: 32, width: 32, type: "hex" },
    ...counters(576, 64, 16, [
      "SymbolErrorCounter",
      "LinkErrorRecoveryCounter",
      "LinkDownedCounter",
      "PortRcvErrors",
      "PortRcvRemotePhysicalErrors",
      "PortRcvSwitchRelayErrors",
      "PortXmitDiscards",
      "PortXmitConstraintErrors",
      "PortRcvConstraintErrors",
      "LocalLinkIntegrityErrors",
      "ExcessiveBufferOverrunErrors",
      "VL15Dropped",
      "PortXmitWait",
      "QP1Dropped",
    ], "additional"),
  }),
  PortRcvErrorDetails: perfMgt({
    ...SELECTORS,
    ...counters(32, 16, 0, [
      "PortLocalPhysicalErrors",
      "PortMalformedPktErrors",
      "PortBufferOverrunErrors",
      "PortDLIDMappingErrors",
      "PortVLMappingErrors",
      "PortLoopingErrors",
    ]),
  }),
  PortXmitDiscardDetails: perfMgt({
    ...SELECTORS,
    ...counters(32, 16, 0, [
      "PortInactiveDiscards",
      "PortNeighborMTUDiscards",
      "PortSwLifetimeLimitDiscards",
      "PortSwHOQLifetimeLimitDiscards",
    ]),
  }),
  PathRecord: {
    class: "SubnAdm",
    start: 48,
    fields: {
      ComponentMask: { bit: 0, width: 64, type: "id", when: "detail" },
      DGID: { bit: 128, width: 128, type: "gid" },
      SGID: { bit: 256, width: 128, type: "gid" },
      DLID: { bit: 384, width: 16 },
      SLID: { bit: 400, width: 16 },
      SL: { bit: 492, width: 4 },
    },
  },
  REQ: cm({
    ...LOCAL_ID,
    ServiceID: SERVICE_ID,
    LocalCAGUID: { bit: 128, width: 64, type: "id", when: "detail" },
    LocalQPN: { bit: 256, width: 24 },
    ResponderResources: { bit: 280, width: 8, when: "detail" },
    InitiatorDepth: { bit: 312, width: 8, when: "detail" },
    RemoteCMResponseTimeout: { bit: 344, width: 5, when: "detail" },
    Transport: { bit: 349, width: 2, enum: "CmTransport" },
    StartingPSN: { bit: 352, width: 24, when: "detail" },
    RetryCount: { bit: 381, width: 3, when: "detail" },
    PartitionKey: { bit: 384, width: 16, type: "hex", when: "detail" },
    PathMTU: { bit: 400, width: 4, type: "mtu" },
    RNRRetryCount: { bit: 405, width: 3, when: "detail" },
    MaxCMRetries: { bit: 408, width: 4, when: "detail" },
    LocalLID: { bit: 416, width: 16, when: "detail" },
    RemoteLID: { bit: 432, width: 16, when: "detail" },
    LocalGID: { bit: 448, width: 128, type: "gid", when: "detail" },
    RemoteGID: { bit: 576, width: 128, type: "gid", when: "detail" },
    TrafficClass: { bit: 736, width: 8, when: "detail" },
    HopLimit: { bit: 744, width: 8, when: "detail" },
    SL: { bit: 752, width: 4, when: "detail" },
    LocalACKTimeout: { bit: 760, width: 5, when: "detail" },
    ...ipService(1120),
  }),
  MRA: cm({ ...BOTH_IDS, Message: { bit: 64, width: 2, enum: "CmMessage" }, ServiceTimeout: { bit: 72, width: 5 } }),
  REJ: cm({
    ...BOTH_IDS,
    Message: { bit: 64, width: 2, enum: "CmMessage" },
    RejectInfoLength: { bit: 72, width: 7, when: "nonzero" },
    Reason: { bit: 80, width: 16, enum: "RejectReason" },
    RejectInfo: { bit: 96, width: 576, type: "bytes", when: "nonzero" },
    PrivateData: { bit: 672, width: 1184, type: "bytes", when: "nonzero" },
  }),
  REP: cm({
    ...BOTH_IDS,
    LocalQPN: { bit: 96, width: 24 },
    StartingPSN: { bit: 160, width: 24, when: "detail" },
    ResponderResources: { bit: 192, width: 8, when: "detail" },
    InitiatorDepth: { bit: 200, width: 8, when: "detail" },
    RNRRetryCount: { bit: 216, width: 3, when: "detail" },
    LocalCAGUID: { bit: 224, width: 64, type: "id", when: "detail" },
  }),
  RTU: cm(BOTH_IDS),
  DREQ: cm({ ...BOTH_IDS, RemoteQPN: { bit: 64, width: 24 } }),
  DREP: cm(BOTH_IDS),
  SIDR_REQ: cm({
    RequestID: { bit: 0, width: 32, type: "hex" },
    PartitionKey: { bit: 32, width: 16, type: "hex", when: "detail" },
    ServiceID: SERVICE_ID,
    ...ipService(128),
  }),
  SIDR_REP: cm({
    RequestID: { bit: 0, width: 32, type: "hex" },
    Status: { bit: 32, width: 8, enum: "SidrStatus" },
    LocalQPN: { bit: 64, width: 24 },
    ServiceID: { ...SERVICE_ID, bit: 96 },
  }),
  LAP: cm(BOTH_IDS),
  APR: cm(BOTH_IDS),
  ...Object.fromEntries(Object.entries(SUBNET_ATTRIBUTES).map(([name, fields]) => [name, subnet(fields)])),
};

/** The fields that every subnet management packet of a class has, whatever its attribute. */
export const ROUTE_LAYOUTS: Readonly<Record<string, Layout>> = {
  LidRoute: { class: "Subn", start: 0, fields: SMP_ROUTES.Subn },
  DirectedRoute: { class: "SubnDirected", start: 0, fields: SMP_ROUTES.SubnDirected },
};

export const MAD_TABLE: LayoutTable = {
  order: "big",
  layouts: { Header: { fields: MAD_HEADER }, ...MAD_LAYOUTS, ...ROUTE_LAYOUTS },
  enums: MAD_ENUMS,
  conditions: MAD_CONDITIONS,
};

/** The number of an attribute of a class, or undefined. */
export function attributeNumber(className: MadClassName | undefined, name: string): number | undefined {
  const own = className && CLASS_ATTRIBUTES[className];
  const numbers: Record<string, number> = { ...MAD_ENUMS.CommonAttribute, ...own && MAD_ENUMS[own] };
  return lookUp(numbers, name);
}
