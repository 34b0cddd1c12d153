// The parsers in TypeScript, and the commands on top of them.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { COMMANDS } from "../../cli/commands/table.ts";
import { checkOptions, findCommand, splitCommandLine } from "../../cli/parse.ts";
import { straceToPcapng } from "../../src/capture/strace.ts";
import { toChunks } from "../../src/capture/chunks.ts";
import { unwrap } from "../../src/capture/unwrap.ts";
import { joinCounters } from "../../src/analysis/counters/join.ts";
import { countersIn, linkIn } from "../../src/analysis/counters/sysfs-values.ts";
import { RdmamonError } from "../../src/base/errors.ts";
import { formatThresholds, parseThresholds } from "../../src/analysis/health/threshold-file.ts";
import { identify } from "../../src/capture/hex/identify.ts";
import { parseHex } from "../../src/capture/hex/parse.ts";
import { placeOf } from "../../src/analysis/processes/workload.ts";
import { readBatch } from "../../src/ui/rdma/batch.ts";
import { toHex } from "../../src/base/text/escape.ts";
import { parseCaptureTime, parseDuration } from "../../src/base/time.ts";
import { parseNote } from "../../src/sources/recording/notes.ts";
import { capture } from "../sources/replay/script.ts";
import { cli } from "../support/cli.ts";
import { fixture, fixturePath } from "../support/fixtures.ts";
import { troubledSample } from "../support/network-notes.ts";
import { little, utf8 } from "../support/wire.ts";
import { commandLines, fixturesIn } from "./seeds.ts";

const decoder = new TextDecoder();
const text = (bytes) => decoder.decode(bytes);
// deno-lint-ignore no-control-regex
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/;

/** A refusal with a sentence is a right answer to bad input. */
export async function allowingRefusal(step) {
  try {
    await step();
  } catch (error) {
    if (!(error instanceof RdmamonError)) throw error;
  }
}

async function drain(items) {
  for await (const _ of items);
}

export function requireNoControl(text, where) {
  if (CONTROL.test(text)) throw new Error(`${where} printed a control character.`);
}

export async function checkCommand(args, stdin) {
  const { stdout, stderr } = await cli(args, { stdin, env: { RDMAMON_DEBUG: "1" } });
  const where = `rdmamon ${args.join(" ")}`;
  if (stderr.includes("Unexpected failure")) throw new Error(`${where}: ${stderr}`);
  requireNoControl(stdout + stderr.replace(/^RdmamonError.*/ms, ""), where);
  if (args[0] !== "-j" || !/^[[{]/.test(stdout)) return;
  try {
    JSON.parse(stdout);
  } catch {
    for (const line of stdout.trimEnd().split("\n")) JSON.parse(line);
  }
}

const SYSFS_DEVICE = fixturePath("sysfs/rxe-linux-7.3/class/infiniband/rxe0");
const sysfsPaths = () =>
  readdirSync(SYSFS_DEVICE, { recursive: true }).filter((path) => statSync(`${SYSFS_DEVICE}/${path}`).isFile());

const hexRows = (bytes, row) =>
  toHex(bytes).match(/.{1,32}/g).map((digits, i) => row(digits, (16 * i).toString(16))).join("\n");
const RDMA_CASES = commandLines();

export const TEXT_TARGETS = {
  compression: {
    share: 1,
    seeds: () => fixturesIn("containers", /\.(gz|zst)$/),
    run: (bytes) => allowingRefusal(() => drain(unwrap(toChunks(bytes)))),
  },
  strace: {
    share: 2,
    isText: true,
    seeds: () => text(fixture("recordings/rdma-res-show-qp.strace")).match(/(.*\n){1,14}/g).map(utf8),
    run: (bytes) => allowingRefusal(() => drain(straceToPcapng(toChunks(bytes)))),
  },
  hex: {
    share: 1,
    isText: true,
    seeds: () =>
      [
        (digits) => digits,
        (digits, offset) => `${offset.padStart(8, "0")}: ${digits.replace(/..../g, "$& ")} ................`,
        (digits, offset) => `${offset.padStart(4, "0")}   ${digits.replace(/../g, "$& ")}  ........`,
        (digits) => digits.replace(/../g, "0x$&, "),
      ].map((row) => utf8(hexRows(little.nldev(1, little.string(2, "a long device name")), row))),
    run: (bytes) => allowingRefusal(() => parseHex(text(bytes)).forEach(identify)),
  },
  sysfs: {
    share: 1,
    isText: true,
    seeds: () => [
      ...sysfsPaths().map((path) => utf8(`${path}\t${readFileSync(`${SYSFS_DEVICE}/${path}`, "utf8").trim()}`)),
      utf8("cgroup\t0::/system.slice/slurmstepd.scope/job_42/step_0/docker-0123456789abcdef.scope"),
    ],
    run(bytes) {
      const [path, value = ""] = text(bytes).split("\t"), files = { [path]: value };
      const { speed } = linkIn(files, 1);
      if (speed !== undefined && !(speed > 0 && speed < Infinity)) throw new Error(`The speed is ${speed}.`);
      const batches = [...countersIn({ time: 0, clock: 0, value: files }).counters.values()];
      if (joinCounters({ traffic: {} }, batches).counters.length > 1) throw new Error("One file gave two counters.");
      placeOf(value);
    },
  },
  settings: {
    share: 1,
    isText: true,
    seeds: () =>
      [
        ...formatThresholds(parseThresholds("", "defaults")).match(/(.*\n){1,4}/g),
        '# batch\ndev set rxe0 name "a b" \\\n  # more\nres show qp lqpn 1-9\n',
        "2026-03-01T12:00:00.5+01:00",
        "+1h30m",
      ].map(utf8),
    async run(bytes) {
      for (const parse of [parseThresholds, parseCaptureTime, parseDuration]) {
        await allowingRefusal(() => parse(text(bytes), "it"));
      }
      await allowingRefusal(() => drain(readBatch(toChunks(bytes))));
    },
  },
  // Only parsed: some of these commands would listen, write files or start programs.
  options: {
    share: 1,
    isText: true,
    seeds: () => COMMANDS.flatMap(({ examples }) => examples.map(({ command }) => utf8(command))),
    run: (bytes) =>
      allowingRefusal(() => {
        const { options, words } = splitCommandLine(text(bytes).split(" "));
        checkOptions(options, findCommand(words[0] ?? ""));
      }),
  },
  arguments: {
    share: 2,
    isText: true,
    seeds: () => RDMA_CASES.map(({ args }) => utf8(args.filter((word) => !word.startsWith("-")).join(" "))),
    run(bytes) {
      const [first, ...others] = text(bytes).split(" ").filter((word) => !/^-./s.test(word));
      const command = ["resource", "statistic", "dev", "link", "system"].find((name) => name[0] === first?.[0]) ??
        "resource";
      const { capture } = RDMA_CASES.find(({ args }) => args.includes(others[1]) && args.length < 4) ?? RDMA_CASES[26];
      return checkCommand(["-j", "--from", "-", command, ...others], capture);
    },
  },
  // One note about the network is changed, in a recording whose other notes give it a meaning.
  network: {
    share: 1,
    isText: true,
    seeds: () => troubledSample().filter(({ network }) => network).map((note) => utf8(JSON.stringify(note))),
    async run(bytes) {
      const note = parseNote(bytes);
      if (!note?.network) return;
      const notes = troubledSample();
      const recording = capture(0, { host: {} }, notes.slice(0, -1), note, notes.at(-1));
      for (const command of ["check", "info", "counters"]) await checkCommand([command, "--from", "-"], recording);
      await checkCommand(["-j", "check", "--from", "-"], recording);
    },
  },
};
