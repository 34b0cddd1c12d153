// The live source under faults: churn, devices that go, lost events, namespaces.
import * as assert from "uvu/assert";
import { check, readCounters, readInfo, readOwners } from "../../src/health.ts";
import { thisHost } from "../../src/live.ts";
import { LiveHost } from "../../src/sources/linux/host.ts";
import { failureOf } from "../sources/replay/script.ts";
import * as guest from "./support/mod.ts";
import { hold, kernelSuite, olderThan, rdma, sh, softRoce } from "./support/mod.ts";

const test = kernelSuite("live host");
let host;
test.before.each(() => host = new LiveHost());
test.after.each(() => host.close());
test.after.each(guest.resetScene);

const sockets = () =>
  [...Deno.readDirSync("/proc/self/fd")].filter(({ name }) => {
    try {
      return /^socket:|eventfd/.test(Deno.readLinkSync(`/proc/self/fd/${name}`));
    } catch {
      return false;
    }
  }).length;

test("a dump under churn repeats no row", async () => {
  await hold(softRoce(), "churn 700");
  const [device] = await host.devices();
  for (let i = 0; i < 8; i++) {
    const numbers = (await host.resources("qp", device)).value.map((row) => row.res_lqpn);
    assert.ok(numbers.length > 500, `${numbers.length} rows`);
    assert.is(new Set(numbers).size, numbers.length);
  }
}, { skip: olderThan("7.3") && "the same on every kernel" });

test("a device that has gone is not_found, whatever is asked and whenever it goes", async () => {
  softRoce();
  const [device] = await host.devices(), removal = guest.start(["rdma", "link", "delete", "rxe0"]);
  const questions = [
    () => host.resources("qp", device),
    () => host.resources("cq", device, { id: 0 }),
    () => host.port(device, 1),
    () => host.portCounters(device, 1),
    () => host.resourceSummary(device),
    () => host.sysfs("rxe0", "counters"),
  ];
  const ask = () => Promise.all(questions.map((question) => failureOf(question())));
  while (removal.isRunning) {
    for (const { code, message } of await ask()) assert.ok(code === "none" || code === "not_found", message);
  }
  assert.equal((await ask()).map(({ code }) => code), questions.map(() => "not_found"));
});

test("no descriptor stays open after failures, events and close", async () => {
  softRoce();
  const cycle = async () => {
    const own = new LiveHost(), [device] = await own.devices();
    assert.is(await own.watchEvents(), !olderThan("6.12"));
    assert.is((await failureOf(own.resources("qp", device, { raw: true }))).code, "kernel");
    await Promise.all([own.system(), own.port(device, 1), own.devices(), own.takeEvents()]);
    await own.close();
  };
  await cycle();
  const before = sockets();
  for (let i = 0; i < 10; i++) await cycle();
  assert.is(sockets(), before);
});

test("events end when the signal aborts", async () => {
  const stop = new AbortController(), types = [];
  await host.watchEvents();
  softRoce();
  for await (const { attributes } of host.events(stop.signal)) {
    if (types.push(attributes.event_type) === 2) setTimeout(() => stop.abort(), 50);
  }
  assert.equal(types, ["REGISTER", "NETDEV_ATTACH"]);
}, { skip: olderThan("6.12") && "no events" });

test("all that changed during a storm is inferred", async () => {
  const [, , kept] = [softRoce(), softRoce(), softRoce()];
  await host.watchEvents();
  // These run while this process is blocked, so the socket fills.
  guest.renameStorm("rxe0", 1000);
  sh(`rdma link delete rxe1; ip link set ${kept.netdev} down; ip link set ${kept.netdev} name ens1`);
  softRoce();
  const events = await host.takeEvents(), after = events.slice(events.findIndex(({ kind }) => kind === "overflow"));
  assert.equal(
    after.map(({ kind, attributes: { event_type, dev_name, ndev_name } }) => [kind, event_type, dev_name ?? ndev_name]),
    [
      ["overflow", undefined, undefined],
      ["inferred", "UNREGISTER", "rxe1"],
      ["inferred", "RENAME", "last"],
      ["inferred", "REGISTER", "rxe3"],
      ["inferred", "NETDEV_ATTACH", "rxe3"],
      ["inferred", "NETDEV_RENAME", "ens1"],
    ],
  );
  rdma("link", "delete", "last");
  assert.equal((await host.takeEvents()).map(({ kind }) => kind), ["kernel"]);
}, { skip: olderThan("7.3") && "no rename events" });

test("sysfs gives the netdev, its MTU and the GIDs in use", async () => {
  const { netdev } = softRoce();
  sh(`ip link set ${netdev} mtu 4200`);
  const info = (await host.sysfs("rxe0", "info")).value, gids = (await host.sysfs("rxe0", "gids")).value;
  assert.equal([info["ports/1/netdev"], info["ports/1/netdev_mtu"]], [netdev, "4200"]);
  assert.equal([gids["ports/1/gids/1"].slice(-14), gids["ports/1/gid_attrs/types/1"]], ["ffff:0a00:0001", "RoCE v2"]);
  assert.is(Object.keys(gids).length, 6);
});

test("the library judges and describes this host, several calls at once, and leaves nothing open", async () => {
  await hold(softRoce(), "name trainer qps 1 rc err");
  const before = sockets(), here = thisHost();
  const [verdict, counters, info, { owners }] = await Promise.all([
    check(here, { seconds: 1 }),
    readCounters(here, { seconds: 1 }),
    readInfo(here),
    readOwners(here),
  ]);
  assert.ok(verdict.findings.some(({ kind }) => kind === "qp_error"));
  assert.is(counters.ports[0].counters.find(({ name }) => name === "sent_pkts").growth, 0n);
  assert.is(info.devices[0].driver, "rxe");
  assert.equal(owners.find(({ name }) => name === "trainer").qp_states, { ERR: 1 });
  assert.is(sockets(), before);
});

test.run();
