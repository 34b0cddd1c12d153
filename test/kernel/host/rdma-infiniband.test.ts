// The real `rdma` against a made-up kernel, for what Soft-RoCE never sends; rdmamon then reads that traffic.
import * as assert from "uvu/assert";
import { findCommand } from "../../../cli/parse.ts";
import { decodeNetlink } from "../../../src/protocol/core/netlink.ts";
import { encodeNetlink } from "../../../src/protocol/nldev/encode.ts";
import { GRAMMARS } from "../../../src/ui/rdma/commands/all.ts";
import { makePlan } from "../../../src/ui/rdma/plan.ts";
import { comparable } from "../../ui/rdma/support/compare.ts";
import { DEVICES, toPcap } from "../../ui/rdma/support/made-up-kernel.ts";
import { cli } from "../../support/cli.ts";
import { hostSuite } from "../support/mod.ts";
import { redirectedRdma, sid } from "./support/redirected-rdma.ts";

const test = hostSuite("rdma on InfiniBand", { skip: !sid && "sid's rdma could not be had" });
let reference;
test.before(() => reference = redirectedRdma());
test.after(() => reference.close());

const READS = [
  ...["dev", "-d dev", "-d -o dev", "d s smi0", "link", "-d link", "l l ib0/2", "res", "res list ib0"],
  ...["qp", "cm_id", "cq", "pd", "ctx", "srq", "frmr_pools", "c", "s", "p"].map((kind) => `res show ${kind}`),
  ...["ib0", "ib0/", "ib0/-", "ib0/1", "ib0/2 lqpn 70", "ib0/1 lqpn 99"].map((link) => `res show qp link ${link}`),
  ...["lq 70", "lqpn 0,71-73", "rqpn 300", "pid 5000001", "pid 0", "type unknown,Smi", "type ud type smi"]
    .map((filter) => `res show qp ${filter}`),
  ...["link ib0/2", "dev ib0", "ps ipoib", "dst-port 65535", "lqpn 0", "cm-idn 1", "dev-type ca"]
    .map((filter) => `res show cm_id ${filter}`),
  ...["res show srq lqpn 71,73-80", "res show srq lqpn 70,71", "res show srq cqn 1 type xrc", "-r res show pd"],
  ...["-d res show frmr_pools", "res show frmr_pools ats 1", "res show frmr_pools pinned 0", "res show mr mrn 2"],
  ...["-dd res show mr mrn 2", "-dd res show qp lqpn 73", "stat", "-o stat", "stat show link", "stat s l ib0/2"],
  ...["stat qp", "stat qp show link ib0 pid 5000001", "stat qp show link ib0 qp-type ud", "stat qp mode", "stat m"],
  ...["stat qp set link ib0/1", "stat mr mrn 2", "stat mode", "-o stat mode supported", "stat mode link ib0/2"],
];
/** `rdma`'s JSON cuts driver fields to 32 bits, and it ignores -j for `system`. */
const READS_IN_TEXT = ["-dd res show qp", "-ddo res show qp", "-dd res show cm_id", "sys", "sys show netns"];

for (const line of [...READS, ...READS.map((text) => `-j ${text}`), ...READS_IN_TEXT, "-jp stat qp"]) {
  test(line, async () => {
    const args = line.split(" "), expected = await reference.run(args);
    assert.equal([expected.code, expected.stderr], [0, ""]);
    const { code, stdout, stderr } = await cli(["--from", "-", ...args], { stdin: toPcap(expected.traffic) });
    assert.equal([code, stderr], [0, ""]);
    assert.equal(comparable(args, stdout), comparable(args, expected.stdout.replace("_PORT_ENFORCE_PORT", "_PORT")));
  });
}

const CHANGES = [
  ...["dev set ib0 n x", "dev set ib0 a of", "dev add x t Smi p ib0", "dev d smi0", "link a x t siw n e", "s se p on"],
  ...["pid,type on optional-counters on", "type o o off", "o"].map((mode) => `stat qp set link ib0/2 a ${mode}`),
  ...["stat qp b l ib0/2 l 0 c 3", "stat qp u l ib0/2 c 4 l 75", "stat u l ib0/2 o"],
  "res se f d ib0 p 0xFF:ffffffffffffffff:1f:1:0 0",
];

for (const line of CHANGES) {
  test(line, async () => {
    const [word, ...args] = line.split(" "), { name } = findCommand(word), sent = [];
    const devices = DEVICES.map(({ info }) => ({ index: info.dev_index, name: info.dev_name, ports: [1, 2] }));
    const source = { devices: () => devices, change: (command, attributes) => sent.push({ command, attributes }) };
    await makePlan(name, GRAMMARS[name], args).run({ source, namesSeen: new Map() });
    const request = (await reference.run([word, ...args])).traffic.at(-2), [{ flags, seq }] = decodeNetlink(request);
    assert.equal(sent.map((change) => encodeNetlink({ ...change, flags, seq })), [request]);
  });
}

test.run();
