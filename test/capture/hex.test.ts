import { test } from "uvu";
import * as assert from "uvu/assert";
import { parseHex } from "../../src/capture/hex/parse.ts";
import { toHex } from "../../src/base/text/escape.ts";
import { cli, jsonLines } from "../support/cli.ts";
import { datagram, ethernet, ipv4, localRoute, mad, udp } from "../support/fabric.ts";
import { fixturePath } from "../support/fixtures.ts";
import { seeded } from "../support/random.ts";
import { big, fromHex, join, little, netlinkPacket, utf8 } from "../support/wire.ts";

const chunks = (bytes, size) =>
  Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) => bytes.slice(i * size, (i + 1) * size));
const groups = (bytes, size, gap = " ") => chunks(bytes, size).map(toHex).join(gap);
const ascii = (bytes) => String.fromCharCode(...bytes.map((byte) => byte < 32 || byte > 126 ? 46 : byte));
const offset = (number, digits) => number.toString(16).padStart(digits, "0");
const rows = (bytes, format) => chunks(bytes, 16).map((row, i) => format(row, 16 * i)).join("\n");
const halves = (row, part, gap) => chunks(row, 8).map(part).join(gap);
const items = (row) => Array.from(row, (byte) => `0x${offset(byte, 2)},`).join(" ");

function hexdump(bytes) {
  const lines = chunks(bytes, 16).map((row, i, all) =>
    i > 0 && toHex(row) === toHex(all[i - 1])
      ? "*"
      : `${offset(16 * i, 8)}  ${halves(row, (half) => groups(half, 1), "  ").padEnd(48)}  |${ascii(row)}|`
  );
  return [...lines.filter((line, i) => line !== "*" || lines[i - 1] !== "*"), offset(bytes.length, 8)].join("\n");
}

const LAYOUTS = {
  "plain digits": toHex,
  "xxd -p": (bytes) => groups(bytes, 30, "\n"),
  "bytes with spaces": (bytes) => rows(bytes, (row) => groups(row, 1)),
  "bytes with colons": (bytes) => groups(bytes, 1, ":"),
  "xxd": (bytes) => rows(bytes, (row, at) => `${offset(at, 8)}: ${groups(row, 2).padEnd(39)}  ${ascii(row)}`),
  "xxd -g 1": (bytes) => rows(bytes, (row, at) => `${offset(at, 8)}: ${groups(row, 1).padEnd(47)}  ${ascii(row)}`),
  "hexdump -C": hexdump,
  "od -A x -t x1z": (bytes) =>
    rows(bytes, (row, at) => `${offset(at, 6)} ${groups(row, 1).padEnd(47)}  >${ascii(row)}<`),
  "Wireshark": (bytes) => rows(bytes, (row, at) => `${offset(at, 4)}   ${groups(row, 1).padEnd(47)}   ${ascii(row)}`),
  "Wireshark without text": (bytes) => rows(bytes, (row, at) => `${offset(at, 4)}   ${groups(row, 1)}`),
  "Wireshark's byte pane": (bytes) =>
    rows(
      bytes,
      (row, at) =>
        `${offset(at, 4)}  ${halves(row, (half) => groups(half, 1), "  ").padEnd(48)}   ${halves(row, ascii, " ")}`,
    ),
  "tcpdump -x": (bytes) =>
    "22:13:20.000000 IP 10.0.0.1.50000 > 10.0.0.2.4791: UDP, length 40\n" +
    rows(bytes, (row, at) => `\t0x${offset(at, 4)}:  ${groups(row, 2)}`),
  "strace": (bytes) =>
    rows(bytes, (row, at) => ` | ${offset(at, 5)}  ${groups(row, 1).padEnd(47)}  ${ascii(row).padEnd(16)} |`),
  "perfquery's groups": (bytes) => rows(bytes, (row) => groups(row, 2)),
  "xxd -i": (bytes) =>
    `unsigned char m_bin[] = {\n${rows(bytes, items)}\n};\nunsigned int m_bin_len = ${bytes.length};`,
  "Wireshark's C array": (bytes) =>
    `/* Frame (${bytes.length} bytes) */\nstatic const unsigned char pkt1[${bytes.length}] = {\n` +
    `${rows(bytes, (row) => `${items(row)} /* ${ascii(row).replaceAll("*", ".")} */`)}\n};`,
  "an escaped string": (bytes) => rows(bytes, (row) => `"\\x${groups(row, 1, "\\x")}" \\`),
};

const SAVINGS = [
  (text) => text,
  (text) => `\ufeff${text.replaceAll("\n", "\r\n")}\r\n`,
  (text) => `# pasted from 0a { host\n\n${text.replaceAll("\n", "\n\n// more\n")}\n\n`,
  (text) => text.toUpperCase(),
  (text) => text.replace(/ +$/gm, ""),
];

for (const [name, layout] of Object.entries(LAYOUTS)) {
  test(`reads ${name}, however it was saved`, () => {
    const random = seeded(name.length);
    // Text that could pass for digits, comments or braces is the hard case.
    const alphabets = [utf8("0123abcdef  "), utf8("#/*{}|;: <>ab"), [0], [0, 0, 0, 0, 0, 0, 1], random.bytes(200)];
    for (let round = 0; round < 300; round++) {
      const alphabet = random.pick(alphabets),
        bytes = new Uint8Array(4 + random.below(80)).map(() => random.pick(alphabet));
      const text = random.pick(SAVINGS)(layout(bytes));
      assert.equal(parseHex(text).map(toHex), [toHex(bytes)], text);
    }
  });
}

test("comments may follow the bytes, and an edited byte wins over its text", () => {
  assert.equal(parseHex("01 02 # three\n03 /* 04 */ 05 // 06"), [fromHex("01020305")]);
  assert.equal(parseHex("0000  41 42 43 44  # header\n0004  45 ff        EF"), [fromHex("41424344 45ff")]);
});

test("wrong or ambiguous text is refused by its line", () => {
  const refusals = [
    ["0104\n\n01 0", /Line 3 .*"0" has an odd number/],
    ["# mad\n01 0g", /Line 2 .*"0g" is not hexadecimal/],
    ["0000  01 02\n0010  03 04", /Line 2 .*offset is 0x10, but the lines before end at 0x2/],
    ["0000  01 02\n03 04", /Line 2 .*no offset/],
    ["0000  01 02 03 04 05 06 07 08  09 0x 0b", /Line 1 .*"0x" is not whole bytes/],
    ["0000  01 02\n*", /Line 2 .*how often \* repeats/],
    ["0000  01 02\n*\nffffffffff", /Line 3 .*past 16 MiB/],
    ["01 02\n*\n03", /Line 2 .*how many lines it hides/],
    ["0104 01 01", /Line 1 .*offset or data/],
    ["0000000 0401 0101 0000", /Line 1 .*16-bit words/],
    ["00000000: 64636261 68676665  abcdefgh", /Line 1 .*little-endian/],
    ["x = {\n1,\n16 }", /Line 3 .*decimal or hexadecimal/],
    ["0x0104, 0x0101", /Line 1 .*byte order/],
    ["\n# nothing\n", /no hexadecimal bytes/],
  ];
  for (const [text, message] of refusals) assert.throws(() => parseHex(text), message, text);
});

const decode = async (stdin, ...args) => jsonLines((await cli(["decode", "-j", "--hex", ...args], { stdin })).stdout);
const NAME = (order) => order.nldev(1, order.string(2, "rxe0"));

test("netlink of either byte order is told from a MAD, bare or in its packet", async () => {
  for (const bytes of [NAME(little), NAME(big), netlinkPacket(NAME(little))]) {
    assert.is((await decode(hexdump(bytes)))[0].attributes.dev_name, "rxe0");
  }
  const packet = datagram(mad());
  for (
    const bytes of [mad(), ethernet(0x0800, ipv4(udp(packet))), localRoute(packet), join(new Uint8Array(64), mad())]
  ) {
    const [{ attribute_name, time, error }] = await decode(hexdump(bytes));
    assert.equal([attribute_name, time, error], ["PortCounters", null, undefined]);
  }
});

test("the dump can be arguments, or UTF-16", async () => {
  assert.is((await decode("", ...groups(mad(), 2).split(" ")))[0].tid, "0x0000000000000007");
  assert.is((await decode("", toHex(NAME(little))))[0].command, "GET");
  assert.is((await decode(join(0xff, 0xfe, [...utf8(toHex(mad()))].flatMap((byte) => [byte, 0]))))[0].class, 4);
});

test("the whole output of perfquery -dd gives its four MADs, without the unannounced counters", async () => {
  const messages = await decode("", fixturePath("mad/perfquery-dd.txt"));
  assert.equal(messages.map(({ frame, method }) => [frame, method]), [[1, 1], [2, 0x81], [3, 1], [4, 0x81]]);
  assert.equal([messages[3].fields.PortXmitData, messages[3].fields.QP1Dropped], [936, undefined]);
});

test("part of a message is decoded with its error, and anything else is refused", async () => {
  assert.is((await decode(toHex(mad().subarray(0, 70))))[0].error.code, "bad_length");
  assert.is((await decode(toHex(NAME(little).subarray(0, 20))))[0].error.code, "bad_length");
  const refusal = async (stdin, ...args) => (await cli(["decode", "--hex", ...args], { stdin })).stderr;
  assert.match(await refusal("deadbeef"), "neither a netlink length nor a MAD's header");
  assert.match(await refusal(toHex(join(mad(), 1, 2))), "258 bytes start like a MAD");
  assert.match(await refusal("", fixturePath("mad/roce-pma.pcap")), "leave out --hex");
  assert.match(await refusal("", "missing.txt"), "no such file");
  assert.match(await refusal("", "--summary"), "does not go with --hex");
});

test.run();
