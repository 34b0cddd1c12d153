// `npm run api`: adds what is new to the snapshots. It removes nothing, so that a removal keeps failing the tests.
import { readSnapshot, SURFACES, writeSnapshot } from "./snapshots.ts";

for (const [name, describe] of Object.entries(SURFACES)) {
  const pinned = readSnapshot(name);
  const current = new Set(await describe());
  for (const line of current.difference(pinned)) console.log(`Added to ${name}: ${line}`);
  for (const line of pinned.difference(current)) console.log(`MISSING from ${name}: ${line}`);
  writeSnapshot(name, pinned.union(current));
}
