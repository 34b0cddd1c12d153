// The manual's links and shell examples. The package tests run its JavaScript, and the kernel tests what is live.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { BATCH } from "../../cli/commands/table.ts";
import { checkOptions, findCommand, splitCommandLine } from "../../cli/parse.ts";
import { WIRE_FINDING_KINDS } from "../../src/analysis/flows/finding-kinds.ts";
import { FINDING_KINDS } from "../../src/analysis/health/rules.ts";
import { parseThresholds } from "../../src/analysis/health/threshold-file.ts";
import { cli } from "../support/cli.ts";
import { codeBlocks, commandsIn, inCheckout, PAGES } from "../support/markdown.ts";

const isBundled = (word) => /^(samples|test\/fixtures)\//.test(word);
const needsNoHost = (args) => args.some(isBundled) || /--hex|--print-thresholds|^completions/.test(args.join(" "));

function anchorsOf(path) {
  const headings = [...readFileSync(path, "utf8").matchAll(/^#+ (.*)/gm)];
  return headings.map(([, title]) => title.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

for (const page of PAGES) {
  test(`${page}: every link leads somewhere`, () => {
    const links = readFileSync(inCheckout(page), "utf8").matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g);
    for (const [link, file, anchor] of links) {
      const target = inCheckout(file ? join(dirname(page), file) : page);
      assert.ok(existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)), link);
    }
  });

  const blocks = codeBlocks(page, "sh").filter(({ code }) => commandsIn(code).length > 0);
  if (blocks.length === 0) continue;
  test(`${page}: every command parses, and those that need no host print what it says`, async () => {
    for (const { code: block, output } of blocks) {
      for (const args of commandsIn(block)) {
        const { options, words: [word] } = splitCommandLine(args);
        checkOptions(options, word === undefined ? BATCH : findCommand(word));
        if (!needsNoHost(args)) continue;
        const { code, stdout, stderr } = await cli(args.map((arg) => isBundled(arg) ? inCheckout(arg) : arg));
        assert.ok(
          stdout !== "" && code <= (["check", "fabric"].includes(word) ? 2 : 0),
          `${args.join(" ")}: ${stderr}`,
        );
        if (output !== undefined) assert.is(stdout, output);
      }
    }
  });
}

test("the README lists every page", () => {
  const readme = readFileSync(inCheckout("README.md"), "utf8");
  assert.equal(PAGES.slice(1).filter((page) => !readme.includes(`](${page}) `)), []);
});

test("the commands in the README's table of uses parse", () => {
  const uses = readFileSync(inCheckout("README.md"), "utf8").split("## Use")[1].split("```")[0];
  const commands = [...uses.matchAll(/`rdmamon (.*?)`/g)].map(([, words]) => words.split(" "));
  assert.ok(commands.length > 0);
  for (const args of commands) {
    const { options, words } = splitCommandLine(args);
    checkOptions(options, findCommand(words[0]));
    for (const path of args.filter(isBundled)) assert.ok(existsSync(inCheckout(path)), path);
  }
});

test("the page on embedding lists every entry point", () => {
  const { exports } = JSON.parse(readFileSync(inCheckout("package.json"), "utf8"));
  const page = readFileSync(inCheckout("docs/embedding.md"), "utf8");
  assert.equal(Object.keys(exports).filter((path) => !page.includes(`| \`rdmamon${path.slice(1)}\` |`)), []);
});

test("the example file of thresholds is read", () => {
  const rules = parseThresholds(codeBlocks("docs/rules.md", "conf")[0].code, "page");
  const names = rules.filter(({ source }) => source.startsWith("page")).map(({ name }) => name);
  assert.equal([...new Set(names)], ["out_of_sequence", "symbol_error", "loss", "pause_received", "firmware_mismatch"]);
});

test("the page of rules lists every kind of finding about a host, and the diagnosis names no other", () => {
  const read = (page) => readFileSync(inCheckout(page), "utf8");
  const kindsIn = (cells) => cells.flatMap(([, cell]) => cell.match(/(?<=`)[a-z_]+(?=`)/g) ?? []);
  const listed = kindsIn([...read("docs/rules.md").matchAll(/^\| (.*?) \|/gm)]);
  const kinds = [...FINDING_KINDS.keys()].filter((kind) => !WIRE_FINDING_KINDS.includes(kind));
  assert.equal(kinds.filter((kind) => !listed.includes(kind)), []);
  const named = kindsIn([...read("docs/diagnosing.md").matchAll(/\| ([^|[]*) \|$/gm)]);
  assert.equal(named.filter((word) => word.includes("_") && !listed.includes(word)), []);
});

test.run();
