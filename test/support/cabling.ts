// Plans of fabrics, for ibsim and for the made-up fabric. A cable is [node, port, node, port, rate].
// A node whose name starts with "leaf", "spine" or "core" is a switch.

export const isSwitch = (name) => /^(leaf|spine|core)/.test(name);

/** Numbers each node's ports in the order in which they are cabled. */
export class Cabling {
  cables = [];
  #used = new Map();

  #nextPort(node) {
    this.#used.set(node, (this.#used.get(node) ?? 0) + 1);
    return this.#used.get(node);
  }

  connect(a, b, rate = "4xHDR") {
    this.cables.push([a, this.#nextPort(a), b, this.#nextPort(b), rate]);
    return this;
  }

  /** The first cable between two nodes. */
  between(a, b) {
    return this.cables.find((cable) => cable[0] === a && cable[2] === b);
  }

  setRate(a, b, rate) {
    this.between(a, b)[4] = rate;
    return this;
  }

  /** Each node's name and number of ports. A switch has two to spare. */
  get nodes() {
    return [...this.#used].map(([name, used]) => [name, isSwitch(name) ? used + 2 : used]);
  }
}

export const hostName = (index) => `gpu${String(index).padStart(3, "0")} mlx5_0`;

/**
 * Leaves with hosts, and `parallel` cables from each leaf to each spine of its pod. With `cores` there is a third
 * tier. With `isDualPort`, each adapter's second port goes to the next leaf.
 */
export function fatTree(options = {}) {
  const { pods = 1, leaves = 4, spines = 2, cores = 0, hosts = 6, parallel = 1, isDualPort = false } = options;
  const { hostRate = "4xHDR", trunkRate = "4xHDR" } = options;
  const cabling = new Cabling();
  const allLeaves = pods * leaves;
  for (const shift of isDualPort ? [0, 1] : [0]) {
    for (let host = 0; host < allLeaves * hosts; host++) {
      cabling.connect(`leaf${(Math.floor(host / hosts) + shift) % allLeaves}`, hostName(host), hostRate);
    }
  }
  for (let leaf = 0; leaf < allLeaves; leaf++) {
    for (let cable = 0; cable < spines * parallel; cable++) {
      cabling.connect(`leaf${leaf}`, `spine${Math.floor(leaf / leaves) * spines + cable % spines}`, trunkRate);
    }
  }
  // Each core joins the spines that have the same place in their pods.
  for (let spine = 0; spine < pods * spines; spine++) {
    for (let core = spine % spines; core < cores; core += spines) {
      cabling.connect(`spine${spine}`, `core${core}`, trunkRate);
    }
  }
  return cabling;
}
