// Builds captures of made-up conversations with the kernel.
import { concat } from "../../../src/capture/chunks.ts";
import { encodeNetlink } from "../../../src/protocol/nldev/encode.ts";
import { fileHeader, netlinkPacket, notePacket } from "../../../src/capture/write-pcapng.ts";
import { openCapture } from "../../../src/sources/replay/replay.ts";

export const START = Date.UTC(2026, 0, 1);
const REQUEST = 0x5, DUMP = 0x305, MULTI = 0x2;

/** `DONE`, or with `echo` an `ERROR`. */
export function ending({ seq, port_id, errno = 0, echo = undefined }) {
  const words = Int32Array.of(echo ? 36 : 20, echo ? 2 | 0x100 << 16 : 3 | MULTI << 16, seq, port_id, -errno);
  return concat([new Uint8Array(words.buffer), echo?.subarray(0, 16) ?? new Uint8Array()]);
}

/** The datagrams of one exchange, the request first. Like `rdma`'s, they all have the same sequence number. */
export function exchange(command, attributes, replies, { dump = false, errno = 0, seq = 7, port_id = 100 } = {}) {
  const request = encodeNetlink({ command, attributes, seq, flags: dump ? DUMP : REQUEST });
  const header = { command: command === "PORT_GET" ? "GET" : command, seq, port_id, flags: dump ? MULTI : 0 };
  return [
    request,
    ...replies.map((reply) => encodeNetlink({ ...header, attributes: reply })),
    ending({ seq, port_id, errno, echo: dump ? undefined : request }),
  ];
}

export function devices(...names) {
  const replies = names.flatMap((dev_name, dev_index) => dev_name ? [{ dev_index, dev_name, port_index: 2 }] : []);
  return exchange("GET", {}, replies, { dump: true });
}

export function qp(res_lqpn, port_index = 1, more = {}) {
  return { ...port_index && { port_index }, res_lqpn, res_type: "RC", ...more };
}

export function qpDump(rows, asked = {}, options = {}) {
  const replies = rows.map((row) => ({ dev_index: asked.dev_index ?? 0, res_qp: [row] }));
  return exchange("RES_QP_GET", { dev_index: 0, ...asked }, replies, { dump: true, ...options });
}

export function counters(value, dev_index = 0, options = {}) {
  const stat_hwcounters = [{ stat_hwcounter_entry_name: "sent_pkts", stat_hwcounter_entry_value: BigInt(value) }];
  const link = { dev_index, port_index: 1 };
  return exchange("STAT_GET", link, [{ ...link, stat_hwcounters }], options);
}

export function event(event_type, attributes) {
  return encodeNetlink({ command: "MONITOR", flags: 0, attributes: { ...attributes, event_type } });
}

/** Each step is a datagram, a note, a list of steps, or a number: the second at which the next steps happen. */
export function capture(...steps) {
  let time = START;
  const blocks = steps.flat(3).flatMap((step) => {
    if (typeof step === "number") return (time = START + step * 1000, []);
    if (step instanceof Uint8Array) return [netlinkPacket(time, Boolean(step[6] & 1), step)];
    return [notePacket(time, JSON.stringify({ rdmamon: 1, ...step }))];
  });
  return concat([fileHeader(), ...blocks]);
}

export function replayOf(...steps) {
  return openCapture(capture(...steps));
}

export async function failureOf(promise) {
  return await promise.then(() => ({ code: "none", message: "" }), (error) => error);
}
