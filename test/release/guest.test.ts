// The archive on a real kernel: by itself, as the systemd units run it, and as the DaemonSet does.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { runInGuest } from "../kernel/vm/guest.ts";
import { valuesOf } from "../support/metrics.ts";
import { scratchFolder, succeed } from "../support/package.ts";
import { podCommand, podOfDaemonSet } from "./pod.ts";
import { unpacked } from "./support.ts";

const test = suite("the release in a guest");
const RELEASE = "/exchange/release";
const UNPRIVILEGED = "setpriv --reuid=54321 --regid=54321 --clear-groups --bounding-set=-all --no-new-privs env -i";
/** Under emulation a program's first scrape can take longer than the default deadline. */
const EXPORT_ONCE = ["export", "--once", "--timeout", "60"];

/** A unit's command with its default options, and with /run for systemd's state folder. */
function commandOfUnit(name) {
  const unit = readFileSync(join(unpacked(), `lib/systemd/system/${name}.service`), "utf8");
  const options = /^Environment="\w+=(.*)"$/m.exec(unit)?.[1] ?? "";
  const command = /^ExecStart=(.*)$/m.exec(unit)[1].replace(/\$\w+/, options).replace("%S", "/run");
  return `${UNPRIVILEGED} PATH=${RELEASE}/bin ${command}`;
}

function script() {
  const pod = podOfDaemonSet();
  const rdmamon = `${UNPRIVILEGED} ${RELEASE}/bin/rdmamon`;
  const withOwners = podCommand({ ...pod, hostPID: true }, RELEASE, [...EXPORT_ONCE, "--processes", "5"]);
  return `
    set -e; cd /exchange
    ip link add dummy0 up type dummy; ip address add 10.0.0.1/24 dev dummy0; rdma link add rxe0 type rxe netdev dummy0
    hold rxe0 name trainer qps 2 rc init >/tmp/hold.out &
    until rdma resource show qp | grep -q trainer; do sleep 0.2; done
    has_answered() { grep -q '^rdmamon_port_up' "$1" && grep -q '^rdmamon_check_timestamp' "$1"; }
    scrape() {
      until busybox wget -qO "$1" http://127.0.0.1:14791/metrics 2>/dev/null && has_answered "$1"; do
        kill -0 $!; sleep 0.5
      done
    }

    ${rdmamon} resource show qp >qps
    ${rdmamon} check --window 1 >check || true

    install -d -o 54321 /run/rdmamon
    ${commandOfUnit("rdmamon-record")} & recorder=$!
    ${commandOfUnit("rdmamon-export")} &
    scrape service.prom; kill $!; wait $!
    until grep -qas trainer /run/rdmamon/* || zcat /run/rdmamon/* 2>/dev/null | grep -qa trainer; do
      kill -0 $recorder; sleep 0.5
    done
    kill $recorder; wait $recorder
    ${rdmamon} ps --from /run/rdmamon/ >recorded

    ${withOwners} >owners.prom
    ${podCommand({ ...pod, hostNetwork: false }, RELEASE, EXPORT_ONCE)} >isolated.prom || true
    ${podCommand(pod, RELEASE)} &
    scrape pod.prom`;
}

test.before(async (context) => {
  const exchange = scratchFolder("exchange");
  succeed(exchange, "cp", ["-al", unpacked(), "release"]);
  const log = [];
  context.code = await runInGuest(script(), { exchange, onLine: (line) => log.push(line), timeoutSeconds: 400 });
  context.log = log.join("\n");
  context.read = (name) => readFileSync(join(exchange, name), "utf8");
});

test("every step ends well", ({ code, log }) => assert.is(code, 0, log));

test("it reads the kernel with an empty environment and no account", ({ read }) => {
  assert.is(read("qps").match(/state INIT .* comm trainer/g).length, 2);
  assert.match(read("check"), /^RDMA OK: .*1 of 1 ports? active/);
});

test("the units' commands serve metrics, and record until they are stopped", ({ read }) => {
  assert.equal(valuesOf(read("service.prom"), "rdmamon_port_up", { device: "rxe0" }), ["1"]);
  assert.match(read("recorded"), /trainer/);
});

const seriesOf = (exposition) => exposition.match(/^rdmamon_\S+/gm).sort();

test("the pod serves the same series as the service on the host", ({ read }) => {
  assert.equal(seriesOf(read("pod.prom")), seriesOf(read("service.prom")));
  assert.equal(valuesOf(read("pod.prom"), "rdmamon_scrape_errors"), ["0"]);
});

test("the pod needs the host's network for link errors, and the host's pids for owners", ({ read }) => {
  const symbolErrors = (name) => valuesOf(read(name), "rdmamon_stat_total", { counter: "symbol_error" });
  assert.equal([symbolErrors("pod.prom"), symbolErrors("isolated.prom")], [["0"], []]);
  assert.match(read("owners.prom"), /^rdmamon_process_resources\{.*"trainer"/m);
});

test.run();
