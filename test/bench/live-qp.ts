// `resource show qp` against `rdma`'s on a real kernel in QEMU, as whole processes.
import { runInGuest } from "../kernel/vm/guest.ts";
import { atLeast, median } from "./measure.ts";

const QPS = Number(Deno.env.get("QPS") ?? 50_000);
const ROUNDS = 3;

const SCRIPT = `set -e
  ip link add dummy0 type dummy; ip addr add 10.0.0.1/24 dev dummy0; ip link set dummy0 up
  rdma link add rxe0 type rxe netdev dummy0
  exec 3< <(hold rxe0 qps ${QPS} rc init); read -r _ <&3
  rdmamon() { deno run -A cli/main.ts "$@"; }
  timed() { local start=\${EPOCHREALTIME/./}; "$1" resource show qp > "/tmp/$1.txt"; echo "$1 $((\${EPOCHREALTIME/./} - start))"; }
  rdmamon resource show qp lqpn 1 > /dev/null
  for round in $(seq ${ROUNDS}); do timed rdmamon; timed rdma; done
  cmp /tmp/rdmamon.txt /tmp/rdma.txt
  test "$(wc -l < /tmp/rdmamon.txt)" -gt ${QPS}`;

export async function run() {
  const lines = [];
  const code = await runInGuest(SCRIPT, { timeoutSeconds: 1800, onLine: (line) => void lines.push(line) });
  if (code !== 0) throw new Error(`the guest's script failed: ${lines.join("\n")}`);
  const seconds = (program) =>
    median(lines.filter((line) => line.startsWith(`${program} `)).map((line) => Number(line.split(" ")[1]) / 1e6));
  const what = `resource show qp, ${QPS.toLocaleString("en")} QPs`;
  return [
    { what: `${what}: rdmamon`, value: seconds("rdmamon"), unit: "s" },
    { what: `${what}: rdma`, value: seconds("rdma"), unit: "s" },
    atLeast(`${what}: against rdma`, seconds("rdma") / seconds("rdmamon"), "times as fast", 4),
  ];
}
