// Writes what a live source reads, so that a replay gives the same answers.
import { concat } from "../../capture/chunks.ts";
import type { NoAnswerReason } from "../failures.ts";
import type { NetworkOutcome, NetworkQuestion } from "../network-questions.ts";
import type { Request } from "../questions.ts";
import type { HostInfo, ProcessInfo, Reading, Stamp, SysfsFiles, SysfsPart } from "../source.ts";
import { NetworkChanges } from "./network-notes.ts";
import type { Note, ProcessNote, Rise, SysfsNote } from "./notes.ts";
import {
  fileHeader,
  FORMAT_VERSION,
  infinibandInterface,
  infinibandPacket,
  netlinkPacket,
  notePacket,
} from "../../capture/write-pcapng.ts";
import { Repeats } from "./repeats.ts";
import { PendingRises } from "./pending-rises.ts";
import { SeriesWriter, VERSION_WITH_RISES } from "./series.ts";

export interface Packet {
  stamp: Stamp;
  bytes: Uint8Array;
}

/** Takes whole blocks, and either writes them all or throws. With `canWait`, more of the same sample is on its way. */
export type Sink = (blocks: Uint8Array, canWait?: boolean) => void;

/** A replay may forget a process that nobody has asked about for this long. */
const PROCESS_LIFETIME_MS = 600_000;
/** Wireshark refuses a packet over 256 KiB. */
const MAX_NOTE_BYTES = 60_000;

function toMicrosecond(milliseconds: number): number {
  return Math.round(milliseconds * 1000) / 1000;
}

function difference(old: SysfsFiles, now: SysfsFiles): Pick<SysfsNote, "changed" | "removed"> {
  const isSame = (a: SysfsFiles[string] | undefined, b: SysfsFiles[string]): boolean =>
    a === b || typeof a === "object" && typeof b === "object" && a.error === b.error;
  const changed = Object.entries(now).filter(([path, value]) => !isSame(old[path], value));
  const removed = Object.keys(old).filter((path) => !Object.hasOwn(now, path));
  return { ...changed.length && { changed: Object.fromEntries(changed) }, ...removed.length && { removed } };
}

/** Asking for less than before does not make the rest unknown, unless the pid is now another process's. */
function processNote({ name, tgid, cgroup, rdmaLimits, job }: ProcessInfo, old: ProcessNote | undefined): ProcessNote {
  const known = old?.name === name ? old : undefined;
  const note = cgroup === undefined && known ? known : { name, tgid, cgroup, rdma_limits: rdmaLimits };
  return { ...note, job: job ?? known?.job };
}

/** After a write has failed nothing more is written, and `check`, `endSample` and `flush` throw the failure. */
export class RecordingWriter {
  readonly #sink: Sink;
  readonly #repeats: Repeats | undefined;
  readonly #rises: PendingRises | undefined;
  #series = new SeriesWriter();
  #failure: { error: unknown } | undefined;
  #offset: number | undefined;
  #hasInfiniband = false;
  #again: { seq: number; stamp: Stamp }[] = [];
  readonly #processes = new Map<number, { note: ProcessNote; askedAt: number }>();
  readonly #sysfs = new Map<string, Partial<Record<SysfsPart, SysfsFiles>>>();
  #network = new NetworkChanges();

  /**
   * With `skipsRepeats`, an exchange that equals the last of its kind takes a few bytes in a note.
   * With `writesRises` too, so does any reading in which only counters have moved.
   */
  constructor(sink: Sink, skipsRepeats: boolean = false, writesRises: boolean = false) {
    this.#sink = sink;
    this.#repeats = skipsRepeats ? new Repeats() : undefined;
    this.#rises = writesRises ? new PendingRises(() => this.#write(this.#pendingRepeats())) : undefined;
  }

  /** Begins a file. Nothing in it depends on what came before. */
  start(stamp: Stamp, host: HostInfo): void {
    this.#repeats?.clear();
    this.#processes.clear();
    this.#sysfs.clear();
    this.#network = new NetworkChanges();
    this.#series = new SeriesWriter();
    this.#hasInfiniband = false;
    this.#offset = Math.round(stamp.time - stamp.clock);
    this.#write([fileHeader(), this.#noteBlock(stamp, { host, clock_offset: this.#offset })]);
  }

  /** A request and the datagrams that answered it. */
  exchange(packets: readonly Packet[], isDump: boolean): void {
    const repeat = this.#repeats?.find(packets, this.#rises !== undefined);
    if (repeat) {
      const { seq, rises } = repeat, { stamp } = packets[isDump ? packets.length - 1 : 1];
      if (this.#rises) this.#addRise(stamp, rises ? [seq, 0, rises] : [seq, 0]);
      else this.#again.push({ seq, stamp });
      return;
    }
    const blocks = this.#pendingRepeats();
    packets.forEach(({ stamp, bytes }, i) =>
      blocks.push(...this.#step(stamp), netlinkPacket(stamp.time, i === 0, bytes))
    );
    this.#write(blocks, true);
  }

  unanswered(stamp: Stamp, { command, attributes, isDump = false }: Request, reason: NoAnswerReason): void {
    this.note(stamp, { unanswered: { command, attributes, dump: isDump, reason } });
  }

  kernelEvent({ stamp, bytes }: Packet): void {
    this.#write([...this.#pendingRepeats(), ...this.#step(stamp), netlinkPacket(stamp.time, false, bytes)]);
  }

  /** A packet that starts at its Local Routing Header. */
  infiniband({ stamp, bytes }: Packet): void {
    const description = this.#hasInfiniband ? [] : [infinibandInterface()];
    this.#hasInfiniband = true;
    this.#write([...this.#pendingRepeats(), ...this.#step(stamp), ...description, infinibandPacket(stamp.time, bytes)]);
  }

  note(stamp: Stamp, note: Note): void {
    const short = this.#rises ? this.#series.shorten(note) : note;
    if (Array.isArray(short)) return this.#addRise(stamp, short);
    const canWait = note.sample === undefined && !note.event;
    this.#write([...this.#step(stamp), this.#noteBlock(stamp, { ...this.#takeRepeats(stamp), ...short })], canWait);
  }

  processes(stamp: Stamp, asked: Iterable<number>, found: ReadonlyMap<number, ProcessInfo>): void {
    const changes: [number, ProcessNote | null][] = [];
    for (const pid of asked) {
      const process = found.get(pid);
      const old = this.#processes.get(pid)?.note;
      if (!process) {
        if (this.#processes.delete(pid)) changes.push([pid, null]);
        continue;
      }
      const note = processNote(process, old);
      if (JSON.stringify(note) !== JSON.stringify(old)) changes.push([pid, note]);
      this.#processes.set(pid, { note, askedAt: stamp.clock });
    }
    for (const [pid, { askedAt }] of this.#processes) {
      if (stamp.clock - askedAt > PROCESS_LIFETIME_MS && this.#processes.delete(pid)) changes.push([pid, null]);
    }
    let size = 0;
    let from = 0;
    changes.forEach((change, i) => {
      size += JSON.stringify(change).length;
      if (size < MAX_NOTE_BYTES && i < changes.length - 1) return;
      this.note(stamp, { processes: Object.fromEntries(changes.slice(from, i + 1)) });
      [size, from] = [0, i + 1];
    });
  }

  sysfsDevices(stamp: Stamp, names: string[]): void {
    const present = new Set(names);
    for (const name of this.#sysfs.keys()) if (!present.has(name)) this.#sysfs.delete(name);
    this.note(stamp, { sysfs_devices: names });
  }

  sysfs(device: string, part: SysfsPart, { value: files, took, ...stamp }: Reading<SysfsFiles>): void {
    const parts = this.#sysfs.get(device) ?? {}, old = parts[part];
    this.#sysfs.set(device, { ...parts, [part]: files });
    this.note(stamp, { sysfs: { device, part, took, ...old ? difference(old, files) : { files } } });
  }

  network(stamp: Stamp, question: NetworkQuestion, outcome: NetworkOutcome): void {
    const network = this.#network.noteFor(question, outcome);
    if (network) this.note(stamp, { network });
  }

  /** `start` is on the clock. */
  endSample(stamp: Stamp, start: number): void {
    this.note(stamp, { sample: toMicrosecond(stamp.clock - start) });
    this.check();
  }

  flush(): void {
    const blocks = this.#pendingRepeats();
    if (blocks.length > 0) this.#write(blocks);
    this.check();
  }

  check(): void {
    if (this.#failure) throw this.#failure.error;
  }

  #noteBlock({ time }: Stamp, note: Note): Uint8Array {
    return notePacket(time, JSON.stringify({ rdmamon: this.#rises ? VERSION_WITH_RISES : FORMAT_VERSION, ...note }));
  }

  #addRise(stamp: Stamp, rise: Rise): void {
    const blocks = this.#step(stamp);
    if (blocks.length > 0) this.#write(blocks, true);
    this.#rises!.add(stamp, rise);
  }

  /** The note that says that the clock was set, if it was. */
  #step(stamp: Stamp): Uint8Array[] {
    const offset = Math.round(stamp.time - stamp.clock);
    if (offset === this.#offset) return [];
    // The ages of rises count on the wall clock, so they cannot reach across the step.
    const rises = this.#rises ? this.#pendingRepeats() : [];
    return [...rises, this.#noteBlock(stamp, { clock_offset: this.#offset = offset })];
  }

  #takeRepeats({ time, clock }: Stamp): Note {
    if (this.#rises?.lastStamp) return { rises: this.#rises.take(time) };
    if (this.#again.length === 0) return {};
    return {
      again: this.#again.splice(0).map(({ seq, stamp }) => [seq, Math.max(0, toMicrosecond(clock - stamp.clock))]),
    };
  }

  /** Repeats come before whatever is written next, to keep the order of events. */
  #pendingRepeats(): Uint8Array[] {
    const stamp = this.#rises?.lastStamp ?? this.#again.at(-1)?.stamp;
    return stamp ? [...this.#step(stamp), this.#noteBlock(stamp, this.#takeRepeats(stamp))] : [];
  }

  #write(blocks: Uint8Array[], canWait: boolean = false): void {
    try {
      if (!this.#failure) this.#sink(concat(blocks), canWait);
    } catch (error) {
      this.#failure = { error };
    }
  }
}
