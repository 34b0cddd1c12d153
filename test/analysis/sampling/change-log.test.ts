import { test } from "uvu";
import * as assert from "uvu/assert";
import { sampleSteps } from "../../../src/analysis/sampling/steps.ts";
import { TopModel } from "../../../src/ui/top/monitor.ts";
import { HistoryBuilder } from "../../../src/ui/viewer/history/builder.ts";
import { scriptedHost } from "../../support/scripted-host.ts";

/** The link slows down, and then the kernel reports a rename one sample before the samples show it. */
function eventfulHost() {
  const states = [{}, { gbps: 50 }, { gbps: 50 }, { gbps: 50, name: "uplink" }];
  const events = { 2: [{ event_type: "RENAME", dev_index: 0, dev_name: "uplink" }] };
  return { ...scriptedHost(states.length, (n) => states[n], { events }), system: () => Promise.resolve({}) };
}

test("top and the viewer list the same changes, each once", async () => {
  const watched = eventfulHost();
  const top = await TopModel.open(watched);
  while (await watched.advance(1)) await top.sample();
  assert.equal(top.snapshot.events.map(({ text }) => text), ["went from 100 Gb/s to 50 Gb/s", "renamed from mlx5_0"]);

  const viewed = eventfulHost();
  const builder = new HistoryBuilder(viewed, viewed.now(), new Set());
  for await (const _ of sampleSteps(viewed, { interval: 0 })) await builder.sample();
  assert.equal((await builder.finish()).events.map(({ text }) => text), ["100 Gb/s → 50 Gb/s", "Renamed from mlx5_0"]);
});

test.run();
