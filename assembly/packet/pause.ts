// Pause frames, which stop a whole link, and the frames of priority flow control (PFC), which stop some priorities.
import { isTimeWanted } from "../capture/filter";
import { packet } from "../capture/packet";
import { Layout } from "../generated/layouts";
import { MacControl, PacketMode, RecordKind, RecordWord } from "../generated/packet";
import { Pause, Pfc } from "../generated/wire-fields";
import { writeChar } from "../output/buffer";
import { beginMessage, endMessage } from "../output/message";
import { writeHex } from "../output/numbers";
import { beginBody, beginText, endBody, endText } from "../output/structure";
import { headline, putName } from "../output/values";
import { putHeader } from "./list";
import { beginPacketRecord, setWord } from "./records";
import { admitToList, NO_QP, selection } from "./selection";
import { transportTotals } from "./transport-totals";

const MAC_SIZE: usize = 6;
const PFC_TIMES_SIZE: usize = 16;

function recordPause(at: usize, isPfc: bool, sourceMac: usize): void {
  if (!isTimeWanted()) return;
  const record = beginPacketRecord(isPfc ? RecordKind.Pfc : RecordKind.Pause);
  if (sourceMac) memory.copy(record + RecordWord.Source * 4, sourceMac, MAC_SIZE);
  setWord(record, RecordWord.Length, isPfc ? Pfc.readPriorities(at) : Pause.readQuanta(at));
  if (isPfc) memory.copy(record + RecordWord.Destination * 4, at + Pfc.END - PFC_TIMES_SIZE, PFC_TIMES_SIZE);
}

function putMac(key: string, mac: usize): void {
  if (!beginText(key)) return;
  for (let i: usize = 0; i < MAC_SIZE; i++) {
    if (i > 0) writeChar(":");
    writeHex(load<u8>(mac + i), 2);
  }
  endText();
}

function listPause(at: usize, isPfc: bool, sourceMac: usize): void {
  if (!admitToList("pause", NO_QP, NO_QP)) return;
  beginMessage("pause", packet.start, packet.size);
  if (sourceMac) putMac(headline("source"), sourceMac);
  putName(headline("opcode_name"), isPfc ? "PFC" : "PAUSE");
  beginBody("headers");
  if (isPfc) putHeader("pfc", Layout.WirePfc, at, Pfc.END);
  else putHeader("pause", Layout.WirePause, at, Pause.END);
  endBody();
  endMessage();
}

/** `sourceMac` is 0 where the link's header has none. */
export function dissectMacControl(at: usize, size: usize, sourceMac: usize): void {
  if (size < Pause.END) return;
  const isPfc = Pause.readOpcode(at) == MacControl.Pfc;
  if (isPfc ? size < Pfc.END : Pause.readOpcode(at) != MacControl.Pause) return;
  transportTotals.pauses++;
  if (selection.mode == PacketMode.Record) recordPause(at, isPfc, sourceMac);
  else if (selection.mode == PacketMode.List) listPause(at, isPfc, sourceMac);
}
