// The requests that change the system, byte for byte against those that `rdma` sent.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { findCommand } from "../../../cli/parse.ts";
import { GRAMMARS } from "../../../src/ui/rdma/commands/all.ts";
import { decodeCapture } from "../../../src/mod.ts";
import { encodeNetlink } from "../../../src/protocol/nldev/encode.ts";
import { makePlan } from "../../../src/ui/rdma/plan.ts";
import { toHex } from "../../../src/base/text/escape.ts";
import { cli } from "../../support/cli.ts";
import { fixture, fixturePath } from "../../support/fixtures.ts";
import { CASES } from "./support/cases.ts";

/** Reads as the kernel answered `rdma` before the change, and keeps the changes instead of making them. */
function sourceBefore(messages, sent) {
  const replies = (command) =>
    messages.filter((message) => message.command === command && message.direction === "reply").map((reply) =>
      reply.attributes
    );
  return {
    devices: () => replies("GET").map(({ dev_index, dev_name }) => ({ index: dev_index, name: dev_name, ports: [1] })),
    counterStatus: () => replies("STAT_GET_STATUS")[0].stat_hwcounters,
    resources: () => ({ value: replies("STAT_GET") }),
    change: (command, attributes) => sent.push({ command, attributes }),
  };
}

for (const { capture, args } of CASES.filter(({ changes }) => changes)) {
  test(`${capture}: ${args.join(" ")}`, async () => {
    const messages = await Array.fromAsync(decodeCapture(fixture(capture), { bytes: true }));
    const expected = messages.filter(({ direction, command }) => direction === "request" && !command.includes("GET"));
    const sent = [], { name } = findCommand(args[0]);
    const plan = makePlan(name, GRAMMARS[name], args.slice(1));
    await plan.run({ source: sourceBefore(messages, sent), namesSeen: new Map() });
    assert.ok(expected.length > 0);
    assert.equal(
      sent.map((request, i) => toHex(encodeNetlink({ ...request, flags: 5, seq: expected[i].seq }))),
      expected.map(({ bytes }) => toHex(bytes)),
    );

    const { code, stderr } = await cli(["--from", fixturePath(capture), ...args]);
    assert.is(code, 1);
    assert.match(stderr, /changes the system.*--from/);
  });
}

test.run();
