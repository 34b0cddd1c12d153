import { suite } from "uvu";
import * as assert from "uvu/assert";
import { JobSettingsReader } from "../../../src/sources/linux/job-settings.ts";
import { VerbsDevices } from "../../../src/sources/linux/verbs-devices.ts";
import { withTree, writeFiles } from "./tree.ts";

const test = suite("what a job needs from /proc and /dev");
withTree(test);

test("the locked-memory limit is lifted only by a capability that the kernel heeds", async ({ folder }) => {
  const cases = [
    ["65536", "0", "0 0 4294967295", 65536],
    ["unlimited", "0", "0 0 4294967295", null],
    ["65536", "4000", "         0          0 4294967295", null],
    ["65536", "1ffffffffff", "0 1000 1", 65536],
  ];
  for (const [softLimit, capabilities, uidMap, limit] of cases) {
    writeFiles(`${folder}/7`, {
      limits: `Max open files  1024  4096  files\nMax locked memory   ${softLimit}    unlimited    bytes\n`,
      status: `VmLck:\t     8 kB\nVmPin:\t      60 kB\nCapEff:\t${capabilities}\n`,
      uid_map: `${uidMap}\n`,
    });
    assert.equal((await new JobSettingsReader(folder).read(7)).memlock, { limit, pinned: 61440 });
  }
});

test("of an environment only the GID index is kept, and one that cannot be read is unknown", async ({ folder }) => {
  const entries = [
    "TOKEN=1",
    "NCCL_IB_GID_INDEX=3",
    "NCCL_IB_GID_INDEX=4",
    "X_MC_GID_INDEX=1",
    "MC_GID_INDEX=a secret",
  ];
  writeFiles(`${folder}/7`, { environ: `${entries.join("\0")}\0` });
  const reader = new JobSettingsReader(folder);
  assert.equal((await reader.read(7)).environment, { NCCL_IB_GID_INDEX: "3" });
  assert.equal(await reader.read(8), { memlock: undefined, environment: undefined });
});

test("a uverbs node is opened only where /dev belongs to the tree", ({ folder }) => {
  const read = (name, dev) => {
    const { uverbs, open } = new VerbsDevices(folder, dev).read(name);
    return [uverbs, open];
  };
  assert.equal(read("a"), [{ error: "ENOENT" }, undefined]);
  writeFiles(`${folder}/class/infiniband_verbs`, { "uverbs3/ibdev": "a\n", "uverbs3/dev": "231:195\n" });
  assert.equal([read("a"), read("b")], [["uverbs3", undefined], ["", undefined]]);
  assert.equal(read("a", `${folder}/dev`), ["uverbs3", { error: "ENOENT" }]);
  writeFiles(folder, { "dev/char/231:195": "" });
  assert.equal(read("a", `${folder}/dev`), ["uverbs3", "ok"]);
});

test.run();
