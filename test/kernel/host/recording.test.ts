// Wireshark must open what rdmamon writes.
import * as assert from "uvu/assert";
import { fixturePath } from "../../support/fixtures.ts";
import { cli, hostSuite, output } from "../support/mod.ts";

const test = hostSuite("recordings in tshark");

async function checkOpens(path, protocols) {
  const rows = output(["tshark", "-r", path, "-T", "fields", "-e", "frame.protocols", "-e", "_ws.malformed"]);
  const lines = rows.trimEnd().split("\n").map((line) => line.trim());
  assert.is(lines.length, JSON.parse((await cli(["decode", "--summary", "-j", path])).stdout).packets);
  assert.equal([...new Set(lines.map((line) => line.replace(/:data$/, "")))].sort(), protocols);
}

test("netlink and notes are both dissected", async () => {
  await checkOpens(fixturePath("recordings/version-1.pcapng.gz"), ["exported_pdu:json", "netlink"]);
  await checkOpens(fixturePath("recordings/version-2.pcapng.gz"), ["exported_pdu:json", "netlink"]);
});

test("so is what this version writes", async () => {
  const path = Deno.makeTempFileSync();
  try {
    await cli(["record", path, "--overwrite", "--duration", "0", "--sysfs", fixturePath("sysfs/rxe-linux-7.3")]);
    await checkOpens(path, ["exported_pdu:json"]);
  } finally {
    Deno.removeSync(path);
  }
});

test.run();
