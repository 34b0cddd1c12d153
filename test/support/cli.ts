import { concat } from "../../src/capture/chunks.ts";
import { runCli } from "../../cli/run.ts";

const encoder = new TextEncoder();
const toBytes = (data) => typeof data === "string" ? encoder.encode(data) : data.slice();

function collector(isTerminal) {
  const parts = [];
  return {
    write: (data) => void parts.push(toBytes(data)),
    isTerminal: () => isTerminal,
    bytes: () => concat(parts),
    text: () => new TextDecoder().decode(concat(parts)),
  };
}

/** Starts the CLI in this process. `interrupt()` is Ctrl-C, and `done` resolves to its code and output. */
export function startCli(args, { stdin = "", env = {}, terminal = false } = {}) {
  const stdout = collector(terminal), stderr = collector(terminal), controller = new AbortController();
  const io = {
    stdout,
    stderr,
    async *stdin() {
      if (stdin[Symbol.asyncIterator]) yield* stdin;
      else yield toBytes(stdin);
    },
    env: (name) => env[name],
    interruption: () => controller.signal,
  };
  const done = runCli(args, io).then((code) => (
    { code, stdout: stdout.text(), stderr: stderr.text(), bytes: stdout.bytes() }
  ));
  return { done, stdout: stdout.text, stderr: stderr.text, interrupt: () => controller.abort() };
}

/** Runs the CLI in this process to its end. */
export function cli(args, options) {
  return startCli(args, options).done;
}

export function jsonLines(text) {
  return text.split("\n").filter(Boolean).map((line) => JSON.parse(line));
}
