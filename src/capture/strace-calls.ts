// The lines of a strace log, and the system calls in them, with any of its options for pids and times.
import { decodeSavedText } from "../base/text/saved.ts";
import type { Chunks } from "./chunks.ts";

export interface Call {
  pid: string;
  name: string;
  args: string;
  /** What follows the equals sign. */
  result: string;
  /** In milliseconds since 1970; on its first day where the log has no date. */
  time?: number;
  endTime?: number;
  line: number;
}

/** What a longer line has in its middle is data, which the dump after it repeats. */
const MAX_LINE_LENGTH = 65_536;
const MAX_UNFINISHED_CALLS = 65_536;
const MS_PER_DAY = 86_400_000;

const PID = /^\s*(?:\[pid\s+(\d+)(?:<[^>]*>)?\]|(\d{1,7})(?:<[^>]*>)?(?=\s))?\s*/i;
/** -ttt, -t or -tt, or -r; then what -r, -n and -i can add. */
const TIME =
  /^(?:(\d{9,}(?:\.\d+)?)|(\d\d):(\d\d):(\d\d(?:\.\d+)?)|(\d+\.\d+))?\s*(?:\(\+[ \d.]+\)\s*)?(?:\[[ \da-f?]+\]\s*)*/i;
const START = /^(?:(\w+)\(|<\.\.\. (\w+) resumed>)/i;
const UNFINISHED = /<unfinished \.\.\.>$/i;
const DURATION = /<(\d+\.\d+)>$/;

const STRACE_LINE =
  /^[^\n(]{0,80}\b(execve\("|socket\(AF_|(send|recv)(to|from|msg)\(\d|resumed>|strace: Process \d+ attached)|^[\d .:[\]pid]{0,60}\w+\(.*(\) += (-?\d|\?)|<unfinished)/im;

export function isStraceLog(head: Uint8Array): boolean {
  const text = decodeSavedText(head);
  return !text.includes("\0") && STRACE_LINE.test(text);
}

function shorten(line: string): string {
  return line.length > MAX_LINE_LENGTH ? line.slice(0, MAX_LINE_LENGTH / 2) + line.slice(-MAX_LINE_LENGTH / 2) : line;
}

/** The whole lines of each chunk, without a byte order mark. */
export async function* readLines(chunks: Chunks, decoder: TextDecoder): AsyncGenerator<string[]> {
  let unended = "";
  for await (const chunk of chunks) {
    const lines = (unended + decoder.decode(chunk, { stream: true })).split("\n").map(shorten);
    unended = lines.pop()!;
    yield lines;
  }
  yield [unended];
}

export class CallReader {
  readonly #unfinished = new Map<string, Omit<Call, "result">>();
  #lastTime = 0;

  #timeOf([, epoch, hours, minutes, seconds, relative]: readonly (string | undefined)[]): number | undefined {
    if (epoch !== undefined) return Number(epoch) * 1000;
    if (relative !== undefined) return this.#lastTime += Number(relative) * 1000;
    if (hours === undefined) return undefined;
    const ofDay = ((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000;
    return this.#lastTime = ofDay +
      Math.max(0, Math.round((this.#lastTime - ofDay) / MS_PER_DAY)) * MS_PER_DAY;
  }

  /** The call that this line finishes, if it does. */
  read(text: string, line: number): Call | undefined {
    const [lead, bracketed, plain] = PID.exec(text)!, pid = bracketed ?? plain ?? "";
    const stamp = TIME.exec(text.slice(lead.length))!, rest = text.slice(lead.length + stamp[0].length).trimEnd();
    const time = this.#timeOf(stamp), [start, begun, resumed] = START.exec(rest) ?? [];
    if (start === undefined) return undefined;
    // strace shows no pid while it follows one process, and starts to when there are two.
    const first = resumed ? this.#takeUnfinished(pid) ?? this.#takeUnfinished("") : undefined;
    const call = {
      pid,
      name: (begun ?? resumed).toLowerCase(),
      args: (first?.args ?? "") + rest.slice(start.length),
      line,
    };
    if (UNFINISHED.test(rest)) {
      if (this.#unfinished.size < MAX_UNFINISHED_CALLS) this.#unfinished.set(pid, { ...call, time });
      return undefined;
    }
    const equals = call.args.lastIndexOf(" = ");
    if (equals < 0) return undefined;
    // A line has the time at which its call began, and a call that receives can wait for long.
    const waited = resumed ? 0 : Number(DURATION.exec(rest.slice(-32))?.[1] ?? 0) * 1000;
    return {
      ...call,
      args: call.args.slice(0, equals),
      result: call.args.slice(equals + 3),
      time: first?.time ?? time,
      endTime: time === undefined ? undefined : time + waited,
    };
  }

  #takeUnfinished(pid: string): Omit<Call, "result"> | undefined {
    const call = this.#unfinished.get(pid);
    this.#unfinished.delete(pid);
    return call;
  }
}
