// A health page for this host. Run it with `deno run -A health-page.js [PORT]`, where the package is installed.
import { check, readOwners } from "rdmamon/health";
import { thisHost } from "rdmamon/live";

async function healthPage() {
  const [verdict, { owners }] = await Promise.all([check(thisHost(), { seconds: 2 }), readOwners(thisHost())]);
  const lines = [
    `RDMA ${verdict.status}: ${verdict.active_ports} of ${verdict.ports} ports active`,
    ...verdict.findings.map(({ severity, device = "host", summary }) => `${severity} ${device}: ${summary}`),
    ...verdict.not_checked.map((what) => `Not checked: ${what}`),
    ...owners.map(({ device, name = "hidden", qps = "unknown" }) => `${device}: ${name} holds ${qps} QPs`),
  ];
  // Plain text needs no escaping of device and process names.
  const headers = { "content-type": "text/plain; charset=utf-8" };
  return new Response(`${lines.join("\n")}\n`, { status: verdict.status === "ok" ? 200 : 503, headers });
}

Deno.serve({ hostname: "127.0.0.1", port: Number(Deno.args[0] ?? 8080) }, healthPage);
