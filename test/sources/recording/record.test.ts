import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { Options } from "../../../cli/command.ts";
import { withSource } from "../../../cli/source.ts";
import { withTree } from "../linux/tree.ts";
import { cli, startCli } from "../../support/cli.ts";

const test = suite("record and --write, on a copy of sysfs");
withTree(test);

const QUICKLY = ["--interval", "10ms"];
const infoFrom = async (path) => (await cli(["info", "--from", path])).stdout;

test("a recording answers as the tree did, and only its owner can read it", async ({ sysfs, folder }) => {
  const path = `${folder}/a.pcapng`;
  assert.is((await cli(["record", path, "--sysfs", sysfs, "--duration", "0"])).code, 0);
  assert.is(statSync(path).mode & 0o777, 0o600);
  for (const command of ["info", "counters"]) {
    const { stdout } = await cli([command, "--sysfs", sysfs]);
    assert.match(stdout, "rxe0");
    assert.is((await cli([command, "--from", path])).stdout, stdout);
  }
});

test("--write keeps each reading with its times", async ({ sysfs, device, folder }) => {
  const path = `${folder}/a.pcapng`;
  const readThrice = async (source) => {
    const readings = [];
    do {
      writeFileSync(`${device}/ports/1/counters/port_rcv_data`, `${readings.length}`);
      readings.push(await source.sysfs("rxe0", "counters"));
    } while (readings.length < 3 && await source.advance(0));
    return readings;
  };
  const run = (...given) => withSource({ io: {}, options: new Options(given) }, "start", readThrice);
  const live = await run({ name: "sysfs", value: sysfs }, { name: "write", value: path });
  assert.equal(await run({ name: "from", value: path }), live);
});

test("--write - leaves standard output to the capture", async ({ sysfs }) => {
  const { bytes, stderr } = await cli(["info", "--sysfs", sysfs, "--write", "-"]);
  assert.match(stderr, "rxe0");
  assert.is((await cli(["info", "--from", "-"], { stdin: bytes })).stdout, stderr);
  assert.match((await cli(["record", "-", "--sysfs", sysfs], { terminal: true })).stderr, "A capture is not text");
});

test("an existing file is replaced only with --overwrite, and then made private", async ({ sysfs, folder }) => {
  const path = `${folder}/a.pcapng`, command = ["info", "--sysfs", sysfs, "--write", path];
  writeFileSync(path, "precious".repeat(9999), { mode: 0o644 });
  assert.match((await cli(command)).stderr, "--overwrite");
  assert.match(readFileSync(path, "utf8"), /^precious/);
  assert.is((await cli([...command, "--overwrite"])).stdout, await infoFrom(path));
  assert.is(statSync(path).mode & 0o777, 0o600);
});

test("rotation keeps the newest files, and each stands alone", async ({ sysfs, folder }) => {
  const options = ["--sysfs", sysfs, "--max-size", "1k", "--max-files", "3", ...QUICKLY];
  const recorder = startCli(["record", `${folder}/a.pcapng`, ...options]), oldest = new Set();
  while (oldest.size < 4) {
    oldest.add(statSync(`${folder}/a.2.pcapng`, { throwIfNoEntry: false })?.mtimeMs);
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
  recorder.interrupt();
  assert.is((await recorder.done).code, 0);
  const names = readdirSync(folder).filter((name) => name !== "sys").sort();
  assert.equal(names, ["a.1.pcapng", "a.2.pcapng", "a.pcapng"]);
  const { stdout } = await cli(["info", "--sysfs", sysfs]);
  for (const name of names) assert.is(await infoFrom(`${folder}/${name}`), stdout);
});

test("a restart carries the rotation on, with or without --overwrite", async ({ sysfs, folder }) => {
  const options = ["--sysfs", sysfs, "--max-size", "1MB", "--max-files", "3", "--duration", "0"];
  const written = [];
  for (const more of [[], [], ["--overwrite"], []]) {
    assert.is((await cli(["record", `${folder}/a.pcapng`, ...options, ...more])).code, 0);
    written.unshift(readFileSync(`${folder}/a.pcapng`));
  }
  assert.equal(readdirSync(folder).sort(), ["a.1.pcapng", "a.2.pcapng", "a.pcapng", "sys"]);
  for (const age of [1, 2]) assert.ok(readFileSync(`${folder}/a.${age}.pcapng`).equals(written[age]));
});

test("a restart takes an empty file's place, but never a stranger's", async ({ sysfs, folder }) => {
  const command = ["record", `${folder}/a.pcapng`, "--sysfs", sysfs, "--max-size", "1MB", "--duration", "0"];
  for (const name of ["a.pcapng", "a.1.pcapng"]) {
    writeFileSync(`${folder}/${name}`, "precious");
    assert.match((await cli(command)).stderr, `${name}: it exists`);
    assert.is(readFileSync(`${folder}/${name}`, "utf8"), "precious");
    rmSync(`${folder}/${name}`);
  }
  writeFileSync(`${folder}/a.pcapng`, "");
  assert.is((await cli(command)).code, 0);
  assert.equal(readdirSync(folder).sort(), ["a.pcapng", "sys"]);
});

test("--device and --exclude keep the other devices' files out", async ({ sysfs, device, folder }) => {
  cpSync(device, `${device}-other`, { recursive: true });
  writeFileSync(`${device}-other/fw_ver`, "unwanted firmware");
  const command = ["record", "-", "--sysfs", sysfs, "--duration", "0"];
  assert.match((await cli(command)).stdout, "unwanted firmware");
  for (const choice of [["--device", "rxe0"], ["--exclude", "*-other"]]) {
    const { stdout } = await cli([...command, ...choice]);
    assert.match(stdout, "link_downed");
    assert.not.match(stdout, "unwanted firmware");
  }
  const { stderr } = await cli(["record", `${folder}/a`, "--sysfs", sysfs, "--device", "rxe9"]);
  assert.match(stderr, 'There is no device "rxe9"');
  assert.equal(readdirSync(folder), ["sys"]);
});

test("a full disk is named", async ({ sysfs }) => {
  const { code, stderr } = await cli(["record", "/dev/full", "--sysfs", sysfs]);
  assert.is(code, 1);
  assert.match(stderr, "Cannot write /dev/full: the disk is full");
});

test("wrong options are refused before a file is made", async ({ sysfs, folder }) => {
  const cases = [
    [["--interval", "0"], "at least 1ms"],
    [["--max-size", "big"], "is not a size"],
    [["--max-files", "3"], "needs --max-size"],
    [["--duration", "soon"], "is not a duration"],
  ];
  for (const [options, message] of cases) {
    assert.match((await cli(["record", `${folder}/a`, "--sysfs", sysfs, ...options])).stderr, message);
  }
  assert.equal(readdirSync(folder), ["sys"]);
});

test.run();
