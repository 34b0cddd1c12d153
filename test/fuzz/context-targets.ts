// mlx5's segment reader with the layouts behind it, and the reader of pasted contexts.
import { diffContexts } from "../../src/analysis/contexts/diff.ts";
import { hasCode } from "../../src/base/errors.ts";
import { toJson } from "../../src/base/text/json.ts";
import { parsePastedContexts } from "../../src/capture/pasted-contexts.ts";
import { readContext } from "../../src/protocol/contexts/read.ts";
import { CONTEXT_KINDS } from "../../src/protocol/schema/contexts/types.ts";
import { hexDumpLines } from "../../src/ui/contexts/hex-dump.ts";
import { contextForJson } from "../../src/ui/contexts/json.ts";
import { formatContext, formatDiff } from "../../src/ui/contexts/text.ts";
import { command, FIXTURE_CONTEXTS, INFO, mlx5Qp, rdmaJson, segment, TERMINATE } from "../support/contexts.ts";
import { join, utf8 } from "../support/wire.ts";

const REFERENCE = { context: readContext("qp", mlx5Qp(7)) };

function checkContext(context) {
  for (const { name, offset, length } of [...context.fields ?? [], ...context.segments ?? []]) {
    if (offset + length > context.bytes.length) throw new Error(`${name} lies outside the dump.`);
  }
  const text = formatContext({ context }, true) + formatDiff(diffContexts([REFERENCE], [{ context }])[0], 1);
  if (/[^\n -~]|undefined|NaN/.test(text.replace(/".*"/, (quoted) => quoted.replace(/\w/g, "")))) {
    throw new Error(`The text is not clean: ${text}`);
  }
  JSON.parse(toJson(contextForJson({ context })));
}

export const CONTEXT_TARGETS = {
  context: {
    share: 1,
    seeds: () => [
      ...FIXTURE_CONTEXTS.map(({ bytes }) => bytes),
      ...[136, 60, 36].map((size) => new Uint8Array(size)),
      join(INFO, command(0x4000, 7), segment(0xfffc, new Uint8Array(12), utf8("x".repeat(32))), TERMINATE),
    ],
    run(bytes) {
      const driver = bytes[2] === 0xff ? "mlx5" : "hns";
      for (const kind of CONTEXT_KINDS) checkContext(readContext(kind, bytes, driver));
    },
  },
  "context-paste": {
    share: 1,
    isText: true,
    seeds: () =>
      FIXTURE_CONTEXTS.flatMap(({ bytes }) => [
        utf8(`$ rdma -r -j res show qp\n${rdmaJson("hns_0", bytes, bytes.subarray(0, 36))}\n`),
        utf8(`link hns_0/1 \n    ${hexDumpLines(bytes).join("\n    ")}\n`),
      ]),
    run(bytes) {
      try {
        parsePastedContexts(new TextDecoder().decode(bytes));
      } catch (error) {
        if (!hasCode(error, "invalid")) throw error;
      }
    },
  },
};
