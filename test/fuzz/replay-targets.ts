// The replay, and the commands that read recordings. An input is a line of words, a line feed and a capture.
import { mkdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { openCapture } from "../../src/sources/replay/replay.ts";
import { cli } from "../support/cli.ts";
import { join, utf8 } from "../support/wire.ts";
import { mutate } from "./mutate.ts";
import { answererFor, checkAnswer } from "./replay-answers.ts";
import { capturedSeeds, sceneSeeds } from "./replay-seeds.ts";
import { toPcapng } from "./seeds.ts";
import { checkCommand } from "./text-targets.ts";

const FOLDER = fileURLToPath(new URL("../../.cache/fuzz/seeds/", import.meta.url));
const NOTES = 252;
const LINE_FEED = 10;
const decoder = new TextDecoder();

/** Changes packets and keeps the framing sound, so that the damage reaches the replay. */
function mutatePackets(packets, others, random) {
  const changed = [...packets];
  for (let left = 1 + random.below(3); left > 0; left--) {
    const at = random.below(changed.length), { linkType, ticks, data } = changed[at], kind = random.below(12);
    if (kind === 0) changed[at] = { linkType, data, ticks: random.chance(0.5) ? random.u32() : ticks + random.u32() };
    else if (kind === 1) changed[at] = random.pick(packets);
    else if (kind === 2) changed.splice(at, 0, { ...random.pick(others), ticks });
    else if (kind < 9 && linkType === NOTES) changed[at] = { linkType, ticks, data: mutateNote(data, random) };
    else changed[at] = { linkType, ticks, data: mutate(data, random.pick(others).data, random, linkType === NOTES) };
  }
  return toPcapng(changed);
}

/** A key, a string or a number in JSON. */
const TOKEN = /"[^"]*"|-?\d[\d.]*/g;
const OTHER_VALUES = ["0", "-1", "0.5", "1e14", "4294967296", "null", "true", "[]", "{}", '""', '{"error":"EIO"}'];
/** Names that every object has, and text that a terminal obeys. Mutation alone seldom makes a whole string of one. */
const OTHER_TEXTS = ["constructor", "__proto__", "toString", "\x1b[2J"];

/** Replaces one key or value and keeps the JSON sound, which few changes of bytes do. */
function mutateNote(data, random) {
  const text = decoder.decode(data), tokens = [...text.matchAll(TOKEN)].slice(2);
  if (tokens.length === 0) return data;
  const { 0: token, index } = random.pick(tokens);
  const isText = token.startsWith('"') && (text[index + token.length] === ":" || random.chance(0.8));
  const inner = () => decoder.decode(mutate(utf8(token.slice(1, -1)), utf8(random.pick(tokens)[0]), random, true));
  const otherText = () => random.chance(0.25) ? random.pick(OTHER_TEXTS) : inner();
  const replacement = isText ? JSON.stringify(otherText()) : random.pick(OTHER_VALUES);
  return utf8(text.slice(0, index) + replacement + text.slice(index + token.length));
}

/** `lineFor` gives the words for `run`, which by default are a command that reads standard input. */
function target(share, seeds, lineFor, run = checkCommand) {
  return {
    share,
    seeds,
    mutate: (seed, other, random) =>
      join(utf8(`${lineFor(seed, random)}\n`), mutatePackets(seed.packets, other.packets, random)),
    run(bytes) {
      const end = bytes.indexOf(LINE_FEED);
      const args = decoder.decode(bytes.subarray(0, end)).split(" ").map((word) => word.replace(/^@/, FOLDER));
      return run(args, bytes.subarray(end + 1));
    },
  };
}

/** The scenes, also saved as they are, for the commands that take a second file. `@N` stands for the Nth. */
function savedScenes() {
  mkdirSync(FOLDER, { recursive: true });
  return sceneSeeds().map((seed, i) => {
    writeFileSync(`${FOLDER}${i}`, toPcapng(seed.packets));
    return { ...seed, file: `@${i}` };
  });
}

const allSeeds = () => [...sceneSeeds(), ...sceneSeeds(), ...sceneSeeds(), ...capturedSeeds()];
const maybe = (random, words) => random.chance(0.3) ? words : "";

/** An extract must open again, whatever it was cut from. */
async function checkExtract(args, stdin) {
  const { code, bytes, stderr } = await cli(args, { stdin, env: { RDMAMON_DEBUG: "1" } });
  if (stderr.includes("Unexpected failure")) throw new Error(`rdmamon ${args.join(" ")}: ${stderr}`);
  if (code !== 0) return;
  const replay = await openCapture(bytes);
  await replay.close();
  if (replay.damage) throw replay.damage;
  if (args.includes("--redact") && /node07|train\.py|job_42|10\.0\.0\.1\b/.test(decoder.decode(bytes))) {
    throw new Error("The redacted file holds a name or an address of the original.");
  }
}

const extractLine = (_, random) => `extract - -${maybe(random, " --since +0.5s")}${maybe(random, " --device *")}`;

export const REPLAY_TARGETS = {
  replay: target(6, allSeeds, ({ questions }, random) => answererFor(random.pick(questions)), checkAnswer),
  commands: target(2, allSeeds, ({ questions }, random) => {
    const question = random.pick(questions);
    const json = /^(top|export|-)|--csv/.test(question) ? "" : maybe(random, "-j ");
    return `${json}${question} ${question.startsWith("decode") ? "-" : "--from -"}`;
  }),
  extract: target(1, allSeeds, extractLine, checkExtract),
  redact: target(1, allSeeds, (seed, random) => `${extractLine(seed, random)} --redact`, checkExtract),
  compare: target(1, savedScenes, ({ file }, random) => `${maybe(random, "-j ")}compare - ${file}`),
  baseline: target(
    1,
    savedScenes,
    ({ file }, random) =>
      random.chance(0.5) ? `check --baseline - --from ${file}` : `-j check --baseline ${file} --from -`,
  ),
};
