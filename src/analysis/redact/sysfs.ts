// The sysfs files that a redacted recording may hold. A file is dropped unless both its path and its text are known.
import { parseIpv6 } from "../../base/text/address.ts";
import { ERRNO } from "../../protocol/schema/netlink.ts";
import type { SysfsFiles } from "../../sources/source.ts";
import { DRIVER_NAME, FIRMWARE_VERSION, isKnownCounter, NUMBER, oneOf, PCI_ADDRESS, VENDOR_PART } from "./harmless.ts";
import { keepIf, NETDEV, type StandIns, standInUnless, type TextRule } from "./stand-ins.ts";

/** sysfs writes GUIDs and GIDs in groups of four digits. */
function inGroups(hex: string): string {
  return hex.match(/..../g)!.join(":");
}

const GUID: TextRule = (text, { addresses }) => {
  if (!/^[\da-f]{4}(:[\da-f]{4}){3}$/.test(text)) return undefined;
  return inGroups(addresses.guid(BigInt(`0x${text.replaceAll(":", "")}`)).toString(16).padStart(16, "0"));
};

const GID: TextRule = (text, { addresses }) => {
  const gid = parseIpv6(text);
  return gid && inGroups(Array.from(addresses.gid(gid), (byte) => byte.toString(16).padStart(2, "0")).join(""));
};

const UEVENT_LINE = /^(PCI_CLASS=[\dA-F]{5,6}|PCI_(SUBSYS_)?ID=[\dA-F]{4}:[\dA-F]{4})$/;

const UEVENT: TextRule = (text) => {
  const isHarmless = (line: string): boolean =>
    UEVENT_LINE.test(line) || (line.startsWith("DRIVER=") && DRIVER_NAME.test(line.slice("DRIVER=".length))) ||
    (line.startsWith("PCI_SLOT_NAME=") && PCI_ADDRESS.test(line.slice("PCI_SLOT_NAME=".length)));
  return text.split("\n").filter(isHarmless).join("\n");
};

const PKEY: TextRule = (text, standIns) =>
  /^0x[\da-f]{4}$/.test(text) ? `0x${standIns.pkey(Number(text)).toString(16).padStart(4, "0")}` : undefined;

const BOOT_ID: TextRule = (text, standIns) =>
  `00000000-0000-0000-0000-${standIns.number("boot IDs", text).toString(16).padStart(12, "0")}`;

/** The kernel's names for the errors of PCIe's AER. */
const AER_CAUSE = oneOf(`
  TOTAL_ERR_(?:COR|FATAL|NONFATAL) RxErr BadTLP BadDLLP Rollover Timeout NonFatalErr CorrIntErr HeaderOF Undefined DLP SDES
  TLP FCP CmpltTO CmpltAbrt UnxCmplt RxOF MalfTLP ECRC UnsupReq ACSViol UncorrIntErr BlockedTLP AtomicOpBlocked
  TLPBlockedErr PoisonTLPBlocked DMWrReqBlocked IDECheck MisIDETLP PCRC_CHECK TLPXlatBlocked
`);

const AER_COUNTS: TextRule = (text) =>
  text.split("\n").filter((line) => AER_CAUSE.test(/^(\S+) \d{1,20}$/.exec(line)?.[1] ?? "")).join("\n");

const NUMERIC: TextRule = keepIf(NUMBER);
const COUNTER: TextRule = keepIf(/^(\d{1,20}|N\/A \(no PMA\)|)$/);
const PCIE_SPEED: TextRule = keepIf(/^([\d.]{1,5} GT\/s( PCIe)?|Unknown( speed)?)$/);
const PORT_STATE = /^\d: (NOP|DOWN|INIT|ARMED|ACTIVE|ACTIVE_DEFER|UNKNOWN)$/;
const PHYSICAL_STATE =
  /^\d: (Sleep|Polling|Disabled|PortConfigurationTraining|LinkUp|LinkErrorRecovery|Phy Test|<unknown>)$/;
const PCI = String.raw`(?:device|pci/\d{1,2})`;
const PORT = String.raw`ports/\d{1,4}`;

/** Each row has the patterns of some paths, and the rule for their text. */
const FILE_RULES: readonly [RegExp, TextRule][] = ([
  ["node_guid sys_image_guid", GUID],
  ["node_desc", standInUnless("device descriptions", /^(rxe|Software iWARP stack)$/)],
  ["node_type", keepIf(/^\d: (CA|RNIC|switch|router|usNIC|usNIC UDP|unspecified|<unknown>)$/)],
  ["fw_ver", standInUnless("models and versions of an unknown form", FIRMWARE_VERSION)],
  ["board_id hca_type", standInUnless("models and versions of an unknown form", VENDOR_PART)],
  ["hw_rev", keepIf(/^(0x)?[\da-fA-F]{1,4}$/)],
  [`device device/physfn ${PCI}/address`, keepIf(PCI_ADDRESS)],
  ["device/driver", standInUnless("driver and module names", DRIVER_NAME)],
  ["device/uevent", UEVENT],
  [`${PCI}/(?:vendor|device|numa_node|current_link_width|max_link_width)`, NUMERIC],
  [`${PCI}/(?:current|max)_link_speed`, PCIE_SPEED],
  [`${PCI}/aer_dev_(?:correctable|fatal|nonfatal)`, AER_COUNTS],
  [`${PCI}/acs_control`, keepIf(/^(none|0x[\da-f]{1,4})$/)],
  [`${PORT}/pkeys/\\d{1,5}`, PKEY],
  ["boot_id", BOOT_ID],
  [`parent ${PORT}/netdev ${PORT}/bond ${PORT}/gid_attrs/ndevs/\\d{1,5}`, NETDEV],
  [`${PORT}/(?:cap_mask|lid|lid_mask_count|sm_lid|sm_sl|netdev_mtu|bond_speed|netdev_carrier_down_count)`, NUMERIC],
  [`${PORT}/state`, keepIf(PORT_STATE)],
  [`${PORT}/phys_state`, keepIf(PHYSICAL_STATE)],
  [`${PORT}/link_layer`, keepIf(oneOf("InfiniBand Ethernet Unknown"))],
  [`${PORT}/rate`, keepIf(/^[\d.]{1,6} Gb\/sec( \(\d{1,2}X( [SDQFEHNX]DR(10)?)?\))?$/)],
  [`${PORT}/gids/\\d{1,5}`, GID],
  [`${PORT}/gid_attrs/types/\\d{1,5}`, keepIf(/^(IB\/RoCE v1|RoCE v2)$/)],
  ["uverbs", keepIf(/^(uverbs\d{1,5})?$/)],
  ["dev open", keepIf(oneOf("host private ok"))],
  // A folder that could not be listed has an error, and never text.
  [`ports ${PORT} ${PORT}/gids (?:${PORT}/)?(?:counters|counters_ext|hw_counters|diag_counters)/\\*`, () => undefined],
] satisfies [string, TextRule][]).map(([paths, rule]) => [oneOf(paths), rule]);

const COUNTER_PATH = new RegExp(`^(?:${PORT}/)?(?:(?:counters|counters_ext|hw_counters|diag_counters)/(.+)|(cm_.+))$`);

/** The only paths that hold a name. */
const NETDEV_PATH = /^net\/([^/]+)\/(flags|carrier_up_count|carrier_down_count)$/;

function ruleFor(path: string): TextRule | undefined {
  if (NETDEV_PATH.test(path)) return NUMERIC;
  const [, counter, cmCounter] = COUNTER_PATH.exec(path) ?? [];
  if (isKnownCounter(counter ?? cmCounter ?? "")) return COUNTER;
  return FILE_RULES.find(([paths]) => paths.test(path))?.[1];
}

export class SysfsRedactor {
  readonly #standIns: StandIns;
  readonly #rules = new Map<string, TextRule | undefined>();
  /** A reading in which nothing changed has the same object as the one before. */
  readonly #redacted = new WeakMap<SysfsFiles, SysfsFiles>();

  constructor(standIns: StandIns) {
    this.#standIns = standIns;
  }

  redact(files: SysfsFiles): SysfsFiles {
    const known = this.#redacted.get(files);
    if (known) return known;
    const kept: SysfsFiles = {};
    for (const [path, value] of Object.entries(files)) {
      const redacted = this.#redactFile(path, value);
      if (redacted === undefined) continue;
      const [, netdev, file] = NETDEV_PATH.exec(path) ?? [];
      kept[netdev === undefined ? path : `net/${this.#standIns.netdev(netdev)}/${file}`] = redacted;
    }
    this.#redacted.set(files, kept);
    return kept;
  }

  #redactFile(path: string, value: SysfsFiles[string]): SysfsFiles[string] | undefined {
    if (!this.#rules.has(path)) this.#rules.set(path, ruleFor(path));
    const rule = this.#rules.get(path);
    if (!rule) {
      return this.#standIns.drop(
        COUNTER_PATH.test(path) ? "counters of unknown names" : "sysfs files of unknown names",
      );
    }
    if (typeof value !== "string") return { error: isErrorName(value.error) ? value.error : "EIO" };
    return rule(value, this.#standIns) ?? this.#standIns.drop("sysfs files with text of an unknown form");
  }
}

export function isErrorName(text: string): boolean {
  return Object.hasOwn(ERRNO, text) || /^E(ISDIR|NOTDIR|LOOP)$/.test(text);
}
