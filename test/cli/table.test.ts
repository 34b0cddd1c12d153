// The command table, and the help that comes from it.
import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { BATCH, COMMANDS, GLOBAL_OPTIONS } from "../../cli/commands/table.ts";
import { checkOptions, findCommand, splitCommandLine } from "../../cli/parse.ts";
import { GRAMMARS } from "../../src/ui/rdma/commands/all.ts";
import { RESOURCE_FILTERS } from "../../src/ui/rdma/filter-specs.ts";
import { makePlan } from "../../src/ui/rdma/plan.ts";
import { cli } from "../support/cli.ts";

const ROWS = [...COMMANDS, BATCH];

test("an option has the same kind and letter in every command", () => {
  const byName = new Map(), byLetter = new Map();
  for (const { name, short, value } of [...ROWS.flatMap(({ options }) => options), ...GLOBAL_OPTIONS]) {
    const shape = { short, takesValue: Boolean(value) };
    assert.equal(byName.get(name) ?? shape, shape, `--${name}`);
    assert.is(short && (byLetter.get(short) ?? name), short && name, `-${short}`);
    byName.set(name, shape);
    byLetter.set(short, name);
  }
});

test("every command has examples, and they parse", () => {
  for (const row of ROWS) {
    assert.ok(row.examples.length > 0, row.name);
    for (const { command } of row.examples) {
      const { options, words: [word, ...args] } = splitCommandLine(command.replace(/ [|>] .*/, "").split(" "));
      assert.is(word === undefined ? BATCH : findCommand(word), row, command);
      checkOptions(options, row);
      if (row.name in GRAMMARS) assert.is.not(makePlan(row.name, GRAMMARS[row.name], args).kind, "help");
    }
  }
});

test("the help of resource lists every filter", () => {
  for (const [kind, specs] of Object.entries(RESOURCE_FILTERS)) {
    const form = findCommand("resource").usage.find((text) => text.startsWith(`resource show ${kind} `));
    const filters = Object.keys(specs).filter((name) => typeof specs[name] === "object");
    assert.equal(/\[(\S+) VALUES\]/.exec(form)[1].split("|").sort(), filters.sort());
  }
});

test("help lists every command, and each has a page that fits a terminal", async () => {
  const overview = await cli([]);
  for (const words of [["--help"], ["help"], ["h"]]) assert.equal(await cli(words), overview);
  for (const { name, examples } of COMMANDS) {
    assert.match(overview.stdout, `\n  ${name} `);
    const { code, stdout } = await cli(["help", name]);
    assert.equal([code, stdout], [0, (await cli([name, "-h"])).stdout]);
    assert.match(stdout, `rdmamon ${examples[0].command}\n`);
    assert.equal(stdout.split("Examples:")[0].split("\n").filter((line) => line.length > 80), []);
  }
});

test("prefixes resolve as in rdma, and the other commands are spelled out", () => {
  const names = ["d", "de", "l", "r", "re", "s", "st", "m"].map((word) => findCommand(word).name);
  assert.equal(names, ["dev", "dev", "link", "resource", "resource", "system", "statistic", "monitor"]);
  assert.throws(() => findCommand("deco"), /Did you mean "decode"/);
});

test("a capture that is named as another command takes it gets the right form", async () => {
  for (const words of [["counters"], ["info"], ["fabric"], ["link"], ["resource", "show", "qp"]]) {
    assert.match((await cli([...words, "a/b/node.pcapng.gz"])).stderr, "write --from a/b/node.pcapng.gz");
  }
  for (const name of ["decode", "flows", "view", "compare", "extract"]) {
    assert.match((await cli([name, "--from", "node.pcapng"])).stderr, "takes its file without --from");
  }
  assert.match((await cli(["record", "--from", "node.pcapng"])).stderr, "has no option --from");
});

test("--at and --until each point to the other", async () => {
  assert.match((await cli(["flows", "--at", "+1s", "a.pcap"])).stderr, 'Did you mean "--until"?');
  assert.match((await cli(["check", "--until", "+1s"])).stderr, 'Did you mean "--at"?');
});

test("the version is that of the package", async () => {
  const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  for (const words of [["-V"], ["--version"], ["-Version"], ["link", "-V"]]) {
    assert.is((await cli(words)).stdout, `rdmamon ${version}\n`);
  }
});

test("what follows -- is never taken for an option", () => {
  assert.equal(splitCommandLine(["x", "--", "ls", "-raw", "--det"]).rest, ["ls", "-raw", "--det"]);
});

test.run();
