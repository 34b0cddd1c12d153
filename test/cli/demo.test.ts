import { test } from "uvu";
import * as assert from "uvu/assert";
import { cli } from "../support/cli.ts";

test("each command of the tour, typed as shown, prints what the tour shows", async () => {
  const { code, stdout, stderr } = await cli(["demo"]);
  assert.equal([code, stderr], [0, ""]);
  const files = new Map(
    [...stdout.matchAll(/^\$ ([A-Z]+)='?(.*?)'?$/gm)].map(([, name, path]) => [`"$${name}"`, path]),
  );
  const stops = [...stdout.matchAll(/^\$ rdmamon (.*?)(?: \| head -n (\d+))?\n([^]*?)\n# /gm)];
  assert.ok(stops.length >= 7);
  for (const [, command, lines, shown] of stops) {
    const typed = await cli(command.split(" ").map((word) => files.get(word) ?? word));
    assert.is(shown, typed.stdout.split(/(?<=\n)/).slice(0, lines).join(""), command);
  }
  assert.match(
    stdout,
    /rxe0\/1 state DOWN.*state ERR.*train\.py.*CRITICAL.*A GID moved.*Likely effect.*event_type: RENAME.*The peer went silent.*leaf2\/11 ↔ spine2\/5/s,
  );
});

test.run();
