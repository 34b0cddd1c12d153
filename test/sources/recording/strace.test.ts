import { suite } from "uvu";
import * as assert from "uvu/assert";
import { toHex } from "../../../src/base/text/escape.ts";
import { devices, event } from "../replay/script.ts";
import { cli, jsonLines } from "../../support/cli.ts";
import { fixture } from "../../support/fixtures.ts";

const test = suite("strace logs");

const LOG = new TextDecoder().decode(fixture("recordings/rdma-res-show-qp.strace"));
const decode = (stdin) => cli(["decode", "-j", "-"], { stdin });
const messages = async (log) => jsonLines((await decode(log)).stdout);
const untimed = (list) => list.map((message) => ({ ...message, time: null }));

function dump(bytes) {
  const rows = toHex(bytes).match(/.{1,32}/g).map((row) => row.replace(/../g, "$& ").replace(/^.{24}/, "$& "));
  return rows.map((row, i) => ` | ${(16 * i).toString(16).padStart(5, "0")}  ${row.padEnd(50)}ab cd ef 01 23 4 |`).join(
    "\n",
  );
}

test("a log as people save it gives the same messages", async () => {
  const expected = await messages(LOG);
  assert.is(expected.length, 16);
  const variants = [
    `\ufeff${LOG.replaceAll("\n", "\r\n")}`,
    `# from node07\n\n${LOG.replaceAll("\n", "\n\n")}`,
    LOG.toUpperCase(),
    new Uint8Array(Uint16Array.from(`\ufeff${LOG}`, (character) => character.charCodeAt(0)).buffer),
    LOG.trimEnd(),
    LOG.replace(/^182 +/gm, "[pid   182] "),
    LOG.replace(/^182 +/gm, ""),
    LOG.replace(/^182/gm, "182<rdma>"),
    LOG.replace(/<NETLINK:\[\d+\]>/g, ""),
    LOG.replace(/<NETLINK:\[\d+\]>/g, "<NETLINK:[RDMA:182]>"),
    LOG.replace(/^.*socket\(.*\n/gm, ""),
  ];
  for (const [i, variant] of variants.entries()) assert.equal(await messages(variant), expected, `variant ${i}`);
  assert.equal(await messages(LOG.replace(/ \d{10}\.\d+/g, "")), untimed(expected));
  async function* byteByByte() {
    for (const byte of new TextEncoder().encode(LOG)) yield Uint8Array.of(byte);
  }
  assert.equal(await messages(byteByByte()), expected);
});

test("calls that other threads interrupt, peeks, failures and other sockets", async () => {
  const [request, reply, done] = devices("a"), rename = event("RENAME", { dev_index: 0, dev_name: "b" });
  const log = `7 23:59:58.000000 socket(AF_NETLINK, SOCK_RAW|SOCK_CLOEXEC, NETLINK_RDMA) = 3
7 23:59:58.500000 sendto(3, "", 16, 0, NULL, 0 <unfinished ...>
8 23:59:58.600000 sendto(4<TCP:[1.1.1.1:1->2.2.2.2:2]>, "", 16, 0, NULL, 0) = 16
${dump(request)}
7 23:59:58.700000 <... sendto resumed>) = 16
${dump(request)}
7 23:59:59.000000 recvfrom(3, "", 99, MSG_PEEK, NULL, NULL) = ${reply.length}
${dump(reply)}
7 23:59:59.100000 recvfrom(3,  <unfinished ...>
8 23:59:59.200000 --- SIGCHLD {si_signo=SIGCHLD} ---
7 23:59:59.300000 <... recvfrom resumed>"", 99, 0, NULL, NULL) = ${reply.length}
${dump(reply)}
7 23:59:59.400000 read(3, "", 99) = 20
${dump(done)}
7 23:59:59.500000 recvmsg(3, {msg_namelen=12}, 0) = -1 EAGAIN (Resource temporarily unavailable)
7 00:00:01.000000 recvmsg(3, {msg_namelen=12}, 0) = ${rename.length} <2.000000>
 * ${rename.length} bytes in buffer 0
${dump(rename)}
7 00:00:04.000000 read(3, "text of a file, now that it is closed", 99) = 37
`;
  assert.equal((await messages(log)).map(({ command, time }) => `${command} ${time.slice(9, 21)}`), [
    "GET 1T23:59:58.5",
    "GET 1T23:59:59.3",
    "DONE 1T23:59:59.4",
    "MONITOR 2T00:00:03.0",
  ]);
});

test("the missing option is named", async () => {
  const without = (call) => LOG.replace(new RegExp(`(${call}\\(.*\\n)( [|*].*\\n)+`, "g"), "$1");
  const cases = [
    [without("recvmsg"), "recvmsg at line 4: it was made without `-e read=all`"],
    [without("sendto"), "sendto at line 2: it was made without `-e write=all`"],
    [LOG.split("\n").filter((line) => line.includes("socket(")).join("\n"), "lacks the calls that use it"],
  ];
  for (const [log, message] of cases) {
    const { code, stderr } = await decode(log);
    assert.is(code, 1);
    assert.match(stderr, message);
  }
});

test("a log that is cut short gives what came before", async () => {
  const { code, stdout, stderr } = await decode(LOG.split("\n").slice(0, 18).join("\n"));
  assert.equal([code, jsonLines(stdout).length], [1, 2]);
  assert.match(stderr, "cut short at frame 3: recvmsg at line 14 has 48 of its 116 bytes");
});

test.run();
