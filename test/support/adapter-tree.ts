// Made-up hosts with adapters, as sysfs trees in the kernel's layout: each card sits under a PCIe switch.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";

export const LINK_LOCAL = "fe80:0000:0000:0000:0000:00ff:fe00:0001";
export const NO_GID = "0000:0000:0000:0000:0000:0000:0000:0000";
export const POLLING = { state: "1: DOWN", physical: "2: Polling" };
export const DISABLED = { state: "1: DOWN", physical: "3: Disabled" };
export const ROCE = { ethernet: true };

const GEN5 = [16, "32.0"];
const CARD = {
  model: "MT4129",
  firmware: "28.41.1000",
  driver: "mlx5_core",
  ethernet: false,
  state: "4: ACTIVE",
  physical: "5: LinkUp",
  rate: "400 Gb/sec (4X NDR)",
  mtu: 9000,
  /** The index of its first IP GID, or null for none. */
  gidIndex: 2,
  /** The width and speed of the card's link, the most that its slot can do, and those of the switch's uplink. */
  pcie: GEN5,
  slot: GEN5,
  uplink: GEN5,
};

const hex = (number) => number.toString(16).padStart(2, "0");
export const ipv4Gid = (number) => `0000:0000:0000:0000:0000:ffff:c612:${hex(number)}01`;

export class AdapterTree {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "rdmamon-host-")));
  /** By device, the folders of the card and of each bridge above it. */
  readonly #pciPaths = new Map();

  /** Writes files by path under `folder`. With null, a file whose read fails. */
  write(folder, files) {
    for (const [name, value] of Object.entries(files)) {
      const path = join(this.root, folder, name);
      rmSync(path, { force: true, recursive: true });
      mkdirSync(value === null ? path : dirname(path), { recursive: true });
      if (value !== null) writeFileSync(path, value instanceof Uint8Array ? value : `${value}\n`);
    }
    return this;
  }

  link(path, target) {
    const from = join(this.root, path);
    mkdirSync(dirname(from), { recursive: true });
    mkdirSync(join(this.root, target), { recursive: true });
    symlinkSync(relative(dirname(from), join(this.root, target)), from);
    return this;
  }

  device(name, files) {
    return this.write(`class/infiniband/${name}`, files);
  }

  port(name, files) {
    return this.write(`class/infiniband/${name}/ports/1`, files);
  }

  /** Hop 0 is the card, 1 and 2 are the switch, and 3 is the root port. */
  pci(name, hop, files) {
    return this.write(this.#pciPaths.get(name)[hop], files);
  }

  /** Puts an address at `index` for RoCE v1, and at the next for RoCE v2. */
  gid(name, index, gid, netdev = name.replace("mlx5_", "eth")) {
    ["IB/RoCE v1", "RoCE v2"].forEach((type, i) => {
      const at = index + i;
      this.port(name, { [`gids/${at}`]: gid, [`gid_attrs/types/${at}`]: type, [`gid_attrs/ndevs/${at}`]: netdev });
    });
    return this;
  }

  makeVirtual(name, parent) {
    this.link(`${this.#pciPaths.get(name)[0]}/physfn`, this.#pciPaths.get(parent)[0]);
    return this.pci(name, 0, { current_link_width: 0, current_link_speed: "Unknown" });
  }

  /** Adds mlx5_0, then mlx5_1 and so on, with the netdevs eth0, eth1… */
  add(options = {}) {
    const card = { ...CARD, ...options };
    const number = this.#pciPaths.size;
    const name = `mlx5_${number}`;
    const pci = this.#addPciPath(name, number, card);
    const guid = `0200:0000:0000:00${hex(number + 1)}`;
    this.link(`class/infiniband/${name}`, `${pci}/infiniband/${name}`).link(`${pci}/infiniband/${name}/device`, pci);
    this.device(name, { fw_ver: card.firmware, hca_type: card.model, node_type: "1: CA", node_guid: guid });
    this.port(name, {
      state: card.state,
      phys_state: card.physical,
      rate: card.rate,
      link_layer: card.ethernet ? "Ethernet" : "InfiniBand",
      "pkeys/0": "0xffff",
      "counters/link_downed": 0,
      "counters/symbol_error": 0,
      "counters/port_rcv_data": 0,
      "hw_counters/req_remote_invalid_request": 0,
      "hw_counters/req_transport_retries_exceeded": 0,
    });
    if (!card.ethernet) return this;
    const netdev = `eth${number}`;
    const carrier = { carrier_up_count: Number(card.state === CARD.state), carrier_down_count: 1 };
    this.link(`class/net/${netdev}`, `${pci}/net/${netdev}`);
    this.write(`class/net/${netdev}`, { mtu: card.mtu, dev_port: 0, ...carrier }).gid(name, 0, LINK_LOCAL);
    return card.gidIndex === null ? this : this.gid(name, card.gidIndex, ipv4Gid(number));
  }

  /** Adds `count` like cards, of which the second has `odd` as well. */
  rails(count, common = {}, odd = {}) {
    for (let i = 0; i < count; i++) this.add({ ...common, ...i === 1 && odd });
    return this;
  }

  #addPciPath(name, number, { pcie, slot, uplink, driver }) {
    const folders = [];
    [[uplink, GEN5], [uplink, GEN5], [pcie, slot], [pcie, GEN5]].forEach(([current, max], depth) => {
      folders.unshift(`${folders[0] ?? "devices/pci0000:00"}/0000:${hex(64 * depth + number)}:00.0`);
      this.write(folders[0], {
        vendor: "0x15b3",
        current_link_width: current[0],
        current_link_speed: `${current[1]} GT/s PCIe`,
        max_link_width: max[0],
        max_link_speed: `${max[1]} GT/s PCIe`,
      });
    });
    this.#pciPaths.set(name, folders);
    this.write(folders[0], { uevent: `DRIVER=${driver}\nPCI_SLOT_NAME=${folders[0].split("/").at(-1)}` });
    return folders[0];
  }
}

/** Runs `use` on an empty tree, and removes it. */
export async function withAdapterTree(use) {
  const tree = new AdapterTree();
  try {
    return await use(tree);
  } finally {
    rmSync(tree.root, { recursive: true });
  }
}
