import { readdirSync } from "node:fs";
import * as assert from "uvu/assert";
import { valuesOf, withExporter } from "../support/metrics.ts";
import { flap, hold, kernelSuite, olderThan, rdma, resetScene, softRoce, start, waitFor } from "./support/mod.ts";

const test = kernelSuite("the exporter");
const onlyNewest = { skip: olderThan("7.0") && "the same on every kernel" };
// Emulation on a busy host can be slower than the default deadline.
const PATIENT = ["--timeout", "60"];
test.before.each(resetScene);

const flapsOf = (text, device) => valuesOf(text, "rdmamon_stat_total", { device, category: "flap" });

const IDLE_SOCKETS = 4;

test("it follows a rename, and counts the events that this kernel has", () => {
  flap(softRoce(), 2);
  return withExporter(PATIENT, async ({ scrape }) => {
    await waitFor("the flaps", async () => flapsOf(await scrape(), "rxe0")[0] === "2");
    rdma("dev", "set", "rxe0", "name", "uplink");
    softRoce();
    const text = await scrape(), events = (type) => valuesOf(text, "rdmamon_events_total", { type });
    assert.equal([flapsOf(text, "uplink"), flapsOf(text, "rxe1")], [["2"], ["0"]]);
    assert.not.match(text, '"rxe0"');
    assert.equal(valuesOf(text, "rdmamon_scrape_errors"), ["0", "0"]);
    assert.equal(events("register"), olderThan("6.12") ? [] : ["1"]);
    if (!olderThan("7.0")) assert.equal(events("rename"), ["1"]);
  });
});

test("it counts resources, and those of the largest owner", async () => {
  const link = softRoce(), holder = await hold(link, "name trainer qps 5 rc init");
  await hold(link, "name small qps 1 rc init");
  const text = await withExporter([...PATIENT, "--processes", "1"], ({ scrape }) => scrape());
  assert.equal(valuesOf(text, "rdmamon_resources", { resource: "qp" }), ["7"]);
  assert.equal(valuesOf(text, "rdmamon_process_resources", { pid: holder.pid, name: "trainer", resource: "qp" }), [
    "5",
  ]);
  assert.not.match(text, "small");
}, onlyNewest);

test("devices that are added, renamed and removed under it disturb no other, and leak nothing", () => {
  flap(softRoce({ device: "steady" }), 2);
  const { netdev } = softRoce({ device: "first" });
  rdma("link", "delete", "first");
  return withExporter(PATIENT, async ({ scrape, log }) => {
    const descriptors = () => readdirSync("/proc/self/fd").length;
    const churn = (rounds) =>
      start([
        "sh",
        "-ec",
        `for i in $(seq ${rounds}); do
      rdma link add new type rxe netdev ${netdev}; rdma dev set new name renamed; rdma link delete renamed; done`,
      ]);
    let scrapes = 0, sightings = 0;
    const scrapeDuring = async (program) => {
      for (; program.isRunning; scrapes++) {
        const text = await scrape();
        assert.equal([valuesOf(text, "rdmamon_scrape_success"), flapsOf(text, "steady")], [["1"], ["2"]], log());
        assert.equal(valuesOf(text, "rdmamon_scrape_errors", { device: "steady" }), ["0"]);
        for (const device of ["new", "renamed"]) assert.ok(flapsOf(text, device).every((value) => value === "0"));
        sightings += Number(/device="(new|renamed)"/.test(text));
      }
      assert.is((await program.wait()).code, 0);
    };
    await waitFor("the flaps", async () => flapsOf(await scrape(), "steady")[0] === "2");
    // The worker that reads sysfs starts after a thousand files, and has descriptors of its own.
    for (let i = 0; i < 25; i++) await scrape();
    await scrapeDuring(churn(3));
    const before = descriptors();
    await scrapeDuring(churn(12));
    const text = await scrape();
    assert.ok(sightings > 0, `no sighting in ${scrapes} scrapes`);
    assert.equal(valuesOf(text, "rdmamon_scrape_errors"), ["0"]);
    assert.equal(valuesOf(text, "rdmamon_events_total", { type: "unregister" }), ["15"]);
    assert.ok(descriptors() <= before + IDLE_SOCKETS, `${descriptors()} descriptors after ${before}`);
  });
}, onlyNewest);

test.run();
