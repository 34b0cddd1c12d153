// The scene of the second sample recording: a job dies when its address is removed and added again, as by a DHCP
// client. make.sh runs it in a guest.
import * as guest from "../support/mod.ts";
import { beside, type Link, sh, sleep, start, waitFor } from "../support/mod.ts";

const FILE = "/tmp/moved-gid.pcapng";

sh("hostname node12");
const { near, far } = guest.twoHosts();
// The device counted a flap when it was added before its peer was up.
sh(`rdma link delete ${near.device}; rdma link add ${near.device} type rxe netdev ${near.netdev}
  tc qdisc replace dev ${near.netdev} root netem rate 6mbit`);
const argv = (link: Link) =>
  beside(link, ["ib_send_bw", "-d", link.device, ..."-x 1 -s 32768 -t 4 -Q 1 -u 15 -n 100000 -N -F -e".split(" ")]);
start(argv(far));
await waitFor("ib_send_bw to listen", () => guest.output(beside(far, ["ss", "-Hltn", "sport = 18515"])));
const job = start([...argv(near), far.address]);

const options = ["--resource-interval", "2", "--duration", "10"];
const recorder = guest.startRdmamon(["record", FILE, ...options]);
await waitFor("the first sample", () => guest.samplesIn(FILE) > 0, 120);
await sleep(4000);
// Like a rank that hangs, the stopped job keeps its failed QP. That keeps the old index taken.
job.signal("SIGSTOP");
sh(`ip address delete ${near.address}/24 dev ${near.netdev}`);
await sleep(2000);
sh(`ip address add ${near.address}/24 dev ${near.netdev}`);

const { code, stderr } = await recorder.wait();
if (code !== 0) throw new Error(stderr);
job.signal("SIGCONT");
console.error(`The job said: ${(await job.wait()).stderr}`);
Deno.copyFileSync(FILE, "/exchange/moved-gid.pcapng");
Deno.exit();
