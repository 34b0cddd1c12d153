import { test } from "uvu";
import * as assert from "uvu/assert";
import { cli, jsonLines } from "../support/cli.ts";
import { fixture, fixturePath } from "../support/fixtures.ts";
import { join, little, netlinkPacket, netlinkPcap } from "../support/wire.ts";

const TIMELINE = fixturePath("recordings/timeline.pcap");
const { attribute, nldev, string, u32 } = little;
const DUMP = netlinkPcap(
  nldev(10, string(2, "rxe0"), attribute(19, attribute(20, attribute(21, u32(17)), attribute(27, 3)))),
);
const filtered = async (...filters) => jsonLines((await cli(["decode", "-j", TIMELINE, ...filters])).stdout);

test("prints one line a message, or a tree", async () => {
  const headline = "1 2023-11-14T22:13:20.000005Z nldev RES_QP_GET reply seq=1 flags=0x0";
  const { code, stdout, stderr } = await cli(["decode", "-"], { stdin: DUMP });
  assert.equal([code, stdout, stderr], [0, `${headline} dev_name=rxe0 res_qp=[1 row]\n`, ""]);
  assert.is(
    (await cli(["--tree", "decode", "-"], { stdin: DUMP })).stdout,
    `${headline}\n  dev_name: rxe0\n  res_qp\n    res_qp_entry\n      res_lqpn: 17\n      res_state: RTS\n`,
  );
});

test("summarizes a capture", async () => {
  const summary = JSON.parse((await cli(["decode", "--summary", "-j", TIMELINE])).stdout);
  assert.equal([summary.packets, summary.commands.MONITOR, summary.events.RENAME], [1003, 4, 1]);
  assert.equal(summary.devices[0], { index: 0, names: ["rxe0", "uplink"] });
  assert.match((await cli(["decode", "--summary", TIMELINE])).stdout, /^1,003 packets.*\n.*\(46\.581 s\)/);
});

test("filters by command, in either case", async () => {
  const commands = (await filtered("--command", "monitor,RDMA_NLDEV_CMD_SYS_GET")).map(({ command }) => command);
  assert.equal(commands.sort(), ["MONITOR", "MONITOR", "MONITOR", "MONITOR", "SYS_GET", "SYS_GET"]);
  const { code, stderr } = await cli(["decode", "--command", "RES_QP_GTE", TIMELINE]);
  assert.equal([code, /Did you mean "RES_QP_GET"/.test(stderr)], [1, true]);
});

test("follows a filtered device through its rename, with its requests and acknowledgements", async () => {
  const messages = await filtered("--device", "rxe0");
  assert.equal([...new Set(messages.map(({ attributes }) => attributes.dev_name))].sort(), [
    "rxe0",
    "uplink",
    undefined,
  ]);
  assert.equal([...new Set(messages.map(({ attributes }) => attributes.dev_index))].sort(), [0, 2, undefined]);
  assert.ok(messages.some(({ command }) => command === "ERROR"));
  assert.ok((await filtered("--device", "1")).every(({ attributes }) => [1, undefined].includes(attributes.dev_index)));
});

test("filters by time, absolute or from the start", async () => {
  const all = await filtered(), [since, until] = [all[100].time, all[200].time];
  assert.equal(
    await filtered("--since", since, "--until", until),
    all.filter(({ time }) => time >= since && time <= until),
  );
  assert.equal(await filtered("--since", "+40s"), all.filter(({ time }) => time >= "2026-12-25T09:25:04.293479Z"));
  assert.match((await cli(["decode", "--since", "+1h", TIMELINE])).stderr, /None of the 1,003 messages passed/);
});

test("a cut capture gives its messages, then the frame and offset, and exit 1", async () => {
  const stdin = fixture("recordings/timeline.pcap").subarray(0, 1000);
  const { code, stdout, stderr } = await cli(["decode", "-"], { stdin });
  assert.is(code, 1);
  assert.match(stderr, new RegExp(`cut short at frame ${stdout.split("\n").length}, byte offset \\d+`));
  const summary = await cli(["decode", "--summary", "-j", "-"], { stdin });
  assert.equal([summary.code, JSON.parse(summary.stdout).packets], [1, stdout.split("\n").length - 1]);
});

test("malformed messages are counted on standard error, with exit 0", async () => {
  const { code, stdout, stderr } = await cli(["decode", "-j", "-"], {
    stdin: netlinkPcap(nldev(1, attribute(1, 0)), nldev(1)),
  });
  assert.equal([code, jsonLines(stdout).map(({ error }) => error?.path)], [0, ["dev_index", undefined]]);
  assert.match(stderr, "1 message is malformed");
});

test("a capture without RDMA says what it holds, and for nlmon what to use", async () => {
  const nlmon = join(little.pcapHeader(), little.pcapRecord(netlinkPacket(little.message(16), 0)));
  const { code, stderr } = await cli(["decode", "-"], { stdin: nlmon });
  assert.is(code, 0);
  assert.match(stderr, /route: 1 packet.*nlmon.*rdmamon record/);
  const ethernet = join(little.pcapHeader(1), little.pcapRecord(new Uint8Array(60)));
  assert.match((await cli(["decode", "-"], { stdin: ethernet })).stderr, /no RDMA.*Ethernet: 1 packet/);
});

test("usage and file errors are one sentence and exit 1", async () => {
  const cases = [
    [["decode"], /takes one FILE/],
    [["decode", "/no/such.pcap"], /no such file/],
    [["decode", fixturePath("")], /is a folder/],
    [["decode", "--tre", TIMELINE], /Did you mean "--tree"/],
    [["decode", "--tree", "-j", TIMELINE], /--tree/],
    [["decode", "--since", "noon", TIMELINE], /"noon" is not a time/],
    [["decode", TIMELINE, "--device"], /--device needs/],
    [["decdoe"], /Did you mean "decode"/],
  ];
  for (const [args, cause] of cases) {
    const { code, stdout, stderr } = await cli(args);
    assert.equal([code, stdout, stderr.split("\n").length], [1, "", 2], args.join(" "));
    assert.match(stderr, cause);
  }
});

test("shows progress on a terminal once reading takes a while, and clears it", async () => {
  async function* slowly() {
    yield DUMP.subarray(0, 30);
    await new Promise((resolve) => setTimeout(resolve, 550));
    yield DUMP.subarray(30);
  }
  const { stderr } = await cli(["decode", "--summary", "-"], { stdin: slowly(), terminal: true });
  assert.is(stderr, "\r\x1b[KRead 0 MB\r\x1b[K");
});

test.run();
