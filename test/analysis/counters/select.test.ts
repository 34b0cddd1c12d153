import { test } from "uvu";
import * as assert from "uvu/assert";
import { cli } from "../../support/cli.ts";
import { fixturePath } from "../../support/fixtures.ts";
import { valuesOf, withExporter } from "../../support/metrics.ts";
import { ACTIVE_PORT, withSysfsTree } from "../../support/sysfs-tree.ts";

/** By then rxe0 has been renamed to uplink. */
const RENAMED = ["--from", fixturePath("recordings/timeline.pcap"), "--at", "+30s"];

test("a device's old name and its new one each select its whole life", async () => {
  for (const command of [["counters"], ["top", "--device"], ["check", "--device"], ["export", "--once", "--device"]]) {
    const run = async (name) =>
      (await cli([...command, name, ...RENAMED])).stdout.replace(/^rdmamon_scrape_duration.*/m, "");
    const byOldName = await run("rxe0");
    assert.match(byOldName, "uplink");
    assert.is(await run("uplink"), byOldName, command[0]);
  }
  assert.match((await cli(["counters", "uplink", ...RENAMED])).stdout, /link_downed.*\+1\b/);
});

test("either name leaves out its whole life", async () => {
  for (const name of ["rxe0", "uplink"]) {
    const { stdout } = await cli(["counters", "--interval", "1", "--exclude", name, ...RENAMED]);
    assert.match(stdout, "rxe1");
    assert.not.match(stdout, /rxe0|uplink/);
  }
});

test("export says so when a name matches nothing", () =>
  withSysfsTree({ mlx5_0: ACTIVE_PORT }, async ({ root, write }) => {
    for (const name of ["mlx5_9", "efa*"]) {
      const { code, stderr } = await cli(["export", "--once", "--sysfs", root, "--device", name]);
      assert.is(code, 1);
      assert.match(stderr, `There is no device "${name}"`);
    }
    await withExporter(["--sysfs", root, "--device", "mlx5_0,mlx5_9"], async ({ scrape, log }) => {
      const errors = async () => valuesOf(await scrape(), "rdmamon_scrape_errors", { device: "mlx5_9" });
      assert.equal(await errors(), ["1"]);
      assert.match(log(), 'No device matches "mlx5_9"');
      write("mlx5_9", ACTIVE_PORT);
      assert.equal(await errors(), ["0"]);
    });
  }));

test.run();
