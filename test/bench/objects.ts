// Reading every QP as an object, against the decoder that one would otherwise write: table-driven, on a DataView.
import { readFileSync } from "node:fs";
import { decodeCapture } from "../../src/mod.ts";
import { ATTRIBUTES, ENUMS } from "../../src/protocol/schema/nldev.ts";
import { repeatedCapture } from "./captures.ts";
import { atLeast, race } from "./measure.ts";

const TABLE = [];
for (const [name, { id, type, enum: enumName }] of Object.entries(ATTRIBUTES)) {
  const names = [];
  for (const [key, value] of Object.entries(ENUMS[enumName] ?? {})) names[value] = key;
  TABLE[id] = { name, type, names: enumName ? names : undefined };
}
const utf8 = new TextDecoder();

function readAttributes(view, at, end, rows) {
  const result = rows ?? {};
  while (at + 4 <= end) {
    const length = view.getUint16(at, true), spec = TABLE[view.getUint16(at + 2, true) & 0x3fff];
    if (length < 4 || at + length > end) throw new Error("bad length");
    let value;
    if (spec?.type === "u32") value = view.getUint32(at + 4, true);
    else if (spec?.type === "u8") value = view.getUint8(at + 4);
    else if (spec?.type === "u64") value = view.getBigUint64(at + 4, true);
    else if (spec?.type === "string") value = utf8.decode(new Uint8Array(view.buffer, at + 4, length - 5));
    else if (spec) value = readAttributes(view, at + 4, at + length, spec.type === "table" ? [] : undefined);
    if (rows) rows.push(value);
    else if (spec) result[spec.name] = spec.names?.[value] ?? value;
    at += (length + 3) & ~3;
  }
  return result;
}

function* baselineMessages(bytes) {
  const view = new DataView(bytes.buffer);
  for (let record = 24; record < bytes.length;) {
    const end = record + 16 + view.getUint32(record + 8, true);
    for (let at = record + 32; at < end; at += (view.getUint32(at, true) + 3) & ~3) {
      if (view.getUint16(at + 4, true) < 16) continue;
      yield { attributes: readAttributes(view, at + 16, at + view.getUint32(at, true)) };
    }
    record = end;
  }
}

function checksum({ attributes }) {
  let sum = 0;
  for (const qp of attributes.res_qp ?? []) sum += qp.res_lqpn + qp.res_state.length;
  return sum;
}

export async function run() {
  const bytes = new Uint8Array(readFileSync(repeatedCapture(100))), sums = new Set();
  const [ours, baseline] = await race([async () => {
    let sum = 0;
    for await (const message of decodeCapture(bytes)) sum += checksum(message);
    sums.add(sum);
  }, () => {
    let sum = 0;
    for (const message of baselineMessages(bytes)) sum += checksum(message);
    sums.add(sum);
  }], 7);
  if (sums.size !== 1) throw new Error("The two decoders read different QPs.");
  return [
    { what: "decodeCapture, every QP of 100 MB as an object", value: bytes.length / 1e3 / ours, unit: "MB/s" },
    atLeast("  speed against a table-driven DataView decoder", baseline / ours, "×", 1),
  ];
}
