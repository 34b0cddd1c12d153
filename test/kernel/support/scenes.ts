// Soft-RoCE devices and what runs on them. Only for a guest: these change the system.
import { existsSync } from "node:fs";
import { type Background, output, run, sh, start, stopAll } from "./programs.ts";
import { waitFor } from "./wait.ts";

export interface Link {
  device: string;
  netdev: string;
  address: string;
  /** Only with `ipv6: true`. */
  address6?: string;
  /** Only for the far end of `twoHosts`. */
  namespace?: string;
}

export interface LinkOptions {
  /** Default: `rxe0`, then `rxe1`… */
  device?: string;
  /** A link on `tun` reads DOWN, yet carries traffic to itself on the newest kernel. Default: `dummy`. */
  on?: "dummy" | "tun";
  ipv6?: boolean;
}

const FIRST_CM_PORT = 7000;
let linksMade = 0;
let nextCmPort = FIRST_CM_PORT;

function requireGuest(): void {
  if (Deno.env.has("RDMAMON_TEST_KERNEL")) return;
  throw new Error("this test changes devices, so it runs only in a guest: start it through test/kernel/run.ts");
}

/** `argv`, to be run in the link's network namespace. */
export function beside(link: Link, argv: string[]): string[] {
  return link.namespace ? ["nsenter", `--net=/run/netns/${link.namespace}`, ...argv] : argv;
}

/** A Soft-RoCE device on a new netdev. The first is rxe0 on dummy0, at 10.0.0.1 and, if asked, fd00:0::1. */
export function softRoce({ device, on = "dummy", ipv6 }: LinkOptions = {}): Link {
  requireGuest();
  const index = linksMade++;
  const link = describeLink(device ?? `rxe${index}`, `${on}${index}`, index, 1, ipv6);
  sh(on === "tun" ? `ip tuntap add ${link.netdev} mode tun` : `ip link add ${link.netdev} type dummy`);
  bringUp(link);
  return link;
}

/** Two devices joined by a veth pair, the far one in a network namespace. Needs the newest kernel. */
export function twoHosts({ ipv6 }: Pick<LinkOptions, "ipv6"> = {}): { near: Link; far: Link } {
  requireGuest();
  const index = linksMade;
  linksMade += 2;
  const near = describeLink(`rxe${index}`, `veth${index}`, index, 1, ipv6);
  const far = { ...describeLink(`rxe${index + 1}`, `veth${index + 1}`, index, 2, ipv6), namespace: `far${index}` };
  sh(`ip netns add ${far.namespace}
    ip -n ${far.namespace} link set lo up
    ip link add ${near.netdev} type veth peer name ${far.netdev} netns ${far.namespace}`);
  bringUp(near);
  bringUp(far);
  // Neighbour discovery on a new link can take longer than the 2 s in which rping must resolve an address.
  if (ipv6) sh(`until busybox ping -6 -c 1 -W 1 ${far.address6}; do sleep 0.1; done`, { timeoutSeconds: 60 });
  return { near, far };
}

function describeLink(device: string, netdev: string, subnet: number, host: number, ipv6?: boolean): Link {
  return { device, netdev, address: `10.0.${subnet}.${host}`, ...ipv6 && { address6: `fd00:${subnet}::${host}` } };
}

function bringUp(link: Link): void {
  const commands = [
    `addr add ${link.address}/24 dev ${link.netdev}`,
    ...link.address6 ? [`addr add ${link.address6}/64 dev ${link.netdev} nodad`] : [],
    `link set ${link.netdev} up`,
  ];
  output(beside(link, ["ip", "-batch", "-"]), { input: commands.join("\n") + "\n" });
  output(beside(link, ["rdma", "link", "add", link.device, "type", "rxe", "netdev", link.netdev]));
}

/** Takes the netdev down and up. */
export function flap(link: Link, times = 1): void {
  const input = `link set ${link.netdev} down\nlink set ${link.netdev} up\n`.repeat(times);
  output(beside(link, ["ip", "-batch", "-"]), { input });
}

/** Renames a device so often that a listener which does not read loses events. Its name ends as `last`. */
export function renameStorm(device: string, times: number): void {
  const names = [...Array.from({ length: times }, (_, i) => `storm${i}`), "last"];
  output(["rdma", "-b", "-"], { input: names.map((name) => `dev set ${device} name ${name}\n`).join("") });
}

/** Drops this share of the packets that leave the link. A link's traffic to itself never leaves it. */
export function setLoss(link: Link, percent: number): void {
  output(beside(link, ["tc", "qdisc", "replace", "dev", link.netdev, "root", "netem", "loss", `${percent}%`]));
}

/** Starts a process that holds resources, once they exist. hold.c lists the steps; an array may hold blanks. */
export async function hold(link: Link, steps: string | string[] = [], timeoutSeconds = 100): Promise<Background> {
  const words = typeof steps === "string" ? steps.split(/\s+/).filter(Boolean) : steps;
  const holder = start(beside(link, ["hold", link.device, ...words]));
  await holder.waitForLine("ready", timeoutSeconds);
  return holder;
}

export interface PingOptions {
  /** Default: the server's own link. */
  from?: Link;
  /** Default: 10 for `rping`, and no end for `startRping`. */
  count?: number;
  bytes?: number;
  ipv6?: boolean;
}

export interface Peers {
  server: Background;
  client: Background;
}

/** Starts `rping` on both ends, and returns once they are connected. It keeps the guest's CPU busy. */
export async function startRping(to: Link, options: PingOptions = {}): Promise<Peers> {
  const peers = await launchRping(to, options);
  await waitFor("rping to connect", () => {
    if (!peers.client.isRunning) throw new Error(`rping ended: ${peers.client.stderr}`);
    return rowsOf(options.from ?? to, "qp", "pid", `${peers.client.pid}`).includes("state RTS");
  });
  return peers;
}

/** Sends pings to the end, and fails if they do not all arrive. */
export async function rping(to: Link, options: PingOptions = {}): Promise<void> {
  await finish("rping", await launchRping(to, { count: 10, ...options }));
}

async function launchRping(to: Link, { from = to, count, bytes = 64, ipv6 }: PingOptions): Promise<Peers> {
  const address = ipv6 ? to.address6 : to.address;
  if (!address) throw new Error(`${to.device} has no IPv6 address: make it with ipv6: true`);
  const port = nextCmPort++;
  const shared = ["-a", address, "-p", `${port}`, "-S", `${bytes}`, "-V", ...count ? ["-C", `${count}`] : []];
  const server = start(beside(to, ["rping", "-s", ...shared]));
  await waitFor(() => `rping to listen ${server.stderr}`, () => {
    return rowsOf(to, "cm_id", "pid", `${server.pid}`).includes("LISTEN");
  });
  return { server, client: start(beside(from, ["rping", "-c", ...shared])) };
}

/** RDMA writes of 4 KiB through `ib_write_bw`, which unlike `rping` gets through packet loss. */
export async function writeTraffic(from: Link, to: Link, count = 100): Promise<void> {
  const port = nextCmPort++;
  const argv = (link: Link) => [
    ...["ib_write_bw", "-d", link.device, "-p", `${port}`, "-n", `${count}`],
    ...["-x", "1", "-s", "4096", "-t", "8", "-F"],
  ];
  const server = start(beside(to, argv(to)));
  await waitFor("ib_write_bw to listen", () => {
    if (!server.isRunning) throw new Error(`ib_write_bw ended: ${server.stdout}${server.stderr}`);
    return output(beside(to, ["ss", "-Hltn", `sport = ${port}`]));
  });
  await finish("ib_write_bw", { server, client: start(beside(from, [...argv(from), to.address])) });
}

async function finish(program: string, { server, client }: Peers): Promise<void> {
  const { code, stdout, stderr } = await client.wait().finally(() => server.stop("SIGKILL"));
  if (code !== 0) throw new Error(`${program} exited with ${code}: ${stdout}${stderr}`);
}

function rowsOf(link: Link, ...query: string[]): string {
  return output(beside(link, ["rdma", "resource", "show", ...query]));
}

/** Ends background programs and removes every RDMA device, netdev and named network namespace. */
export async function resetScene(): Promise<void> {
  requireGuest();
  await stopAll();
  await removeAll("RDMA devices", devices, (name) => ["rdma", "link", "delete", name]);
  await removeAll("namespaces", () => namesIn("/run/netns"), (name) => ["ip", "netns", "delete", name]);
  await removeAll("netdevs", netdevs, (name) => ["ip", "link", "delete", "dev", name]);
  if (existsSync(NETNS_MODE) && Deno.readTextFileSync(NETNS_MODE).startsWith("N")) {
    // Refused until the kernel has finished with the namespaces, which hand their devices back.
    await waitFor("shared mode", () => run(["rdma", "system", "set", "netns", "shared"]).code === 0);
    await resetScene();
  }
  linksMade = 0;
}

const NETNS_MODE = "/sys/module/ib_core/parameters/netns_mode";
const devices = () => namesIn("/sys/class/infiniband");
const netdevs = () => namesIn("/sys/class/net").filter((name) => name !== "lo" && name !== "bonding_masters");

/** A removal may fail because another took the thing along, so only the result counts. */
async function removeAll(what: string, list: () => string[], removal: (name: string) => string[]): Promise<void> {
  await waitFor(() => `these ${what} to go: ${list().join(", ")}`, () => {
    for (const name of list()) run(removal(name));
    return !list().length;
  });
}

function namesIn(folder: string): string[] {
  return existsSync(folder) ? [...Deno.readDirSync(folder)].map((entry) => entry.name) : [];
}
