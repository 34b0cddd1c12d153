// Builds a netlink message from a list of steps (see `Step`). Lengths, padding and byte order are settled here.
import { align4 } from "../bytes";
import { EncodeFault, IntegerFlag, Limit, Step } from "../generated/abi";
import { AddressFamily } from "../generated/netlink";
import { outputStart } from "../memory";
import { clearOutput, out, outputLength, reserve, writeByte, writeRaw } from "../output/buffer";

const STEP_HEADER_SIZE: usize = 8;
/** One more than the nesting limit: the innermost attribute is open too, although it is not a nest. */
const MAX_OPEN = Limit.Nesting + 1;
const OPEN_ATTRIBUTES = memory.data(MAX_OPEN * 4);

let hostIsBigEndian = false;
let depth = 0;
let failedStep: u32 = 0;

/** The number of the step at which the last encoding failed. */
export function encodeFailedStep(): u32 {
  return failedStep;
}

function storeInteger(at: usize, value: u64, size: usize, bigEndian: bool): void {
  for (let i: usize = 0; i < size; i++) store<u8>(at + (bigEndian ? size - 1 - i : i), <u8>(value >> (<u64>(i << 3))));
}

function writeInteger(value: u64, size: usize, bigEndian: bool = hostIsBigEndian): void {
  storeInteger(out.cursor, value, size, bigEndian);
  out.cursor += size;
}

function writeCheckedInteger(value: u64, argument: u32): i32 {
  const size = <usize>(argument & 0xff);
  if (size == 0 || size > 8) return EncodeFault.BadStep;
  const isSigned = (argument & IntegerFlag.Signed) != 0;
  const isNegative = (argument & IntegerFlag.Negative) != 0;
  const largest = u64.MAX_VALUE >> (<u64>(64 - (size << 3) + <usize>isSigned));
  if ((isNegative && !isSigned) || (isNegative ? ~value : value) > largest) return EncodeFault.OutOfRange;
  writeInteger(value, size, hostIsBigEndian || (argument & IntegerFlag.BigEndian) != 0);
  return 0;
}

/** The address comes as a little-endian host lays it out. */
function writeSocketAddress(at: usize, size: usize): i32 {
  if (size < 2) return EncodeFault.BadStep;
  const start = out.cursor;
  const family = <u32>load<u16>(at);
  writeRaw(at, size);
  storeInteger(start, family, 2, hostIsBigEndian);
  if (family == AddressFamily.INET6 && size >= 28) storeInteger(start + 24, load<u32>(at, 24), 4, hostIsBigEndian);
  return 0;
}

function open(): i32 {
  if (depth == MAX_OPEN) return EncodeFault.TooDeep;
  store<u32>(OPEN_ATTRIBUTES + (depth++ << 2), out.cursor);
  writeInteger(0, 2);
  return 0;
}

function close(): i32 {
  if (depth == 0) return EncodeFault.BadStep;
  const start = <usize>load<u32>(OPEN_ATTRIBUTES + (--depth << 2));
  if (out.cursor - start > 0xffff) return EncodeFault.TooLong;
  storeInteger(start, out.cursor - start, 2, hostIsBigEndian);
  while (out.cursor % 4 != 0) writeByte(0);
  return 0;
}

function encodeStep(step: Step, argument: u32, payload: usize, size: usize): i32 {
  reserve(0);
  if (step == Step.Integer && size == 8) return writeCheckedInteger(load<u64>(payload), argument);
  if (step == Step.SocketAddress) return writeSocketAddress(payload, size);
  if (step == Step.OpenRecord) return open();
  if (step == Step.Close) return close();
  if (step == Step.Open) {
    const status = open();
    writeInteger(argument, 2);
    return status;
  }
  if (step != Step.Bytes) return EncodeFault.BadStep;
  writeRaw(payload, size);
  return 0;
}

/** Returns the length of the message, which is in the output, or an `EncodeFault`. */
export function encodeMessage(at: usize, size: usize, type: u32, flags: u32, seq: u32, portId: u32, big: bool): i32 {
  hostIsBigEndian = big;
  depth = 0;
  failedStep = 0;
  clearOutput();
  writeInteger(0, 4);
  writeInteger(type, 2);
  writeInteger(flags, 2);
  writeInteger(seq, 4);
  writeInteger(portId, 4);
  for (const end = at + size; at < end; failedStep++) {
    const payloadSize = <usize>load<u32>(at, 4);
    if (end - at < STEP_HEADER_SIZE || payloadSize > end - at - STEP_HEADER_SIZE) return EncodeFault.BadStep;
    const status = encodeStep(load<u16>(at), load<u16>(at, 2), at + STEP_HEADER_SIZE, payloadSize);
    if (status < 0) return status;
    at += STEP_HEADER_SIZE + align4(payloadSize);
  }
  if (depth != 0) return EncodeFault.BadStep;
  storeInteger(outputStart(), outputLength(), 4, big);
  return <i32>outputLength();
}
