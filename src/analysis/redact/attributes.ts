// The nldev attributes that a redacted recording may hold. One that is not named here is dropped.
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import type { SocketAddress } from "../../protocol/schema/values.ts";
import { FIRMWARE_VERSION, isKnownCounter, KERNEL_OWNER, oneOf } from "./harmless.ts";
import { DEVICE, keepIf, NETDEV, type StandIns, standInUnless, type TextRule } from "./stand-ins.ts";

type AttributeName = keyof NldevAttributes;

/** Numbers and enums that describe state. The decoder gives no other text for them than an enum's name. */
const KEPT: RegExp = oneOf(`
  dev_index port_index cap_flags lid sm_lid lmc port_state port_phys_state dev_node_type dev_dim dev_type ndev_index
  name_assign_type event_type uverbs_driver_id driver_details
  sys_netns_mode sys_copy_on_fork sys_privileged_qkey_mode sys_monitor_mode net_ns_fd
  res_summary_entry_curr res_summary_entry_max res_lqpn res_rqpn res_rq_psn res_sq_psn res_path_mig_state res_type
  res_state res_pid res_ps res_cqe res_usecnt res_poll_ctx res_mrlen res_pdn res_cqn res_mrn res_cm_idn res_ctxn res_srqn
  min_range max_range stat_mode stat_res stat_auto_mode_mask stat_counter_id stat_hwcounter_entry_value
  stat_hwcounter_index stat_hwcounter_dynamic stat_opcounter_enabled
  frmr_pool_key_ats frmr_pool_key_access_flags frmr_pool_key_num_dma_blocks frmr_pool_queue_handles frmr_pool_max_in_use
  frmr_pool_in_use frmr_pools_aging_period frmr_pool_pinned_handles
`);

const TABLES: RegExp = oneOf(`
  res_summary res_qp res_cm_id res_cq res_mr res_pd res_ctx res_srq stat_counter stat_hwcounters frmr_pools
`);

/** What a memory region counts of on-demand paging. */
const PAGING_COUNTER: RegExp = oneOf(
  "page_faults page_faults_handled page_invalidations page_invalidations_handled page_prefetch",
);

const TEXT_RULES: Partial<Record<AttributeName, TextRule>> = {
  dev_name: DEVICE,
  parent_name: DEVICE,
  ndev_name: NETDEV,
  fw_version: standInUnless("models and versions of an unknown form", FIRMWARE_VERSION),
  res_kern_name: standInUnless("driver and module names", KERNEL_OWNER),
  res_subtype: standInUnless("models and versions of an unknown form", oneOf("DCT DCI REG_UMR SRD")),
  dev_protocol: keepIf(oneOf("ib opa iw roce usnic")),
  link_type: keepIf(oneOf("rxe siw")),
  res_summary_entry_name: keepIf(oneOf("pd cq qp cm_id mr ctx srq dmah comp_cntr")),
  stat_hwcounter_entry_name: (name) => isKnownCounter(name) || PAGING_COUNTER.test(name) ? name : undefined,
};

/** A row of these tables is of no use without its name. */
const ROW_NAMES: Partial<Record<AttributeName, AttributeName>> = {
  res_summary: "res_summary_entry_name",
  stat_hwcounters: "stat_hwcounter_entry_name",
};

const MEMORY_KEYS = "memory keys and virtual addresses";
const DROPPED_AS: Partial<Record<AttributeName, string>> = {
  res_rkey: MEMORY_KEYS,
  res_lkey: MEMORY_KEYS,
  res_iova: MEMORY_KEYS,
  res_local_dma_lkey: MEMORY_KEYS,
  res_unsafe_global_rkey: MEMORY_KEYS,
  driver: "drivers' own details",
  stat_hwcounter_entry_name: "counters of unknown names",
};

function redactSocketAddress(value: SocketAddress, standIns: StandIns): SocketAddress | undefined {
  if (value.family === "UNSPEC") return { family: "UNSPEC" };
  const address = "address" in value ? standIns.address(value.address) : undefined;
  if (address === undefined) return undefined;
  if (value.family === "INET") return { family: "INET", address, port: value.port };
  if (value.family === "INET6") return { family: "INET6", address, port: value.port, scope_id: value.scope_id };
  if (value.family !== "IB") return undefined;
  // The lower half of a service ID holds the port space and the port. The upper half can be anything.
  return { family: "IB", address, pkey: standIns.pkey(value.pkey), service_id: value.service_id & 0xffff_ffffn };
}

function redactRows(table: AttributeName, rows: readonly NldevAttributes[], standIns: StandIns): NldevAttributes[] {
  const name = ROW_NAMES[table];
  return rows.flatMap((row) => {
    const kept = redactAttributes(row, standIns);
    return name && name in row && !(name in kept) ? [] : [kept];
  });
}

function redactValue(name: AttributeName, value: unknown, standIns: StandIns): unknown {
  if (KEPT.test(name)) return value;
  if (TABLES.test(name)) return redactRows(name, value as NldevAttributes[], standIns);
  switch (name) {
    case "frmr_pool_key":
      return redactAttributes(value as NldevAttributes, standIns);
    case "node_guid":
    case "sys_image_guid":
      return standIns.addresses.guid(value as bigint);
    case "subnet_prefix":
      return standIns.addresses.subnetPrefix(value as bigint);
    case "res_src_addr":
    case "res_dst_addr":
      return redactSocketAddress(value as SocketAddress, standIns);
    case "frmr_pool_key_vendor_key":
    case "frmr_pool_key_kernel_vendor_key":
      // They tell one pool from another.
      return value === 0n ? value : BigInt(standIns.number("vendor keys", `${value}`));
    default:
      return typeof value === "string" ? TEXT_RULES[name]?.(value, standIns) : undefined;
  }
}

/** `attributes` must come from the core's decoder, which gives each attribute its own type. */
export function redactAttributes(attributes: NldevAttributes, standIns: StandIns): NldevAttributes {
  const kept: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(attributes) as [AttributeName, unknown][]) {
    if (value === undefined) continue;
    const redacted = redactValue(name, value, standIns);
    if (redacted === undefined) standIns.drop(DROPPED_AS[name] ?? "netlink attributes not known to be harmless");
    else kept[name] = redacted;
  }
  return kept;
}
