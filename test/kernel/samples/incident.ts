// Records samples/incident.pcapng.gz, the recording behind `demo` and the viewer. From the repository's root:
//
//   deno run -A test/kernel/run.ts --kernel newest --cpus 2 -c 'deno run -A test/kernel/samples/incident.ts'
//   gzip -9nc .cache/kernel/newest/incident.pcapng > samples/incident.pcapng.gz
import { existsSync } from "node:fs";
import * as guest from "../support/mod.ts";
import { beside, hold, type Link, sh, sleep, start, waitFor } from "../support/mod.ts";

const FILE = "/tmp/incident.pcapng";
const JOBS = "/sys/fs/cgroup/system.slice/slurmstepd.scope";

function joinJob(job: number, pid: number): void {
  Deno.mkdirSync(`${JOBS}/job_${job}/step_0`, { recursive: true });
  Deno.writeTextFileSync(`${JOBS}/job_${job}/step_0/cgroup.procs`, `${pid}`);
}

/** RDMA writes until they are stopped. The link's queue sets their pace. */
async function startWrites(from: Link, to: Link, port: number): Promise<guest.Background> {
  const argv = (link: Link) =>
    beside(link, [
      ...["ib_write_bw", "-d", link.device, "-p", `${port}`, "-x", "1", "-s", "32768", "-t", "4", "-u", "15"],
      ...["-F", "--run_infinitely"],
    ]);
  const server = start(["chrt", "--idle", "0", ...argv(to)]);
  await waitFor("ib_write_bw to listen", () => guest.output(beside(to, ["ss", "-Hltn", `sport = ${port}`])));
  const client = start(["chrt", "--idle", "0", ...argv(from), to.address]);
  for (const { pid } of [server, client]) joinJob(4241, pid);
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
const writer = await startWrites(near, far, 18515);

const options = ["--interval", "0.5", "--resource-interval", "3", "--duration", "40"];
const recorder = guest.startRdmamon(["record", FILE, ...options]);
await waitFor("the first sample", () => existsSync(FILE) && Deno.readTextFileSync(FILE).includes('"sample"'), 120);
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
writer.signal("SIGSTOP");
await at(26);
sh(`ip link set ${near.netdev} down`);
await at(28);
sh(`ip link set ${near.netdev} up`);
await at(30);
writer.signal("SIGCONT");
await at(32);
guest.rdma("dev", "set", far.device, "name", "storage0");
await at(35);
shape(near, "rate 5mbit");

const { code, stderr } = await recorder.wait();
if (code !== 0) throw new Error(stderr);
Deno.copyFileSync(FILE, "/exchange/incident.pcapng");
Deno.exit();
