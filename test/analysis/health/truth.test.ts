// No false OK and no false alarm, on made-up counters with an exact clock.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { samplePorts } from "../../../src/analysis/counters/sample.ts";
import { checkHealth } from "../../../src/analysis/health/check.ts";
import { LimitWatch } from "../../../src/analysis/health/limit-watch.ts";
import { HealthMonitor } from "../../../src/analysis/health/monitor.ts";
import { formatThresholds, parseThresholds } from "../../../src/analysis/health/threshold-file.ts";
import { formatReport } from "../../../src/ui/health/report-text.ts";
import { scriptedHost } from "../../support/scripted-host.ts";

const judge = (samples, sampleAt, options = {}) => checkHealth(scriptedHost(samples, sampleAt, options), options);
const brief = ({ findings }) => findings.map(({ severity, kind }) => `${severity} ${kind}`);
const PMA = /^(port_|symbol_|link_|unicast_)/;
const pathOf = (name) => name.includes("/") ? name : `${PMA.test(name) ? "counters" : "hw_counters"}/${name}`;
const withCounters = (values) => ({
  counters: Object.fromEntries(Object.entries(values).map(([name, value]) => [pathOf(name), value])),
});

/** A port whose counters rise from 0 at these rates a second. */
function rising(rates, samples = 6, options = {}) {
  const at = (second) => Object.entries(rates).map(([name, rate]) => [name, Math.floor(rate * second + 1e-9)]);
  return judge(samples, (n) => withCounters(Object.fromEntries(at(n * (options.step ?? 1)))), options);
}

const BUSY = { port_xmit_packets: 8e6, port_rcv_packets: 8e6, unicast_xmit_packets: 8e6 };

test("congestion control at work and a few lost packets are notes on a busy port", async () => {
  const congestion = { port_xmit_wait: 2e7, np_cnp_sent: 2e4, np_ecn_marked_roce_packets: 5e4 };
  const report = await rising({ ...BUSY, ...congestion, roce_adp_retrans: 3, packet_seq_err: 2, out_of_sequence: 40 });
  assert.equal(brief(report), ["note loss", "note timeout", "note congestion"]);
  assert.match(formatReport(report), /^RDMA OK: No fault was found, with 3 notes/);
});

test("loss is a share of the packets on its own side, however slow the link", async () => {
  const lossy = await rising({ port_xmit_packets: 800, packet_seq_err: 8 });
  assert.equal(lossy.findings[0].evidence, [
    "packet_seq_err rose by 40, at up to 8/s and 1% of the packets (warning over 0.05%)",
  ]);
  assert.equal(brief(await rising({ port_xmit_packets: 50, packet_seq_err: 0.5 }, 30)), ["warning loss"]);
  assert.equal(brief(await rising({ ...BUSY, local_ack_timeout_err: 8000 })), ["warning timeout"]);
  const receiver = { port_xmit_packets: 100, port_rcv_packets: 8e6 };
  assert.equal(brief(await rising({ ...receiver, out_of_sequence: 5 })), ["note loss"]);
  assert.equal(brief(await rising({ ...receiver, packet_seq_err: 5 })), ["warning loss"]);
  assert.equal(brief(await rising({ port_xmit_data: 2e9, packet_seq_err: 5 })), ["note loss"]);
});

test("a large share of a few events is too few to judge, and is not called few among the packets", async () => {
  const { findings: [{ severity, evidence }] } = await rising({ port_xmit_packets: 100, packet_seq_err: 1 }, 4);
  assert.is(severity, "note");
  assert.match(evidence[0], "too few to judge as a share of the packets");
});

test("a file can give a share, and a rate alone keeps its old meaning", async () => {
  const under = (text) => rising({ ...BUSY, packet_seq_err: 80 }, 6, { thresholds: parseThresholds(text, "f") });
  assert.is((await under("loss warning 1/s")).status, "warning");
  assert.is((await under("loss warning 0.0005%")).status, "warning");
  assert.is((await under("loss warning 100/s and 0.0005%")).status, "ok");
  assert.is((await under("loss warning 1/s\nloss note")).status, "ok");
});

test("what is printed with shares and whole rules reads back the same", () => {
  const text = formatThresholds(parseThresholds("loss warning 2%\nleak critical\nflap note\npcie_link off", "f"));
  const rows = (printed) => printed.replace(/ *#.*/g, "").split("\n").sort();
  assert.equal(rows(formatThresholds(parseThresholds(text, "g"))), rows(text));
  assert.throws(() => parseThresholds("pcie_link warning 5", "f"), /the level alone/);
  assert.throws(() => parseThresholds("loss warning", "f"), /needs a limit/);
});

test("exactly 1/s is not over 1/s, however the samples fall", async () => {
  for (const step of [0.999, 1.003, 0.7, 2.5]) {
    assert.is((await rising({ out_of_buffer: 1 }, 400, { step })).status, "ok", `${step}`);
    assert.is((await rising({ out_of_buffer: 1.5 }, 20, { step })).status, "warning", `${step}`);
  }
});

test("a limit keeps only one period of a long run", () => {
  const watch = new LimitWatch({ over: 5, per: "min", percentOfPackets: 1 });
  for (let second = 1; second <= 100_000; second++) watch.add({ amount: 1, seconds: 1, clock: second * 1000 });
  assert.is(watch.peak, 60);
});

test("a projected rate is at most a warning, and is ours", async () => {
  const { findings: [{ severity, evidence }] } = await rising({ symbol_error: 4 });
  assert.is(severity, "warning");
  assert.not.match(evidence[0], "NVSentinel");
  assert.is((await rising({ symbol_error: 40 })).status, "critical");
});

test("a reading that the next one takes back is no error and no reset", async () => {
  const series = (values) => judge(values.length, (n) => withCounters({ symbol_error: values[n] })).then(brief);
  assert.equal(await series([0, 0, 60_000, 0, 0]), []);
  assert.equal(await series([900, 900, 0, 900, 900]), ["note past_errors"]);
});

test("advice fits the counter and the side", async () => {
  const said = async (name) => {
    const [{ summary, advice }] = (await rising({ [name]: 9 })).findings;
    return `${summary} ${advice}`;
  };
  assert.match(await said("out_of_buffer"), "A program on this host");
  assert.match(await said("rnr_nak_retry_err"), "The fault is on the peer");
  assert.match(await said("send_err"), "route");
  assert.match(await said("resp_local_length_error"), "MTU");
  assert.match(await said("cm_tx_retries/req"), "Nothing answered");
  for (const name of ["send_err", "resp_local_length_error", "req_remote_access_errors"]) {
    assert.not.match(await said(name), /normal|causes a few/);
  }
});

test("an adapter's own failure is critical", async () => {
  for (const name of ["no_completion_cmds", "unrecoverable_err", "general_hw_error"]) {
    assert.equal(brief(await rising({ [name]: 1 })), ["critical fatal"], name);
  }
});

test("a flap explains the retries that run out after it, and not a loss from before", async () => {
  const { findings } = await judge(30, (n) =>
    withCounters({
      link_downed: Number(n >= 15),
      req_transport_retries_exceeded: Number(n >= 18),
      packet_seq_err: n >= 3 ? 50 : 0,
    }));
  assert.equal(findings.map(({ kind, cause }) => [kind, cause]), [["flap", undefined], ["gave_up", "flap"], [
    "loss",
    undefined,
  ]]);
});

test("counters that stop being readable are unknown, unless they come back", async () => {
  const blind = (isBlind) =>
    judge(6, (n) => withCounters({ link_error_recovery: isBlind(n) ? { error: "ETIMEDOUT" } : 0, out_of_buffer: 0 }));
  const lost = await blind((n) => n >= 3);
  assert.equal(brief(lost), ["unknown unmeasured"]);
  assert.match(lost.findings[0].evidence[0], "link_error_recovery: ETIMEDOUT");
  assert.is((await blind((n) => n === 5)).status, "unknown");
  assert.is((await blind((n) => n === 2 || n === 3)).status, "ok");
});

test("a counter that hangs from the start is unknown, and one that is refused is not checked", async () => {
  const failing = (error) => judge(3, () => withCounters({ symbol_error: { error } }));
  const hung = await failing("ETIMEDOUT");
  assert.equal([brief(hung), hung.findings[0]?.evidence], [["unknown unmeasured"], ["symbol_error: ETIMEDOUT"]]);
  const refused = await failing("EINVAL");
  assert.is(refused.status, "ok");
  assert.match(refused.not_checked.join(), "symbol_error of mlx5_0/1: EINVAL");
});

test("a port whose state fails to be read is unknown, unless only in the last sample or it comes back", async () => {
  const failing = (fails) => {
    const host = scriptedHost(4, () => [{}, {}]);
    const { sysfs } = host;
    host.sysfs = async (name, part) => {
      const reading = await sysfs(name, part);
      if (name !== "mlx5_1" || part !== "info" || !fails(host.now().clock / 1000)) return reading;
      return { ...reading, value: { ...reading.value, "ports/1/state": { error: "EIO" } } };
    };
    return checkHealth(host);
  };
  for (const from of [0, 2]) {
    const { status, findings } = await failing((n) => n >= from);
    assert.equal([status, findings.map(({ device, evidence }) => [device, ...evidence])], ["unknown", [
      ["mlx5_1", "state: EIO"],
    ]]);
  }
  assert.is((await failing((n) => n === 3)).status, "ok");
  assert.is((await failing((n) => n < 3)).status, "ok");
});

test("a port that a recording stops reading is unknown", async () => {
  const host = scriptedHost(40, () => [{}, {}]);
  const { sysfs } = host;
  const stale = new Map();
  host.sysfs = async (name, part) => {
    if (name === "mlx5_0" || host.now().clock < 5000) stale.set(name + part, await sysfs(name, part));
    return stale.get(name + part) ?? sysfs(name, part);
  };
  const { findings } = await checkHealth(host);
  assert.equal(findings.map(({ device, summary }) => [device, summary]), [[
    "mlx5_1",
    "Its counters stopped being read.",
  ]]);
});

test("what a pod or a driver does not show is said", async () => {
  const unseen = async (counters) => {
    const host = scriptedHost(2, () => ({}));
    const { sysfs } = host;
    const files = Object.fromEntries(counters.map((name) => [`ports/1/${pathOf(name)}`, "0"]));
    host.sysfs = async (name, part) => ({ ...await sysfs(name, part), ...part === "counters" && { value: files } });
    return (await checkHealth(host)).not_checked.filter((line) => line.includes(" on mlx5_0/1: "))
      .map((line) => line.split(" on ")[0]);
  };
  assert.equal(await unseen(["symbol_error", "link_downed", "cm_rx_msgs/rej"]), []);
  assert.equal(await unseen(["out_of_buffer", "rx_icrc_encapsulated"]), [
    "link errors",
    "flaps between two samples",
    "failed connects",
  ]);
  assert.match((await unseen(["rx_drops", "retrans_pkts", "unresponsive_remote_events"])).join(), "the link's state");
});

test("a flap is found from the netdev's count where the driver has none", async () => {
  const host = scriptedHost(3, () => withCounters({ cnpSent: 0 }));
  const { sysfs } = host;
  host.sysfs = async (name, part) => {
    const reading = await sysfs(name, part);
    const count = host.now().clock ? "2" : "1";
    const netdev = { "ports/1/link_layer": "Ethernet", "ports/1/netdev_carrier_down_count": count };
    return part === "info" ? { ...reading, value: { ...reading.value, ...netdev } } : reading;
  };
  const report = await checkHealth(host);
  assert.equal(brief(report), ["critical flap"]);
  assert.match(report.findings[0].evidence[0], "carrier_down_count rose by 1");
});

test("an interrupted check is never OK, and hides no fault", async () => {
  const interrupted = (flaps) => {
    const interruption = new AbortController();
    const host = scriptedHost(3, (n) => {
      if (n === 2) interruption.abort();
      return withCounters({ link_downed: n * flaps });
    });
    return checkHealth(host, { signal: interruption.signal }).then(brief);
  };
  assert.equal(await interrupted(0), ["unknown interrupted"]);
  assert.equal(await interrupted(1), ["critical flap", "unknown interrupted"]);
});

test("the report names its host", async () => assert.is((await judge(2, () => ({}))).host, "node1"));

/** A host at `hour`, in the boot `bootId`. Its clock for rates starts at 0, as in every run. */
function hostAt(hour, bootId, values, hostname = "node1") {
  const host = scriptedHost(2, () => ({ ...withCounters(values), index: bootId.length }));
  const { sysfs } = host;
  host.host = () => Promise.resolve({ hostname });
  host.sysfs = async (name, part) => {
    const reading = await sysfs(name, part);
    return {
      ...reading,
      time: reading.time + hour * 3600_000,
      ...part === "hardware" && { value: { boot_id: bootId } },
    };
  };
  return host;
}

test("after a reboot, growth since a baseline is counted from the boot", async () => {
  const after = (bootId, link_downed) =>
    checkHealth(hostAt(9, bootId, { link_downed }), { baseline: hostAt(0, "a", { link_downed: 3 }) });
  assert.equal(brief(await after("a", 3)), ["note past_errors"]);
  assert.equal(brief(await after("bb", 3)), ["critical flap", "note past_errors", "note reboot"]);
  assert.equal(brief(await after("bb", 1)), ["note past_errors", "note reboot"]);
});

test("rates since a baseline are over the time between the two checks", async () => {
  const after = (hour) =>
    checkHealth(hostAt(hour, "a", { symbol_error: 500 }), { baseline: hostAt(0, "a", { symbol_error: 0 }) });
  assert.equal([(await after(2)).status, (await after(10)).status], ["critical", "ok"]);
});

test("a baseline from the future, or from another host, is refused", async () => {
  const refusal = (baseline) => checkHealth(hostAt(1, "a", {}), { baseline }).catch(({ message }) => message);
  assert.match(await refusal(hostAt(2, "a", {})), "after this window begins");
  assert.match(await refusal(hostAt(0, "a", {}, "node2")), "of the host node2, not node1");
});

test("a monitor keeps a finding for one window, and starts without an alarm", async () => {
  const host = scriptedHost(9, (n) => withCounters({ link_downed: Number(n >= 1) }), { step: 30 });
  const monitor = new HealthMonitor(host);
  const statuses = [];
  do statuses.push((await monitor.update(await samplePorts(host))).status); while (await host.advance());
  assert.equal(statuses.slice(0, 5), ["ok", "ok", "critical", "critical", "ok"]);
});

test.run();
