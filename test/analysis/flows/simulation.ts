// A small reliable connection with go-back-N, over a path that loses packets on either side of the place of capture.
import { Op, Syndrome } from "../../support/made-up-traffic.ts";

/** In microseconds. A hop is from either end to the place of capture. */
const HOP = 20, SPACING = 2, TIMEOUT = 70_000, NOT_READY_WAIT = 2000;
const OPCODES = {
  send: [Op.sendOnly, Op.sendFirst, Op.sendMiddle, Op.sendLast],
  write: [Op.writeOnly, Op.writeFirst, Op.writeMiddle, Op.writeLast],
  read: [Op.readOnly, Op.readFirst, Op.readMiddle, Op.readLast],
};

/** One for each PSN. `index` counts the packets of its message. */
function slotsOf(messages, mtu) {
  return messages.flatMap(({ verb, bytes }, number) => {
    const count = Math.max(1, Math.ceil(bytes / mtu));
    return Array.from({ length: count }, (_, index) => ({
      verb,
      number,
      index,
      left: count - index,
      rest: bytes - index * mtu,
      address: number * 0x10000 + index * mtu,
      payload: Math.min(mtu, bytes - index * mtu),
    }));
  });
}

const opcodeOf = (verb, isFirst, isLast) => OPCODES[verb][isFirst ? Number(!isLast) : 2 + Number(isLast)];

/**
 * Returns the packets at the place of capture, and what was `lost`. A request has the `slot` of its PSN and its `span`.
 * `loses(place)` is asked for each packet at "request before", "request after", "response before" and "response after".
 */
export function simulate(options) {
  const { messages, mtu, firstPsn, qp, sourceQp, window, port, hasIpIds, start = 0 } = options;
  const { loses = () => false, isReady = () => true, maxTimeouts = Infinity } = options;
  const slots = slotsOf(messages, mtu), packets = [], lost = [], events = [];
  let now = start, notReady = 0;
  const later = (delay, act) => {
    const time = now + delay;
    events.splice(events.findLastIndex((event) => event.time <= time) + 1, 0, { time, act });
  };

  function link(kind, header, arrive) {
    let freeAt = 0, ipId = qp * 1000;
    const isLost = (side) => loses(`${kind} ${side}`) && lost.push(`${kind} ${side}`);
    return (packet) => {
      freeAt = Math.max(freeAt, now) + SPACING;
      const whole = { ...header, ...packet, port, psn: firstPsn + packet.slot & 0xffffff, ipId: hasIpIds ? ++ipId : 0 };
      if (isLost("before")) return;
      later(freeAt - now + HOP, () => {
        packets.push({ ...whole, time: now });
        if (!isLost("after")) later(HOP, () => arrive(whole));
      });
    };
  }
  const request = link("request", { from: 1, to: 2, qp }, respond);
  const reply = link("response", { from: 2, to: 1, qp: sourceQp }, complete);

  // The responder.
  let expected = 0, hasNaked = false;
  function respond({ slot, span, asks }) {
    const { verb, index } = slots[slot];
    if (slot > expected || (slot === expected && verb === "send" && index === 0 && !isReady())) {
      const syndrome = slot > expected ? Syndrome.sequence : Syndrome.notReady;
      if (slot === expected) notReady++;
      if (!hasNaked || slot === expected) reply({ opcode: Op.ack, slot: expected, syndrome });
      hasNaked = true;
      return;
    }
    if (slot === expected) [expected, hasNaked] = [slot + span, false];
    if (verb === "read") {
      for (let i = 0; i < span; i++) {
        reply({ opcode: opcodeOf(verb, i === 0, i === span - 1), slot: slot + i, payload: slots[slot + i].payload });
      }
    } else if (verb === "atomic") reply({ opcode: Op.atomicAck, slot });
    else if (asks) reply({ opcode: Op.ack, slot });
  }

  // The requester.
  let acknowledged = 0, next = 0, timer = 0, rewoundAt = -1, timeouts = 0;
  const isFetched = (slot) => slots[slot].verb === "read" || slots[slot].verb === "atomic";
  function wait(delay) {
    const mine = ++timer;
    later(delay, () => mine === timer && acknowledged < slots.length && timeouts++ < maxTimeouts && send(acknowledged));
  }
  function send(from) {
    for (next = from; next < slots.length && slots[next].number < slots[acknowledged].number + window;) {
      const { verb, index, left, rest, address, payload } = slots[next];
      const span = verb === "read" ? left : 1;
      const opcode = { read: Op.read, atomic: Op.fetchAdd }[verb] ?? opcodeOf(verb, index === 0, left === 1);
      const asks = span === left;
      request({ opcode, slot: next, span, asks, address, length: rest, payload: isFetched(next) ? 0 : payload });
      next += span;
    }
    wait(TIMEOUT);
  }
  function complete({ opcode, slot, syndrome }) {
    if (slot < acknowledged) return;
    const end = syndrome === undefined ? slot + 1 : slot;
    while (acknowledged < end && (!isFetched(acknowledged) || (acknowledged === slot && opcode !== Op.ack))) {
      acknowledged++;
    }
    if (syndrome === Syndrome.notReady) return wait(NOT_READY_WAIT);
    if (acknowledged === end && syndrome === undefined) return send(Math.max(next, acknowledged));
    // A NAK, or a response that passes over the data of a read.
    if (rewoundAt !== acknowledged) send(acknowledged);
    rewoundAt = acknowledged;
  }

  send(0);
  for (let event; (event = events.shift());) {
    now = event.time;
    event.act();
  }
  return { packets, lost, notReady };
}

/** Settings for `simulate`, of a connection that loses nothing. Half of them wrap their PSNs. */
export function randomConnection(random, number = 0) {
  const mtu = random.pick([256, 1024, 1024, 2048, 4096]);
  const verbs = random.pick([["write"], ["send"], ["read"], ["send", "write", "read", "atomic"]]);
  const messages = Array.from({ length: 10 + random.below(20) }, () => {
    const verb = random.pick(verbs);
    return { verb, bytes: verb === "atomic" ? 8 : random.pick([1 + random.below(4 * mtu), 64, 2 * mtu]) };
  });
  return {
    messages,
    mtu,
    firstPsn: number === 0 && random.chance(0.5) ? 0xffffff - random.below(20) : random.below(1 << 24),
    qp: 100 + number,
    sourceQp: 900 - number,
    port: 49152 + number,
    window: random.pick([1, 2, 8]),
    hasIpIds: random.chance(0.5),
    start: random.below(200),
  };
}
