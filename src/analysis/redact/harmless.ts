// The text that is known to tell nothing of a site: it comes from the kernel, a driver or a vendor.
import { DRIVER_TABLES } from "../../protocol/schema/counters/drivers.ts";
import { CM_ROWS, EXTENDED_FILES, PMA_ROWS } from "../../protocol/schema/counters/standard.ts";

/** A pattern for text that is wholly one of `alternatives`, which are themselves patterns, separated by spaces. */
export function oneOf(alternatives: string): RegExp {
  return new RegExp(`^(?:${alternatives.trim().split(/\s+/).join("|")})$`);
}

/** What udev puts after `ib`, `roce` or `en` to name a card by its slot. Its names by GUID or MAC do not match. */
const SLOT = String
  .raw`(?:P\d{1,5})?(?:o\d{1,5}|s\d{1,3}|p\d{1,3}s\d{1,3})(?:f\d{1,3})?(?:np\d|d\d{1,2})?(?:v\d{1,3})?`;

export const DEVICE_NAME: RegExp = oneOf(String.raw`
  (?:mlx[45]_(?:bond_)?|rxe|siw|smi|efa_|irdma|bnxt_re(?:_bond)?|hns_(?:bond_)?|erdma_|mana_|ionic_|hfi1_|qib|qedr)\d{1,4}
  (?:cxgb4_|mthca|ocrdma|usnic_|vmw_pvrdma)\d{1,4} (?:ib|roce|iw|opa|rdma)${SLOT}
`);

export const NETDEV_NAME: RegExp = oneOf(String.raw`
  lo (?:(?:eth|ib|bond|team|br|veth|dummy|tun|tap|vlan|vrf|net)\d{1,4}|(?:en|ib)${SLOT})(?:\.\d{1,4})?
`);

export const DRIVER_NAME: RegExp = oneOf(`
  mlx[45]_(?:core|ib|en) mlx5_core\\.(?:sf|rdma|eth) efa ena ice i40e idpf irdma bnxt_en bnxt_re hns3 hns_roce erdma mana
  mana_ib ionic ionic_rdma hfi1 ib_qib qede qedr cxgb4 iw_cxgb4 ib_mthca be2net enic vmw_pvrdma virtio_net virtio-pci
  e1000e? igb ixgbe veth rxe rdma_rxe siw pcieport
`);

/** The kernel's own users of RDMA. */
export const KERNEL_OWNER: RegExp = oneOf(`
  ib_core ib_cm ib_mad ib_ipoib ib_iser ib_isert ib_srp ib_srpt ib_uverbs ib_umad iw_cm rdma_cm rdma_ucm rpcrdma nvme_rdma
  nvmet_rdma rds_rdma smc cifs ksmbd 9pnet_rdma rtrs_(?:core|client|server) ko2iblnd mlx[45]_ib rdma_rxe siw bnxt_re irdma
`);

export const PCI_ADDRESS = /^[\da-f]{4,5}:[\da-f]{2}:[\da-f]{2}\.[0-7]$/;
export const FIRMWARE_VERSION = /^(\d{1,5}(\.\d{1,5}){1,4})?$/;
/** Such as `MT4129`, or a PSID such as `MT_0000000838`. */
export const VENDOR_PART = /^(MT\d{4,5}|(MT_|DEL|HPE|HP_|LNV|IBM|NVD|ORC|MSF|SM_|CIS)\d{10}|0x[\da-f]{4})$/;
export const NUMBER = /^(-?\d{1,20}|0x[\da-f]{1,8})$/;

/** The start of a kernel's release, up to the first word that a distribution did not put there. */
export const KERNEL_RELEASE =
  /^\d+\.\d+([-+._](\d{1,4}|(rc|deb|el|fc|amzn|bpo)\d{0,4}|amd64|arm64|x86_64|aarch64|64k|generic|default|cloud|nvidia|aws|azure|gcp|oracle|rt)(?![a-z\d]))*/;

export function isKnownCounter(name: string): boolean {
  const tables = [PMA_ROWS, EXTENDED_FILES, CM_ROWS];
  return name === "lifespan" || tables.some((rows) => Object.hasOwn(rows, name)) ||
    DRIVER_TABLES.some(({ rows }) => Object.hasOwn(rows, name));
}
