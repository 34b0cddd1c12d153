// A recording made on Linux 7.3 with Soft-RoCE in the first format. It must always replay: never make it again.
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { concat } from "../../../src/capture/chunks.ts";
import { openCapture } from "../../../src/sources/replay/replay.ts";
import { fixture } from "../../support/fixtures.ts";
import { failureOf } from "../replay/script.ts";

const test = suite("a recording of version 1");
const RECORDING = fixture("recordings/version-1.pcapng.gz");

test("its end has the host, resources, processes and sysfs", async () => {
  const replay = await openCapture(RECORDING), devices = await replay.devices();
  assert.is((await replay.host()).hostname, "node07");
  assert.equal([devices.map(({ name }) => name), await replay.sysfsDevices()], Array(2).fill(["rxe0", "storage0"]));
  assert.is((await replay.resources("qp", devices[0])).value.filter((row) => row.res_pid === 216).length, 153);
  const { name, cgroup, rdmaLimits } = (await replay.processes([216], true)).get(216);
  assert.equal([name, cgroup], ["train.py", "0::/system.slice/slurmstepd.scope/job_4242/step_0"]);
  assert.equal(rdmaLimits.rxe0.map(({ current, max }) => [current, max]), [[157, 160]]);
  assert.is((await replay.sysfs("rxe0", "counters")).value["ports/1/counters/link_downed"], "2");
  assert.is((await replay.sysfs("storage0", "gids")).value["ports/1/gid_attrs/types/1"], "RoCE v2");
  assert.equal([replay.damage, replay.remarks()], [undefined, []]);
});

test("each of its samples has a new reading, even where nothing changed", async () => {
  const replay = await openCapture(RECORDING, { position: "start" }), clocks = new Set(), states = [];
  do {
    const { clock, value } = await replay.port((await replay.devices())[0], 1);
    clocks.add(clock);
    if (states.at(-1) !== value.port_state) states.push(value.port_state);
  } while (await replay.advance(0));
  assert.equal([clocks.size, states], [81, ["ACTIVE", "DOWN", "ACTIVE"]]);
});

test("joined to itself it goes back in time, and is refused", async () => {
  assert.match((await failureOf(openCapture(concat([RECORDING, RECORDING])))).message, "goes back in time");
});

// The second release's writer made it, of made-up values. It has each member that was added to the version.
test("the members that came later open whole", async () => {
  const replay = await openCapture(fixture("recordings/version-1-network.pcapng.gz")), { network } = replay;
  const { value: [{ counters }] } = await network.counters("eth0");
  assert.equal(counters, [{ name: "rx_pfc_frames", priority: 3, value: 100n }, { name: "rx_crc_errors", value: 2n }]);
  assert.equal((await network.netdev("eth0")).value.adapters[0].pfcPriorities, [3]);
  assert.is((await failureOf(network.netdev("eth9"))).code, "not_found");
  assert.is((await network.routes("eth0")).value[0].destination, "192.0.2.0/24");
  assert.is((await network.rules()).value[0].priority, 32766);
  assert.is((await network.unresolvedNeighbours("eth0")).value[0].state, "FAILED");
  assert.is((await network.lookUpRoute({ source: "192.0.2.1", destination: "192.0.2.2" })).value.netdev, "eth0");
  assert.is((await replay.sysfs("mlx5_0", "verbs")).value.uverbs, "uverbs0");
  assert.is((await replay.sysfs("mlx5_0", "hardware")).value["pci/0/address"], "0000:01:00.0");
  assert.is((await replay.processes([7], true, true)).get(7).job.memlock.limit, 65536);
  assert.is((await failureOf(replay.resources("qp", (await replay.devices())[0]))).code, "timeout");
  assert.equal([replay.damage, replay.remarks()], [undefined, ["The recording was made without mlx5_1."]]);
});

test.run();
