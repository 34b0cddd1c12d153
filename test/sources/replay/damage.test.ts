import { gunzipSync } from "node:zlib";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { RdmamonError } from "../../../src/base/errors.ts";
import { Survey } from "../../../src/sources/recording/survey.ts";
import { openCapture } from "../../../src/sources/replay/replay.ts";
import { fixture } from "../../support/fixtures.ts";
import { seeded } from "../../support/random.ts";

const test = suite("replay of damaged input");

const INPUTS = {
  "a recording": new Uint8Array(gunzipSync(fixture("recordings/version-1.pcapng.gz"))).subarray(0, 50_000),
  "a timeline": fixture("recordings/timeline.pcap").subarray(0, 20_000),
  "a strace log": fixture("recordings/rdma-res-show-qp.strace"),
};

function expected(error) {
  if (!(error instanceof RdmamonError)) throw error;
}

function tolerant(source) {
  const call = (method) => (...args) => {
    const answer = source[method](...args);
    return answer instanceof Promise ? answer.catch(expected) : answer;
  };
  return new Proxy(source, { get: (_, name) => name === "network" ? tolerant(source.network) : call(name) });
}

/** Asks every question at every sample, and returns the number of samples. */
async function askAll(bytes) {
  const replay = await openCapture(bytes, { position: "start" });
  let samples = 0;
  do await new Survey(tolerant(replay), { resourceInterval: 0 }).sample(0); while (
    ++samples < 1000 && await replay.advance(0)
  );
  return samples;
}

for (const [name, original] of Object.entries(INPUTS)) {
  test(`${name} with changed bytes fails only with a message`, async () => {
    const random = seeded(11);
    let answered = 0;
    for (let round = 0; round < 60; round++) {
      const bytes = original.slice();
      for (let i = random.below(12); i >= 0; i--) {
        bytes[random.below(bytes.length)] = random.chance(0.5) ? random.below(256) : bytes[random.below(bytes.length)];
      }
      const samples = await askAll(bytes).catch(expected);
      assert.ok((samples ?? 0) < 1000, `round ${round} does not end`);
      if (samples) answered++;
    }
    assert.ok(answered > 20, `only ${answered} were read`);
  });
}

test.run();
