import { parseArgs } from "node:util";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { tokenize } from "../../cli/tokenize.ts";

const KNOWN = [
  { name: "json", short: "j" },
  { name: "batch", short: "b", value: "FILE" },
  { name: "from", value: "FILE" },
];
const WORDS = "- -- -j -jj -x -b -jb -bj -jbx -b=x -5 --json --json=1 --from --from= --from=a=b --other --= link a=b"
  .split(" ").concat("");

function byNode(args) {
  const options = {
    json: { type: "boolean", short: "j" },
    batch: { type: "string", short: "b" },
    from: { type: "string" },
  };
  const result = { options: [], words: [], rest: undefined };
  for (const token of parseArgs({ args, options, strict: false, allowPositionals: true, tokens: true }).tokens) {
    if (token.kind === "option-terminator") result.rest = [];
    else if (token.kind === "positional") (result.rest ?? result.words).push(token.value);
    else result.options.push({ name: token.name, spelling: token.rawName, value: token.value });
  }
  return result;
}

test("every three words are split as parseArgs splits them", () => {
  for (const first of WORDS) {
    for (const second of WORDS) {
      for (const third of WORDS) {
        const args = [first, second, third];
        assert.equal(tokenize(args, KNOWN), byNode(args), args.join(" "));
      }
    }
  }
});

test.run();
