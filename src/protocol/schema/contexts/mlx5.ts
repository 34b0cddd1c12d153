// The resource dumps of NVIDIA's (Mellanox's) adapters, under the names that Linux's mlx5 driver gives their fields.
// They are big-endian. These tables have met no dump from a real adapter.
import type { ContextFieldTable, ContextKind } from "./types.ts";

/** The fields of a struct that starts at `start`, with `name` and a dot before their names unless `name` is empty. */
function nested(name: string, start: number, table: ContextFieldTable): ContextFieldTable {
  const prefix = name === "" ? "" : `${name}.`;
  return Object.fromEntries(
    Object.entries(table).map(([field, [bit, width, format]]) => [prefix + field, [start + bit, width, format]]),
  );
}

export const SEGMENT_TYPES = { command: 0xfffa, terminate: 0xfffb, error: 0xfffc, info: 0xfffe, menu: 0xffff } as const;

export const SEGMENT_HEADER: ContextFieldTable = { length_dw: [0, 16], segment_type: [16, 16, "hex"] };

/** A resource segment's type is the one that the command segment calls. Its payload follows its 16 bytes. */
export const SEGMENTS: Readonly<Record<keyof typeof SEGMENT_TYPES | "resource", ContextFieldTable>> = {
  info: { dump_version: [56, 8], hw_version: [64, 32, "hex"], fw_version: [96, 32, "hex"] },
  command: {
    segment_called: [32, 16, "hex"],
    vhca_id: [48, 16],
    index1: [64, 32],
    index2: [96, 32],
    num_of_obj1: [128, 16],
    num_of_obj2: [144, 16],
  },
  resource: { index1: [64, 32], index2: [96, 32] },
  error: { syndrome_id: [48, 16, "hex"], error: [128, 256] },
  menu: { num_of_records: [48, 16] },
  terminate: {},
};

export const RESOURCE_HEADER_SIZE = 16;

/**
 * The firmware chooses the types of resource segments, and lists them in a menu that a dump lacks. These are from one
 * adapter's menu. They serve only to refuse a dump of another kind, since a QP's and a CQ's have the same size.
 */
export const USUAL_RESOURCE_TYPES: Readonly<Record<number, ContextKind>> = { 0x4000: "qp", 0x4020: "cq", 0x4030: "mr" };

/** How every payload starts: the outcome of the firmware's query. */
export const QUERY_OUTCOME: ContextFieldTable = { status: [0, 8, "hex"], syndrome: [32, 32, "hex"] };

/** The driver's two lists differ on 5 and 7. These are the names that it uses when it reports a QP's state. */
const QP_STATES = { RST: 0, INIT: 1, RTR: 2, RTS: 3, SQER: 4, SQD: 5, ERR: 6, SQ_DRAINING: 7, SUSPENDED: 9 };
const SERVICE_TYPES = {
  RC: 0,
  UC: 1,
  UD: 2,
  XRC: 3,
  MLX: 4,
  DCI: 5,
  DCT: 6,
  QP0: 7,
  QP1: 8,
  RAW_DATAGRAM: 9,
  RAW_IPV6: 10,
  SNIFFER: 11,
  REG_UMR: 12,
  PTP_1588: 13,
  SYNC_UMR: 14,
};
const MIGRATION_STATES = { ARMED: 0, REARM: 1, MIGRATED: 3 };
const OFFLOAD_TYPES = { RNDV: 1 };
const PADDING_MODES = { SCATTER_AS_IS: 0, PAD_TO_CACHE_LINE_ALIGNMENT: 1 };
const MTUS = { "256_BYTES": 1, "512_BYTES": 2, "1K_BYTES": 3, "2K_BYTES": 4, "4K_BYTES": 5, RAW_ETHERNET_QP: 7 };
const RETRY_MODES = { GO_BACK_N: 1 };
const TIMESTAMP_FORMATS = { FREE_RUNNING: 0, DEFAULT: 1, REAL_TIME: 2 };
const ATOMIC_MODES = {
  IB_SPEC: 1,
  ONLY_8B: 2,
  UP_TO_8B: 3,
  UP_TO_16B: 4,
  UP_TO_32B: 5,
  UP_TO_64B: 6,
  UP_TO_128B: 7,
  UP_TO_256B: 8,
};
const RQ_TYPES = { NON_ZERO_RQ: 0, SRQ_RQ: 1, CRQ_RQ: 2, ZERO_LEN_RQ: 3 };
const REQUESTER_SCATTER = { DISABLE: 0, UP_TO_32B: 0x11, UP_TO_64B: 0x22 };
const RESPONDER_SCATTER = { DISABLE: 0, UP_TO_32B: 1, UP_TO_64B: 2 };
const STATIC_RATES = {
  NO_LIMIT: 0,
  "2_5GBPS": 7,
  "10GBPS": 8,
  "30GBPS": 9,
  "5GBPS": 10,
  "20GBPS": 11,
  "40GBPS": 12,
  "60GBPS": 13,
  "80GBPS": 14,
  "120GBPS": 15,
};
const SYNDROMES = {
  LOCAL_LENGTH_ERR: 0x01,
  LOCAL_QP_OP_ERR: 0x02,
  LOCAL_PROT_ERR: 0x04,
  WR_FLUSH_ERR: 0x05,
  MW_BIND_ERR: 0x06,
  BAD_RESP_ERR: 0x10,
  LOCAL_ACCESS_ERR: 0x11,
  REMOTE_INVAL_REQ_ERR: 0x12,
  REMOTE_ACCESS_ERR: 0x13,
  REMOTE_OP_ERR: 0x14,
  TRANSPORT_RETRY_EXC_ERR: 0x15,
  RNR_RETRY_EXC_ERR: 0x16,
  REMOTE_ABORTED_ERR: 0x22,
};
const CQ_STATUSES = { OK: 0, CQ_OVERFLOW: 9, CQ_WRITE_FAIL: 10 };
const CQE_SIZES = { "64_BYTES": 0, "128_BYTES": 1, "128_BYTES_PADDED": 2 };
const PERIOD_MODES = { START_FROM_EQE: 0, START_FROM_CQE: 1 };
const ARM_STATES = { SOLICITED_NOTIFICATION_REQUEST_ARMED: 6, NOTIFICATION_REQUEST_ARMED: 9, FIRED: 10 };
const MINI_CQE_FORMATS = { CSUM: 1, CSUM_STRIDX: 3 };
const COMPRESSION_LAYOUTS = { BASIC: 0, ENHANCED: 1 };

/** The values of `access_mode_4_2` above `access_mode_1_0`. */
export const ACCESS_MODES: readonly string[] = ["PA", "MTT", "KLMS", "KSM", "SW_ICM", "MEMIC", "CROSSING"];

const ADDRESS_PATH: ContextFieldTable = {
  fl: [0, 1],
  free_ar: [1, 1],
  pkey_index: [16, 16],
  plane_index: [32, 8],
  grh: [40, 1],
  mlid: [41, 7],
  rlid: [48, 16],
  ack_timeout: [64, 5],
  src_addr_index: [72, 8],
  stat_rate: [84, 4, STATIC_RATES],
  hop_limit: [88, 8],
  tclass: [100, 8],
  flow_label: [108, 20],
  rgid_rip: [128, 128, "gid"],
  f_dscp: [260, 1],
  f_ecn: [261, 1],
  f_eth_prio: [263, 1],
  ecn: [264, 2],
  dscp: [266, 6],
  udp_sport: [272, 16],
  dei_cfi: [288, 1],
  eth_prio: [289, 3],
  sl: [292, 4],
  vhca_port_num: [296, 8],
  rmac_47_32: [304, 16, "hex"],
  rmac_31_0: [320, 32, "hex"],
};

const QP_CONTEXT: ContextFieldTable = {
  state: [0, 4, QP_STATES],
  lag_tx_port_affinity: [4, 4],
  st: [8, 8, SERVICE_TYPES],
  isolate_vl_tc: [18, 1],
  pm_state: [19, 2, MIGRATION_STATES],
  req_e2e_credit_mode: [22, 2],
  offload_type: [24, 4, OFFLOAD_TYPES],
  end_padding_mode: [28, 2, PADDING_MODES],
  wq_signature: [32, 1],
  block_lb_mc: [33, 1],
  atomic_like_write_en: [34, 1],
  latency_sensitive: [35, 1],
  drain_sigerr: [37, 1],
  dp_ordering_force: [39, 1],
  pd: [40, 24],
  mtu: [64, 3, MTUS],
  log_msg_max: [67, 5],
  log_rq_size: [73, 4],
  log_rq_stride: [77, 3],
  no_sq: [80, 1],
  log_sq_size: [81, 4],
  retry_mode: [86, 2, RETRY_MODES],
  ts_format: [88, 2, TIMESTAMP_FORMATS],
  rlky: [91, 1],
  ulp_stateless_offload_mode: [92, 4],
  counter_set_id: [96, 8],
  uar_page: [104, 24],
  user_index: [136, 24],
  log_page_size: [163, 5],
  remote_qpn: [168, 24],
  ...nested("primary_address_path", 192, ADDRESS_PATH),
  ...nested("secondary_address_path", 544, ADDRESS_PATH),
  log_ack_req_freq: [896, 4],
  log_sra_max: [904, 3],
  retry_count: [909, 3],
  rnr_retry: [912, 3],
  fre: [916, 1],
  cur_rnr_retry: [917, 3],
  cur_retry_count: [920, 3],
  packet_pacing_rate_limit_index: [944, 16],
  next_send_psn: [968, 24],
  log_num_dci_stream_channels: [995, 5],
  cqn_snd: [1000, 24],
  log_num_dci_errored_streams: [1027, 5],
  deth_sqpn: [1032, 24],
  last_acked_psn: [1096, 24],
  ssn: [1128, 24],
  log_rra_max: [1160, 3],
  atomic_mode: [1164, 4, ATOMIC_MODES],
  rre: [1168, 1],
  rwe: [1169, 1],
  rae: [1170, 1],
  page_offset: [1172, 6],
  dp_ordering_1: [1180, 1],
  cd_slave_receive: [1181, 1],
  cd_slave_send: [1182, 1],
  cd_master: [1183, 1],
  min_rnr_nak: [1187, 5],
  next_rcv_psn: [1192, 24],
  xrcd: [1224, 24],
  cqn_rcv: [1256, 24],
  dbr_addr: [1280, 64, "hex"],
  q_key: [1344, 32, "hex"],
  rq_type: [1381, 3, RQ_TYPES],
  srqn_rmpn_xrqn: [1384, 24],
  rmsn: [1416, 24],
  hw_sq_wqebb_counter: [1440, 16],
  sw_sq_wqebb_counter: [1456, 16],
  hw_rq_counter: [1472, 32],
  sw_rq_counter: [1504, 32],
  cgs: [1583, 1],
  cs_req: [1584, 8, REQUESTER_SCATTER],
  cs_res: [1592, 8, RESPONDER_SCATTER],
  dc_access_key: [1600, 64, "hex"],
  dbr_umem_valid: [1667, 1],
};

const ERROR_SYNDROME: ContextFieldTable = {
  hw_error_syndrome: [0, 8, "hex"],
  hw_syndrome_type: [8, 4],
  vendor_error_syndrome: [16, 8, "hex"],
  syndrome: [24, 8, SYNDROMES],
};

const CQ_CONTEXT: ContextFieldTable = {
  status: [0, 4, CQ_STATUSES],
  dbr_umem_valid: [6, 1],
  apu_cq: [7, 1],
  cqe_sz: [8, 3, CQE_SIZES],
  cc: [11, 1],
  scqe_break_moderation_en: [13, 1],
  oi: [14, 1],
  cq_period_mode: [15, 2, PERIOD_MODES],
  cqe_comp_en: [17, 1],
  mini_cqe_res_format: [18, 2, MINI_CQE_FORMATS],
  st: [20, 4, ARM_STATES],
  cqe_compression_layout: [30, 2, COMPRESSION_LAYOUTS],
  page_offset: [84, 6],
  log_cq_size: [99, 5],
  uar_page: [104, 24],
  cq_period: [132, 12],
  cq_max_count: [144, 16],
  c_eqn_or_apu_element: [160, 32],
  log_page_size: [195, 5],
  last_notified_index: [264, 24],
  last_solicit_index: [296, 24],
  consumer_counter: [328, 24],
  producer_counter: [360, 24],
  dbr_addr: [448, 64, "hex"],
};

const MKEY_CONTEXT: ContextFieldTable = {
  free: [1, 1],
  access_mode_4_2: [3, 3],
  relaxed_ordering_write: [13, 1],
  small_fence_on_rdma_read_response: [15, 1],
  umr_en: [16, 1],
  a: [17, 1],
  rw: [18, 1],
  rr: [19, 1],
  lw: [20, 1],
  lr: [21, 1],
  access_mode_1_0: [22, 2],
  ma_translation_mode: [26, 2],
  qpn: [32, 24],
  mkey_7_0: [56, 8, "hex"],
  length64: [96, 1],
  bsf_en: [97, 1],
  sync_umr: [98, 1],
  expected_sigerr_count: [101, 1],
  en_rinval: [103, 1],
  pd: [104, 24],
  start_addr: [128, 64, "hex"],
  len: [192, 64],
  bsf_octword_size: [256, 32],
  crossing_target_vhca_id: [384, 16],
  translations_octword_size: [416, 32],
  relaxed_ordering_read: [473, 1],
  log_page_size: [474, 6],
  pcie_tph_en: [485, 1],
  pcie_tph_ph: [486, 2],
  pcie_tph_steering_tag_index: [488, 8],
};

/** `query_qp_out`, 272 bytes. */
export const MLX5_QP: ContextFieldTable = {
  opt_param_mask: [128, 32, "hex"],
  ece: [160, 32, "hex"],
  ...nested("", 192, QP_CONTEXT),
};

/** `query_qp_out` with the context's extension, 464 bytes. */
export const MLX5_EXTENDED_QP: ContextFieldTable = {
  ...MLX5_QP,
  ...nested("qpc_data_extension.error_syndrome", 2272, ERROR_SYNDROME),
};

/** `query_cq_out`, 272 bytes. */
export const MLX5_CQ: ContextFieldTable = nested("", 128, CQ_CONTEXT);

/** `query_mkey_out`, 304 bytes. */
export const MLX5_MR: ContextFieldTable = {
  ...nested("", 128, MKEY_CONTEXT),
  bsf0_klm0_pas_mtt0_1: [2176, 128],
  bsf1_klm1_pas_mtt2_3: [2304, 128],
};
