import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { waitFor } from "../kernel/support/wait.ts";
import { ROOT, scratchFolder } from "../support/package.ts";

test("Prometheus loads the DaemonSet's scrape configuration", async () => {
  const program = join(Deno.env.get("PROMETHEUS") ?? "/usr", "bin/prometheus");
  const config = `--config.file=${join(ROOT, "examples/kubernetes/prometheus.yml")}`;
  // In a network of its own it finds no cluster, and reaches nothing.
  const prometheus = spawn("unshare", ["--net", program, config], { cwd: scratchFolder("prometheus") });
  const ended = once(prometheus, "close");
  let log = "";
  prometheus.stderr.on("data", (text) => log += text);
  try {
    await waitFor(() => log, () => /Completed loading|Error loading/.test(log));
    assert.match(log, "Completed loading of configuration file");
  } finally {
    prometheus.kill();
    await ended;
  }
});

test.run();
