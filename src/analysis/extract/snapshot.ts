// The state that a replay has reached, as items. Each keeps the time of its reading, so that its age stays true.
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import { portRequest, type PortTopic, type Request } from "../../sources/questions.ts";
import type { Answer, DeviceState } from "../../sources/replay/device-state.ts";
import type { Exchange } from "../../sources/replay/pairing.ts";
import type { Playhead } from "../../sources/replay/playhead.ts";
import type { Stamp } from "../../sources/source.ts";
import type { Facts, Item } from "../../sources/replay/items.ts";

const PORT_TOPICS: readonly PortTopic[] = ["port", "counters", "status", "mode"];
/** Wireshark refuses a packet over 256 KiB. */
const PROCESSES_PER_NOTE = 50;

function exchangeItem(stamp: Stamp, request: Request, outcome: Partial<Exchange>): Item {
  return { type: "exchange", stamp, exchange: { seq: 0, request, replies: [], isComplete: true, ...outcome } };
}

/** A reply from before a rename must not give the device its old name back. */
function renamed(reply: NldevAttributes, device: DeviceState | undefined): NldevAttributes {
  return device && reply.dev_name !== undefined ? { ...reply, dev_name: device.name } : reply;
}

function answerItems(now: Stamp, request: Request, answer: Answer | undefined, device?: DeviceState): Item[] {
  if (!answer) return [];
  if ("refusal" in answer) return [exchangeItem(now, answer.request, { refusal: answer.refusal })];
  const { time, clock, value } = answer;
  return [exchangeItem({ time, clock }, request, { replies: [renamed(value, device)] })];
}

function deviceListItems({ kernel, now }: Playhead): Item[] {
  const { listing, isListingPartial, devices } = kernel;
  const replies = [...devices.values()].map(({ attributes, index, name }) => (
    { ...attributes, dev_index: index, dev_name: name }
  ));
  const dump: Request = { command: "GET", attributes: {}, isDump: true };
  if (isListingPartial || (listing && "value" in listing)) {
    return [exchangeItem(now, dump, { replies, isComplete: !isListingPartial })];
  }
  const singleGets = replies.map((reply) =>
    exchangeItem(now, { command: "GET", attributes: { dev_index: reply.dev_index } }, { replies: [reply] })
  );
  return [...answerItems(now, dump, listing), ...singleGets];
}

function* deviceItems(now: Stamp, device: DeviceState): Generator<Item> {
  const dev_index = device.index;
  for (const port of device.describe().ports) {
    for (const topic of PORT_TOPICS) {
      yield* answerItems(now, portRequest(topic, dev_index, port), device.answer(topic, port), device);
    }
  }
  const { plain, detailed } = device.summaries;
  yield* answerItems(now, { command: "RES_GET", attributes: { dev_index } }, plain, device);
  yield* answerItems(now, { command: "RES_GET", attributes: { dev_index, driver_details: 1 } }, detailed, device);
  for (const { exchange, stamp } of device.resourceExchanges()) {
    const replies = exchange.replies.map((reply) => renamed(reply, device));
    yield { type: "exchange", stamp, exchange: { ...exchange, replies } };
  }
}

function* sysfsItems({ host, now }: Playhead): Generator<Item> {
  const names = host.sysfsDevices();
  if (!names) return;
  yield { type: "facts", stamp: now, facts: { sysfs_devices: names } };
  for (const device of names) {
    for (const part of host.sysfsParts(device)) {
      const reading = host.sysfs(device, part);
      if (reading) yield { type: "sysfs", stamp: reading, device, part, reading };
    }
  }
}

function* otherFacts({ host, losses }: Playhead): Generator<Facts> {
  const processes = [...host.processes];
  for (let start = 0; start < processes.length; start += PROCESSES_PER_NOTE) {
    yield { processes: Object.fromEntries(processes.slice(start, start + PROCESSES_PER_NOTE)) };
  }
  if (host.leftOut.length > 0) yield { left_out: host.leftOut };
  if (losses.lacksStart) yield { lost: { kind: "start" } };
  if (losses.messages > 0) yield { lost: { kind: "message", count: losses.messages } };
  if (losses.notes > 0) yield { lost: { kind: "note", count: losses.notes } };
}

export function* snapshotOf(head: Playhead): Generator<Item> {
  const { kernel, now } = head;
  yield* answerItems(now, { command: "SYS_GET", attributes: {} }, kernel.system);
  yield* deviceListItems(head);
  for (const device of kernel.devices.values()) yield* deviceItems(now, device);
  yield* sysfsItems(head);
  for (const answer of head.host.network.answers()) yield { type: "network", ...answer };
  for (const facts of otherFacts(head)) yield { type: "facts", stamp: now, facts };
}
