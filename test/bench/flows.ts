// `flows` as a whole process on made-up captures that are cut to their headers, against tshark listing the same packets.
import { Buffer } from "node:buffer";
import { closeSync, mkdirSync, openSync, rmSync, writeSync } from "node:fs";
import { MAX_FLOWS } from "../../src/analysis/flows/tracking/flow-table.ts";
import { captureOf, Op, Syndrome } from "../support/made-up-traffic.ts";
import { BENCH_FOLDER } from "./captures.ts";
import { atLeast, atMost, execute, peakMegabytes, race, RDMAMON } from "./measure.ts";

const PACKETS = 1_000_000, QPS = 64, SNAP = 128, PCAP_HEADER = 24;
/** Within a record of the capture. */
const IP_ID = 34, SOURCE = 42, DESTINATION = 46, QP = 63, PSN = 67;

const recordOf = (packet) => Buffer.from(captureOf([packet], { snap: SNAP }).subarray(PCAP_HEADER));
const [FIRST, MIDDLE, LAST, ONLY] = [Op.writeFirst, Op.writeMiddle, Op.writeLast, Op.writeOnly].map((opcode) =>
  recordOf({ opcode, payload: 1024, length: opcode === Op.writeOnly ? 1024 : 4096, asks: opcode >= Op.writeLast })
);
const [ACK, NAK] = [Syndrome.ack, Syndrome.sequence].map((syndrome) => recordOf({ opcode: Op.ack, syndrome }));

/** `send` gets a function that adds one packet, of the connection with that number, a microsecond after the last. */
function writeCapture(name, send) {
  mkdirSync(BENCH_FOLDER, { recursive: true });
  const path = `${BENCH_FOLDER}${name}.pcap`, file = openSync(path, "w"), buffer = Buffer.alloc(1 << 20);
  let used = 0, count = 0;
  writeSync(file, captureOf([]));
  send((record, connection, offset) => {
    const isResponse = record === ACK || record === NAK;
    buffer.set(record, used);
    buffer.writeUInt32LE(1_700_000_000 + Math.floor(++count / 1e6), used);
    buffer.writeUInt32LE(count % 1e6, used + 4);
    buffer.writeUInt16BE(count & 0xffff, used + IP_ID);
    buffer.writeUInt16BE(1 + connection % 1000, used + (isResponse ? DESTINATION : SOURCE) + 2);
    buffer.writeUInt16BE(2000, used + (isResponse ? SOURCE : DESTINATION) + 2);
    buffer.writeUIntBE(connection + (isResponse ? 0x800000 : 16), used + QP, 3);
    buffer.writeUIntBE(Math.imul(connection, 0x9e3779) + offset & 0xffffff, used + PSN, 3);
    used += record.length;
    if (used < buffer.length - 1024) return;
    writeSync(file, buffer, 0, used);
    used = 0;
  });
  writeSync(file, buffer, 0, used);
  closeSync(file);
  return path;
}

/** Writes of 4 KiB on 64 QPs, of which one in 101 is lost once. */
function longFlows(packets) {
  return writeCapture("long-flows", (add) => {
    for (let message = 0; message < packets / 5; message++) {
      const qp = message % QPS, psn = 4 * Math.floor(message / QPS);
      const write = () => [FIRST, MIDDLE, MIDDLE, LAST].forEach((record, i) => add(record, qp, psn + i));
      write();
      if (message % 101 === 100) {
        add(NAK, qp, psn);
        write();
      }
      add(ACK, qp, psn + 3);
    }
  });
}

function shortFlows(count) {
  return writeCapture("short-flows", (add) => {
    for (let flow = 0; flow < count; flow++) for (const record of [ONLY, ACK]) add(record, flow, 0);
  });
}

const flows = (...args) => [...RDMAMON, "flows", ...args];

function expect(path, pattern) {
  const { stdout, stderr } = execute(flows(path), true);
  if (!pattern.test(stdout + stderr)) throw new Error(`The output lacks ${pattern}: ${`${stdout}`.slice(0, 200)}`);
}

export async function run() {
  const long = longFlows(PACKETS);
  expect(long, /^64 flows, 64 troubled/);
  const fields = ["opcode", "destqp", "psn"].flatMap((name) => ["-e", `infiniband.bth.${name}`]);
  const [ours] = await race([() => execute(flows(long))], 5);
  const [tshark] = await race([() => execute(["tshark", "-nr", long, "-T", "fields", ...fields])], 1, 0);
  const memory = peakMegabytes(flows(long));
  longFlows(10 * PACKETS);
  const [tenfold] = await race([() => execute(flows(long))], 1, 0);
  const tenfoldMemory = peakMegabytes(flows(long));
  rmSync(long);

  const short = shortFlows(1_000_000);
  const [million] = await race([() => expect(short, /^1,000,000 flows, none troubled/)], 1, 0);
  const millionMemory = peakMegabytes(flows("-j", short));
  expect(shortFlows(MAX_FLOWS + 5), /5 packets of further flows, since at most 1,048,576 flows are followed/);
  rmSync(short);
  return [
    { what: "flows of a million packets on 64 QPs", value: PACKETS / 1e3 / ours, unit: "million packets/s" },
    atLeast("  speed against tshark -T fields", tshark / ours, "×", 30),
    { what: "  peak memory", value: memory, unit: "MB" },
    atMost("  time for ten times the packets", tenfold / ours, "×", 10),
    atMost("  peak memory for those, against the first", tenfoldMemory / memory, "×", 1.5),
    { what: "flows of a million flows", value: million / 1e3, unit: "s" },
    atMost("  peak memory with -j", millionMemory, "MB", 500),
  ];
}
