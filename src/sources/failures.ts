// The sentences for what goes wrong, which are the same live and in a replay.
import { RdmamonError } from "../base/errors.ts";
import { ERRNO } from "../protocol/schema/netlink.ts";
import { type Question, questionOf, type Request } from "./questions.ts";
import type { Reading, ResourceKind, SysfsFiles } from "./source.ts";

/** The kernel's answer to a request that failed. */
export interface Refusal {
  errno: number;
  /** From the extended acknowledgement. */
  message?: string;
  /** Set where the kernel refused nothing, but the request was given up. */
  noAnswer?: NoAnswerReason;
}

/**
 * Why a request was given up: the driver did not return; a dump made no progress; a datagram did not fit the buffer;
 * or hung devices held every thread.
 */
export const NO_ANSWER_REASONS = ["timeout", "endless", "truncated", "no_thread"] as const;
export type NoAnswerReason = (typeof NO_ANSWER_REASONS)[number];

export function noAnswerRefusal(noAnswer: NoAnswerReason): Refusal {
  return { errno: ERRNO.ETIMEDOUT, noAnswer };
}

const SUBJECTS: Readonly<Record<string, string>> = {
  system: "the RDMA subsystem's settings",
  devices: "the devices",
  summary: "the resource summary",
  port: "the link state",
  counters: "the counters",
  status: "the optional counters",
  mode: "the QP counter mode",
  other: "an answer",
};

const KIND_SUBJECTS: Partial<Record<ResourceKind, string>> = {
  frmr_pools: "the frmr_pools",
  mr_counters: "the mr counters",
  qp_counters: "the qp counters",
};

/** Such as "the raw qp contexts". */
export function subjectOf(question: Question): string {
  if (question.topic !== "resources") return SUBJECTS[question.topic];
  return question.raw
    ? `the raw ${question.kind} contexts`
    : KIND_SUBJECTS[question.kind] ?? `the ${question.kind} list`;
}

/** The likely causes, by the name of the error. */
type Causes = Readonly<Record<string, string>>;

const NEEDS_ADMIN = "this needs CAP_NET_ADMIN. Run it as root";
const UNSUPPORTED = "this driver or kernel does not support it";
const COMMON_CAUSES: Causes = {
  EPERM: NEEDS_ADMIN,
  EACCES: NEEDS_ADMIN,
  EINVAL: `${UNSUPPORTED}, or a value is out of range`,
  EOPNOTSUPP: UNSUPPORTED,
  ENOTSUPP: UNSUPPORTED,
  ENODEV: "the device has gone. See `rdmamon dev`",
  ENOENT: "there is no such resource. See `rdmamon resource show`",
  EBUSY: "it is in use. Try again later",
  ENOMEM: "the kernel is short of memory",
  EIO: "the adapter did not answer properly. See dmesg",
  ETIMEDOUT: "the adapter did not answer. See dmesg",
};
const NAME_TAKEN = "that name is taken. Choose another";
const NO_RAW = "its driver has no raw dumps of them. Leave out -r";
const NO_COUNTERS = "its driver has no such counters";

function explainSet({ attributes }: Request, device: string): [string, Causes] {
  if (attributes.net_ns_fd !== undefined) {
    return [`move ${device} to another network namespace`, {
      EOPNOTSUPP: "devices are shared between namespaces, or this driver cannot move. See `rdmamon system`",
      EEXIST: "that namespace has a device of this name. Rename it first",
    }];
  }
  if (attributes.dev_dim !== undefined) return [`set adaptive moderation on ${device}`, {}];
  return [`rename ${device} to ${attributes.dev_name}`, {
    EEXIST: NAME_TAKEN,
    ENFILE: NAME_TAKEN,
    EINVAL: "the name is empty, too long or not allowed",
  }];
}

function explainCounterChange({ command, attributes }: Request, link: string): [string, Causes] {
  const cannotBind = "the QP or the counter does not exist, the port is in auto mode, or the driver cannot bind QPs";
  if (command === "STAT_DEL") return [`unbind a QP from its counter on ${link}`, { EINVAL: cannotBind }];
  if (attributes.stat_hwcounters) return [`set the optional counters of ${link}`, {}];
  if (attributes.res_lqpn !== undefined) {
    return [`bind QP ${attributes.res_lqpn} to a counter on ${link}`, { EINVAL: cannotBind, ENOENT: cannotBind }];
  }
  return [`set the QP counter mode of ${link}`, { EBUSY: "QPs are still bound to counters. Unbind them first" }];
}

function explainChange(request: Request, device: string): [operation: string, causes: Causes] {
  const { dev_name, link_type, ndev_name, sys_netns_mode } = request.attributes;
  switch (request.command) {
    case "SET":
      return explainSet(request, device);
    case "NEWLINK":
      return [`add the link ${dev_name} on ${ndev_name}`, {
        EEXIST: `${ndev_name} already has a link of this type, or the name is taken. See \`rdmamon link\``,
        ENFILE: NAME_TAKEN,
        ENODEV: `there is no netdev ${ndev_name}. See \`ip link\``,
        EINVAL: `the name is not allowed, or there is no driver of type ${link_type}. Try rxe or siw, and modprobe`,
        EPERM: `${NEEDS_ADMIN}, and not on a VLAN`,
      }];
    case "DELLINK":
      return [`delete the link ${device}`, {
        EINVAL: "only a link that was added, such as rxe or siw, can be deleted",
      }];
    case "NEWDEV":
      return [`add the device ${dev_name} under ${device}`, {
        EOPNOTSUPP: "its driver has no sub-devices of this type",
        EEXIST: NAME_TAKEN,
      }];
    case "DELDEV":
      return [`delete the device ${device}`, { EOPNOTSUPP: "it is not a sub-device. Try `rdmamon link delete`" }];
    case "SYS_SET":
      return [`set the ${sys_netns_mode === undefined ? "privileged-qkey" : "netns"} mode`, {
        EBUSY: "other network namespaces exist. Remove them first",
        EOPNOTSUPP: "this can be done only in the initial network namespace, on a kernel that has the setting",
      }];
    case "FRMR_POOLS_SET":
      return [`set the frmr_pools of ${device}`, {}];
    default:
      return explainCounterChange(request, device);
  }
}

function rawCauses({ attributes: { res_lqpn } }: Request): Causes {
  const causes = { EINVAL: NO_RAW, EOPNOTSUPP: NO_RAW, EAGAIN: "the QP is on another port, or has none yet" };
  if (res_lqpn === undefined || res_lqpn > 1) return causes;
  return { ...causes, ENOENT: "`rdma` asks for QP 0 and QP 1 by a number under which the kernel does not file them" };
}

function explain(request: Request, deviceName: string | undefined): [operation: string, causes: Causes] {
  const question = questionOf(request), { dev_index, port_index } = request.attributes;
  const device = `${deviceName ?? `device ${dev_index}`}${port_index === undefined ? "" : `/${port_index}`}`;
  if (question.topic === "change") return explainChange(request, device);
  const operation = `read ${subjectOf(question)}${dev_index === undefined ? "" : ` of ${device}`}`;
  if (question.topic === "resources" && question.raw) return [operation, rawCauses(request)];
  return [operation, { EINVAL: ["counters", "status"].includes(question.topic) ? NO_COUNTERS : UNSUPPORTED }];
}

export function errnoName(errno: number): string {
  return Object.keys(ERRNO).find((name) => ERRNO[name] === errno) ?? `error ${errno}`;
}

function noAnswerError(request: Request, deviceName: string | undefined, reason: NoAnswerReason): RdmamonError {
  if (reason === "timeout") {
    const who = deviceName ?? "The kernel";
    return new RdmamonError("timeout", `${who} does not answer. Look in dmesg for a firmware fault.`);
  }
  const [operation] = explain(request, deviceName);
  const cause = {
    endless: "the kernel's dump never ends, as when an SRQ or a QP counter has too many QPs for one message. " +
      "Other kinds of resource can still be listed",
    truncated: "a reply was larger than the 32 KiB that rdmamon expects. Please report it",
    no_thread: "too many other devices hang. Look in dmesg for a firmware fault, and leave them out with --exclude",
  }[reason];
  return new RdmamonError(reason === "truncated" ? "io" : "timeout", `Cannot ${operation}: ${cause}.`);
}

export function kernelError(request: Request, deviceName: string | undefined, refusal: Refusal): RdmamonError {
  if (refusal.noAnswer) return noAnswerError(request, deviceName, refusal.noAnswer);
  const [operation, causes] = explain(request, deviceName), name = errnoName(refusal.errno);
  const cause = causes[name] ?? COMMON_CAUSES[name] ?? "the kernel refused. See dmesg";
  const said = refusal.message ? `${name}: ${refusal.message}` : name;
  return new RdmamonError("kernel", `Cannot ${operation}: ${cause} (${said}).`, { errno: refusal.errno });
}

export function deviceGone(name: string): RdmamonError {
  return new RdmamonError("not_found", `The device ${name} has gone. See \`rdmamon dev\`.`);
}

/** A reading holds the failure to list `ports/` like that of a file, so that a recording keeps it. This throws it. */
export function requireListedPorts(name: string, reading: Reading<SysfsFiles>): Reading<SysfsFiles> {
  const { ports } = reading.value;
  if (typeof ports !== "object") return reading;
  throw new RdmamonError(
    "io",
    `Cannot list the ports of ${name} in sysfs (${ports.error}). Check the mode of its ports/ folder, and see dmesg.`,
  );
}

export function noEvents(): RdmamonError {
  return new RdmamonError("unavailable", "This kernel cannot monitor RDMA devices. Events need Linux 6.12 or later.");
}

export const HOW_TO_GET_A_DEVICE = "For a Soft-RoCE device, run `modprobe rdma_rxe` and " +
  "`rdmamon link add rxe0 type rxe netdev eth0` as root. `rdmamon demo` and --from FILE need none.";
