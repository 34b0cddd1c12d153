import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { toJson } from "../../../src/base/text/json.ts";
import { formatTime } from "../../../src/base/time.ts";
import { check, readCounters, readInfo, readOwners } from "../../../src/health.ts";
import { thisHost } from "../../../src/live.ts";
import { findingsForJson } from "../../../src/ui/verdict/json.ts";
import { cli } from "../../support/cli.ts";
import { inCheckout } from "../../support/markdown.ts";

const test = suite("rdmamon/health");
const PATH = inCheckout("samples/incident.pcapng.gz");
const SAMPLE = readFileSync(PATH);

const printed = async (...args) => JSON.parse((await cli([...args, "-j", "--from", PATH])).stdout);
const asJson = (value) => JSON.parse(toJson(value));
const failureOf = (promise) => promise.then(() => "no error", ({ code, message }) => `${code}: ${message}`);

test("check gives the command's verdict, with its options", async () => {
  const cases = [
    [{}, []],
    [{ devices: ["storage0"], since: "+10s", at: "+30s" }, ["--device", "storage0", "--since", "+10s", "--at", "+30s"]],
    [{ expectPorts: 3, expectRate: 25, seconds: 2 }, ["--expect-ports", "3", "--expect-rate", "25", "--window", "2"]],
  ];
  for (const [options, args] of cases) {
    const { status, findings, not_checked } = await check(SAMPLE, options), expected = await printed("check", ...args);
    assert.ok(findings.length > 0);
    assert.equal([status, not_checked], [expected.status, expected.not_checked]);
    assert.equal(asJson(findingsForJson(findings)), expected.findings);
  }
});

test("a thresholds text turns a rule off", async () => {
  const kinds = async (options) => (await check(SAMPLE, options)).findings.map(({ kind }) => kind);
  assert.ok((await kinds({})).includes("qp_error"));
  assert.not((await kinds({ thresholds: "qp_error off\n" })).includes("qp_error"));
});

test("a baseline moves the start of the growth", async () => {
  const { bytes } = await cli(["extract", PATH, "-", "--at", "+2s"]);
  const lateLoss = async (options) => {
    const { findings } = await check(SAMPLE, { since: "+37s", ...options });
    return findings.some(({ kind, severity }) => kind === "flap" && severity !== "note");
  };
  assert.equal([await lateLoss({}), await lateLoss({ baseline: bytes })], [false, true]);
});

test("a capture that is cut short is never ok", async () => {
  const quiet = { thresholds: "qp_error off\n" }, whole = gunzipSync(SAMPLE);
  assert.is((await check(whole, { ...quiet, at: "+3s" })).status, "ok");
  const { status, damage } = await check(whole.subarray(0, 60_000), quiet);
  assert.equal([status, damage.code], ["unknown", "truncated"]);
});

test("counters, info and owners are the commands' JSON, with 64-bit values as bigint", async () => {
  const { remarks: _remarks, damage, time, ...counters } = await readCounters(SAMPLE, { exclude: ["rxe1"] });
  const expected = await printed("counters", "--explain", "--exclude", "rxe1");
  assert.equal({ ...asJson(counters), time: formatTime(time) }, expected);
  assert.equal([typeof counters.ports[0].transmit_bytes.growth, damage], ["bigint", undefined]);
  assert.equal(asJson((await readInfo(SAMPLE, { at: "+3s" })).devices), await printed("info", "--at", "+3s"));
  assert.equal(asJson((await readOwners(SAMPLE)).owners), (await printed("ps")).owners);
  const { owners } = await readOwners(SAMPLE, { since: "+0s" });
  assert.equal(asJson(owners), (await printed("ps", "--since", "+0s")).owners);
  assert.ok(owners[0].growth.qps > 0);
});

test("a wrong option, device or input is refused by name", async () => {
  assert.match(await failureOf(check(SAMPLE, { expectedPorts: 8 })), /^invalid: .*"expectedPorts".*expectPorts/);
  assert.match(await failureOf(check(SAMPLE, { expectRate: "400" })), /^invalid: .*"expectRate" must be a number/);
  assert.match(await failureOf(readInfo(SAMPLE, { devices: "rxe0" })), /^invalid: .*"devices" must be an array/);
  assert.match(await failureOf(readInfo(SAMPLE, new Date())), /^invalid: The options must be an object/);
  assert.match(await failureOf(readCounters(SAMPLE, { devices: ["rxe9"] })), /^not_found: .*"rxe9"/);
  assert.match(await failureOf(readOwners("incident.pcapng.gz")), /^invalid/);
  for (const input of ["a.pcapng", null, Promise.resolve(SAMPLE)]) {
    assert.match(await failureOf(check(input)), /^invalid: A capture must be bytes/);
  }
  assert.match(await failureOf(check(thisHost(), { at: "+1s" })), /^invalid: .*"at" is for a capture/);
});

test.run();
