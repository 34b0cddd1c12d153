/** Netlink's own numbers (include/uapi/linux/netlink.h), and the NETLINK_RDMA clients other than nldev. */

export const NETLINK_RDMA = 20;
export const NLDEV_CLIENT = 5;

export const NLM_F_REQUEST = 0x1;
export const NLM_F_MULTI = 0x2;
export const NLM_F_ACK = 0x4;
export const NLM_F_DUMP = 0x300;

export const CONTROL_MESSAGES: Readonly<Record<string, number>> = { NOOP: 1, ERROR: 2, DONE: 3, OVERRUN: 4 };

export const LOCAL_SERVICE_OPERATIONS: readonly string[] = ["RESOLVE", "SET_TIMEOUT", "IP_RESOLVE"];

export const PORT_MAPPER_OPERATIONS: readonly string[] = [
  "REG_PID",
  "ADD_MAPPING",
  "QUERY_MAPPING",
  "REMOVE_MAPPING",
  "REMOTE_INFO",
  "HANDLE_ERR",
  "MAPINFO",
  "MAPINFO_NUM",
  "HELLO",
];

/** The errors that RDMA code returns, in the numbering of Linux on x86, Arm, POWER, RISC-V and s390. */
export const ERRNO: Readonly<Record<string, number>> = {
  EPERM: 1,
  ENOENT: 2,
  ESRCH: 3,
  EINTR: 4,
  EIO: 5,
  ENXIO: 6,
  E2BIG: 7,
  EBADF: 9,
  EAGAIN: 11,
  ENOMEM: 12,
  EACCES: 13,
  EFAULT: 14,
  EBUSY: 16,
  EEXIST: 17,
  EXDEV: 18,
  ENODEV: 19,
  EINVAL: 22,
  ENFILE: 23,
  EMFILE: 24,
  ENOSPC: 28,
  ERANGE: 34,
  ENAMETOOLONG: 36,
  ENOSYS: 38,
  ENODATA: 61,
  EPROTO: 71,
  EOVERFLOW: 75,
  EMSGSIZE: 90,
  EPROTONOSUPPORT: 93,
  EOPNOTSUPP: 95,
  EAFNOSUPPORT: 97,
  EADDRINUSE: 98,
  EADDRNOTAVAIL: 99,
  ENETDOWN: 100,
  ENOBUFS: 105,
  ETIMEDOUT: 110,
  ECONNREFUSED: 111,
  EALREADY: 114,
  EREMOTEIO: 121,
  ENOTSUPP: 524,
};
