import { test } from "uvu";
import * as assert from "uvu/assert";
import { peersCell } from "../../../src/ui/processes/cells.ts";
import { usageByOwner } from "../../../src/analysis/processes/usage.ts";
import { describeWorkload, placeOf } from "../../../src/analysis/processes/workload.ts";

const ID = "0123456789ab".padEnd(64, "c"), UID = "1b2c3d4e-0000-4000-8000-0123456789ab";
const POD_SLICE = `kubepods-burstable-pod${UID.replaceAll("-", "_")}.slice`;

for (
  const [cgroup, expected] of [
    ["0::/system.slice/slurmstepd.scope/job_4242/step_0/user/task_3", "slurm 4242.0"],
    ["0::/system.slice/node7_slurmstepd.scope/job_7/step_batch/user", "slurm 7.batch"],
    ["5:memory:/slurm/uid_1000/job_99/step_1/task_0\n1:name=systemd:/system.slice/slurmd.service\n0::/", "slurm 99.1"],
    [`0::/system.slice/docker-${ID}.scope`, "docker 0123456789ab"],
    [`4:rdma:/docker/${ID}`, "docker 0123456789ab"],
    [`0::/machine.slice/libpod-${ID}.scope/container`, "podman 0123456789ab"],
    [`0::/system.slice/web.service/libpod-payload-${ID}`, "podman 0123456789ab"],
    [`0::/kubepods.slice/${POD_SLICE}/cri-containerd-${ID}.scope`, "pod 1b2c3d4e containerd 0123456789ab"],
    [`0::/kubepods.slice/${POD_SLICE}/crio-${ID}.scope`, "pod 1b2c3d4e cri-o 0123456789ab"],
    [`3:cpu,cpuacct:/kubepods/besteffort/pod${UID}/${ID}`, "pod 1b2c3d4e container 0123456789ab"],
    ["0::/lxc.payload.web/system.slice/nginx.service", "lxc web"],
    ["0::/system.slice/system-nvmf.slice/nvmf@a.service", "nvmf@a.service"],
    ["0::/user.slice/user-1000.slice/session-3.scope", ""],
    ["0::/batch/job_12", ""],
    ["", ""],
  ]
) {
  test(`the cgroup ${JSON.stringify(cgroup.slice(0, 60))} is "${expected}"`, () => {
    assert.is(describeWorkload(placeOf(cgroup).workload), expected);
  });
}

const brief = (owners) => owners.map(({ owner, pid, name, context, qps }) => [owner, pid ?? context, name, qps]);

test("threads count towards their process, and so does what an ended thread made", () => {
  const rows = {
    pd: [{ res_pdn: 1, res_ctxn: 0, res_pid: 10 }],
    qp: [{ res_pdn: 1, res_pid: 10 }, { res_pdn: 1, res_pid: 11 }, { res_pdn: 1 }],
  };
  const processes = new Map([[10, { name: "python" }], [11, { name: "NCCL Proxy", tgid: 10 }]]);
  assert.equal(brief(usageByOwner(rows, processes)), [["process", 10, "python", 3]]);
});

test("hidden owners are grouped by context, a connection through its QP", () => {
  const owners = usageByOwner({
    pd: [{ res_pdn: 1, res_ctxn: 0 }, { res_pdn: 2, res_ctxn: 0 }, { res_pdn: 3, res_ctxn: 5 }],
    qp: [{ res_lqpn: 1, res_kern_name: "ib_core" }, { res_pdn: 1 }, { res_pdn: 2 }, { res_pdn: 3, res_lqpn: 9 }],
    cm_id: [{ res_cm_idn: 0, res_lqpn: 9 }, { res_cm_idn: 1 }],
  }, new Map());
  assert.equal(brief(owners), [
    ["hidden", 0, undefined, 2],
    ["hidden", 5, undefined, 1],
    ["hidden", undefined, undefined, 0],
    ["kernel", undefined, "ib_core", 1],
  ]);
  assert.equal(owners.map(({ cm_ids }) => cm_ids), [0, 1, 1, 0]);
});

test("registered bytes are exact, without an implicit on-demand region, and an unread kind is not zero", () => {
  const mr = [2n ** 53n, 1n, 2n ** 64n - 1n].map((res_mrlen) => ({ res_pid: 1, res_mrlen }));
  const [{ mrs, mr_bytes, qps, cqs }] = usageByOwner({ mr, cq: [] }, new Map());
  assert.equal([mrs, mr_bytes, qps, cqs], [3, 2n ** 53n + 1n, undefined, 0]);
});

test("peers are summed up by host, the busiest first", () => {
  const to = (address, port, family = "INET") => ({ res_state: "CONNECT", res_dst_addr: { family, address, port } });
  const listener = { ...to("0.0.0.0", 0), res_state: "LISTEN", res_src_addr: to("192.0.2.1", 4420).res_dst_addr };
  const cm_id = [to("2001:db8::1", 7, "INET6"), to("192.0.2.2", 1), to("192.0.2.2", 2), to("192.0.2.3", 1), listener];
  const [usage] = usageByOwner({ cm_id }, new Map());
  assert.is(peersCell(usage), "192.0.2.2 x2, [2001:db8::1]:7 and 1 more; listens on 4420");
});

test.run();
