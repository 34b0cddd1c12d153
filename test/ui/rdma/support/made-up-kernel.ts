// A kernel with what Soft-RoCE never sends: InfiniBand ports, a sub-device, XRC, driver fields of every type, values
// without a name. All of it is made up, in the shapes of drivers/infiniband/core/nldev.c.
import { concat } from "../../../../src/capture/chunks.ts";
import { decodeNetlink } from "../../../../src/protocol/core/netlink.ts";
import { encodeNetlink } from "../../../../src/protocol/nldev/encode.ts";

/** Above the kernel's highest pid, so that no process of this host lends its name. */
const PID = 5_000_001;
const counters = (values) =>
  Object.entries(values).map(([name, value]) => ({
    stat_hwcounter_entry_name: name,
    stat_hwcounter_entry_value: value,
  }));
const guids = { node_guid: 0x0c42a10300160c50n, sys_image_guid: 0xffff0000000000a1n };
const infiniband = { subnet_prefix: 0xfe80000000000000n, sm_lid: 1, lmc: 2 };
const qp = { res_sq_psn: 7, res_state: "RTS", res_pdn: 2, res_pid: PID };
const connected = { res_rqpn: 300, res_rq_psn: 0xffffff, res_path_mig_state: "ARMED" };
const inet = (address, port) => ({ family: address.includes(":") ? "INET6" : "INET", address, port });
const driver = [
  { key: "mode", type: "string", value: "two words" },
  { key: "low", type: "s32", value: -5 },
  { key: "low_hex", type: "s32", value: -5, print_type: "HEX" },
  { key: "lower", type: "s64", value: -(2n ** 40n) },
  { key: "lower_hex", type: "s64", value: -1n, print_type: "HEX" },
  { key: "idx", type: "u32", value: 0xffffffff },
  { key: "idx", type: "u32", value: 4, print_type: "HEX" },
  { key: "wr_id", type: "u64", value: 2n ** 62n + 1n, print_type: "HEX" },
];
const poolKey = {
  frmr_pool_key_ats: 1,
  frmr_pool_key_access_flags: 0x1f,
  frmr_pool_key_vendor_key: 0xabn,
  frmr_pool_key_num_dma_blocks: 4096n,
};
const pool = { frmr_pool_queue_handles: 5, frmr_pool_max_in_use: 9n, frmr_pool_in_use: 3n };

export const DEVICES = [
  {
    info: { dev_index: 0, dev_name: "ib0", port_index: 2, cap_flags: 0x1425361c36n, fw_version: "28.39.1002" },
    more: { ...guids, dev_node_type: "CA", dev_dim: 1, dev_protocol: "ib" },
    ports: {
      1: { cap_flags: 0xff_ffff_ffffn, ...infiniband, lid: 49151, port_state: "ACTIVE", port_phys_state: "LINK_UP" },
      2: {
        cap_flags: 0n,
        ...infiniband,
        lid: 0,
        port_state: "INIT",
        port_phys_state: 4,
        ndev_index: 9,
        ndev_name: "ibs1",
      },
    },
    res_qp: [
      { port_index: 2, res_lqpn: 0, res_type: "SMI", res_state: "RTS", res_sq_psn: 0, res_kern_name: "ib_core" },
      { port_index: 1, res_lqpn: 70, ...connected, res_type: "XRC_TGT", ...qp, driver },
      { res_lqpn: 71, res_type: "RAW_PACKET", ...qp, res_state: "RESET" },
      { port_index: 1, res_lqpn: 72, ...connected, res_path_mig_state: 9, res_type: 77, ...qp, res_state: 99 },
      { port_index: 1, res_lqpn: 73, res_type: "DRIVER", res_subtype: "DCT", ...qp },
      { port_index: 2, res_lqpn: 74, res_type: "UD", ...qp, res_pid: undefined },
    ],
    res_cm_id: [
      {
        res_cm_idn: 0,
        res_ps: "TCP",
        res_state: "LISTEN",
        res_src_addr: inet("0.0.0.0", 4420),
        res_kern_name: "nvmet_rdma",
      },
      {
        port_index: 2,
        res_lqpn: 74,
        res_type: "UD",
        res_cm_idn: 1,
        res_ps: "IB",
        res_state: "CONNECT",
        res_src_addr: inet("fe80::1", 1),
        res_dst_addr: inet("::ffff:192.0.2.7", 65535),
        res_pid: PID,
      },
      { port_index: 1, res_cm_idn: 2, res_ps: 5, res_state: 50, res_pid: PID, driver },
    ],
    res_cq: [
      { res_cqn: 0, res_cqe: 15, res_usecnt: 2n, res_poll_ctx: 9, res_kern_name: "ib_ipoib" },
      { res_cqn: 1, res_cqe: 15, res_usecnt: 0n, dev_dim: 1, res_ctxn: 3, res_pid: PID },
    ],
    res_mr: [
      {
        res_mrn: 1,
        res_rkey: 0xfffffffe,
        res_lkey: 16,
        res_iova: 0xffff888000001000n,
        res_mrlen: 2n ** 40n,
        res_pdn: 2,
        res_pid: PID,
      },
      {
        res_mrn: 2,
        res_mrlen: 0n,
        res_kern_name: "rpcrdma",
        driver: [{ key: "odp", type: "string", value: "implicit" }],
      },
    ],
    res_pd: [
      {
        res_pdn: 0,
        res_local_dma_lkey: 0x700,
        res_unsafe_global_rkey: 0x1b00,
        res_usecnt: 3n,
        res_kern_name: "ib_srp",
      },
      { res_pdn: 2, res_usecnt: 1n, res_ctxn: 3, res_pid: PID },
    ],
    res_ctx: [{ res_ctxn: 3, res_pid: PID }],
    res_srq: [
      { res_srqn: 0, res_type: "XRC", res_pdn: 2, res_cqn: 1, res_qp: [], res_pid: PID },
      {
        res_srqn: 1,
        res_type: "TM",
        res_pdn: 2,
        res_cqn: 1,
        res_qp: [{ min_range: 70, max_range: 74 }, { res_lqpn: 80 }],
        res_pid: PID,
      },
      { res_srqn: 2, res_type: 7, res_pdn: 0, res_qp: [], res_kern_name: "ib_srpt" },
    ],
    frmr_pools: [
      { frmr_pool_key: poolKey, ...pool, frmr_pool_pinned_handles: 0 },
      { frmr_pool_key: { ...poolKey, frmr_pool_key_ats: 0, frmr_pool_key_kernel_vendor_key: 18n }, ...pool },
    ],
    stat_counter: [
      {
        port_index: 2,
        stat_counter_id: 4,
        stat_mode: "AUTO",
        res_type: "UD",
        res_pid: PID,
        res_qp: [{ res_lqpn: 74 }, { res_lqpn: 75 }],
        stat_hwcounters: counters({ out_of_buffer: 2n }),
      },
      {
        port_index: 1,
        stat_counter_id: 5,
        stat_mode: "MANUAL",
        res_qp: [],
        stat_hwcounters: counters({ out_of_buffer: 0n }),
      },
    ],
    mode: { stat_mode: "AUTO", stat_auto_mode_mask: 2, stat_opcounter_enabled: 1 },
  },
  {
    info: { dev_index: 3, dev_name: "smi0", port_index: 1, cap_flags: 0n, parent_name: "ib0", dev_type: "SMI" },
    more: { ...guids, dev_node_type: "RNIC", dev_protocol: "iw" },
    ports: { 1: { port_state: 9, port_phys_state: 6 } },
    mode: { stat_mode: "AUTO", stat_auto_mode_mask: 1 },
  },
  {
    info: { dev_index: 4, dev_name: "opa0", port_index: 1, cap_flags: 1n << 50n },
    more: { ...guids, dev_node_type: 12, dev_protocol: "opa" },
    ports: { 1: { port_state: "DOWN", port_phys_state: 9 } },
  },
];

const TABLES = {
  RES_QP_GET: ["res_qp", "res_lqpn"],
  RES_CM_ID_GET: ["res_cm_id", "res_cm_idn"],
  RES_CQ_GET: ["res_cq", "res_cqn"],
  RES_MR_GET: ["res_mr", "res_mrn"],
  RES_PD_GET: ["res_pd", "res_pdn"],
  RES_CTX_GET: ["res_ctx", "res_ctxn"],
  RES_SRQ_GET: ["res_srq", "res_srqn"],
  FRMR_POOLS_GET: ["frmr_pools"],
};
const [NLM_F_MULTI, NLM_F_ACK, NLM_F_DUMP] = [2, 4, 0x300];
const [NLMSG_ERROR, NLMSG_DONE] = [2, 3];
const ENOENT = 2;

function statistics(device, asked, isDump) {
  const port = { port_index: asked.port_index };
  if (asked.stat_res === "RES_MR") {
    const rows = (device.res_mr ?? []).map(({ res_mrn }) => (
      { res_mrn, stat_hwcounters: res_mrn === 2 ? counters({ page_faults: 8n }) : undefined }
    ));
    return isDump ? rows.length ? [{ res_mr: rows }] : [] : rows.filter((row) => row.res_mrn === asked.res_mrn);
  }
  const rows = (device.stat_counter ?? []).filter((row) => row.port_index === asked.port_index);
  if (isDump) return rows.length ? [{ ...port, stat_counter: rows }] : [];
  if (asked.stat_mode) return [{ ...port, stat_mode: "NONE", ...device.mode }];
  if (asked.stat_counter_id) return rows.filter((row) => row.stat_counter_id === asked.stat_counter_id);
  return [{ ...port, stat_hwcounters: counters({ "RNR sent": 1n, tx_bytes: 2n ** 63n + 1n }) }];
}

function resources(device, [table, id], asked, isDump) {
  const rows = (device[table] ?? []).filter((row) => asked.driver_details || row.res_type !== "DRIVER");
  const wanted = rows.filter((row) => !asked.port_index || row.port_index === asked.port_index);
  if (!isDump) return wanted.filter((row) => row[id] === asked[id]);
  return wanted.length ? [{ [table]: wanted }] : [];
}

function replies({ command, attributes: asked, flags }, devices) {
  const isDump = (flags & NLM_F_DUMP) === NLM_F_DUMP;
  if (command === "SYS_GET") return [{ sys_netns_mode: 0 }];
  if (command === "GET" && isDump) return devices.map(({ info, more }) => ({ ...info, ...more }));
  const device = devices.find(({ info }) => info.dev_index === asked.dev_index);
  if (!device || !/_GET|^GET/.test(command)) return [];
  const answers = {
    GET: () => [{ ...device.info, ...device.more }],
    PORT_GET: () => [{ port_index: asked.port_index, ...device.ports[asked.port_index] }],
    RES_GET: () => [{ res_summary: [{ res_summary_entry_name: "qp", res_summary_entry_curr: 2n ** 33n }] }],
    STAT_GET: () => statistics(device, asked, isDump),
    STAT_GET_STATUS: () => [{
      port_index: asked.port_index,
      stat_hwcounters: [undefined, 0, Number(asked.port_index === 2)].map((isOn, index) => (
        { stat_hwcounter_entry_name: `counter${index}`, stat_hwcounter_index: index, stat_hwcounter_dynamic: isOn }
      )),
    }],
  };
  const found = answers[command]?.() ?? (command in TABLES ? resources(device, TABLES[command], asked, isDump) : []);
  return found.map((reply) => ({ dev_index: asked.dev_index, dev_name: device.info.dev_name, ...reply }));
}

function controlMessage(type, seq, errno, request = new Uint8Array(0)) {
  const header = new Int32Array([20 + request.length, type, seq, 0, -errno]);
  return concat([new Uint8Array(header.buffer), request]);
}

/** The datagrams that answer a request. Changes are acknowledged and change nothing. */
export function answer(bytes, devices = DEVICES) {
  const [request] = decodeNetlink(bytes), { command, flags, seq } = request;
  const isDump = (flags & NLM_F_DUMP) === NLM_F_DUMP;
  const datagrams = replies(request, devices).map((attributes) =>
    encodeNetlink({ command, attributes, seq, flags: isDump ? NLM_F_MULTI : 0 })
  );
  if (isDump) return [...datagrams, controlMessage(NLMSG_DONE, seq, 0)];
  if (!datagrams.length && command.includes("GET")) return [controlMessage(NLMSG_ERROR, seq, ENOENT, bytes)];
  return flags & NLM_F_ACK ? [...datagrams, controlMessage(NLMSG_ERROR, seq, 0, bytes.subarray(0, 16))] : datagrams;
}

/** A pcap of netlink datagrams, a millisecond apart. */
export function toPcap(datagrams) {
  const words = (...values) => new Uint8Array(new Uint32Array(values).buffer);
  const packets = datagrams.flatMap((datagram, i) => {
    const isRequest = datagram[6] & 1, size = 16 + datagram.length;
    const cooked = Uint8Array.of(0, isRequest ? 7 : 6, 0x03, 0x38, ...new Array(11).fill(0), 20);
    return [words(1_800_000_000, i * 1000, size, size), cooked, datagram];
  });
  return concat([words(0xa1b2c3d4, 0x40002, 0, 0, 1 << 20, 253), ...packets]);
}
