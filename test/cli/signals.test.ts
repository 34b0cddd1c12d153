// The real process under signals, nohup and pipes that nobody reads.
import { execFileSync } from "node:child_process";
import { closeSync, constants, openSync, readFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { RDMAMON, samplesIn } from "../kernel/support/commands.ts";
import { run, start, stopAll } from "../kernel/support/programs.ts";
import { waitFor } from "../kernel/support/wait.ts";
import { withTree } from "../sources/linux/tree.ts";
import { cli } from "../support/cli.ts";
import { fixturePath } from "../support/fixtures.ts";

const test = suite("signals and pipes");
withTree(test);
test.after.each(stopAll);

const RECORDING = "Recording only sysfs";

test("under nohup a hang-up reaches neither the command nor its job", ({ sysfs }) => {
  const job = ["bash", "-c", "kill -HUP 0; module; grep SigIgn /proc/self/status; exit 7"];
  const env = { "BASH_FUNC_module%%": "() { echo exported; }" };
  const { code, stdout } = run(["setsid", "-w", "nohup", ...RDMAMON, "counters", "--sysfs", sysfs, "--", ...job], {
    env,
  });
  assert.is(code, 7);
  assert.match(stdout, /^exported\nSigIgn:\s*\w*[1357]\n/);
  const missing = run(["nohup", ...RDMAMON, "counters", "--sysfs", sysfs, "--", "no-such-program"]);
  assert.match(missing.stderr, 'Cannot run "no-such-program"');
});

test("nohup holds for a job that starts late, and for a command that waits for no signal", async ({ sysfs, folder, device }) => {
  // A reading that hangs delays the job until after Deno has installed its own handlers.
  execFileSync("mkfifo", [`${folder}/input`, `${device}/ports/1/counters/slow`]);
  const decode = start(["nohup", ...RDMAMON, "decode", `${folder}/input`]);
  const input = await open(`${folder}/input`, "w");
  const job = ["grep", "SigIgn", "/proc/self/status"];
  assert.match(run(["nohup", ...RDMAMON, "counters", "--sysfs", sysfs, "--", ...job]).stdout, /^SigIgn:\s*\w*[1357]\n/);
  decode.signal("SIGHUP");
  await input.writeFile(readFileSync(fixturePath("recordings/timeline.pcap")));
  await input.close();
  assert.is((await decode.wait()).code, 0);
});

test("a hang-up stops record, but not under nohup", async ({ sysfs, folder }) => {
  const command = (path) => [...RDMAMON, "record", path, "--sysfs", sysfs, "--interval", "20ms"];
  const plain = start(["env", "--default-signal", ...command(`${folder}/a`)]);
  const immune = start(["nohup", ...command(`${folder}/b`)]);
  await waitFor("samples", () => samplesIn(`${folder}/a`) > 0 && samplesIn(`${folder}/b`) > 0);
  immune.signal("SIGHUP");
  assert.is((await plain.stop("SIGHUP")).code, 0);
  const wanted = samplesIn(`${folder}/b`) + 5;
  await waitFor("more samples", () => samplesIn(`${folder}/b`) >= wanted || !immune.isRunning);
  assert.is(immune.isRunning, true);
  assert.is((await immune.stop("SIGTERM")).code, 0);
});

test("a job that handles SIGTERM keeps its own exit code", async ({ sysfs }) => {
  const job = ["sh", "-c", "trap 'exit 9' TERM; echo ready; while sleep 0.05; do :; done"];
  const counters = start([...RDMAMON, "counters", "--sysfs", sysfs, "--", ...job]);
  await counters.waitForLine("ready");
  assert.is((await counters.stop("SIGTERM")).code, 9);
});

test("a second recorder does not take over a running one's rotation", async ({ sysfs, folder }) => {
  const command = ["record", `${folder}/a.pcapng`, "--sysfs", sysfs, "--max-size", "1MB"];
  const first = start([...RDMAMON, ...command]);
  await waitFor("a sample", () => samplesIn(`${folder}/a.pcapng`) > 0);
  const { code, stderr } = await cli([...command, "--duration", "0"]);
  assert.is(code, 1);
  assert.match(stderr, `process ${first.pid} is still writing`);
  await first.stop("SIGKILL");
  const reader = openSync(`${folder}/a.pcapng`, "r");
  assert.is((await cli([...command, "--duration", "0"])).code, 0);
  closeSync(reader);
});

test("record stops while it waits for a pipe's reader", async ({ sysfs, folder }) => {
  execFileSync("mkfifo", [`${folder}/pipe`]);
  for (const signal of ["SIGINT", "SIGTERM"]) {
    const recorder = start([...RDMAMON, "record", `${folder}/pipe`, "--sysfs", sysfs]);
    await recorder.waitForLine(RECORDING);
    assert.is((await recorder.stop(signal)).code, 0);
  }
});

test("record stops while its pipe is full, named or on standard output", async ({ sysfs, device, folder }) => {
  const pipe = `${folder}/pipe`;
  execFileSync("sh", ["-c", `mkfifo ${pipe}; head -c 200000 /dev/zero | tr '\\0' x > ${device}/node_desc`]);
  for (const output of [pipe, `- > ${pipe}`]) {
    const reader = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
    const recorder = start(["sh", "-c", `exec "$@" ${output}`, "-", ...RDMAMON, "record", "--sysfs", sysfs]);
    const written = () => Number(/wchar: (\d+)/.exec(readFileSync(`/proc/${recorder.pid}/io`, "utf8"))[1]);
    await recorder.waitForLine(RECORDING);
    await waitFor("the pipe to fill", () => written() > 50_000);
    assert.is((await recorder.stop("SIGTERM")).code, 0);
    closeSync(reader);
  }
});

test("a reader that comes late gets the whole recording, and one that leaves ends it quietly", async (context) => {
  const { sysfs, folder } = context;
  execFileSync("mkfifo", [`${folder}/pipe`]);
  const recorder = start([...RDMAMON, "record", `${folder}/pipe`, "--sysfs", sysfs, "--duration", "0"]);
  await recorder.waitForLine(RECORDING);
  const stdin = await Deno.readFile(`${folder}/pipe`);
  assert.is((await recorder.wait()).code, 0);
  assert.is((await cli(["info", "--from", "-"], { stdin })).stdout, (await cli(["info", "--sysfs", sysfs])).stdout);
  const script = '"$@" record - --interval 10ms | head -c 10 > /dev/null';
  const { code, stderr } = run(["bash", "-o", "pipefail", "-c", script, "-", ...RDMAMON, "--sysfs", sysfs]);
  assert.equal([code, stderr.includes("Cannot")], [0, false]);
});

test("a closed standard error does not fail a scrape", async ({ sysfs, device, folder }) => {
  execFileSync("sh", ["-c", `mkfifo ${folder}/log; mkdir ${device}/ports/1/counters/broken`]);
  const command = [...RDMAMON, "export", "--sysfs", sysfs, "--listen", "0"];
  const exporter = start(["sh", "-c", `exec "$@" 2> ${folder}/log`, "-", ...command]);
  const [url] = /http\S+/.exec((await start(["head", "-1", `${folder}/log`]).wait()).stdout);
  const response = await fetch(url);
  assert.match(await response.text(), /rdmamon_scrape_errors\S+ 1\n/);
  assert.is((await exporter.stop()).code, 0);
});

test.run();
