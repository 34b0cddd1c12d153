// Builds a netlink message from a list of steps (see `Step`), with each integer as wide as the table says.
import { align4 } from "../bytes";
import { EncodeFault, Limit, Step } from "../generated/abi";
import { AttributeType } from "../generated/netlink";
import { outputStart } from "../memory";
import { clearOutput, out, outputLength, reserve, writeByte, writeRaw } from "../output/buffer";
import { descriptorOf, integerSize, typeOf, UNKNOWN } from "./descriptors";
import { INET6 } from "./sockaddr";
import { ATTRIBUTE_HEADER_SIZE } from "./wire";

const STEP_HEADER_SIZE: usize = 8;
const NESTED: u32 = 0x8000;
const OPEN_NESTS = memory.data(Limit.Nesting * 4);

let bigEndian = false;
let depth = 0;
let failedStep: u32 = 0;

/** The number of the step at which the last encoding failed. */
export function encodeFailedStep(): u32 {
  return failedStep;
}

function storeInteger(at: usize, value: u64, size: usize): void {
  for (let i: usize = 0; i < size; i++) store<u8>(at + (bigEndian ? size - 1 - i : i), <u8>(value >> (<u64>(i << 3))));
}

function writeInteger(value: u64, size: usize): void {
  storeInteger(out.cursor, value, size);
  out.cursor += size;
}

function closeAttribute(start: usize): i32 {
  if (out.cursor - start > 0xffff) return EncodeFault.TooLong;
  storeInteger(start, out.cursor - start, 2);
  while (out.cursor % 4 != 0) writeByte(0);
  return 0;
}

function writeIntegerPayload(type: u32, value: u64, isNegative: bool): i32 {
  const descriptor = descriptorOf(type, 0),
    valueType = typeOf(descriptor),
    size = integerSize(valueType);
  if (descriptor == UNKNOWN || size == 0) return EncodeFault.BadStep;
  const isSigned = valueType == AttributeType.S32 || valueType == AttributeType.S64;
  const largest = u64.MAX_VALUE >> (<u64>(64 - (size << 3) + <usize>isSigned));
  if ((isNegative && !isSigned) || (isNegative ? ~value : value) > largest) return EncodeFault.OutOfRange;
  writeInteger(value, size);
  return 0;
}

function encodeStep(step: Step, type: u32, payload: usize, size: usize): i32 {
  reserve(0);
  if (step == Step.Close)
    return depth == 0 ? EncodeFault.BadStep : closeAttribute(load<u32>(OPEN_NESTS + (--depth << 2)));
  const start = out.cursor;
  writeInteger(0, 2);
  writeInteger(step == Step.Open ? type | NESTED : type, 2);
  if (step == Step.Open) {
    if (depth == Limit.Nesting) return EncodeFault.TooDeep;
    store<u32>(OPEN_NESTS + (depth++ << 2), start);
    return 0;
  }
  if ((step == Step.Integer || step == Step.NegativeInteger) && size == 8) {
    const status = writeIntegerPayload(type, load<u64>(payload), step == Step.NegativeInteger);
    if (status < 0) return status;
  } else if (step == Step.String || step == Step.Bytes) {
    writeRaw(payload, size);
    if (step == Step.String) writeByte(0);
  } else if (step == Step.SocketAddress && size >= 2) {
    writeRaw(payload, size);
    const address = start + ATTRIBUTE_HEADER_SIZE,
      family = <u32>load<u16>(payload);
    storeInteger(address, family, 2);
    if (family == INET6 && size >= 28) storeInteger(address + 24, load<u32>(payload, 24), 4);
  } else {
    return EncodeFault.BadStep;
  }
  return closeAttribute(start);
}

/** Returns the length of the message, which is in the output, or an `EncodeFault`. */
export function encodeMessage(at: usize, size: usize, type: u32, flags: u32, seq: u32, portId: u32, big: bool): i32 {
  bigEndian = big;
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
  storeInteger(outputStart(), outputLength(), 4);
  return <i32>outputLength();
}
