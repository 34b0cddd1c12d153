// The filters over real captures, through the workers that the page calls.
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { HistoryService } from "../../../src/ui/viewer/history/service.ts";
import { MessageService } from "../../../src/ui/viewer/messages/service.ts";
import { cli, jsonLines } from "../../support/cli.ts";
import { mad, pcap, roce } from "../../support/fabric.ts";
import { fixture, fixturePath } from "../../support/fixtures.ts";

const test = suite("the viewer's filters over captures");
const CM_IDS = "nldev/linux-7.3/rxe-028-res-show-cm_id.pcap";
const QPS = "containers/qp.pcapng";
const MRS = "nldev/linux-7.3/rxe-034-res-show-mr.pcap";
const SRQS = "nldev/linux-7.3/rxe-043-res-show-srq.pcap";
const REFUSAL = "nldev/linux-7.3/rxe-078-dev-set-rxe1-name-rxe0.pcap";

async function openResources(name) {
  const service = new HistoryService(() => {});
  await service.read(new Blob([fixture(name)]));
  await service.goTo(undefined, []);
  return async (kind, filter) => {
    service.arrangeResources(kind, { filter });
    return JSON.parse(await (await service.exportResources(kind, "json")).text());
  };
}

async function openMessages(bytes) {
  const service = new MessageService(() => {});
  await service.read(new Blob([bytes]));
  return async (filter) => {
    await service.setFilter(filter);
    return service.rows(0, Infinity).map(({ id }) => service.detail(id));
  };
}

const framesOf = (messages) => messages.map(({ frame }) => frame);

for (
  const [name, kind, filters] of [
    [CM_IDS, "cm_id", ["src-addr 192.0.2.1", "src-addr 2001:db8:0::1", "dst-port 7174", "src-port 18515 ps TCP"]],
    [QPS, "qp", ["lqpn 17-19", "lqpn 0x12,1", "state RTS type RC", "dev rxe1"]],
    [MRS, "mr", ["mrlen 4096"]],
  ]
) {
  for (const words of filters) {
    test(`keeps the rows of \`resource show ${kind} ${words}\``, async () => {
      const { stdout } = await cli([
        "-jdd",
        "resource",
        "show",
        kind,
        ...words.split(" "),
        "--from",
        fixturePath(name),
      ]);
      const kept = await (await openResources(name))(kind, words.replace(/(\S+) (\S+)/g, "$1=$2"));
      assert.ok(kept.length > 0);
      assert.equal(kept, JSON.parse(stdout));
    });
  }
}

test("finds a QP in an SRQ's ranges, in the table and in the message", async () => {
  const rows = await openResources(SRQS), messages = await openMessages(fixture(SRQS));
  for (const [lqpn, srqns] of [[17, [0]], [18, [0]], [19, []], [20, [0]], [27, [2]]]) {
    assert.equal((await rows("srq", `dev=rxe0 lqpn=${lqpn}`)).map(({ srqn }) => srqn), srqns);
    assert.is((await messages(`rxe0 lqpn=${lqpn}`)).length, srqns.length);
  }
  assert.is((await messages("lqpn=18 lqpn=20 srqn=0")).length, 1);
  assert.is((await messages("lqpn=18 srqn=2")).length, 0);
});

test("finds a CM ID's address and port in a message", async () => {
  const messages = await openMessages(fixture(CM_IDS));
  const marked = async (filter) => (await messages(filter))[0]?.match.label;
  assert.is(await marked("src-addr=192.0.2.1"), "address: 192.0.2.1");
  assert.is(await marked("src-addr=192.0.2.1:18515"), "address: 192.0.2.1");
  assert.is(await marked("dst-port=7174"), "port: 7174");
  assert.is(await marked("dst-port=7174 state=LISTEN"), undefined);
});

test("finds an error by its name or number, and a message by its size or time", async () => {
  const messages = await openMessages(fixture(REFUSAL));
  for (
    const filter of [
      "errno=EEXIST",
      "errno=17",
      "errno!=0",
      "EEXIST bytes=36",
      "09:22:43.861681",
      "time=09:22:43.861681",
      "time=09:22:43 request.command=SET",
    ]
  ) assert.equal(framesOf(await messages(filter)), [6], filter);
  assert.equal(framesOf(await messages("command=SET")), [5]);
});

test("compares a MAD's status as a number, and finds its saturated counters", async () => {
  const name = "mad/roce-pma.pcap", messages = await openMessages(fixture(name));
  const decoded = jsonLines((await cli(["decode", "-j", fixturePath(name)])).stdout);
  const cases = {
    "status!=0": ({ status }) => status !== 0,
    "status=OK": ({ status }) => status === 0,
    "method=GetResp attribute=0x12": ({ method, attribute }) => method === 0x81 && attribute === 0x12,
    "saturated=SymbolErrorCounter": ({ saturated }) => saturated?.includes("SymbolErrorCounter"),
    "source=192.0.2.2": ({ source }) => source === "192.0.2.2",
  };
  for (const [filter, isWanted] of Object.entries(cases)) {
    const wanted = framesOf(decoded.filter(isWanted));
    assert.ok(wanted.length > 0, filter);
    assert.equal(framesOf(await messages(filter)), wanted, filter);
  }
});

test("does not take a directed route's direction bit for an error", async () => {
  const replies = [0x8000, 0x800c].map((status) =>
    roce(mad({ madClass: 0x81, method: 0x81, attribute: 0x11, status }))
  );
  assert.equal(framesOf(await (await openMessages(pcap(101, replies)))("status!=0")), [2]);
});

test("finds a message by any one of its fields", async () => {
  const leavesOf = (fields) => fields.flatMap((field) => field.children.length > 0 ? leavesOf(field.children) : field);
  for (
    const name of [REFUSAL, CM_IDS, "ethernet/route-get.pcap", "ethernet/pfc.pcap", "mad/made-up-capabilities.pcap"]
  ) {
    const messages = await openMessages(fixture(name)), tried = new Set();
    for (const { frame, fields, label: { protocol } } of await messages("")) {
      for (const { label, values } of leavesOf(fields)) {
        const [, key, value] = /^(\w+): ([^"]+)$/.exec(label) ?? [];
        if (!key || tried.has(key) || (key === "type" && protocol === "nldev")) continue;
        tried.add(key);
        const filter = `frame=${frame} ${key}="${values?.[0] ?? value}"`;
        // These are the keys of columns too, which win.
        if (key === "command" || key === "protocol") continue;
        assert.ok((await messages(filter)).length > 0, `${name}: ${filter}`);
        const inFrame = await messages(`frame=${frame}`), others = await messages(filter.replace(" ", " -"));
        assert.ok(others.length < inFrame.length, `${name}: excluding ${filter}`);
      }
    }
  }
});

test.run();
