// Feeds whole records from the input buffer to the container's reader, and keeps the incomplete rest for later.
import { Limit, Status } from "../generated/abi";
import { inputStart } from "../memory";
import { clearOutput, outputLength } from "../output/buffer";
import { endRun } from "../packet/records";
import { isPcap, readPcapHeader, readPcapRecord } from "./pcap";
import { isPcapng, readPcapngBlock } from "./pcapng";

const enum Container {
  Unknown,
  Pcap,
  Pcapng,
}

/** Small enough for the output to stay in the processor's cache until the host has taken it. */
const OUTPUT_BATCH: usize = 128 * 1024;

let container = Container.Unknown;
let head: usize = 0,
  tail: usize = 0;
/** The position in the file of `head`. */
let offset: u64 = 0;
let status: i32 = Status.NeedsInput;

export function resetStream(): void {
  container = Container.Unknown;
  head = tail = inputStart();
  offset = 0;
  status = Status.NeedsInput;
}

export function streamTail(): usize {
  return tail;
}

export function streamOffset(): u64 {
  return offset;
}

function readRecord(at: usize, available: usize): i32 {
  if (container == Container.Pcap) return readPcapRecord(at, available);
  if (container == Container.Pcapng) return readPcapngBlock(at, available);
  if (available < 4) return 0;
  if (!isPcap(at) && !isPcapng(at)) return Status.NotACapture;
  const used = isPcap(at) ? readPcapHeader(at, available) : readPcapngBlock(at, available);
  if (used > 0) container = isPcap(at) ? Container.Pcap : Container.Pcapng;
  return used;
}

export function feedStream(size: usize): i32 {
  clearOutput();
  endRun();
  if (status < 0) return status;
  if (size > <usize>Limit.Chunk || (size > 0 && status == Status.OutputFull)) return (status = Status.TooLarge);
  tail += size;
  while (outputLength() < OUTPUT_BATCH) {
    const used = readRecord(head, tail - head);
    if (used < 0) return (status = used);
    if (used == 0) {
      if (head != inputStart()) memory.copy(inputStart(), head, tail - head);
      tail -= head - inputStart();
      head = inputStart();
      return (status = Status.NeedsInput);
    }
    head += used;
    offset += used;
  }
  return (status = Status.OutputFull);
}

export function finishStream(): i32 {
  clearOutput();
  if (status < 0) return status;
  if (container == Container.Unknown && tail - head < 4) return Status.NotACapture;
  return head == tail ? Status.Finished : Status.Truncated;
}
