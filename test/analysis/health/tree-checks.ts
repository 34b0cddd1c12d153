// Runs `check` on made-up sysfs trees.
import { checkHealth } from "../../../src/analysis/health/check.ts";
import { LiveHost } from "../../../src/sources/linux/host.ts";
import { withAdapterTree } from "../../support/adapter-tree.ts";
import { cli } from "../../support/cli.ts";

export const SLOW = { rate: "200 Gb/sec (2X NDR)" };

/** Checks the tree that `build` makes in two samples, with `change` between them. */
export function check(build, change = () => {}, options = {}) {
  return withAdapterTree(async (tree) => {
    build(tree);
    const host = new LiveHost({ sysfs: tree.root });
    const advance = host.advance.bind(host);
    let steps = 0;
    host.advance = () => {
      if (steps++ > 0) return Promise.resolve(false);
      change(tree);
      return advance(0.002);
    };
    try {
      return await checkHealth(host, { seconds: 3600, ...options });
    } finally {
      await host.close();
    }
  });
}

export const brief = ({ findings }) =>
  findings.map(({ severity, kind, device }) => [severity, kind, device].join(" ").trim());
export const textOf = ({ findings }) => findings.flatMap(({ summary, evidence }) => [summary, ...evidence]).join("\n");

/** The report of a check against a baseline, with `job` run between the two. */
export function afterJob(build, job, ...args) {
  return withAdapterTree(async (tree) => {
    const file = `${tree.root}/before.pcapng`;
    const command = ["check", "-j", "--sysfs", tree.root, "--window", "0.02"];
    build(tree);
    await cli([...command, "--write", file]);
    job(tree);
    const { stdout, stderr, code } = await cli([...command, "--baseline", file, ...args]);
    return stdout ? JSON.parse(stdout) : { code, stderr };
  });
}

export const alarms = (report) => brief(report).filter((line) => !line.startsWith("note"));
export const flaps = (count) => (tree) => tree.port("mlx5_1", { "counters/link_downed": count });
export const flapped = (count) => (tree) => flaps(count)(tree.rails(2));
