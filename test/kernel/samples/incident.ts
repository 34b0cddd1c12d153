// The scene of the sample recording. make.sh runs it in a guest.
import * as guest from "../support/mod.ts";
import { beside, hold, type Link, sh, sleep, start, waitFor } from "../support/mod.ts";

const FILE = "/tmp/incident.pcapng";
const JOBS = "/sys/fs/cgroup/system.slice/slurmstepd.scope";

function joinJob(job: number, pid: number): void {
  Deno.mkdirSync(`${JOBS}/job_${job}/step_0`, { recursive: true });
  Deno.writeTextFileSync(`${JOBS}/job_${job}/step_0/cgroup.procs`, `${pid}`);
}

/** Sends until it is stopped, sleeping between completions. The link's queue sets the pace. */
async function startSending(from: Link, to: Link): Promise<guest.Background> {
  const argv = (link: Link) =>
    beside(link, ["ib_send_bw", "-d", link.device, ..."-x 1 -s 32768 -t 4 -Q 1 -u 15 -n 100000 -N -F -e".split(" ")]);
  const server = start(argv(to));
  await waitFor("ib_send_bw to listen", () => guest.output(beside(to, ["ss", "-Hltn", "sport = 18515"])));
  const client = start([...argv(from), to.address]);
  for (const { pid } of [server, client]) joinJob(4241, pid);
  const sent = () =>
    Number(Deno.readTextFileSync(`/sys/class/infiniband/${from.device}/ports/1/hw_counters/sent_pkts`));
  await waitFor(() => `traffic ${client.stdout}${client.stderr}${server.stderr}`, () => sent() > 100, 10);
  return client;
}

function shape(link: Link, netem: string): void {
  guest.output(beside(link, ["tc", "qdisc", "replace", "dev", link.netdev, "root", "netem", ...netem.split(" ")]));
}

sh(`hostname node07; mkdir -p ${JOBS}
  for group in /sys/fs/cgroup /sys/fs/cgroup/system.slice ${JOBS}; do echo +rdma > $group/cgroup.subtree_control; done`);
const { near, far } = guest.twoHosts();
shape(near, "rate 6mbit");
await hold(far, `name storage-agent pds 1 mrs 2 4194304 srq 2 listen ${far.address} 4420`);
joinJob(4241, (await hold(near, "name all_reduce_perf mrs 3 16777216 qps 3 rc rts qps 1 rc err")).pid);
const sender = await startSending(near, far);

const options = ["--interval", "0.5", "--resource-interval", "2", "--duration", "40"];
const recorder = guest.startRdmamon(["record", FILE, ...options]);
await waitFor("the first sample", () => guest.samplesIn(FILE) > 0, 120);
console.error("Recording…");
const begin = Date.now(), at = (second: number) => sleep(Math.max(0, begin + second * 1000 - Date.now()));

Deno.mkdirSync(`${JOBS}/job_4242/step_0`, { recursive: true });
Deno.writeTextFileSync(`${JOBS}/job_4242/rdma.max`, `${near.device} hca_object=160`);
const inJob = ["sh", "-c", `echo $$ > ${JOBS}/job_4242/step_0/cgroup.procs; exec "$@"`, "-"];
start([...inJob, "hold", near.device, ..."name train.py mrs 2 8388608 leak 4".split(" ")]);
for (const [second, netem] of [[3, "rate 8mbit"], [6, "rate 4mbit"], [9, "rate 7mbit"]] as const) {
  await at(second);
  shape(near, netem);
}
await at(13);
shape(near, "rate 7mbit loss 3%");
await at(21);
shape(near, "rate 7mbit");
await at(25);
sender.signal("SIGSTOP");
await at(26);
sh(`ip link set ${near.netdev} down`);
await at(28);
sh(`ip link set ${near.netdev} up`);
await at(30);
sender.signal("SIGCONT");
await at(32);
guest.rdma("dev", "set", far.device, "name", "storage0");
await at(35);
shape(near, "rate 5mbit");

const { code, stderr } = await recorder.wait();
if (code !== 0) throw new Error(stderr);
Deno.copyFileSync(FILE, "/exchange/incident.pcapng");
Deno.exit();
