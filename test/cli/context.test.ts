import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { toHex } from "../../src/base/text/escape.ts";
import { hexDumpLines } from "../../src/ui/contexts/hex-dump.ts";
import { cli } from "../support/cli.ts";
import { hnsQp, mlx5Qp, rdmaJson, struct } from "../support/contexts.ts";
import { fixturePath } from "../support/fixtures.ts";
import { join, little } from "../support/wire.ts";

const QP = hnsQp({ dqpn: 77, mtu: 4, gmv_idx: 3, sq_producer_idx: 9, sq_consumer_idx: 4, retry_num_init: 7 });
const JSON_PASTE = rdmaJson("hns_0", QP, hnsQp({ dqpn: 78 }));
const HEX_PASTE = [QP, hnsQp({ dqpn: 78 })].map((qp) => `link hns_0/- \n    ${hexDumpLines(qp).join("\n    ")}\n`).join(
  "",
);
const PROMPT = "[root@node1 ~]# rdma -r -j res show qp link hns_0\n";

const context = (stdin, ...args) => cli(["context", ...args, "-"], { stdin });
const decoded = async (stdin, ...args) => JSON.parse((await context(stdin, ...args, "-j")).stdout);
const diffed = (before, after, kind = "qp") => decoded(`${before}\n${after}`, kind, "--diff");

test("the text leads with the meaning, and then has only the fields that are not zero", async () => {
  const { code, stdout } = await context(rdmaJson("hns_0", QP), "qp");
  assert.is(code, 0);
  assert.equal(stdout.split("\n").slice(0, 11), [
    "dev hns_0 (hns QP)",
    "    state          RTS",
    "    type           RC",
    "    peer           QP 77 at 192.0.2.8",
    "    MTU            2048",
    "    GID index      3",
    "    retries        limit 7, current count 0",
    "    RNR retries    limit 0, current count 0",
    "    send queue     5 of 128 outstanding (producer 9, consumer 4)",
    "    receive queue  0 of 512 outstanding (producer 0, consumer 0)",
    "    10 of the 190 fields of qpc are not zero:",
  ]);
  assert.match(stdout, /qp_st +3 \(RTS\)/);
  assert.not.match(stdout, "err_type");
  assert.match((await context(rdmaJson("hns_0", QP), "qp", "-d")).stdout, /err_type +0\n/);
});

test("mlx5's output and the help say that its layouts have met no real dump", async () => {
  assert.match((await context(rdmaJson("x", mlx5Qp(5)), "qp")).stdout, "met no dump from a real adapter");
  for (const name of ["context", "resource"]) {
    assert.match((await cli([name, "--help"])).stdout.replace(/\s+/g, " "), "met no dump from a real adapter");
  }
});

const pretty = JSON.stringify(JSON.parse(JSON_PASTE), null, 4);
const PASTES = {
  "indented JSON": pretty,
  "prompts around it": `${PROMPT}${JSON_PASTE}\n[root@node1 ~]# `,
  "a prompt with braces": `{prod} $ ${PROMPT}${pretty}`,
  "CRLF and a byte order mark": `\ufeff${PROMPT}${pretty}`.replaceAll("\n", "\r\n"),
  "UTF-16": join(0xff, 0xfe, [...pretty].map((letter) => little.u16(letter.charCodeAt(0)))),
  "a quoted mail": `On Monday you wrote:\n${pretty.replace(/^/gm, "> > ").replaceAll("    ", "\u00a0 ")}`,
  "a code fence": `It hangs on ranks [1, 2]:\n\`\`\`json\n${JSON_PASTE}\n\`\`\`\n`,
  "one object a line": JSON.parse(JSON_PASTE).map((row) => JSON.stringify(row)).join("\n"),
  "our hex dump": `$ rdmamon -r resource show qp\n${HEX_PASTE}$ `,
  "our hex dump with CRLF, unindented": HEX_PASTE.replace(/\n */g, "\r\n"),
  "our hex dump with -o": HEX_PASTE.replaceAll("\n    ", "\\    "),
};
for (const [name, paste] of Object.entries(PASTES)) {
  test(`a paste reads the same with ${name}`, async () => {
    const withoutIndex = (rows) => rows.map(({ ifindex: _, ...row }) => row);
    const rows = await decoded(paste, "qp");
    assert.equal(rows.map(({ remote_qpn }) => remote_qpn), [77, 78]);
    assert.equal(withoutIndex(rows), withoutIndex(await decoded(JSON_PASTE, "qp")));
  });
}

test("bytes without a row need the driver named", async () => {
  for (const paste of [JSON.stringify([...QP]), toHex(QP), hexDumpLines(QP).join("\n")]) {
    assert.is((await decoded(paste, "qp", "--driver", "hns"))[0].remote_qpn, 77);
    assert.match((await decoded(paste, "qp"))[0].error, "--driver hns");
  }
});

test("what `-r resource show` prints is read back", async () => {
  const capture = fixturePath("nldev/linux-7.3/vendor-012-res-show-cq-dev-hns_0.pcap");
  const show = async (...args) =>
    (await cli(["-r", ...args, "res", "show", "cq", "dev", "hns_0", "--from", capture])).stdout;
  const fieldsOf = async (paste) => (await decoded(paste, "cq")).map(({ fields }) => fields);
  const expected = JSON.parse(await show("-j", "--fields")).map(({ fields }) => fields);
  assert.is(expected.filter(Boolean).length, 3);
  for (const args of [[], ["-o"], ["-j"], ["-jp"]]) assert.equal(await fieldsOf(await show(...args)), expected);
});

test("a context that fits no layout keeps its hex and fails the command, but hides no other", async () => {
  const { code, stdout, stderr } = await context(rdmaJson("hns_\x1b0", Uint8Array.of(1, 2, 3), mlx5Qp(5)), "qp");
  assert.is(code, 1);
  assert.match(stdout, /^dev hns_\\x1b0 \(QP\)\n +Not decoded\. .*\n +0000: 010203\n[^]*number +5 /);
  assert.match(stderr, "1 context could not be decoded");
});

test("a pasted command line that asked for another kind is believed", async () => {
  const srq = rdmaJson("hns_0", struct("srqc", { srq_st: 1 }));
  assert.match((await decoded(`# rdma res show srq -r -j\n${srq}`, "cq"))[0].error, "asked for kind srq");
  assert.is((await decoded(`# rdma res show srq -r -j\n${srq}`, "srq"))[0].state, "VALID");
});

test("a damaged paste is an error that names the cause", async () => {
  const cases = [
    ["", /no raw context here.* For a capture/],
    [`[${"1,".repeat(4_000_000)}1]`, /more than the kernel can dump/],
    [`\n${JSON_PASTE.slice(0, -300)}`, /Line 2: this row of JSON is cut short/],
    [JSON_PASTE.slice(300), /cut short/],
    [JSON_PASTE.replace("192", "19\n2"), /no number split/],
    [JSON_PASTE.replace("192", "256"), /numbers from 0 to 255/],
    ['[{"ifname":"hns_0","lqpn":3}]', /printed without -r/],
    [`link hns_0/- ${QP.join("")}\n`, /runs the bytes' digits together/],
    [HEX_PASTE.replace(/ +0020.*\n/, ""), /Paste every line/],
    [HEX_PASTE.replace(/ +0000.*\n/, ""), /does not start at offset 0/],
  ];
  for (const [paste, cause] of cases) {
    const { code, stdout, stderr } = await context(paste, "qp");
    assert.equal([code, stdout], [1, ""]);
    assert.match(stderr, cause);
  }
  assert.equal(await decoded("[]\n", "qp"), []);
  assert.match((await context(JSON_PASTE, "pd")).stderr, "qp, cq, mr or srq");
});

test("--diff pairs by number, and tells a stalled queue from a busy one", async () => {
  const qp = (number, sw_sq_wqebb_counter, hw_sq_wqebb_counter) =>
    mlx5Qp(number, { sw_sq_wqebb_counter, hw_sq_wqebb_counter, sw_rq_counter: 9 });
  const before = rdmaJson("mlx5_0", qp(1, 5, 2), qp(2, 65535, 65530), qp(3, 0, 0), qp(4, 0, 0));
  const after = rdmaJson("mlx5_0", qp(2, 10, 8), qp(1, 7, 2), qp(4, 0, 0), qp(5, 0, 0));
  const [busy, stuck, idle, ...others] = await diffed(before, after);
  assert.equal([busy.number, busy.queues[0].produced, busy.queues[0].consumed, busy.queues[0].stalled], [
    2,
    11,
    14,
    false,
  ]);
  assert.equal([stuck.queues.map(({ stalled }) => stalled), stuck.changes], [[true, false], {
    sw_sq_wqebb_counter: { before: 5, after: 7 },
  }]);
  assert.equal([idle.status, idle.queues[0].stalled], ["unchanged", false]);
  assert.equal(others.map(({ number, status }) => [number, status]), [[5, "added"], [3, "removed"]]);
  const folder = mkdtempSync(`${tmpdir()}/rdmamon-`);
  writeFileSync(`${folder}/before`, before);
  const { stdout } = await context(after, "qp", "--diff", `${folder}/before`);
  rmSync(folder, { recursive: true });
  assert.match(stdout, /send queue +STALLED: 2 produced, 0 consumed; 5 of 256 outstanding/);
  assert.match(stdout, /sw_sq_wqebb_counter +5 -> 7 \(\+2\)/);
});

test("--diff pairs hns's QPs by their buffers, or else by position and says so, or refuses", async () => {
  const qp = (wqe_sge_ba_l, qp_st = 3) => hnsQp({ wqe_sge_ba_l, qp_st });
  const swapped = await diffed(rdmaJson("hns_0", qp(1), qp(2)), rdmaJson("hns_0", qp(2, 6), qp(1)));
  assert.equal(swapped.map(({ state, previous_state, changes }) => [previous_state, state, Object.keys(changes)]), [[
    "RTS",
    "ERR",
    ["qp_st"],
  ], ["RTS", "RTS", []]]);
  const two = rdmaJson("hns_0", qp(0), qp(0));
  assert.equal((await diffed(two, two)).map((diff) => diff.paired_by_position), [true, true]);
  assert.match((await context(`${two}\n${rdmaJson("hns_0", qp(0))}`, "qp", "--diff")).stderr, "cannot be paired");
  assert.match((await context(rdmaJson("hns_0", qp(0)), "qp", "--diff")).stderr, "Name two files");
});

test("--diff compares two different QPs without claiming that a queue moved, and never a context that it cannot read", async () => {
  const [diff] = await diffed(rdmaJson("a", mlx5Qp(1, { mtu: 3 })), rdmaJson("b", mlx5Qp(2, { mtu: 5 })));
  assert.equal([diff.changes, diff.queues], [{ mtu: { before: 3, after: 5 } }, []]);
  const [unknown] = await diffed(rdmaJson("hns_0", QP), rdmaJson("hns_0", QP.subarray(4)));
  assert.equal([unknown.status, unknown.changes], ["unknown", undefined]);
});

test.run();
