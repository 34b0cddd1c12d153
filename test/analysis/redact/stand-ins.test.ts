import { suite } from "uvu";
import * as assert from "uvu/assert";
import { placeOf } from "../../../src/analysis/processes/workload.ts";
import { redactCgroupFile } from "../../../src/analysis/redact/cgroups.ts";
import { redactHost } from "../../../src/analysis/redact/facts.ts";
import { StandIns } from "../../../src/analysis/redact/stand-ins.ts";
import { parseGid } from "../../../src/base/text/address.ts";
import { seeded } from "../../support/random.ts";

const test = suite("stand-ins");

function sharedBits(a, b) {
  const [these, those] = [a, b].map((text) =>
    [...parseGid(text)].map((byte) => byte.toString(2).padStart(8, "0")).join("")
  );
  return [...these].findIndex((bit, i) => bit !== those[i]);
}

test("two addresses share as long a prefix as their originals", () => {
  const random = seeded(5);
  const near = () => random.pick([0, 1, 2, 128, 255]);
  for (
    const make of [
      () => `10.${near()}.${near()}.${near()}`,
      () => `52.1.${near()}.${near()}`,
      () => `fd00:${near()}::${near()}`,
    ]
  ) {
    const standIns = new StandIns();
    const originals = Array.from({ length: 15 }, make);
    for (const a of originals) {
      assert.is.not(standIns.address(a), a);
      for (const b of originals) assert.is(sharedBits(standIns.address(a), standIns.address(b)), sharedBits(a, b));
    }
  }
});

test("an address keeps its kind", () => {
  const standIns = new StandIns();
  const kinds = {
    "0.0.0.0": /^0\.0\.0\.0$/,
    "127.0.0.1": /^127\.0\.0\.1$/,
    "::": /^::$/,
    "::1": /^::1$/,
    "192.168.7.7": /^192\.168\./,
    "172.20.0.1": /^172\.(1[6-9]|2\d|3[01])\./,
    "169.254.1.1": /^169\.254\./,
    "192.0.2.1": /^11\./,
    "::ffff:10.0.0.1": /^::ffff:10\./,
    "2001:db8::1": /^[23]...:/,
    "fe80::1:2:3:4": /^fe80::5c5d:/,
  };
  for (const [address, kind] of Object.entries(kinds)) assert.match(standIns.address(address), kind);
});

test("a MAC, its GUID and its link-local address still fit together, and a zero GUID stays", () => {
  const standIns = new StandIns();
  assert.is(standIns.addresses.guid(0x28fdd8fffea40668n), 0x5c5dabfffe000001n);
  assert.is(standIns.address("fe80::28fd:d8ff:fea4:668"), "fe80::5c5d:abff:fe00:1");
  assert.equal([...standIns.addresses.mac(Uint8Array.of(0x2a, 0xfd, 0xd8, 0xa4, 6, 0x68))], [
    0x5e,
    0x5d,
    0xab,
    0,
    0,
    1,
  ]);
  assert.is(standIns.addresses.guid(0n), 0n);
});

test("names from drivers and slots stay, but not those made of a MAC or a GUID", () => {
  const standIns = new StandIns();
  const devices = ["mlx5_10", "rocep65s0f1", "rocex0002c90300a1b2c3", "storage0", "device1", "storage0"];
  assert.equal(devices.map((name) => standIns.device(name)), [
    "mlx5_10",
    "rocep65s0f1",
    "device1",
    "device2",
    "device3",
    "device2",
  ]);
  assert.equal(["enp65s0f1np1.100", "enx0002c9a1b2c3"].map((name) => standIns.netdev(name)), [
    "enp65s0f1np1.100",
    "netdev1",
  ]);
  assert.equal([0xffff, 0x7fff, 0x8a0b, 0x0a0b].map((pkey) => standIns.pkey(pkey)), [0xffff, 0x7fff, 0x8001, 1]);
  assert.is(
    redactHost({ kernel: "5.14.0-427.13.1.el9_4.x86_64-acme" }, standIns).kernel,
    "5.14.0-427.13.1.el9_4.x86_64",
  );
});

test("a cgroup still shows its job, pod, container or service", () => {
  const standIns = new StandIns();
  const workloadOf = (path) => placeOf(redactCgroupFile(`0::${path}`, standIns)).workload;
  assert.equal(workloadOf("/system.slice/gpu17_slurmstepd.scope/job_4242/step_batch"), {
    slurm_job: "1",
    slurm_step: "batch",
  });
  assert.equal(workloadOf("/system.slice/payroll.service"), { service: "group2.service" });
  const pod = "kubepods-burstable-pod1b2c3d4e_1111_2222_3333_444455556666.slice";
  assert.equal(workloadOf(`/kubepods.slice/${pod}/cri-containerd-${"ab".repeat(32)}.scope`), {
    pod: "00000001-0000-0000-0000-000000000000",
    container: "00000002".padEnd(64, "0"),
    runtime: "containerd",
  });
});

test.run();
