import { test } from "uvu";
import * as assert from "uvu/assert";
import { readSnapshot, SURFACES } from "./snapshots.ts";

for (const [name, describe] of Object.entries(SURFACES)) {
  test(`the ${name} are those of the snapshot`, async () => {
    const pinned = readSnapshot(name);
    const current = new Set(await describe());
    assert.equal([...pinned.difference(current)], [], "These were promised, and are gone or have changed.");
    assert.equal([...current.difference(pinned)], [], "These are new. If they are to be kept for good, `npm run api`.");
  });
}

test.run();
