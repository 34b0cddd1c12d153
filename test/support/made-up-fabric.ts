// A fabric in memory, behind a MAD port. It can stage what ibsim cannot, such as XDR or two masters.
// Its replies are built byte by byte, without the encoder under test.
import { sweepFabric } from "../../src/analysis/fabric/sweep.ts";
import { concat } from "../../src/capture/chunks.ts";
import { fileHeader, infinibandInterface, infinibandPacket } from "../../src/capture/write-pcapng.ts";
import { savedPort } from "../../src/sources/recording/saved-mad-port.ts";
import { isSwitch } from "./cabling.ts";
import { seeded } from "./random.ts";

const WIDTHS = { 1: 1, 4: 2, 8: 4, 12: 8, 2: 16 };
/** LinkSpeedActive, LinkSpeedExtActive, and the bits of byte 56. */
const SPEEDS = {
  SDR: [1, 0, 0],
  DDR: [2, 0, 0],
  QDR: [4, 0, 0],
  FDR: [4, 1, 0],
  EDR: [4, 2, 0],
  HDR: [4, 4, 0],
  NDR: [4, 8, 0],
  XDR: [4, 8, 0x20],
};
/** Each counter's offset and size in PortCounters, and its offset in PortCountersExtended. */
const COUNTERS = {
  SymbolErrorCounter: [4, 2, 72],
  LinkErrorRecoveryCounter: [6, 1, 80],
  LinkDownedCounter: [7, 1, 88],
  PortRcvErrors: [8, 2, 96],
  PortXmitDiscards: [14, 2, 120],
  PortXmitData: [24, 4, 8],
  PortXmitPkts: [32, 4, 24],
  PortXmitWait: [40, 4, 168],
};
const [DOWN, ACTIVE] = [1, 4];

export class MadeUpFabric {
  nodes = new Map();
  /** Milliseconds since 1970. Each MAD takes a hundredth of one. */
  time = 1_700_000_000_000;
  /** The method of every request that was sent. */
  methods = new Set();
  #local;

  /** The first cable's host is the local node, and runs the master. */
  constructor(cabling) {
    for (const [name, portCount] of cabling.nodes) {
      const node = { name, description: name, guid: 0x1000 * (this.nodes.size + 1), deviceId: 1, portCount };
      node.perfMask = [0x1200, 0];
      node.ports = Array.from({ length: portCount + 1 }, (_, number) => ({ node, number, counters: {}, lmc: 0 }));
      this.nodes.set(name, node);
    }
    let lid = 0;
    for (const { name, ports } of this.nodes.values()) {
      for (const port of isSwitch(name) ? [ports[0]] : ports.slice(1)) {
        Object.assign(port, { lid: ++lid * 2, masterLid: 4 });
      }
    }
    for (const cable of cabling.cables) this.plug(...cable);
    this.#local = this.port(cabling.cables[0][2], cabling.cables[0][3]);
    this.#local.managerState = 3;
  }

  port(name, number = 1) {
    return this.nodes.get(name).ports[number];
  }

  plug(a, aPort, b, bPort, rate = "4xHDR") {
    const ends = [this.port(a, aPort), this.port(b, bPort)];
    ends.forEach((port, i) => Object.assign(port, { peer: ends[1 - i], rate, state: ACTIVE }));
  }

  unplug(name, number) {
    const port = this.port(name, number);
    for (const end of [port.peer, port]) Object.assign(end, { peer: undefined, state: DOWN });
  }

  get allPorts() {
    return [...this.nodes.values()].flatMap(({ ports }) => ports);
  }

  #follow(mad) {
    let port = this.#local;
    for (let hop = 1; port && hop <= mad[7]; hop++) {
      const forwards = hop === 1 || (isSwitch(port.node.name) && !port.node.isSilent);
      port = forwards ? port.node.ports[mad[128 + hop]]?.peer : undefined;
    }
    return port;
  }

  #portInfo(port, data) {
    const [lanes, speed] = (port.rate ?? "4xSDR").split("x");
    const [basic, extended, extended2] = SPEEDS[speed];
    const hasXdr = port.node.ports.some(({ rate }) => rate?.endsWith("XDR"));
    if (port.lid !== undefined) {
      data.setUint16(16, port.lid);
      data.setUint16(18, port.masterLid);
      data.setUint32(20, 0xc000 | (port.managerState === undefined ? 0 : 2));
      data.setUint16(60, hasXdr ? 0x1c30 : 0x30);
    }
    const state = port.number === 0 ? ACTIVE : port.state ?? DOWN;
    data.setUint8(31, WIDTHS[lanes]);
    data.setUint8(32, 0x70 | state);
    data.setUint8(33, (port.physicalState ?? (state === DOWN ? 2 : 5)) << 4);
    data.setUint8(34, port.lmc);
    data.setUint8(35, basic << 4);
    data.setUint8(56, extended2);
    data.setUint8(62, extended << 4 | (port.node.extendedSpeeds ?? 7));
  }

  /** Returns false for no answer. */
  #subnet(mad, attribute, data) {
    const port = this.#follow(mad);
    const node = port?.node;
    if (!node || node.isSilent || node.ignores === attribute) return false;
    const own = isSwitch(node.name) ? node.ports[0] : port;
    if (attribute === 0x10) mad.set(new TextEncoder().encode(node.description).subarray(0, 64), 64);
    if (attribute === 0x15) this.#portInfo(node.ports[mad[23]], data);
    if (attribute === 0x20) data.setUint8(20, 0x50 | own.managerState);
    if (attribute === 0x11) {
      mad.set([1, 1, isSwitch(node.name) ? 2 : 1, node.portCount], 64);
      data.setBigUint64(12, BigInt(node.guid));
      data.setBigUint64(20, BigInt(own.guid ?? node.guid + own.number));
      data.setUint16(30, node.deviceId);
      data.setUint8(36, port.number);
    }
    mad[4] = 0x80;
    return true;
  }

  #perfMgt(mad, attribute, data, lid) {
    const node = this.allPorts.find((port) => port.lid === lid)?.node;
    if (!node || node.isSilent || node.ignores === attribute) return false;
    if (node.refuses === attribute) {
      mad[5] = 0x0c;
    } else if (attribute === 1) {
      data.setUint16(2, node.perfMask[0]);
      data.setUint32(4, node.perfMask[1] << 5);
    } else {
      // As on ibsim, what the agent does not announce is junk.
      if (attribute === 0x1d && node.perfMask[1] === 0) mad.fill(0x5a, 64 + 72);
      for (const [name, value] of Object.entries(node.ports[mad[65]].counters)) {
        const [offset, size, wideOffset] = COUNTERS[name];
        if (attribute === 0x12) data[`setUint${size * 8}`](offset, Math.min(Number(value), 256 ** size - 1));
        else if (wideOffset < 72 || node.perfMask[1] !== 0) data.setBigUint64(wideOffset, BigInt(value));
      }
    }
    return true;
  }

  /** A port whose replies come in an order that `seed` chooses. `afterReply` runs after each. */
  open(seed = 1, afterReply = () => {}) {
    const random = seeded(seed);
    const pending = [];
    const send = (request, to) => {
      const mad = request.slice();
      const attribute = mad[17];
      const data = new DataView(mad.buffer, 64);
      this.methods.add(mad[3]);
      this.time += 0.01;
      const answers = mad[1] === 4 ? this.#perfMgt(mad, attribute, data, to.lid) : this.#subnet(mad, attribute, data);
      if (answers) mad[3] = 0x81;
      pending.push({ mad, from: to, hasTimedOut: !answers });
      afterReply(mad);
    };
    const receive = () => Promise.resolve(pending.splice(random.below(pending.length), 1)[0]);
    return { device: "mlx5_0", number: 1, lid: this.#local.lid, send, receive, close() {} };
  }

  now = () => {
    const time = Math.round(this.time * 1000) / 1000;
    return { time, clock: time };
  };

  /** Sweeps, and returns the sweep with its capture. */
  async sweep({ seed, afterReply, ...options } = {}) {
    const blocks = [fileHeader(), infinibandInterface()];
    const save = ({ stamp, bytes }) => blocks.push(infinibandPacket(stamp.time, bytes));
    const port = savedPort(this.open(seed, afterReply), { now: this.now, save });
    const sweep = await sweepFabric(port, { timeout: 1, retries: 1, now: this.now, ...options });
    return { sweep, capture: concat(blocks) };
  }
}
