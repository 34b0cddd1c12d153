import { networkFamilies } from "../../src/protocol/schema/network-families.ts";
import { NETWORK_MESSAGES } from "../../src/protocol/schema/network-messages.ts";
import { layOut } from "../../src/protocol/schema/tlv.ts";

const FAMILIES = networkFamilies();
export const ETHTOOL_ID = 23;

function randomStruct(random, family, name) {
  const { members } = layOut(family.structs[name]);
  return Object.fromEntries(members.map(({ name, spec }) => [name, randomValue(random, family, spec)]));
}

function randomValue(random, family, spec, set, depth) {
  const several = (make) => Array.from({ length: spec.length ?? random.below(4) }, make);
  const element = () => randomValue(random, family, spec.element, set, depth);
  const nest = () => randomAttributes(random, family, spec.nested ?? set, depth + 1);
  if (spec.enum) return random.pick(Object.keys(family.enums[spec.enum]));
  if (spec.flags) {
    const width = Number(spec.type.slice(1));
    return Object.entries(family.enums[spec.flags]).filter(([, bit]) => bit < width && random.chance(0.3))
      .map(([name]) => name);
  }
  return {
    u8: () => random.below(256),
    u16: () => random.below(65536),
    u32: () => random.u32(),
    s32: () => random.u32() | 0,
    u64: () => random.bigint(64),
    uint: () => random.bigint(random.pick([20, 64])),
    s64: () => BigInt.asIntN(64, random.bigint(64)),
    flag: () => true,
    string: () => random.pick(["", "eth0", 'a "name"\n']),
    bytes: () => random.bytes(spec.length ?? 2 + random.below(9)),
    ip: () => random.pick([random.bytes(4).join("."), "2001:db8::7", "::"]),
    mac: () => Array.from(random.bytes(spec.length ?? 6), (byte) => byte.toString(16).padStart(2, "0")).join(":"),
    struct: () => randomStruct(random, family, spec.struct),
    packed: () => several(element),
    indexed: () => several(element),
    keyed: () => ({ [spec.key]: random.below(99), ...element() }),
    records: () => several(() => ({ ...randomStruct(random, family, spec.struct), ...nest() })),
    nest,
  }[spec.type]();
}

function randomAttributes(random, family, set, depth) {
  const attributes = {};
  const specs = Object.entries(family.sets[set]).filter(([, { type }]) => type !== "pad");
  const selectors = specs.map(([, { select }]) => select?.by);
  for (const [name, spec] of specs) {
    if (selectors.includes(name) || !random.chance(depth < 4 ? Math.min(0.7, 8 / specs.length) : 0)) continue;
    let way = spec;
    if (spec.select?.by) {
      attributes[spec.select.by] = random.pick(Object.keys(spec.select.cases));
      way = spec.select.cases[attributes[spec.select.by]];
    }
    const make = () => randomValue(random, family, way, set, depth);
    attributes[name] = spec.repeated ? Array.from({ length: 1 + random.below(3) }, make) : make();
  }
  if (random.chance(0.1)) attributes.unknown = [{ type: 500, data: random.bytes(random.below(9)) }];
  return attributes;
}

/** A valid message of route or generic netlink with any of the tables' commands and attributes. */
export function randomNetworkMessage(random) {
  const name = random.pick(["route", "route", "route", "nlctrl", "ethtool"]);
  const family = FAMILIES[name];
  const [command, spec] = random.pick(Object.entries(NETWORK_MESSAGES[name]));
  const common = { command, seq: random.u32(), port_id: random.u32(), ...random.chance(0.3) && { big_endian: true } };
  if (name === "route") {
    const header = randomStruct(random, family, spec.header);
    const set = spec.setByAddressFamily?.[family.enums.AddressFamily[Object.values(header)[0]]] ?? spec.set;
    return {
      ...common,
      family: 0,
      type: spec.number,
      flags: 1,
      header,
      attributes: randomAttributes(random, family, set, 0),
    };
  }
  const isRequest = spec.number !== undefined && (spec.reply === undefined || random.chance(0.5));
  return {
    ...common,
    family: 16,
    generic_family: name,
    type: name === "nlctrl" ? 16 : ETHTOOL_ID,
    flags: isRequest ? 1 : 0,
    header: { cmd: isRequest ? spec.number : spec.reply, version: 1 },
    attributes: randomAttributes(random, family, spec.set, 0),
  };
}
