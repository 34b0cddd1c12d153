// Makes samples/fabric.pcapng.gz: a sweep of a fabric in ibsim, with three planted faults.
// Run it with `deno run -A test/kernel/samples/fabric.ts`.
import { gzipSync } from "node:zlib";
import { packetsOf, toPcapng } from "../../fuzz/seeds.ts";
import { fatTree, hostName } from "../../support/cabling.ts";
import { Simulator } from "../host/support/ibsim.ts";
import { waitFor } from "../support/wait.ts";

const ERF = 197;

const cabling = fatTree({ leaves: 4, spines: 3, hosts: 8, parallel: 2 });
cabling.setRate("leaf2", "spine2", "1xHDR").setRate("leaf1", hostName(13), "4xSDR");
const simulator = await Simulator.start(cabling);
try {
  simulator.attach(["opensm", "-s", "0", "-f", "opensm.log"]);
  await waitFor("the fabric to come up", () => simulator.rdmamon("fabric").code === 1);
  await simulator.tell(
    'PerformanceSet "spine0"[7] PortCounters.SymbolErrorCounter=48211',
    'PerformanceSet "spine0"[7] PortCounters.LinkErrorRecoveryCounter=37',
  );
  console.log(simulator.rdmamon("fabric", "--write", "sweep.pcapng").stdout);
  // The note that names the host on which this ran is left out.
  const mads = packetsOf(Deno.readFileSync(`${simulator.folder}/sweep.pcapng`)).filter(({ linkType }) =>
    linkType === ERF
  );
  const capture = gzipSync(toPcapng(mads), { level: 9 });
  Deno.writeFileSync(new URL("../../../samples/fabric.pcapng.gz", import.meta.url), capture);
} finally {
  await simulator.stop();
}
