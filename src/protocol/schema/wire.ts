/** The fields of the transport headers, of pause frames and of the tunnels that carry them. */
import type { FixedLayout, LayoutTable } from "./layout.ts";
import { type ExtensionHeader, NAK_NAMES, OPERATIONS, Service } from "./transport.ts";

const REMOTE_MEMORY = {
  address: { bit: 0, width: 64, type: "hex" },
  rkey: { bit: 64, width: 32, type: "hex" },
} as const;

/** Each ends with its last field. */
export const EXTENSION_LAYOUTS: Readonly<Record<ExtensionHeader, FixedLayout>> = {
  deth: { fields: { qkey: { bit: 0, width: 32, type: "hex" }, source_qp: { bit: 40, width: 24 } } },
  xrceth: { fields: { srq: { bit: 8, width: 24 } } },
  feth: { fields: { selectivity: { bit: 26, width: 2 }, placement: { bit: 28, width: 4 } } },
  reth: { fields: { ...REMOTE_MEMORY, dma_length: { bit: 96, width: 32 } } },
  atomiceth: {
    fields: {
      ...REMOTE_MEMORY,
      swap_or_add: { bit: 96, width: 64, type: "hex" },
      compare: { bit: 160, width: 64, type: "hex" },
    },
  },
  aeth: {
    fields: {
      syndrome: { bit: 0, width: 8, type: "hex", when: "detail" },
      kind: { bit: 1, width: 2, enum: "AcknowledgeKind" },
      // The credit count, the RNR timer or the NAK's code, as `kind` says.
      code: { bit: 3, width: 5, when: "detail" },
      msn: { bit: 8, width: 24 },
    },
  },
  atomicacketh: { fields: { original: { bit: 0, width: 64, type: "hex" } } },
  immdt: { fields: { immediate: { bit: 0, width: 32, type: "hex" } } },
  ieth: { fields: { invalidated_rkey: { bit: 0, width: 32, type: "hex" } } },
};

const BTH: FixedLayout = {
  fields: {
    opcode: { bit: 0, width: 8, type: "hex", when: "detail" },
    solicited: { bit: 8, width: 1, when: "detail" },
    migration: { bit: 9, width: 1, when: "detail" },
    pad: { bit: 10, width: 2, when: "detail" },
    version: { bit: 12, width: 4, when: "detail" },
    pkey: { bit: 16, width: 16, type: "hex", when: "detail" },
    fecn: { bit: 32, width: 1, when: "detail" },
    becn: { bit: 33, width: 1, when: "detail" },
    destination_qp: { bit: 40, width: 24 },
    ack_request: { bit: 64, width: 1, when: "detail" },
    psn: { bit: 72, width: 24 },
  },
};

/** Both kinds follow the ethertype of MAC control. A quantum is the time of 512 bits. */
const PAUSE_LAYOUTS: Readonly<Record<string, FixedLayout>> = {
  pause: { fields: { opcode: { bit: 0, width: 16, type: "hex", when: "detail" }, quanta: { bit: 16, width: 16 } } },
  pfc: {
    fields: {
      opcode: { bit: 0, width: 16, type: "hex", when: "detail" },
      priorities: { bit: 24, width: 8, type: "hex" },
      ...Object.fromEntries(
        Array.from({ length: 8 }, (_, i) => [`quanta_${i}`, { bit: 32 + 16 * i, width: 16, when: "nonzero" }]),
      ),
    },
  },
};

/** The fields that lead to the packet inside (RFC 2890, draft-foschiano-erspan and RFC 7348). */
const TUNNEL_LAYOUTS: Readonly<Record<string, FixedLayout>> = {
  gre: {
    fields: {
      has_checksum: { bit: 0, width: 1 },
      has_routing: { bit: 1, width: 1 },
      has_key: { bit: 2, width: 1 },
      has_sequence: { bit: 3, width: 1 },
      version: { bit: 13, width: 3 },
      protocol: { bit: 16, width: 16 },
    },
  },
  erspan2: { fields: { session: { bit: 22, width: 10 }, index: { bit: 44, width: 20 } } },
  erspan3: {
    fields: {
      session: { bit: 22, width: 10 },
      frame_type: { bit: 81, width: 5 },
      is_egress: { bit: 92, width: 1 },
      has_subheader: { bit: 95, width: 1 },
    },
  },
  vxlan: { fields: { has_vni: { bit: 4, width: 1 }, vni: { bit: 32, width: 24 }, reserved: { bit: 56, width: 8 } } },
};

export const WIRE_TABLE: LayoutTable = {
  order: "big",
  layouts: { bth: BTH, ...EXTENSION_LAYOUTS, ...PAUSE_LAYOUTS, ...TUNNEL_LAYOUTS },
  enums: {
    TransportService: Service,
    TransportOperation: Object.fromEntries(Object.entries(OPERATIONS).map(([bits, { name }]) => [name, Number(bits)])),
    AcknowledgeKind: { ACK: 0, RNR_NAK: 1, NAK: 3 },
    NakReason: Object.fromEntries(Object.entries(NAK_NAMES).map(([code, name]) => [name, Number(code)])),
  },
};
