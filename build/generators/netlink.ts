// Makes the core's netlink tables, the types of the messages, and the reader that builds objects.
import * as netlink from "../../src/protocol/schema/netlink.ts";
import { networkFamilies } from "../../src/protocol/schema/network-families.ts";
import {
  isDirectional,
  MAX_GENERIC_ID,
  NETWORK_MESSAGES,
  type NetworkFamilyName,
  NLCTRL_ID,
} from "../../src/protocol/schema/network-messages.ts";
import { ATTRIBUTES, COMMAND_SETS, COMMANDS, NLDEV } from "../../src/protocol/schema/nldev.ts";
import { constEnum, namesByValue, staticArray } from "./assembly.ts";
import { networkTypes, nldevTypes } from "./netlink-types.ts";
import { objectReader } from "./object-reader.ts";
import { TlvTables } from "./tlv.ts";

const FAMILIES = networkFamilies();
const FAMILY_NAMES = Object.keys(FAMILIES) as NetworkFamilyName[];
const SENDERS = { Any: 0, User: 1, Kernel: 2 } as const;

interface MessageRow {
  name: string;
  family: number;
  number: number;
  sender: number;
  /** 0 for any. */
  addressFamily: number;
  header: number;
  set: number;
}

/** The core takes the first row that fits, so those for one address family come before the general one. */
function messageRows(tables: TlvTables, familyName: NetworkFamilyName): MessageRow[] {
  const family = FAMILIES[familyName];
  const rows: MessageRow[] = [];
  for (const [name, spec] of Object.entries(NETWORK_MESSAGES[familyName])) {
    const header = tables.descriptor(family, spec.header, { type: "struct", struct: spec.header });
    const numbers = [[isDirectional(familyName) ? SENDERS.User : SENDERS.Any, spec.number], [
      SENDERS.Kernel,
      spec.reply,
    ]];
    for (const [sender, number] of numbers) {
      if (number === undefined) continue;
      for (const [addressFamily, set] of [...Object.entries(spec.setByAddressFamily ?? {}), ["0", spec.set]]) {
        rows.push({
          name,
          family: FAMILY_NAMES.indexOf(familyName),
          number,
          sender: sender!,
          addressFamily: Number(addressFamily),
          header,
          set: tables.setNumber(family, set),
        });
      }
    }
  }
  return rows;
}

function messageTables(rows: MessageRow[]): string {
  const { ctrl } = FAMILIES.nlctrl.sets;
  return [
    constEnum("Sender", SENDERS),
    constEnum("NetworkFamily", Object.fromEntries(FAMILY_NAMES.map((name, i) => [name, i]))),
    constEnum("Nlctrl", {
      Id: NLCTRL_ID,
      MaxId: MAX_GENERIC_ID,
      NewFamily: NETWORK_MESSAGES.nlctrl.NEWFAMILY.number!,
      FamilyId: ctrl.family_id.id,
      FamilyName: ctrl.family_name.id,
    }),
    staticArray("NETWORK_FAMILY_NAMES", "string", FAMILY_NAMES),
    staticArray("MESSAGE_FAMILIES", "u8", rows.map(({ family }) => family)),
    staticArray("MESSAGE_NUMBERS", "u8", rows.map(({ number }) => number)),
    staticArray("MESSAGE_SENDERS", "u8", rows.map(({ sender }) => sender)),
    staticArray("MESSAGE_ADDRESS_FAMILIES", "u8", rows.map(({ addressFamily }) => addressFamily)),
    staticArray("MESSAGE_HEADERS", "u16", rows.map(({ header }) => header)),
    staticArray("MESSAGE_SETS", "u8", rows.map(({ set }) => set)),
  ].join("");
}

function protocolNumbers(): string {
  return [
    constEnum("Netlink", {
      Route: netlink.NETLINK_ROUTE,
      Generic: netlink.NETLINK_GENERIC,
      Rdma: netlink.NETLINK_RDMA,
    }),
    constEnum("Client", {
      PortMapper: netlink.PORT_MAPPER_CLIENT,
      LocalService: netlink.LOCAL_SERVICE_CLIENT,
      Nldev: netlink.NLDEV_CLIENT,
    }),
    constEnum("MessageFlag", {
      Request: netlink.NLM_F_REQUEST,
      Dump: netlink.NLM_F_DUMP,
      Capped: netlink.NLM_F_CAPPED,
      ExtendedAck: netlink.NLM_F_ACK_TLVS,
    }),
    constEnum("Control", netlink.CONTROL_MESSAGES),
    constEnum("ExtendedAck", netlink.EXTENDED_ACK),
    constEnum("AddressFamily", netlink.ADDRESS_FAMILIES),
    staticArray("CONTROL_NAMES", "string", namesByValue(netlink.CONTROL_MESSAGES)),
    staticArray("EXTENDED_ACK_NAMES", "string", namesByValue(netlink.EXTENDED_ACK)),
    staticArray("LOCAL_SERVICE_NAMES", "string", netlink.LOCAL_SERVICE_OPERATIONS),
    staticArray("LOCAL_SERVICE_HEADER_SIZES", "u8", netlink.LOCAL_SERVICE_HEADER_SIZES),
    staticArray("PORT_MAPPER_NAMES", "string", netlink.PORT_MAPPER_OPERATIONS),
    staticArray("ERRNO_NAMES", "string", Object.keys(netlink.ERRNO)),
    staticArray("ERRNO_NUMBERS", "u16", Object.values(netlink.ERRNO)),
  ].join("");
}

function nldevTables(tables: TlvTables): string {
  const commandNames = namesByValue(COMMANDS);
  return [
    constEnum("Attribute", Object.fromEntries(Object.entries(ATTRIBUTES).map(([name, { id }]) => [name, id]))),
    `export const NLDEV_SET: u32 = ${tables.setNumber(NLDEV, "common")};\n`,
    `export const TUNED_SET_COUNT: u32 = ${tables.setCount};\n`,
    `export const TUNED_DESCRIPTOR_COUNT: u32 = ${tables.descriptors.length};\n`,
    staticArray("COMMAND_NAMES", "string", commandNames),
    staticArray(
      "COMMAND_SETS",
      "u8",
      commandNames.map((name) => tables.setNumber(NLDEV, COMMAND_SETS[name] ?? "common")),
    ),
  ].join("");
}

export function generateNetlink(): Record<string, string> {
  const tables = new TlvTables();
  // nldev comes first: only its sets and descriptors get the tuned path, whose tables take time to fill.
  tables.add(NLDEV);
  const nldev = nldevTables(tables);
  const reader = objectReader(tables.descriptors, NLDEV);
  for (const family of Object.values(FAMILIES)) tables.add(family);
  const rows = FAMILY_NAMES.flatMap((name) => messageRows(tables, name));
  const tlv = tables.source(rows.map(({ name }) => name));
  return {
    "assembly/generated/netlink.ts": protocolNumbers() + nldev + messageTables(rows) + tlv,
    "src/protocol/generated/nldev.ts": nldevTypes(),
    "src/protocol/generated/network.ts": networkTypes(FAMILIES),
    "src/protocol/generated/read-members.ts": reader,
  };
}
