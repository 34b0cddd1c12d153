import { test } from "uvu";
import * as assert from "uvu/assert";
import { readUsage } from "../../../src/analysis/processes/read.ts";
import { qps, scriptedHost } from "../../support/scripted-host.ts";

/** A device like EFA, whose QPs the kernel lists only on request. */
async function usageOf(lacks) {
  const host = scriptedHost(1, () => ({}));
  const resources = (kind, _device, query) =>
    Promise.resolve({ ...host.now(), value: kind === "qp" && query?.driverDetails ? qps(3, 7) : [], lacks });
  return await readUsage({ ...host, resources }, (await host.devices())[0], ["qp"]);
}

test("an owner's QPs include the driver's own", async () => {
  assert.equal((await usageOf()).owners.map(({ pid, qps }) => [pid, qps]), [[7, 3]]);
});

test("a dump that the capture holds only in part gives no count", async () => {
  const { owners, failures } = await usageOf("rows");
  assert.equal(owners, []);
  assert.match(failures.qp.message, "only part of the qp dump");
});

test.run();
