import { test } from "uvu";
import * as assert from "uvu/assert";
import { toHex } from "../../../src/base/text/escape.ts";
import { cli, jsonLines } from "../../support/cli.ts";
import { fixturePath } from "../../support/fixtures.ts";
import { captureOf, Op, pauseFrame, roceFrame, roceIp, TUNNELS } from "../../support/made-up-traffic.ts";

const WRITE = { opcode: Op.writeOnly, qp: 9, psn: 7, payload: 61, length: 61, asks: true };
const ACK = { opcode: Op.ack, from: 2, to: 1, qp: 5, psn: 7 };

const decode = async (stdin, ...args) => jsonLines((await cli(["decode", "-j", ...args, "-"], { stdin })).stdout);

test("data packets are listed only when asked for, and --qp keeps those to one QP", async () => {
  const capture = captureOf([WRITE, ACK]);
  assert.equal(await decode(capture), []);
  assert.equal((await decode(capture, "--packets")).map(({ frame }) => frame), [1, 2]);
  assert.equal((await decode(capture, "--qp", "5")).map(({ opcode_name }) => opcode_name), ["RC_ACKNOWLEDGE"]);
  assert.equal((await decode(capture, "--packets", "--until", "+0s")).map(({ frame }) => frame), [1]);
});

test("an opcode has its extension headers, and the payload is what remains", async () => {
  for (
    const [opcode, names] of [
      [0x05, "immdt"],
      [0x0b, "reth immdt"],
      [0x10, "aeth"],
      [0x12, "aeth atomicacketh"],
      [0x13, "atomiceth"],
      [0x17, "ieth"],
      [0x2a, "reth"],
      [0x65, "deth immdt"],
      [0xaa, "xrceth reth"],
      [0xb1, "aeth"],
    ]
  ) {
    const [{ headers, payload_length }] = await decode(captureOf([{ opcode, qp: 9, payload: 5 }]), "--packets");
    assert.equal([Object.keys(headers).join(" "), payload_length], [`bth ${names}`, 5]);
  }
});

test("a packet that is cut keeps its length, and says if its headers are not whole", async () => {
  for (const [snap, isCut] of [[70, undefined], [60, true]]) {
    const [{ psn, payload_length, headers_cut }] = await decode(captureOf([WRITE], { snap }), "--packets");
    assert.equal([psn, payload_length, headers_cut], [7, 61, isCut]);
  }
});

test("each tunnel is opened, and the inner addresses are given", async () => {
  const [plain] = await decode(captureOf([WRITE]), "--packets");
  const twice = (frame) => TUNNELS["ERSPAN II"](TUNNELS.VXLAN(frame));
  for (const [name, wrap] of Object.entries({ ...TUNNELS, twice })) {
    const [{ tunnel, ...inner }] = await decode(captureOf([WRITE], { wrap }), "--packets");
    assert.equal(inner, plain, name);
    assert.type(tunnel, "string");
  }
});

test("tunnels without end are given up", async () => {
  const wrap = (frame) => Array.from({ length: 500 }).reduce(TUNNELS["ERSPAN I"], frame);
  const { code, stdout } = await cli(["decode", "--packets", "-"], { stdin: captureOf([WRITE], { wrap }) });
  assert.equal([code, stdout], [0, ""]);
});

test("CNPs, pauses and PFC frames are listed", async () => {
  const stdin = captureOf([{ ...ACK, opcode: Op.cnp }, { frame: pauseFrame(3, 100) }, { frame: pauseFrame() }]);
  const { stdout } = await cli(["decode", "--packets", "-"], { stdin });
  assert.match(stdout, / CNP destination_qp=5.*\n.* PFC priorities=0x8 quanta_3=100\n.* pause .*65535\n$/);
});

test("DC is not called RD, and iWARP is called iWARP", async () => {
  const { stdout } = await cli(["decode", "--summary", fixturePath("flows/dc.pcap")]);
  assert.match(stdout, /\bDC[_ ]/);
  assert.not.match(stdout, /\bRD[_ ]/);
  assert.match((await cli(["decode", fixturePath("flows/iwarp.pcap")])).stderr, /iWARP.*not decode/);
});

test("--hex takes a packet from its Ethernet or IP header on", async () => {
  for (const bytes of [roceFrame(WRITE), roceIp(WRITE)]) {
    const { stdout, stderr } = await cli(["decode", "-j", "--hex", toHex(bytes)]);
    assert.equal(jsonLines(stdout).map(({ psn, headers }) => [psn, headers?.reth.dma_length]), [[7, 61]], stderr);
  }
});

test.run();
