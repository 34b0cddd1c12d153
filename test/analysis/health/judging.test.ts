import { test } from "uvu";
import * as assert from "uvu/assert";
import { checkHealth } from "../../../src/analysis/health/check.ts";
import { formatReport } from "../../../src/ui/health/report-text.ts";
import { parseThresholds } from "../../../src/analysis/health/threshold-file.ts";
import { qps, scriptedHost } from "../../support/scripted-host.ts";

const judge = (samples, sampleAt, options = {}) => checkHealth(scriptedHost(samples, sampleAt, options), options);
/** Totals from before the window have tests of their own. */
const verdicts = async (...args) =>
  (await judge(...args)).findings.filter(({ kind }) => kind !== "past_errors")
    .map(({ severity, kind }) => `${severity} ${kind}`);
const series = (path, values, options) =>
  verdicts(values.length, (n) => ({ counters: { [path]: values[n] } }), options);

for (
  const [path, values, expected] of [
    ["counters/link_downed", [7, 7, 7], undefined],
    ["counters/link_downed", [7, 8, 8], "critical flap"],
    ["counters/local_link_integrity_errors", [0, 1], "critical link_error"],
    ["counters/excessive_buffer_overrun_errors", [0, 1], "critical link_error"],
    ["counters/port_rcv_errors", [0, 10], "note link_error"],
    ["counters/port_rcv_errors", [0, 11], "warning link_error"],
    ["counters/link_error_recovery", [0, 2, 5], "note link_error"],
    ["counters/link_error_recovery", [0, 2, 6], "warning link_error"],
    ["counters/port_xmit_discards", [0, 100], "note loss"],
    ["counters/port_xmit_discards", [0, 101], "warning loss"],
    ["hw_counters/packet_seq_err", [0, 5], "warning loss"],
    ["hw_counters/roce_adp_retrans", [0, 3, 6], "note timeout"],
    ["hw_counters/local_ack_timeout_err", [0, 1, 2], "note timeout"],
    ["hw_counters/local_ack_timeout_err", [0, 2], "warning timeout"],
    ["hw_counters/out_of_buffer", [0, 9], "warning receiver_not_ready"],
    ["hw_counters/req_transport_retries_exceeded", [0, 1], "critical gave_up"],
    ["hw_counters/np_cnp_sent", [0, 50], "note congestion"],
    ["hw_counters/np_cnp_sent", [0, 50_000], "note congestion"],
    ["hw_counters/resp_cqe_error", [0, 512], "note error"],
    ["cm_tx_retries/req", [0, 1], "warning failed_connect"],
    ["counters/symbol_error", [500, 0], "note counter_reset"],
    ["counters/symbol_error", [65535, 65535], "warning saturated"],
    ["counters/port_xmit_wait", [2 ** 32 - 1, 2 ** 32 - 1], "note saturated"],
  ]
) {
  test(`${path} reading ${values.join(", ")} gives ${expected ?? "nothing"}`, async () => {
    assert.equal(await series(path, values), expected ? [expected] : []);
  });
}

test("an hourly limit is not broken by one error in a short window, nor missed over a long one", async () => {
  const path = "counters/symbol_error", steady = (each) => Array.from({ length: 30 }, (_, n) => n * each);
  assert.equal(await series(path, [0, 1, 1]), ["note link_error"]);
  assert.equal(await series(path, [0, 6, 12]), ["warning link_error"]);
  assert.equal(await series(path, steady(20), { step: 600 }), ["note link_error"]);
  assert.equal(await series(path, steady(21), { step: 600 }), ["critical link_error"]);
});

test("steady loss on a slow link warns also where a counter counts whole bursts, and one burst does not", async () => {
  for (const [path, kind] of [["counters/port_xmit_discards", "loss"], ["hw_counters/retrans_pkts", "timeout"]]) {
    const losing = (lostBy) =>
      verdicts(4, (n) => ({ counters: { [path]: lostBy(n), "counters/port_xmit_packets": 1000 * n } }));
    assert.equal(await losing((n) => 10 * n), [`warning ${kind}`]);
    assert.equal(await losing((n) => n > 1 ? 30 : 0), [`note ${kind}`]);
  }
});

test("so does loss in one long step, as since a baseline", async () => {
  const losing = (path, step) =>
    verdicts(2, (n) => ({ counters: { [path]: 200 * n, "counters/port_xmit_packets": 20_000 * n } }), { step });
  assert.equal(await losing("hw_counters/retrans_pkts", 30), ["warning timeout"]);
  assert.equal(await losing("hw_counters/roce_adp_retrans", 4), ["warning timeout"]);
});

test("a burst is not averaged away, and is given its time", async () => {
  const { findings: [loss] } = await judge(
    300,
    (n) => ({ counters: { "hw_counters/packet_seq_err": n < 100 ? 0 : 40 } }),
  );
  assert.equal(loss.evidence, ["packet_seq_err rose by 40, at up to 40/s (warning over 1/s)"]);
  assert.is(loss.first, Date.UTC(2026, 0, 1, 0, 1, 40));
});

test("a file's thresholds override the defaults, a counter's before its kind's", async () => {
  const under = (text, path, values) => series(path, values, { thresholds: parseThresholds(text, "f") });
  assert.equal(await under("loss critical 3/s", "hw_counters/packet_seq_err", [0, 5]), ["critical loss"]);
  assert.equal(await under("loss warning 0", "counters/port_xmit_discards", [0, 5]), ["note loss"]);
  assert.equal(await under("loss off", "counters/port_xmit_discards", [0, 500]), []);
  assert.equal(await under("symbol_error off", "counters/symbol_error", [65535, 65535]), []);
  assert.equal(await under("link_downed off", "counters/link_downed", [0, 1]), []);
  assert.equal(await under("hw_counters/odd_one warning 0", "hw_counters/odd_one", [0, 1]), ["warning error"]);
});

test("a port that is down by design raises no alarm, unless it is expected", async () => {
  const node = () => [{}, { state: "DOWN" }];
  assert.equal(await verdicts(2, node), ["note port_down"]);
  assert.equal(await verdicts(2, node, { expectPorts: 1 }), []);
  assert.equal(await verdicts(2, node, { expectPorts: ["mlx5_0"] }), []);
  for (const expectPorts of [2, 3, ["mlx5_1/1"], ["mlx5_9"]]) {
    assert.equal(await verdicts(2, node, { expectPorts }), ["critical port_down"]);
  }
  assert.is((await judge(2, () => ({ state: "DOWN" }))).status, "critical");
});

test("a port that goes down, or waits for a subnet manager, does", async () => {
  const states = (...list) => verdicts(list.length, (n) => [{}, { state: list[n] }]);
  assert.equal(await states("ACTIVE", "DOWN"), ["critical flap", "critical port_down"]);
  assert.equal(await states("ACTIVE", "DOWN", "ACTIVE"), ["critical flap"]);
  assert.equal(await states("INIT", "INIT"), ["warning port_down"]);
  assert.equal(await states("DOWN", "ACTIVE"), []);
});

test("speed is held to what is expected, of the expected ports, and to what it was", async () => {
  const node = () => [{ gbps: 400 }, { gbps: 100 }], expectRate = 400e9 / 8;
  const { findings } = await judge(2, node, { expectRate });
  assert.equal(findings.map(({ summary }) => summary), ["The link runs at 100 Gb/s, below 400 Gb/s."]);
  assert.equal(await verdicts(2, node, { expectRate, expectPorts: ["mlx5_0"] }), []);
  assert.equal(await verdicts(2, (n) => ({ gbps: n ? 100 : 400 })), ["warning port_slow"]);
  assert.equal(await verdicts(2, () => ({ gbps: "?" }), { expectRate }), ["unknown unmeasured"]);
});

test("a device that vanishes is a warning; one that is renamed, added again or unreadable once is not", async () => {
  const counters = (count) => ({ "counters/symbol_error": count });
  assert.equal(await verdicts(3, (n) => n < 2 ? [{}, {}] : [{}]), ["warning device_change"]);
  assert.equal(await verdicts(2, (n) => ({ name: `n${n}` }), { expectPorts: ["n0"] }), ["note device_change"]);
  assert.equal(await verdicts(4, (n) => ({ index: n >> 1, counters: counters(n < 2 ? 5 : 900) })), [
    "note device_change",
  ]);
  assert.equal(await verdicts(4, (n) => ({ fails: n === 2 && "It failed." })), []);
});

test("nothing to measure is unknown, and hides no fault elsewhere", async () => {
  const denied = { counters: { "counters/link_error_recovery": { error: "EINVAL" }, "cm_rx_msgs/rej": 0 } };
  for (const [samples, devices] of [[2, []], [1, [{}]], [2, [{}, denied]], [2, [{}, { fails: "It hangs." }]]]) {
    assert.is((await judge(samples, () => devices)).status, "unknown");
  }
  assert.is((await judge(2, (n) => [denied, { counters: { "counters/link_downed": n } }])).status, "critical");
});

test("a QP that stays in error counts; one that passes through it, or was disconnected, does not", async () => {
  const states = (list, cm_id) => verdicts(list.length, (n) => ({ resources: { qp: qps(1, 7, list[n]), cm_id } }));
  assert.equal(await states(["RTS", "ERR"]), ["warning qp_error"]);
  assert.equal(await states(["ERR", "ERR", "RTS"]), ["warning qp_error"]);
  assert.equal(await states(["RTS", "ERR", "RTS"]), []);
  assert.equal(await states(["ERR", "ERR"], [{ res_lqpn: 100, res_pid: 7, res_state: "DISCONNECT" }]), [
    "note qp_error",
  ]);
});

test("the kernel's QP 1 in error counts only while its port is up", async () => {
  const gsi = { res_lqpn: 1, res_type: "GSI", res_state: "ERR", res_kern_name: "ib_core", port_index: 1 };
  const secondPort = (state, qp) => verdicts(2, () => [{ resources: { qp: [] } }, { state, resources: { qp } }]);
  const errors = async (...args) => (await secondPort(...args)).filter((verdict) => verdict.endsWith("qp_error"));
  assert.equal(await errors("ACTIVE", [gsi]), ["warning qp_error"]);
  assert.equal(await errors("DOWN", [gsi]), []);
  assert.equal(await errors("DOWN", [{ ...qps(1, 7, "ERR")[0], res_type: "RC", port_index: 1 }]), ["warning qp_error"]);
});

test("a device's limit is judged at its peak, with who held the most", async () => {
  const used = (counts) =>
    judge(counts.length, (n) => ({
      resources: { qp: qps(counts[n], 7) },
      summary: [{
        res_summary_entry_name: "qp",
        res_summary_entry_curr: BigInt(counts[n]),
        res_summary_entry_max: 100n,
      }],
    }), { processes: { 7: { name: "trainer" } } });
  assert.is((await used([80, 80])).status, "ok");
  assert.is((await used([81, 81])).status, "warning");
  const { findings: [{ severity, evidence }] } = await used([85, 99, 10]);
  assert.equal([severity, evidence], ["critical", ["99 of 100 (critical over 95%)", "trainer (pid 7) holds 99"]]);
});

test("a leak is noted", async () => {
  assert.equal(await verdicts(5, (n) => ({ resources: { qp: qps(1 + n, 7) } })), ["note leak"]);
});

test("names from outside stay text, and the first line holds no performance data", async () => {
  const text = formatReport(await judge(2, (n) => ({ name: "a|b\n\x1b", counters: { "counters/link_downed": n } })));
  assert.match(text, /^RDMA CRITICAL: a\\x7cb\\x0a\\x1b\/1: The link went down once\. \(1 of 1/);
  assert.not.match(text, "\x1b");
});

test.run();
