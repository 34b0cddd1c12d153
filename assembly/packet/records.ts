// Writes packets as the records of fixed size that src/protocol/schema/packet-record.ts describes.
import { big16 } from "../bytes";
import { isTimeWanted } from "../capture/filter";
import { packet } from "../capture/packet";
import { Tag } from "../generated/abi";
import { Extension, RecordFlag, RecordKind, RecordWord } from "../generated/packet";
import { Aeth, Bth, Reth } from "../generated/wire-fields";
import { out, reserve, writeWord } from "../output/buffer";
import { findExtension, headersSize, payloadSize, sourceQpOf } from "./extensions";
import { ROUTER, tooBig } from "./icmp";
import { addressSize, hashOf, route } from "./route";

const RECORD_SIZE: usize = <usize>RecordWord.Count * 4;

/** The length word of the latest run of records, and where that run ends. */
let runLength: usize = 0;
let runEnd: usize = 0;

/** Must be called when the output is cleared, since the next record cannot join a run that is gone. */
export function endRun(): void {
  runEnd = 0;
}


@inline export function setWord(record: usize, word: RecordWord, value: u32): void {
  store<u32>(record + ((<usize>word) << 2), value);
}


@inline function addFlag(record: usize, flag: RecordFlag): void {
  setWord(record, RecordWord.Flags, load<u32>(record, RecordWord.Flags * 4) | flag);
}

/** Adds a record that has only its kind, frame and time, and returns its address. */
export function beginPacketRecord(kind: RecordKind): usize {
  reserve(RECORD_SIZE);
  if (out.cursor != runEnd) {
    writeWord(Tag.Bytes);
    runLength = out.cursor;
    writeWord(0);
  }
  const record = out.cursor;
  runEnd = out.cursor = record + RECORD_SIZE;
  store<u32>(runLength, load<u32>(runLength) + RECORD_SIZE);
  for (let offset: usize = 0; offset < RECORD_SIZE; offset += 16) v128.store(record + offset, i32x4.splat(0));
  setWord(record, RecordWord.Kind, kind);
  setWord(record, RecordWord.Frame, <u32>packet.frame);
  if (!packet.hasTime) return record;
  setWord(record, RecordWord.Flags, RecordFlag.HasTime | (packet.hasNanoseconds ? RecordFlag.HasNanoseconds : 0));
  setWord(record, RecordWord.Seconds, <u32>packet.seconds);
  setWord(record, RecordWord.Nanoseconds, packet.nanoseconds);
  return record;
}


@inline function setAddress(record: usize, word: RecordWord, address: usize, size: usize, lid: u32): void {
  const target = record + ((<usize>word) << 2);
  if (size == 4) store<u32>(target, load<u32>(address));
  else if (size == 16) v128.store(target, v128.load(address));
  store<u32>(target, size | (lid << 16), 16);
}

function beginRoutedRecord(kind: RecordKind): usize {
  const record = beginPacketRecord(kind);
  const size = route.globalSize;
  setAddress(record, RecordWord.Source, route.global, size, route.local ? big16(route.local + 6) : 0);
  setAddress(record, RecordWord.Destination, route.global + size, size, route.local ? big16(route.local + 2) : 0);
  setWord(record, RecordWord.Vantage, <u32>(route.vantage >> 32));
  setWord(record, RecordWord.IpId, route.ipId);
  setWord(record, RecordWord.UdpPort, route.sourcePort);
  setWord(record, RecordWord.Vlan, route.vlanTag);
  setWord(record, RecordWord.Dscp, route.trafficClass >> 2);
  if (route.isCongested) addFlag(record, RecordFlag.Congested);
  return record;
}

export function recordAddresses(kind: RecordKind): void {
  if (isTimeWanted()) beginRoutedRecord(kind);
}

function setTransportWords(record: usize, bth: usize, size: usize, wireSize: usize): void {
  const opcode = Bth.readOpcode(bth);
  const payload = max(0, payloadSize(bth, wireSize));
  setWord(record, RecordWord.Opcode, opcode);
  setWord(record, RecordWord.DestinationQp, Bth.readDestinationQp(bth));
  setWord(record, RecordWord.Psn, Bth.readPsn(bth));
  setWord(record, RecordWord.Payload, payload);
  setWord(record, RecordWord.SourceQp, sourceQpOf(bth, size));
  if (Bth.readAckRequest(bth)) addFlag(record, RecordFlag.AckRequest);

  const aeth = findExtension(bth, size, Extension.aeth);
  setWord(record, RecordWord.Syndrome, aeth ? Aeth.readSyndrome(aeth) : -1);
  const reth = findExtension(bth, size, Extension.reth);
  if (reth) {
    setWord(record, RecordWord.Length, Reth.readDmaLength(reth));
    setWord(record, RecordWord.Address, <u32>Reth.readAddress(reth));
  }

  let content = hashOf(opcode, (<u64>payload) << 32);
  const end = headersSize(opcode);
  if (end > size) addFlag(record, RecordFlag.HeadersCut);
  else for (let offset = Bth.END; offset < end; offset += 4) content = hashOf(content, load<u32>(bth + offset));
  setWord(record, RecordWord.Content, <u32>content);
}

export function recordTransportPacket(bth: usize, size: usize, wireSize: usize): void {
  if (isTimeWanted()) setTransportWords(beginRoutedRecord(RecordKind.Transport), bth, size, wireSize);
}

export function recordQuotedPacket(bth: usize, size: usize, wireSize: usize): void {
  if (!isTimeWanted()) return;
  const error = beginPacketRecord(RecordKind.TooBig);
  setAddress(error, RecordWord.Source, ROUTER, addressSize(ROUTER), 0);
  setWord(error, RecordWord.Length, tooBig.mtu);
  const quote = beginRoutedRecord(RecordKind.Quoted);
  if (size < Bth.END) addFlag(quote, RecordFlag.NoTransport);
  else setTransportWords(quote, bth, size, wireSize);
}
