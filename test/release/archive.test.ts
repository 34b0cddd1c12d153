import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { COMMANDS } from "../../cli/commands/table.ts";
import { cli } from "../support/cli.ts";
import { fixturePath } from "../support/fixtures.ts";
import { attempt, ROOT, scratchFolder, succeed } from "../support/package.ts";
import { unpacked } from "./support.ts";

const test = suite("the release's archive");
const command = () => join(unpacked(), "bin/rdmamon");
const sampleIn = (folder) => join(folder, "share/rdmamon/samples/incident.pcapng.gz");

/** As a user who has no account, no environment, no network and nowhere to write. */
function runBare(...args) {
  const script = `mount -o remount,bind,ro / && exec setpriv --reuid=54321 --regid=54321 --clear-groups env -i "$@"`;
  return attempt("/", "unshare", ["--net", "--mount", "sh", "-c", script, "-", command(), ...args]);
}

const OFFLINE_COMMANDS = [
  ["decode", "-j"],
  ["check", "--from"],
  ["ps", "--connections", "--from"],
  ["counters", "--csv", "--from"],
  ["export", "--once", "--from"],
];
const withoutDuration = (text) => text.replace(/^rdmamon_scrape_duration_seconds .*/m, "");

async function assertAnswersAsCheckout(run, sample, commands) {
  for (const args of commands) {
    const expected = await cli([...args, sample]);
    const { status, stdout, stderr } = run(...args, sample);
    assert.equal([status, stderr], [expected.code, expected.stderr], args.join(" "));
    assert.ok(stdout !== "" && withoutDuration(stdout) === withoutDuration(expected.stdout), args.join(" "));
  }
}

test("it answers as the checkout does, with no account, network or writable folder", () =>
  assertAnswersAsCheckout(runBare, sampleIn(unpacked()), OFFLINE_COMMANDS));

test("the demo finds its samples", () => {
  const { status, stdout, stderr } = runBare("demo");
  assert.is(status, 0, stderr);
  assert.match(stdout, /RDMA CRITICAL/);
});

test("every command's code loads", () => {
  for (const { name } of COMMANDS) {
    const { status, stderr } = runBare(name, "no such", "words", "at", "all");
    assert.ok([1, 3].includes(status) && /^rdmamon: /.test(stderr), `${name}: ${status} ${stderr}`);
    assert.not.match(stderr, /Unexpected failure/, name);
  }
});

test("it reads every kind of input", async () => {
  for (const name of ["containers/qp.pcapng.zst", "containers/qp.pcap.gz", "recordings/rdma-res-show-qp.strace"]) {
    const args = ["decode", fixturePath(name)];
    assert.is(succeed("/", command(), args), (await cli(args)).stdout, name);
  }
});

test("it runs through a link, beside another project's broken settings", () => {
  const folder = scratchFolder("elsewhere");
  symlinkSync(command(), join(folder, "rdmamon"));
  for (const name of ["deno.json", "package.json"]) writeFileSync(join(folder, name), "{");
  assert.match(succeed(folder, "./rdmamon", ["--version"]), /^rdmamon \d/);
  assert.equal(readdirSync(folder).sort(), ["deno.json", "package.json", "rdmamon"]);
});

test("a job gets the caller's environment, not Deno's settings", () => {
  const args = ["counters", "--sysfs", fixturePath("sysfs/rxe-linux-7.3"), "--", "/usr/bin/env"];
  const settingsOfJob = (...variables) =>
    succeed("/", "env", ["-i", ...variables, command(), ...args]).split("\n").filter((line) => /DENO/.test(line));
  assert.equal(settingsOfJob(), []);
  assert.equal(settingsOfJob("DENO_DIR=/mine"), ["DENO_DIR=/mine"]);
});

test("view serves the viewer", async () => {
  const server = spawn(command(), ["view", "--port", "0"]);
  const ended = once(server, "exit");
  try {
    const [line] = await Promise.race([once(server.stdout, "data"), once(server.stderr, "data")]);
    const response = await fetch(/http:\S+/.exec(line)[0]);
    assert.ok(await response.text() === readFileSync(join(ROOT, "dist/viewer.html"), "utf8"));
  } finally {
    server.kill();
    await ended;
  }
});

test("it holds the manual, the completions and every licence, and states its least glibc", async () => {
  const read = (path) => readFileSync(join(unpacked(), "share", path), "utf8");
  assert.match(succeed(unpacked(), "zcat", ["share/man/man1/rdmamon.1.gz"]), /^\.TH RDMAMON 1/m);
  assert.is(read("bash-completion/completions/rdmamon"), (await cli(["completions", "bash"])).stdout);
  assert.is(read("zsh/site-functions/_rdmamon"), (await cli(["completions", "zsh"])).stdout);
  assert.is(read("fish/vendor_completions.d/rdmamon.fish"), (await cli(["completions", "fish"])).stdout);

  const { dependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const headings = read("doc/rdmamon/copyright").split("\n");
  assert.equal(["rdmamon", "deno", ...Object.keys(dependencies)].filter((name) => !headings.includes(name)), []);

  const [glibc] = /glibc 2\.\d+/.exec(read("doc/rdmamon/REQUIREMENTS"));
  assert.match(readFileSync(join(ROOT, "docs/installing.md"), "utf8"), glibc);
});

test("the arm64 archive answers the same under emulation", async () => {
  const folder = unpacked("arm64");
  // The launcher stays as it is, and finds the emulator in Deno's place.
  const deno = join(folder, "lib/rdmamon/deno");
  succeed(folder, "mv", [deno, `${deno}.arm64`]);
  const emulated = `#!/bin/sh\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu "$0.arm64" "$@"\n`;
  writeFileSync(deno, emulated, { mode: 0o755 });
  const run = (...args) => attempt("/", join(folder, "bin/rdmamon"), args);
  await assertAnswersAsCheckout(run, sampleIn(folder), OFFLINE_COMMANDS.slice(0, 3));
});

test.run();
