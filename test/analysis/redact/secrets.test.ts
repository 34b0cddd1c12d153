// Plants secrets in every place of a recording that can hold one, and looks for them in the bytes of its extract.
import { Buffer } from "node:buffer";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { concat } from "../../../src/capture/chunks.ts";
import { ATTRIBUTES } from "../../../src/protocol/schema/nldev.ts";
import { INCIDENT } from "../../sources/replay/recordings.ts";
import { capture, ending, event, exchange } from "../../sources/replay/script.ts";
import { cli } from "../../support/cli.ts";
import { seeded } from "../../support/random.ts";

const test = suite("extract --redact");

const SECRET_NUMBERS = /_(guid|rkey|lkey|iova|vendor_key)$|subnet_prefix/;
const PORT_FILES =
  "state phys_state rate link_layer lid netdev netdev_mtu bond gids/3 gid_attrs/types/0 gid_attrs/ndevs/0";
const SYSFS_PATHS = [
  ..."address acs_control aer_dev_fatal".split(" ").map((name) => `pci/0/${name}`),
  ..."node_desc node_guid node_type fw_ver board_id hca_type hw_rev parent device uverbs dev open boot_id".split(" "),
  ..."driver physfn uevent vendor current_link_speed".split(" ").map((name) => `device/${name}`),
  ...`${PORT_FILES} counters/link_downed hw_counters/out_of_buffer`.split(" ").map((name) => `ports/1/${name}`),
];

/** Makes secrets, and keeps the bytes by which each would show in a file. */
class Secrets {
  needles = [];

  constructor(random) {
    this.random = random;
  }

  #chars(alphabet, length) {
    const text = Array.from({ length }, () => this.random.pick([...alphabet])).join("");
    this.needles.push(Buffer.from(text));
    return text;
  }

  hex(length) {
    return this.#chars("0123456789abcdef", length);
  }

  digits() {
    return this.#chars("123456789", 9);
  }

  /** Alone, or beside text that is harmless by itself. */
  word() {
    const word = this.#chars("ghijklmnopqrstuvwxyz", 8);
    const harmless = this.random.pick([
      "",
      "",
      "mlx5_0",
      "eth0",
      "rxe",
      "4: ACTIVE",
      "28.41.1000",
      "EIO",
      "ib_core",
      "7",
    ]);
    return this.random.pick([word + harmless, harmless + word, `${harmless}\n${word}`, `${harmless} ${word}`]);
  }

  bytes(length) {
    const bytes = Buffer.from(this.random.bytes(length).map((byte) => byte | 0x11));
    this.needles.push(bytes, Buffer.from(bytes).reverse(), Buffer.from(bytes.toString("hex").match(/..../g).join(":")));
    return bytes;
  }

  mac() {
    const text = this.bytes(6).toString("hex").match(/../g).join(":");
    this.needles.push(Buffer.from(text));
    return text;
  }

  ipv4() {
    const bytes = Buffer.from([this.random.pick([10, 52, 172, 192]), ...this.random.bytes(3)]);
    this.needles.push(bytes, Buffer.from(bytes.join(".")), Buffer.from(bytes.toString("hex").match(/..../g).join(":")));
    return bytes;
  }

  /** As sysfs writes it. */
  gid() {
    const gid = this.random.pick([
      () => concat([new Uint8Array(10), Uint8Array.of(255, 255), this.ipv4()]),
      () => concat([Uint8Array.of(0xfe, 0x80), new Uint8Array(6), this.bytes(8)]),
      () => concat([Uint8Array.of(this.random.pick([0x20, 0xfd, 0x00]), 1), this.bytes(6), this.bytes(8)]),
    ])();
    return Buffer.from(gid).toString("hex").match(/..../g).join(":");
  }

  socketAddress() {
    return this.random.pick([
      () => ({ family: "INET", address: this.ipv4().join("."), port: 4420 }),
      () => ({ family: "INET6", address: this.gid(), port: 4420 }),
      () => ({
        family: "IB",
        address: this.gid(),
        pkey: 0xffff,
        service_id: BigInt(this.bytes(4).readUInt32BE()) << 32n,
      }),
      () => ({ family: 40, data: this.bytes(8) }),
    ])();
  }

  /** Every attribute in the table that can hold a secret, so that a new one is tried too. */
  attributes() {
    const attributes = { unknown: [{ type: 900, data: this.bytes(8) }] };
    for (const [name, { type }] of Object.entries(ATTRIBUTES)) {
      if (type === "string") attributes[name] = this.word();
      if (type === "bytes") attributes[name] = this.bytes(12);
      if (type === "sockaddr") attributes[name] = this.socketAddress();
      if (type === "driver") {
        attributes[name] = [{ key: this.word(), type: "u32", value: this.bytes(4).readUInt32BE() }];
      }
      if (!SECRET_NUMBERS.test(name)) continue;
      attributes[name] = type === "u64" ? this.bytes(8).readBigUInt64BE() : this.bytes(4).readUInt32BE();
    }
    return attributes;
  }

  cgroup() {
    const pod = [this.hex(8), "0000", "0000", "0000", this.hex(12)];
    return this.random.pick([
      () => `/system.slice/${this.word()}_slurmstepd.scope/job_${this.digits()}/step_${this.word()}`,
      () => `/slurm_${this.word()}/uid_${this.digits()}/job_${this.digits()}/step_0`,
      () => `/kubepods.slice/kubepods-pod${pod.join("_")}.slice/cri-containerd-${this.hex(64)}.scope`,
      () => `/kubepods/pod${pod.join("-")}/${this.word()}${this.hex(64)}`,
      () => `/user.slice/user-${this.digits()}.slice/${this.word()}.service`,
      () => `/lxc.payload.${this.word()}/machine-${this.word()}.scope`,
    ])();
  }

  process() {
    const limit = {
      resource: this.random.pick(["hca_object", this.word()]),
      current: 1,
      max: 2,
      cgroup: this.cgroup(),
    };
    const environment = { NCCL_IB_GID_INDEX: this.word(), [this.word()]: "3" };
    return {
      name: this.word(),
      cgroup: `0::${this.cgroup()}\n4:rdma,name=${this.word()}:${this.cgroup()}\n${this.word()}`,
      rdma_limits: { [this.word()]: [{ ...limit, more: this.word() }] },
      job: { memlock: { limit: 1, pinned: 0, more: this.word() }, environment, more: this.word() },
      more: this.word(),
    };
  }

  sysfsFiles() {
    const value = () => this.random.chance(0.2) ? { error: this.word(), more: this.word() } : this.word();
    return {
      ...Object.fromEntries(SYSFS_PATHS.map((path) => [path, value()])),
      sys_image_guid: this.bytes(8).toString("hex").match(/..../g).join(":"),
      "ports/1/gids/0": this.gid(),
      [this.word()]: "1",
      [`net/${this.word()}/flags`]: "0x1003",
      "pci/1/aer_dev_fatal": `${this.word()} 1`,
      "ports/1/pkeys/0": this.word(),
      [`ports/1/hw_counters/${this.word()}`]: "1",
      [`ports/1/cm_rx_msgs/${this.word()}`]: { error: "EIO" },
    };
  }
}

function netlinkWith(secrets) {
  const device = { dev_index: 0, dev_name: secrets.word() };
  const dump = (command, table) =>
    exchange(command, { dev_index: 0 }, [{ ...device, [table]: [secrets.attributes()] }], { dump: true });
  const [request] = exchange("RES_PD_GET", { dev_index: 0 }, [], { dump: true });
  const explanation = Buffer.concat([Uint8Array.of(20, 0, 1, 0), Buffer.from(`${secrets.hex(15)}\0`)]);
  const refusal = concat([ending({ seq: 7, port_id: 1, errno: 1 }), explanation]);
  refusal.set([refusal.length], 0);
  refusal.set([2], 7);
  const port = { ...secrets.attributes(), ...device, port_index: 1 };
  return [
    exchange("GET", {}, [port], { dump: true }),
    exchange("PORT_GET", port, [{ ...port, port_state: "ACTIVE" }]),
    exchange("STAT_GET", { dev_index: 0, port_index: 1 }, [{ ...port, stat_hwcounters: [secrets.attributes()] }]),
    exchange("GET_CHARDEV", port, [port]),
    exchange("NEWLINK", secrets.attributes(), []),
    dump("RES_QP_GET", "res_qp"),
    dump("RES_CM_ID_GET", "res_cm_id"),
    dump("RES_MR_GET", "res_mr"),
    dump("RES_QP_GET_RAW", "res_qp"),
    [request, refusal, event("NETDEV_ATTACH", port)],
  ];
}

function networkNotesWith(secrets) {
  const word = () => secrets.word(), ipv4 = () => secrets.ipv4().join(".");
  const address = () => secrets.random.pick([word, ipv4, () => secrets.gid()])();
  const prefix = () => secrets.random.pick([word, () => `${ipv4()}/32`, () => `${secrets.gid()}/128`])();
  const mac = () => secrets.random.pick([word, () => secrets.mac()])();
  const link = () => ({
    ...{ name: word(), kind: word(), isUp: true, hasCarrier: true, state: word(), mac: mac(), more: word() },
    master: { name: word(), kind: word(), more: word() },
  });
  const settings = {
    pause: { rx: true, tx: true, more: word() },
    dscpPriorities: [{ dscp: 1, priority: 1, more: word() }],
  };
  const values = [
    ["netdev", {
      ...link(),
      addresses: [{ address: address(), prefixLength: 8, more: word() }],
      arp: { arpIgnore: 0, arpAnnounce: 0, arpFilter: 0, rpFilter: 0, more: word() },
      through: [link()],
      adapters: [{ ...link(), ...settings, downReason: word() }],
    }],
    ["counters", { [`${word()}/rx_discards`]: "1", [`eth0/${word()}`]: "1", [`eth0/rx_pfc_frames/${word()}`]: "1" }],
    ["routes", [{ destination: prefix(), gateway: address(), table: 1, more: word() }]],
    ["rules", [{ family: "INET", priority: 1, source: prefix(), outputNetdev: word(), more: word() }]],
    ["lookup", { netdev: word(), gateway: address(), isLocal: false, more: word() }],
    ["lookup", { error: word() }],
    ["neighbours", [{ address: address(), state: "FAILED", more: word() }]],
    [word(), word()],
  ];
  const question = (topic) => ({ topic, netdev: word(), source: address(), destination: address(), more: word() });
  return [
    ...values.map(([topic, value]) => ({ network: { ...question(topic), value } })),
    { network: { ...question("routes"), error: { code: "io", more: word() } } },
  ];
}

function notesWith(secrets) {
  const device = secrets.word();
  const fromJson = { dev_index: 0, event_type: secrets.word(), lid: secrets.word(), stat_res: secrets.word() };
  const parts = ["info", "gids", "counters", "verbs", "hardware", secrets.word()];
  return [
    { sysfs_devices: [device], [secrets.word()]: secrets.word() },
    ...parts.map((part) => ({ sysfs: { device, part, files: secrets.sysfsFiles(), more: secrets.word() } })),
    { processes: { 7: secrets.process(), [secrets.word()]: secrets.process() } },
    { event: { kind: "inferred", attributes: { ...fromJson, ndev_name: secrets.word() }, more: secrets.word() } },
    { unanswered: { command: "RES_CQ_GET", attributes: fromJson, dump: true, reason: "timeout" } },
    { unanswered: { command: secrets.word(), attributes: {}, dump: true, reason: "timeout" } },
    { left_out: [{ name: secrets.word(), more: secrets.word() }] },
    { lost: { kind: "note", sysfs: { device: secrets.word(), part: secrets.word() }, more: secrets.word() } },
    ...networkNotesWith(secrets),
    { sample: 0 },
  ];
}

async function redacted(stdin, ...args) {
  const { code, bytes, stderr } = await cli(["extract", "-", "-", "--redact", ...args], { stdin });
  assert.is(code, 0, stderr);
  return { bytes: Buffer.from(bytes), report: stderr };
}

test("no planted secret is in the extract, or in its report", async () => {
  for (let seed = 1; seed <= 12; seed++) {
    const secrets = new Secrets(seeded(seed));
    const host = { hostname: secrets.word(), kernel: `6.1.0-${secrets.word()}`, more: secrets.word() };
    const samples = [0, 1].map((second) => [second, netlinkWith(secrets), notesWith(secrets)]);
    const original = Buffer.from(capture({ host }, samples[0], samples[1], 2, { sample: 0 }));
    const planted = secrets.needles.filter((needle) => original.includes(needle));
    assert.ok(planted.length > 500, `only ${planted.length} were planted`);
    for (const since of [[], ["--since", "+1.5s"]]) {
      const { bytes, report } = await redacted(original, ...since);
      const leaked = secrets.needles.filter((needle) => bytes.includes(needle) || Buffer.from(report).includes(needle));
      assert.equal(leaked.map((needle) => needle.toString("latin1")), [], `seed ${seed}`);
      // An empty file would pass too.
      const { stdout } = await cli(["resource", "show", "cm_id", "-j", "--from", "-"], { stdin: bytes });
      assert.is(JSON.parse(stdout).length, 1);
    }
  }
});

test("a real recording keeps its findings and counters, and loses nothing that it should know", async () => {
  const { bytes, report } = await redacted(INCIDENT);
  const answers = async (stdin) => {
    const json = async (...args) => (await cli([...args, "-j", "--from", "-"], { stdin })).stdout;
    const { findings, not_checked } = JSON.parse(await json("check"));
    const counters = (await json("counters", "--all")).replaceAll("storage0", "device1");
    return [findings.map(({ kind, severity, first }) => [kind, severity, first]), not_checked.length, counters];
  };
  assert.equal(await answers(bytes), await answers(INCIDENT));
  assert.match(report, /host names +1\n[^]*memory keys[a-z ]* \d/);
  assert.not.match(report, /unknown|attributes not known/);
});

test.run();
