// Fuzzes every target in turn. The current input stays in shared memory, so that it is known even after a hang.
import { seeded } from "../support/random.ts";
import { CONTEXT_TARGETS } from "./context-targets.ts";
import { CORE_TARGETS } from "./core-targets.ts";
import { FABRIC_TARGETS } from "./fabric-targets.ts";
import { FLOW_TARGETS } from "./flow-targets.ts";
import { mutate } from "./mutate.ts";
import { REPLAY_TARGETS } from "./replay-targets.ts";
import { TEXT_TARGETS } from "./text-targets.ts";

const TARGETS = {
  ...CORE_TARGETS,
  ...TEXT_TARGETS,
  ...REPLAY_TARGETS,
  ...CONTEXT_TARGETS,
  ...FABRIC_TARGETS,
  ...FLOW_TARGETS,
};
const SLICE_MILLISECONDS = 40;

self.onmessage = async ({ data: { seed, seconds, only, state, current, input } }) => {
  const names = only.length ? only : Object.keys(TARGETS), random = seeded(seed), seeds = {};
  if (input) {
    await TARGETS[names[0]].run(input);
    return self.postMessage({ finished: true });
  }
  for (const name of names) seeds[name] = await TARGETS[name].seeds();
  for (const end = performance.now() + seconds * 1000; performance.now() < end;) {
    for (const name of names) {
      const target = TARGETS[name];
      let count = 0;
      self.postMessage({ name, count });
      for (const stop = performance.now() + target.share * SLICE_MILLISECONDS; performance.now() < stop; count++) {
        const bytes = (target.mutate ?? mutate)(
          random.pick(seeds[name]),
          random.pick(seeds[name]),
          random,
          target.isText,
        );
        current.set(bytes);
        state[0]++;
        state[1] = bytes.length;
        try {
          await target.run(bytes);
        } catch (error) {
          self.postMessage({ name, failure: error.stack, bytes });
        }
      }
      self.postMessage({ name, count });
    }
  }
  self.postMessage({ finished: true });
};
