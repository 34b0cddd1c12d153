import { ATTRIBUTES, COMMAND_SETS, COMMANDS, ENUMS, NLDEV } from "../../src/protocol/schema/nldev.ts";

const ENTRIES = Object.values(ATTRIBUTES).map(({ entry }) => entry);
const NAMES = Object.keys(ATTRIBUTES).filter((name) => !ENTRIES.includes(name));
const TEXTS = ["", "mlx5_0", 'quote " and \\', "\t\n\x1b\x7f\u0085", "ünï😀", "\ufeffmarked", "x".repeat(70)];

function randomAddress(random) {
  const port = random.below(65536), gid = random.pick(["::", "fe80::1", "2001:db8:0:1:2:3:4:5", "::ffff:192.0.2.7"]);
  return random.pick([
    { family: "UNSPEC" },
    { family: "INET", address: random.bytes(4).join("."), port },
    { family: "INET6", address: gid, port },
    { family: "INET6", address: gid, port, scope_id: 1 + random.below(99) },
    { family: "IB", address: gid, pkey: port, service_id: random.bigint(64) },
    { family: 40, data: random.bytes(random.below(9)) },
  ]);
}

function randomValue(random, spec, set, depth) {
  const several = (make) => Array.from({ length: random.below(4) }, make);
  const enumName = spec.enum;
  if (enumName) return random.chance(0.2) ? 200 : random.pick(Object.keys(ENUMS[enumName]));
  return {
    u8: () => random.below(256),
    u32: () => Number(random.bigint(32)),
    s32: () => random.u32() | 0,
    u64: () => random.bigint(64),
    s64: () => BigInt.asIntN(64, random.bigint(64) * random.pick([1n, -1n])),
    string: () => random.pick(TEXTS),
    bytes: () => random.bytes(random.below(40)),
    sockaddr: () => randomAddress(random),
    nest: () => randomAttributes(random, set, depth + 1),
    table: () => several(() => randomAttributes(random, spec.nested, depth + 1)),
    driver: () =>
      several(() => {
        const type = random.pick(["string", "u32", "s32", "u64", "s64"]), key = random.pick(TEXTS);
        return { key, type, ...random.chance(0.3) && { print_type: "HEX" }, value: randomValue(random, { type }) };
      }),
  }[spec.type]();
}

function randomAttributes(random, set, depth) {
  const attributes = {};
  for (let left = random.below(depth < 3 ? 12 : 2); left > 0; left--) {
    const name = random.pick(NAMES);
    attributes[name] = randomValue(random, NLDEV.sets[set][name], set, depth);
  }
  if (random.chance(0.1)) {
    attributes.unknown = [{ type: 500 + random.below(9000), data: random.bytes(random.below(9)) }];
  }
  return attributes;
}

/** A valid nldev message with any of the table's commands and attributes. */
export function randomNldevMessage(random) {
  const command = random.pick(Object.keys(COMMANDS));
  return {
    command,
    seq: random.u32(),
    flags: random.below(65536),
    port_id: random.u32(),
    ...random.chance(0.3) && { big_endian: true },
    attributes: randomAttributes(random, COMMAND_SETS[command] ?? "common", 0),
  };
}
