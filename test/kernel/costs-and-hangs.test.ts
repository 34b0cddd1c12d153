// What a sample opens, and what a dump that never ends costs.
import * as assert from "uvu/assert";
import * as guest from "./support/mod.ts";
import { cli, hold, kernelSuite, olderThan, softRoce } from "./support/mod.ts";

const test = kernelSuite("costs and hangs", { skip: olderThan("7.3") && "one kernel is enough" });
test.after.each(guest.resetScene);

const FILE = "/tmp/costs.pcapng";
const ENDLESS = "Cannot read the srq list of rxe0: the kernel's dump never ends";

/** How often this process opens each file of a port during five samples of a command. Folders are left out. */
async function portFilesOpenedBy(args) {
  const log = "/tmp/opens.strace";
  const tracer = guest.start(["strace", "-f", "-e", "trace=open,openat,openat2", "-o", log, "-p", `${Deno.pid}`]);
  await tracer.waitForLine("attached");
  guest.sh(`rm -f ${FILE}`);
  const command = guest.startCli([...args, "--interval", "10ms"]);
  await guest.waitFor("five samples", () => guest.samplesIn(FILE) >= 5, 120);
  command.interrupt();
  const { code, stderr } = await command.done;
  await tracer.stop("SIGINT");
  assert.is(code, 0, stderr);
  const counts = {};
  for (const [, path, flags] of Deno.readTextFileSync(log).matchAll(/ports\/1\/([^"]+)", (\S+)/g)) {
    if (!flags.includes("O_DIRECTORY")) counts[path] = (counts[path] ?? 0) + 1;
  }
  return counts;
}

test("a sample opens no hw_counters, and two other port files beside the counters", async () => {
  softRoce();
  for (const args of [["counters", "--write", FILE], ["record", FILE]]) {
    const counts = await portFilesOpenedBy(args);
    const paths = Object.keys(counts);
    const samples = counts["counters/link_downed"];
    assert.ok(samples >= 5, `${args[0]} took ${samples} samples`);
    assert.equal(paths.filter((path) => path.startsWith("hw_counters")), []);
    // The connection manager's counters and the GID table cost no firmware command. What is read
    // rarely is read for each part of sysfs that needs it, at the start and at the end.
    const repeated = paths.filter((path) => counts[path] > 4 && !/^(counters|cm_|gid)/.test(path));
    assert.equal(repeated.sort(), ["rate", "state"]);
  }
  assert.match((await cli(["counters", "--all", "--from", FILE])).stdout, "sent_bytes");
});

test("a dump that never ends costs only its own kind of resource", async () => {
  await hold(softRoce(), "name trainer srq-pair 2800", 300);
  const shown = await cli(["resource", "show", "srq"]);
  assert.is(shown.code, 1);
  assert.match(shown.stderr, ENDLESS);

  const ps = await cli(["ps"]);
  assert.match(ps.stdout, /trainer.* 5,?600 /);
  assert.match(ps.stdout + ps.stderr, ENDLESS);
  assert.match((await cli(["top", "--count", "1", "--interval", "0.1"])).stdout, "trainer");
  const report = JSON.parse((await cli(["check", "-j", "--window", "0"])).stdout);
  assert.is(report.active_ports, 1);
  assert.match(JSON.stringify(report), /srq/i);
  const { stdout: scrape } = await cli(["export", "--once", "--processes", "5", "--timeout", "5m"]);
  assert.match(scrape, /rdmamon_process_resources\{.*trainer.*resource="qp"\} 5600\n/);
  assert.match(scrape, 'rdmamon_scrape_errors{device="rxe0"} 1\n');

  assert.is((await cli(["record", FILE, "--overwrite", "--duration", "0"])).code, 0);
  assert.match((await cli(["resource", "show", "srq", "--from", FILE])).stderr, ENDLESS);
  assert.match((await cli(["ps", "--from", FILE])).stdout, /trainer.* 5,?600 /);
}, { timeoutSeconds: 600 });

test("record asks nothing about a device that is left out, and the replay says so", async () => {
  softRoce();
  softRoce();
  assert.is((await cli(["record", FILE, "--overwrite", "--duration", "0", "--exclude", "rxe1"])).code, 0);
  const requests = guest.jsonLines((await cli(["decode", "-j", FILE])).stdout)
    .filter(({ protocol, direction }) => protocol === "nldev" && direction === "request");
  const [first, second] = guest.rdmaJson("dev").map(({ ifindex }) => ifindex);
  const asked = requests.filter(({ command }) => command !== "PORT_GET").map(({ attributes }) => attributes.dev_index);
  assert.equal([asked.includes(first), asked.includes(second)], [true, false]);
  const { stdout, stderr } = await cli(["link", "--from", FILE]);
  assert.equal([stdout.includes("rxe0"), stdout.includes("rxe1")], [true, false]);
  assert.match(stderr, "The recording was made without rxe1.");
});

test.run();
