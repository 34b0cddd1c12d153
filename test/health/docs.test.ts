import { fileURLToPath } from "node:url";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { parseThresholds } from "../../src/health/threshold-file.ts";
import { cli } from "../support/cli.ts";
import { codeBlocks } from "../support/markdown.ts";

const PAGE = "docs/diagnosing.md";
const inRoot = (word) => word.startsWith("samples/") ? fileURLToPath(new URL(`../../${word}`, import.meta.url)) : word;

test("the examples of the diagnosing page print what it says", async () => {
  const examples = codeBlocks(PAGE, "sh");
  assert.is(examples.length, 3);
  for (const { code, output } of examples) {
    assert.is((await cli(code.trim().split(" ").slice(1).map(inRoot))).stdout, output);
  }
});

test("its file of thresholds is read", () => {
  const own = parseThresholds(codeBlocks(PAGE, "conf")[0].code, "page").filter(({ source }) =>
    source.startsWith("page")
  );
  assert.equal([...new Set(own.map(({ name }) => name))], ["out_of_sequence", "symbol_error", "congestion"]);
});

test.run();
