// Whether a replay's time grows with the capture, and its memory only with the system.
import { Buffer } from "node:buffer";
import { appendFileSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { RecordingWriter } from "../../src/sources/recording/writer.ts";
import { counters, devices, exchange, qp, START } from "../sources/replay/script.ts";
import { atMost, growthOf, RDMAMON } from "./measure.ts";

const DAY_SECONDS = 86_400;
const ROWS_IN_DATAGRAM = 500;

function record(path, write) {
  const blocks = [], recorder = new RecordingWriter((bytes) => blocks.push(bytes), true);
  const at = (second) => ({ time: START + second * 1000, clock: START + second * 1000 });
  const send = (second, datagrams) =>
    recorder.exchange(datagrams.map((bytes) => ({ stamp: at(second), bytes })), datagrams[0][7] !== 0);
  recorder.start(at(0), {});
  write(send, (second) => recorder.endSample(at(second), at(second).clock));
  recorder.flush();
  appendFileSync(path, Buffer.concat(blocks));
  return path;
}

function recordSamples(path, seconds) {
  const listing = devices("rxe0", "rxe1");
  return record(path, (send, endSample) => {
    for (let second = 0; second < seconds; second++) {
      send(second, listing);
      for (const index of [0, 1]) send(second, counters(second * 1000, index, { seq: 10 + 2 * second + index }));
      endSample(second);
    }
  });
}

function recordQps(path, count) {
  const replies = Array.from({ length: count / ROWS_IN_DATAGRAM }, (_, datagram) => ({
    dev_index: 0,
    res_qp: Array.from(
      { length: ROWS_IN_DATAGRAM },
      (_, i) => qp(2 + datagram * ROWS_IN_DATAGRAM + i, 1, { res_pid: 7 }),
    ),
  }));
  return record(path, (send) => {
    send(0, devices("rxe0"));
    send(0, exchange("RES_QP_GET", { dev_index: 0 }, replies, { dump: true }));
  });
}

/** How much more time and memory a command takes on the larger capture. */
async function growth(args, paths) {
  const commands = paths.map((path) => [...RDMAMON, ...args, "--from", path]);
  return { ...await growthOf(commands), megabytes: statSync(paths[1]).size / 1e6 };
}

export async function run() {
  const folder = mkdtempSync(`${tmpdir()}/rdmamon-bench-`);
  try {
    const days = [DAY_SECONDS / 10, DAY_SECONDS].map((seconds) => recordSamples(`${folder}/s${seconds}`, seconds));
    const day = await growth(["counters"], days);
    const qps = await growth(["resource", "show", "qp"], [20_000, 200_000].map((n) => recordQps(`${folder}/q${n}`, n)));
    return [
      { what: `counters through a day of two ports (${day.megabytes.toFixed(0)} MB)`, value: day.seconds, unit: "s" },
      atMost("its time, against a tenth of the day", day.time, "times", 10),
      atMost("its peak memory, against a tenth of the day", day.memory, "times", 1.5),
      { what: "resource show qp from a capture of 200,000", value: qps.seconds, unit: "s" },
      atMost("its time, against 20,000", qps.time, "times", 10),
      atMost("its peak memory, against 20,000", qps.memory, "times", 10),
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
