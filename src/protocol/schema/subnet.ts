/**
 * Subnet management packets (InfiniBand Architecture Specification, volume 1, chapter 14), under the specification's
 * field names. mad.ts adds these tables to the other MADs'.
 */
import type { LayoutField } from "./layout.ts";

export const SUBNET_ENUMS = {
  NodeType: { CA: 1, SWITCH: 2, ROUTER: 3, CLASS_MANAGER: 4 },
  LinkState: { DOWN: 1, INIT: 2, ARMED: 3, ACTIVE: 4 },
  PhysicalState: {
    SLEEP: 1,
    POLLING: 2,
    DISABLED: 3,
    TRAINING: 4,
    LINK_UP: 5,
    LINK_ERROR_RECOVERY: 6,
    PHY_TEST: 7,
  },
  /** The next four are also the bits of the masks of what is supported and enabled. */
  LinkWidth: { "1X": 1, "4X": 2, "8X": 4, "12X": 8, "2X": 16 },
  LinkSpeed: { SDR: 1, DDR: 2, QDR: 4 },
  LinkSpeedExt: { FDR: 1, EDR: 2, HDR: 4, NDR: 8 },
  LinkSpeedExt2: { XDR: 2 },
  SmState: { NOT_ACTIVE: 0, DISCOVERING: 1, STANDBY: 2, MASTER: 3 },
  NoticeType: { FATAL: 0, URGENT: 1, SECURITY: 2, SUBNET_MANAGEMENT: 3, INFO: 4, EMPTY: 0x7f },
  Trap: {
    GID_IN_SERVICE: 64,
    GID_OUT_OF_SERVICE: 65,
    MULTICAST_GROUP_CREATED: 66,
    MULTICAST_GROUP_DELETED: 67,
    LINK_STATE_CHANGE: 128,
    LINK_INTEGRITY: 129,
    BUFFER_OVERRUN: 130,
    FLOW_CONTROL_WATCHDOG: 131,
    LOCAL_CHANGE: 144,
    SYSTEM_IMAGE_GUID_CHANGE: 145,
    BAD_M_KEY: 256,
    BAD_P_KEY: 257,
    BAD_Q_KEY: 258,
  },
} as const;

/** A lane's Gb/s, as links are rated. */
export const LANE_GBPS = { SDR: 2.5, DDR: 5, QDR: 10, FDR: 14, EDR: 25, HDR: 50, NDR: 100, XDR: 200 } as const;

/** Bits of PortInfo's CapabilityMask, and of its CapabilityMask2. A switch has them on port 0 alone. */
export const PORT_CAPABILITIES = { IsSM: 1 << 1, ExtendedSpeeds: 1 << 14, CapabilityMask2: 1 << 15 } as const;
export const PORT_CAPABILITIES_2 = { ExtendedSpeeds2: 1 << 11 } as const;

/** The address of a packet that follows a directed route. */
export const PERMISSIVE_LID = 0xffff;
export const LAST_UNICAST_LID = 0xbfff;
export const MAX_HOPS = 63;

/** A Notice's details depend on its trap. assembly/mad/notice.ts says which traps each condition stands for. */
export const SUBNET_CONDITIONS = [
  "generic_notice",
  "vendor_notice",
  "trap_gid",
  "trap_link_state",
  "trap_lid",
  "trap_port",
  "trap_local_change",
  "trap_system_guid",
  "trap_m_key",
  "trap_key",
  "trap_unknown",
] as const;

type SubnetField = LayoutField<keyof typeof SUBNET_ENUMS, (typeof SUBNET_CONDITIONS)[number]>;
type SubnetFields = Readonly<Record<string, SubnetField>>;

/** A field that a message's single line leaves out. */
function detail(bit: number, width: number, type?: SubnetField["type"]): SubnetField {
  return { bit, width, type, when: "detail" };
}

/** PortInfo has a field M_Key too, so the packet's own has a longer name. */
const LID_ROUTE: SubnetFields = { SMP_M_Key: { bit: 192, width: 64, type: "id", when: "nonzero" } };

/** What a packet has around its attribute, by class. These bits count from the start of the MAD. */
export const SMP_ROUTES = {
  Subn: LID_ROUTE,
  SubnDirected: {
    InitialPath: { bit: 1024, width: 512, type: "path" },
    ReturnPath: { bit: 1536, width: 512, type: "path", when: "detail" },
    HopPointer: detail(48, 8),
    HopCount: detail(56, 8),
    ...LID_ROUTE,
    DrSLID: detail(256, 16),
    DrDLID: detail(272, 16),
  },
} as const satisfies Record<string, SubnetFields>;

/** The byte at which a packet's attribute starts. */
export const SMP_DATA_START = 64;

export const SUBNET_ATTRIBUTES: Readonly<Record<string, SubnetFields>> = {
  NodeDescription: { NodeString: { bit: 0, width: 512, type: "text" } },
  NodeInfo: {
    BaseVersion: detail(0, 8),
    ClassVersion: detail(8, 8),
    NodeType: { bit: 16, width: 8, enum: "NodeType" },
    NumPorts: { bit: 24, width: 8 },
    SystemImageGUID: detail(32, 64, "id"),
    NodeGUID: { bit: 96, width: 64, type: "id" },
    PortGUID: detail(160, 64, "id"),
    PartitionCap: detail(224, 16),
    DeviceID: detail(240, 16, "hex"),
    Revision: detail(256, 32, "hex"),
    LocalPortNum: { bit: 288, width: 8 },
    VendorID: detail(296, 24, "hex"),
  },
  SwitchInfo: {
    LinearFDBCap: { bit: 0, width: 16 },
    RandomFDBCap: detail(16, 16),
    MulticastFDBCap: detail(32, 16),
    LinearFDBTop: { bit: 48, width: 16 },
    DefaultPort: detail(64, 8),
    DefaultMulticastPrimaryPort: detail(72, 8),
    DefaultMulticastNotPrimaryPort: detail(80, 8),
    LifeTimeValue: detail(88, 5),
    PortStateChange: { bit: 93, width: 1 },
    OptimizedSLtoVLMappingProgramming: detail(94, 2),
    LIDsPerPort: detail(96, 16),
    PartitionEnforcementCap: detail(112, 16),
    InboundEnforcementCap: detail(128, 1),
    OutboundEnforcementCap: detail(129, 1),
    FilterRawInboundCap: detail(130, 1),
    FilterRawOutboundCap: detail(131, 1),
    EnhancedPort0: detail(132, 1),
    MulticastFDBTop: detail(144, 16, "hex"),
  },
  PortInfo: {
    M_Key: { bit: 0, width: 64, type: "id", when: "nonzero" },
    GIDPrefix: detail(64, 64, "id"),
    LID: { bit: 128, width: 16 },
    MasterSMLID: detail(144, 16),
    CapabilityMask: detail(160, 32, "hex"),
    DiagCode: detail(192, 16, "hex"),
    M_KeyLeasePeriod: detail(208, 16),
    LocalPortNum: detail(224, 8),
    LinkWidthEnabled: detail(232, 8, "hex"),
    LinkWidthSupported: detail(240, 8, "hex"),
    LinkWidthActive: { bit: 248, width: 8, enum: "LinkWidth" },
    LinkSpeedSupported: detail(256, 4, "hex"),
    PortState: { bit: 260, width: 4, enum: "LinkState" },
    PortPhysicalState: { bit: 264, width: 4, enum: "PhysicalState" },
    LinkDownDefaultState: { ...detail(268, 4), enum: "PhysicalState" },
    M_KeyProtectBits: detail(272, 2),
    LMC: detail(277, 3),
    LinkSpeedActive: { bit: 280, width: 4, enum: "LinkSpeed" },
    LinkSpeedEnabled: detail(284, 4, "hex"),
    NeighborMTU: detail(288, 4, "mtu"),
    MasterSMSL: detail(292, 4),
    VLCap: detail(296, 4),
    InitType: detail(300, 4, "hex"),
    VLHighLimit: detail(304, 8),
    VLArbitrationHighCap: detail(312, 8),
    VLArbitrationLowCap: detail(320, 8),
    InitTypeReply: detail(328, 4, "hex"),
    MTUCap: detail(332, 4, "mtu"),
    VLStallCount: detail(336, 3),
    HOQLife: detail(339, 5),
    OperationalVLs: detail(344, 4),
    PartitionEnforcementInbound: detail(348, 1),
    PartitionEnforcementOutbound: detail(349, 1),
    FilterRawInbound: detail(350, 1),
    FilterRawOutbound: detail(351, 1),
    M_KeyViolations: detail(352, 16),
    P_KeyViolations: detail(368, 16),
    Q_KeyViolations: detail(384, 16),
    GUIDCap: detail(400, 8),
    ClientReregister: detail(408, 1),
    MulticastPKeyTrapSuppressionEnabled: detail(409, 2),
    SubnetTimeOut: detail(411, 5),
    RespTimeValue: detail(419, 5),
    LocalPhyErrors: detail(424, 4),
    OverrunErrors: detail(428, 4),
    MaxCreditHint: detail(432, 16),
    LinkRoundTripLatency: detail(456, 24),
    CapabilityMask2: detail(480, 16, "hex"),
    LinkSpeedExtActive: { bit: 496, width: 4, enum: "LinkSpeedExt", when: "nonzero" },
    LinkSpeedExtSupported: detail(500, 4, "hex"),
    LinkSpeedExtEnabled: detail(507, 5, "hex"),
    LinkSpeedExtActive2: { bit: 449, width: 3, enum: "LinkSpeedExt2", when: "nonzero" },
  },
  PKeyTable: { P_Keys: { bit: 0, width: 512, type: "words" } },
  SMInfo: {
    GUID: { bit: 0, width: 64, type: "id" },
    SM_Key: { bit: 64, width: 64, type: "id", when: "nonzero" },
    ActCount: { bit: 128, width: 32 },
    Priority: { bit: 160, width: 4 },
    SMState: { bit: 164, width: 4, enum: "SmState" },
  },
  Notice: {
    IsGeneric: detail(0, 1),
    NoticeType: { bit: 1, width: 7, enum: "NoticeType" },
    ProducerType: { bit: 8, width: 24, enum: "NodeType", when: "generic_notice" },
    VendorID: { bit: 8, width: 24, type: "hex", when: "vendor_notice" },
    TrapNumber: { bit: 32, width: 16, enum: "Trap", when: "generic_notice" },
    DeviceID: { bit: 32, width: 16, type: "hex", when: "vendor_notice" },
    IssuerLID: { bit: 48, width: 16 },
    NoticeToggle: detail(64, 1),
    NoticeCount: detail(65, 15),
    GIDAddr: { bit: 128, width: 128, type: "gid", when: "trap_gid" },
    SwitchLID: { bit: 80, width: 16, when: "trap_link_state" },
    LIDAddr: { bit: 96, width: 16, when: "trap_lid" },
    PortNo: { bit: 112, width: 8, when: "trap_port" },
    OtherLocalChanges: { bit: 127, width: 1, when: "trap_local_change" },
    CapabilityMask: { bit: 128, width: 32, type: "hex", when: "trap_local_change" },
    ChangeFlags: { bit: 160, width: 16, type: "hex", when: "trap_local_change" },
    SystemImageGUID: { bit: 128, width: 64, type: "id", when: "trap_system_guid" },
    Method: { bit: 128, width: 8, type: "hex", when: "trap_m_key" },
    AttributeID: { bit: 144, width: 16, type: "hex", when: "trap_m_key" },
    AttributeModifier: { bit: 160, width: 32, type: "hex", when: "trap_m_key" },
    M_Key: { bit: 192, width: 64, type: "id", when: "trap_m_key" },
    LIDAddr2: { bit: 112, width: 16, when: "trap_key" },
    Key: { bit: 128, width: 32, type: "hex", when: "trap_key" },
    SL: { bit: 160, width: 4, when: "trap_key" },
    QP1: { bit: 168, width: 24, when: "trap_key" },
    QP2: { bit: 200, width: 24, when: "trap_key" },
    GIDAddr1: { bit: 224, width: 128, type: "gid", when: "trap_key" },
    GIDAddr2: { bit: 352, width: 128, type: "gid", when: "trap_key" },
    DataDetails: { bit: 80, width: 432, type: "bytes", when: "trap_unknown" },
  },
};
