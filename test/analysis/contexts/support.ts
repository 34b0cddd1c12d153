// Made-up conversations with a kernel whose driver has raw dumps.
import { cli } from "../../support/cli.ts";
import { capture, exchange } from "../../sources/replay/script.ts";

export function rawGet(res_lqpn, res_raw, { errno = 0, port_index = 1, dev_index = 0 } = {}) {
  return exchange("RES_QP_GET_RAW", { dev_index, port_index, res_lqpn }, errno ? [] : [{ dev_index, res_raw }], {
    errno,
  });
}

export function rawDump(contexts, { dev_index = 0, errno = 0 } = {}) {
  const replies = errno ? [] : [{ dev_index, res_qp: contexts.map((res_raw) => ({ res_raw })) }];
  return exchange("RES_QP_GET_RAW", { dev_index }, replies, { dump: true, errno });
}

export function boundTo(device, driver) {
  return { sysfs: { device, part: "info", files: { "device/driver": driver } } };
}

export function fromCapture(steps, ...args) {
  return cli([...args, "--from", "-"], { stdin: capture(...steps) });
}
